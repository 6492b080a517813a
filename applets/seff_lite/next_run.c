#include <inttypes.h>
#include <math.h>

#include "core/values/duration.h"
#include "core/values/size.h"
#include "seff_lite/next_run.h"
#include "slurm/sbatch/sbatch.h"
#include "util/number.h"

static void
add_number(struct strings *options, const char *option, int64_t number)
{
	if (number != UNSET)
		strings_add(options, text_format("%s=%" PRId64, option, number));
}

struct strings
suggested_options(const struct suggestion *advice, const struct run *run)
{
	const bool by_node = advice->node_mem_mb != UNSET && advice->cpu_mem_mb == UNSET;
	struct strings options = { 0 };

	/* --mem is for each node, so the tasks must not be spread over more of them. */
	if (by_node && (advice->tasks != UNSET ? advice->tasks : run->cpus) > 1)
		add_number(&options, "--nodes", advice->nodes);
	add_number(&options, "--ntasks", advice->tasks);
	add_number(&options, "--ntasks-per-node", advice->tasks_per_node);
	add_number(&options, "--cpus-per-task", advice->cpus_per_task);
	if (by_node)
		strings_add(&options, text_format("--mem=%s", size_format_mb(advice->node_mem_mb)));
	if (advice->cpu_mem_mb != UNSET)
		strings_add(
		    &options, text_format("--mem-per-cpu=%s", size_format_mb(advice->cpu_mem_mb)));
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

struct strings
options_of_standing(const struct cluster *cluster, const struct run *run)
{
	struct strings options = { 0 };

	if (run->partition != NULL)
		strings_add(&options, text_format("--partition=%s", run->partition));
	if (run->account != NULL)
		strings_add(&options, text_format("--account=%s", run->account));
	if (run->qos != NULL && accounts_find_qos(&cluster->accounts, run->qos) != NULL)
		strings_add(&options, text_format("--qos=%s", run->qos));
	return options;
}

static void
add_as_submitted(struct strings *options, const struct component *submitted, enum field field)
{
	static const char *const names[] = { [FIELD_RESERVATION] = "--reservation",
		[FIELD_CONSTRAINT] = "--constraint",
		[FIELD_GRES] = "--gres",
		[FIELD_GPUS] = "--gpus",
		[FIELD_GPUS_PER_NODE] = "--gpus-per-node",
		[FIELD_HINT] = "--hint" };

	if (text_of(submitted, field) != NULL)
		strings_add(options, text_format("%s=%s", names[field], text_of(submitted, field)));
}

/* The record has the CPUs but not the tasks, so each CPU stands for one unless the advice has them.
 */
static void
add_shape(struct strings *options, const struct run *run, const struct component *submitted,
    const struct suggestion *advice)
{
	add_number(options, "--nodes", advice->nodes);
	if (advice->tasks == UNSET) {
		add_number(options, "--ntasks", run->cpus);
		add_number(options, "--cpus-per-task", 1);
	} else {
		add_as_submitted(options, submitted, FIELD_HINT);
		add_number(options, "--threads-per-core",
		    number_or(submitted, FIELD_THREADS_PER_CORE, UNSET));
	}
	if (number_or(submitted, FIELD_EXCLUSIVE, 0) == 1)
		strings_add(options, "--exclusive");
	if (advice->node_mem_mb == UNSET && run->mem_mb > 0)
		strings_add(options,
		    text_format("--mem=%.0f", fmax(1, floor(run->mem_mb / (double)advice->nodes))));
}

bool
next_request(const struct cluster *cluster, const struct run *run,
    const struct component *submitted, const struct suggestion *advice, struct request *request)
{
	struct strings options = options_of_standing(cluster, run);
	struct suggestion changes = *advice;

	if (run->partition == NULL || run->cpus <= 0)
		return false;
	add_shape(&options, run, submitted, advice);
	add_devices(&options, run, advice->nodes);
	/* A cluster need not record GPUs. */
	if (run->gpus <= 0) {
		add_as_submitted(&options, submitted, FIELD_GRES);
		add_as_submitted(&options, submitted, FIELD_GPUS);
		add_as_submitted(&options, submitted, FIELD_GPUS_PER_NODE);
	}
	add_as_submitted(&options, submitted, FIELD_RESERVATION);
	add_as_submitted(&options, submitted, FIELD_CONSTRAINT);
	if (changes.minutes == UNSET && run->limit_s > 0 && run->limit_s != UNLIMITED)
		changes.minutes = divide_up(run->limit_s, 60);
	if (changes.tasks == UNSET && changes.tasks_per_node != UNSET)
		changes.tasks_per_node =
		    run->cpus % advice->nodes == 0 ? run->cpus / advice->nodes : UNSET;
	const struct strings suggested = suggested_options(&changes, run);

	for (size_t i = 0; i < suggested.count; i++)
		strings_add(&options, suggested.items[i]);
	return sbatch_read(
	    &(struct submission){ .options = options }, request, &(struct findings){ 0 });
}

struct allocation
allocation_as_asked(
    const struct pricing *pricing, const struct suggestion *advice, const struct run *run)
{
	struct run next = *run;

	next.allocated = (struct tres){ 0 };
	FOR_EACH (const struct tres_item, item, &run->allocated)
		if (!text_equal_nocase(item->name, "billing"))
			tres_set(&next.allocated, item->name, item->count);
	next.cpus = suggestion_cpus(advice, run);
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

/* Another user's groups are not known, nor their associations if those are private. */
struct cluster
cluster_for_run(const struct cluster *cluster, const struct run *run)
{
	struct cluster theirs = *cluster;

	if (run->user == NULL || cluster->accounts.user == NULL ||
	    text_equal(run->user, cluster->accounts.user))
		return theirs;
	theirs.accounts.user = run->user;
	theirs.accounts.enforce_associations = false;
	theirs.user_is_root = true;
	return theirs;
}
