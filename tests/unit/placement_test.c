#include "check.h"
#include "core/estimate/estimate.h"
#include "core/values/array.h"
#include "core/values/constraint.h"
#include "slurm/sbatch/sbatch.h"
#include "util/number.h"

static void
add_nodes(struct cluster *cluster, int64_t count, int64_t cpus, int64_t threads, const char *gres)
{
	struct node_kind *kind = cluster_add_kind(cluster, "n");

	kind->count = count;
	kind->cpus = cpus;
	kind->threads_per_core = threads;
	kind->memory_mb = 256000;
	gres_parse(gres, &kind->gres);
	*PUSH(&cluster->partitions.items[0].kinds) = kind;
}

static struct cluster
cluster_with(enum combine combine, const char *weights)
{
	struct cluster cluster;

	cluster_init(&cluster);
	struct partition *partition =
	    cluster_add_partition(&cluster, cluster.default_partition = "p");

	partition->defaults.mem_per_cpu = 1024;
	partition->tariff.combine = combine;
	weights_parse(weights, &partition->tariff.weights);
	return cluster;
}

/* "USUAL LEAST MOST" a minute, or the id of the first error. */
static const char *
rates(const struct cluster *cluster, const char *options)
{
	struct findings findings = { 0 };
	struct request request;

	sbatch_read(
	    &(struct submission){ .options = text_split(options, " ") }, &request, &findings);
	const struct estimate estimate = estimate_job(cluster, &request, &findings);

	FOR_EACH (const struct finding, finding, &findings)
		if (finding->level == LEVEL_ERROR)
			return finding_id(finding->kind);
	return text_format("%g %g %g", price_rate(&estimate.price), price_rate(&estimate.least),
	    price_rate(&estimate.most));
}

static bool
matches(const char *expression, const char *features)
{
	const struct strings list = text_split(features, ",");
	struct constraint constraint;

	return constraint_parse(expression, &constraint) == NULL &&
	    term_matches(&constraint.every_node, &list, false);
}

TEST(cores_round_up_on_each_node)
{
	struct cluster cluster = cluster_with(COMBINE_SUM, NULL);

	add_nodes(&cluster, 4, 64, 2, NULL);
	CHECK_TEXT(rates(&cluster, "-N1 -n3"), "4 4 4");
	CHECK_TEXT(rates(&cluster, "-n4"), "4 4 8");
	CHECK_TEXT(rates(&cluster, "-N2 -n4"), "4 4 6");
	CHECK_TEXT(rates(&cluster, "-N1 -n3 --hint=nomultithread"), "6 6 6");
	cluster.allocation_unit = ALLOCATE_CPU;
	CHECK_TEXT(rates(&cluster, "-n3 --hint=nomultithread"), "3 3 3");
}

TEST(a_mix_of_gpu_types_bounds_the_largest_term_from_below)
{
	struct cluster cluster = cluster_with(COMBINE_MAX, "gres/gpu:a=600,gres/gpu:b=500");

	add_nodes(&cluster, 2, 8, 1, "gpu:a:1");
	add_nodes(&cluster, 2, 8, 1, "gpu:b:1");
	CHECK_TEXT(rates(&cluster, "-N2 --gres=gpu:1"), "1200 600 1200");
	CHECK_TEXT(rates(&cluster, "-N2 --gres=gpu:b:1"), "1000 1000 1000");
	CHECK_TEXT(rates(&cluster, "-N3 --gres=gpu:1"), "1200 1000 1200");
	CHECK_TEXT(rates(&cluster, "-G5"), "too-few-nodes");
}

TEST(whole_nodes_of_two_sizes_may_be_mixed)
{
	struct cluster cluster = cluster_with(COMBINE_SUM, NULL);

	add_nodes(&cluster, 3, 48, 1, NULL);
	add_nodes(&cluster, 2, 64, 1, NULL);
	CHECK_TEXT(rates(&cluster, "--exclusive -N2 -n100"), "128 112 128");
	CHECK_TEXT(rates(&cluster, "--exclusive -n272"), "272 272 272");
	CHECK_TEXT(rates(&cluster, "--exclusive -n273"), "too-few-nodes");
}

TEST(more_memory_than_a_cpu_may_have_adds_cpus)
{
	struct cluster cluster = cluster_with(COMBINE_SUM, NULL);

	add_nodes(&cluster, 1, 48, 1, NULL);
	cluster.defaults.max_mem_per_cpu = 4096;
	cluster.version = 2205;
	CHECK_TEXT(rates(&cluster, "-n3 --mem-per-cpu=5G"), "6 6 6");
	CHECK_TEXT(rates(&cluster, "-n3 --mem=20G"), "5 5 5");
	cluster.version = 2605;
	CHECK_TEXT(rates(&cluster, "-n3 --mem=20G"), "6 6 6");
}

TEST(huge_counts_are_refused_without_overflow)
{
	struct cluster cluster = cluster_with(COMBINE_SUM, NULL);

	add_nodes(&cluster, 2000000, 128, 2, "gpu:4");
	CHECK_TEXT(
	    rates(&cluster, "-N2000000 --ntasks-per-node=128"), "2.56e+08 2.56e+08 2.56e+08");
	CHECK_TEXT(rates(&cluster, "-n2147483647 -c2147483647 --mem-per-cpu=8000000T"),
	    "no-node-large-enough");
	CHECK_TEXT(rates(&cluster, "-n2147483647 --gpus-per-task=7P"), "no-node-large-enough");
}

TEST(constraints_read_from_left_to_right)
{
	CHECK(matches("a|b&c", "b,c") && !matches("a|b&c", "a"));
	CHECK(matches("a|(b&c)", "a") && matches("a,b", "b,a") && !matches("A", "a"));
	CHECK(matches("a*2", "b") && !matches("[a*2&c*1]", "b"));
	CHECK(!matches("a&", "a") && !matches("(a", "a") && !matches("[a|b]&[c|d]", "a,c") &&
	    !matches("a*0", "a"));
	CHECK(!matches("((((((((((((((((a))))))))))))))))", "a"));
}

TEST(an_array_counts_each_index_once)
{
	struct array array;

	CHECK_TEXT(array_parse("1-1000000,5-9:2,0%20", &array), NULL);
	CHECK(array.tasks == 1000001 && array.highest == 1000000 && array.at_once == 20);
	CHECK(array_parse("1-", &array) != NULL && array_parse("1-9:0", &array) != NULL);
	CHECK(array_parse("1-99999999999", &array) != NULL);
}
