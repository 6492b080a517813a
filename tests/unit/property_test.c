/* What must hold for any job, tried on seeded random jobs at every bundled site. */
#include <stdint.h>
#include <stdio.h>

#include "check.h"
#include "config/config.h"
#include "core/estimate/estimate.h"
#include "slurm/sbatch/sbatch.h"

#define JOBS_PER_SITE 1000

typedef bool property(const struct cluster *, const char *flags, const struct estimate *);

static uint64_t seed;

static int
pick(int least, int most)
{
	seed = seed * 6364136223846793005U + 1442695040888963407U;
	return least + (int)((seed >> 33) % (uint64_t)(most - least + 1));
}

static void
maybe_add(struct strbuf *flags, int one_in, const char *option, int least, int most)
{
	if (pick(1, one_in) == 1)
		strbuf_format(flags, " %s%d", option, pick(least, most));
}

static const char *
random_flags(const struct cluster *cluster)
{
	static const char *const node_options[] = { "-N", "-N1-" };
	static const char *const gpu_options[] = { "--gres=gpu:", "--gpus=", "--gpus-per-task=" };
	const struct partition *partition =
	    &cluster->partitions.items[pick(0, (int)cluster->partitions.count - 1)];
	const bool has_gpus = partition->kinds.items[partition->kinds.count - 1]->gres.count > 0;
	struct strbuf flags = { 0 };

	strbuf_format(&flags, "-p %s -t %d", partition->name, pick(1, 50));
	maybe_add(&flags, 2, node_options[pick(0, 1)], 1, 4);
	maybe_add(&flags, 2, "-n", 4, 40);
	maybe_add(&flags, 3, "-c", 1, 6);
	maybe_add(&flags, 5, "--ntasks-per-node=", 1, 12);
	if (pick(0, 1) == 0)
		maybe_add(&flags, 2, "--mem=", 1, 300000);
	else
		maybe_add(&flags, 2, "--mem-per-cpu=", 1, 12000);
	if (has_gpus)
		maybe_add(&flags, 2, gpu_options[pick(0, 2)], 1, 4);
	if (pick(1, 6) == 1)
		strbuf_add(&flags, " --exclusive");
	return strbuf_finish(&flags);
}

static struct estimate
estimate_of(const struct cluster *cluster, const char *flags)
{
	const struct submission submission = { .options = text_split(flags, " ") };
	struct findings findings = { 0 };
	struct request request = { 0 };

	if (!sbatch_read(&submission, &request, &findings))
		return (struct estimate){ 0 };
	return estimate_job(cluster, &request, &findings);
}

static bool
at_most(double amount, double bound)
{
	return amount <= bound * (1 + 1e-9);
}

static void
check_at_site(const char *site, property *holds)
{
	struct config config;
	struct cluster cluster;
	int priced = 0, broken = 0;

	CHECK_TEXT(config_load(&config, site, "/dev/null"), NULL);
	cluster_init(&cluster);
	config_apply(&config, &cluster, &(struct findings){ 0 });
	seed = 1;
	for (int i = 0; i < JOBS_PER_SITE; i++) {
		struct arena arena = { 0 }, *outer = arena_enter(&arena);
		const char *flags = random_flags(&cluster);
		const struct estimate estimate = estimate_of(&cluster, flags);

		priced += estimate.priced;
		if (estimate.priced && !holds(&cluster, flags, &estimate) && broken++ < 3)
			printf("# it does not hold for --site %s %s\n", site, flags);
		arena_enter(outer);
		arena_release(&arena);
	}
	CHECK_NUMBER(broken, 0);
	CHECK(priced > JOBS_PER_SITE / 4);
}

static void
check_everywhere(property *holds)
{
	const struct strings sites = config_site_names();

	CHECK(sites.count > 0);
	for (size_t i = 0; i < sites.count; i++)
		check_at_site(sites.items[i], holds);
}

static bool
is_within_bounds(const struct cluster *cluster, const char *flags, const struct estimate *job)
{
	(void)cluster;
	(void)flags;
	return at_most(price_amount(&job->least), price_amount(&job->price)) &&
	    at_most(price_amount(&job->price), price_amount(&job->most));
}

static bool
costs_no_less_for_longer(
    const struct cluster *cluster, const char *flags, const struct estimate *job)
{
	const struct estimate longer = estimate_of(
	    cluster, text_format("%s -t %d", flags, (int)job->items[0].minutes + pick(1, 600)));

	return longer.priced && at_most(price_amount(&job->price), price_amount(&longer.price)) &&
	    at_most(price_amount(&job->least), price_amount(&longer.least)) &&
	    at_most(price_amount(&job->most), price_amount(&longer.most));
}

static bool
costs_as_much_in_an_array(
    const struct cluster *cluster, const char *flags, const struct estimate *job)
{
	const int tasks = pick(2, 90);
	const struct estimate array = estimate_of(cluster, text_format("%s -a 1-%d", flags, tasks));
	const double all = price_amount(&array.price), each = price_amount(&job->price);

	return array.priced && at_most(all, each * tasks) && at_most(each * tasks, all);
}

TEST(the_price_lies_between_its_bounds)
{
	check_everywhere(is_within_bounds);
}

TEST(a_longer_time_never_costs_less)
{
	check_everywhere(costs_no_less_for_longer);
}

TEST(an_array_costs_its_tasks_times_one)
{
	check_everywhere(costs_as_much_in_an_array);
}
