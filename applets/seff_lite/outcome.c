#include <inttypes.h>
#include <math.h>

#include "core/estimate/estimate.h"
#include "core/values/duration.h"
#include "core/values/size.h"
#include "seff_lite/outcome.h"
#include "slurm/sbatch/sbatch.h"
#include "util/number.h"

static struct ceilings
ceilings_of(const struct cluster *cluster, const struct run *run)
{
	const struct partition *partition =
	    run->partition != NULL ? cluster_find_partition(cluster, run->partition) : NULL;
	struct ceilings ceilings = { UNLIMITED, UNLIMITED };

	if (partition == NULL)
		return ceilings;
	const int64_t allowed = partition_defaults(cluster, partition).max_mem_per_node;

	ceilings.minutes = partition->max_minutes;
	for (size_t i = 0; i < partition->kinds.count; i++)
		ceilings.node_mem_mb =
		    most_of(i > 0 ? ceilings.node_mem_mb : 0, partition->kinds.items[i]->memory_mb);
	if (allowed > 0)
		ceilings.node_mem_mb = least_of(ceilings.node_mem_mb, allowed);
	return ceilings;
}

static void
add_number(struct strings *options, const char *option, int64_t number)
{
	strings_add(options, text_format("%s=%" PRId64, option, number));
}

static struct strings
options_of(const struct suggestion *advice, const struct run *run)
{
	const int64_t cpus =
	    advice->tasks != UNSET ? advice->tasks * advice->cpus_per_task : run->cpus;
	struct strings options = { 0 };

	/* --mem is for each node, so the tasks must not be spread over more of them. */
	if (advice->node_mem_mb != UNSET && (advice->tasks != UNSET ? advice->tasks : cpus) > 1)
		add_number(&options, "--nodes", advice->nodes);
	if (advice->tasks != UNSET) {
		add_number(&options, "--ntasks", advice->tasks);
		add_number(&options, "--cpus-per-task", advice->cpus_per_task);
	}
	if (advice->node_mem_mb != UNSET)
		strings_add(&options, text_format("--mem=%s", size_format_mb(advice->node_mem_mb)));
	if (advice->minutes != UNSET)
		strings_add(
		    &options, text_format("--time=%s", duration_format_minutes(advice->minutes)));
	return options;
}

/* The GPUs and licences that the run had, which the suggested lines leave as they are. */
static void
add_devices(struct strings *options, const struct run *run, int64_t nodes)
{
	struct strings typed = { 0 }, licenses = { 0 };
	const bool even = run->gpus % nodes == 0;
	const double share = even ? (double)nodes : 1;

	FOR_EACH (const struct tres_item, item, &run->allocated) {
		const char *type = text_after(item->name, "gres/gpu:");
		const char *license = text_after(item->name, "license/");

		if (type != NULL)
			strings_add(&typed, text_format("%s:%.0f", type, item->count / share));
		if (license != NULL)
			strings_add(&licenses, text_format("%s:%.0f", license, item->count));
	}
	if (run->gpus > 0 && typed.count == 0)
		strings_add(&typed, text_format("%.0f", (double)run->gpus / share));
	if (typed.count > 0)
		strings_add(options,
		    even ? text_format("--gres=gpu:%s", strings_join(&typed, ",gpu:"))
			 : text_format("--gpus=%s", strings_join(&typed, ",")));
	if (licenses.count > 0)
		strings_add(options, text_format("--licenses=%s", strings_join(&licenses, ",")));
}

/* The whole request: the run as it was, and then the suggested lines, which win. */
static struct strings
request_of(const struct outcome *outcome, const struct run *run)
{
	const struct suggestion *advice = &outcome->suggestion;
	struct strings options = { 0 };

	strings_add(&options, text_format("--partition=%s", run->partition));
	add_number(&options, "--nodes", advice->nodes);
	add_number(&options, "--ntasks", run->cpus);
	add_number(&options, "--cpus-per-task", 1);
	if (run->mem_mb > 0)
		strings_add(
		    &options, text_format("--mem=%.0f", ceil(run->mem_mb / (double)advice->nodes)));
	add_devices(&options, run, advice->nodes);
	for (size_t i = 0; i < outcome->options.count; i++)
		strings_add(&options, outcome->options.items[i]);
	return options;
}

/* What Slurm would allocate: whole cores, CPUs added for memory, whole nodes. */
static bool
place(const struct cluster *cluster, const struct outcome *outcome, const struct run *run,
    struct allocation *allocation)
{
	struct findings ignored = { 0 };
	struct request request = { 0 };

	if (run->partition == NULL || run->cpus <= 0 || cluster->kinds.count == 0 ||
	    !sbatch_read(
		&(struct submission){ .options = request_of(outcome, run) }, &request, &ignored))
		return false;
	const struct estimate estimate = estimate_job(cluster, &request, &ignored);

	*allocation = estimate.items[0].allocation;
	return estimate.items[0].placed;
}

/* Without the cluster's nodes, the lines are taken at their word. */
static struct allocation
as_asked(const struct pricing *pricing, const struct suggestion *advice, const struct run *run)
{
	struct run next = *run;

	next.allocated = (struct tres){ 0 };
	FOR_EACH (const struct tres_item, item, &run->allocated)
		if (!text_equal_nocase(item->name, "billing"))
			tres_set(&next.allocated, item->name, item->count);
	if (advice->tasks != UNSET)
		next.cpus = advice->tasks * advice->cpus_per_task;
	if (advice->node_mem_mb != UNSET)
		next.mem_mb = (double)advice->node_mem_mb * (double)advice->nodes;
	tres_set(&next.allocated, "cpu", (double)next.cpus);
	if (next.mem_mb > 0)
		tres_set(&next.allocated, "mem", next.mem_mb);
	/* A billing that is the CPU count shows Slurm's default rule. */
	if (pricing_tariff(pricing, run) == NULL &&
	    tres_count(&run->allocated, "billing") == (double)run->cpus)
		tres_set(&next.allocated, "billing", (double)next.cpus);
	return pricing_allocation(pricing, &next);
}

struct outcome
outcome_of(const struct pricing *pricing, const struct advised_job *job)
{
	const struct run *run = &job->run;
	const struct ceilings ceilings = ceilings_of(pricing->cluster, run);
	struct outcome outcome = { .suggestion = suggest(&job->evidence, run, &ceilings) };
	const struct suggestion *advice = &outcome.suggestion;
	struct allocation allocation;

	outcome.options = options_of(advice, run);
	/* Time is charged as it is used, so a limit alone changes no cost. */
	if (advice->tasks == UNSET && advice->node_mem_mb == UNSET) {
		outcome.cost = advice->refusal == NULL ? job->cost.amount : NAN;
		outcome.placed = true;
		return outcome;
	}
	if (!(outcome.placed = place(pricing->cluster, &outcome, run, &allocation)))
		allocation = as_asked(pricing, advice, run);
	struct arena scratch = { 0 }, *outer = arena_enter(&scratch);

	FOR_EACH (const int64_t, seconds, &job->lengths) {
		const struct charge charge = pricing_charge(pricing, run, &allocation, *seconds);

		outcome.cost +=
		    text_equal_nocase(charge.pool, job->cost.pool) ? charge.amount : NAN;
		arena_release(&scratch);
	}
	arena_enter(outer);
	return outcome;
}
