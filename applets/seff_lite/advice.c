#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/duration.h"
#include "core/estimate.h"
#include "core/size.h"
#include "seff_lite/advice.h"
#include "seff_lite/wording.h"
#include "slurm/sbatch.h"
#include "util/escape.h"
#include "util/json.h"
#include "util/number.h"

/* What adding the same costs in another order may differ by. */
#define NO_CHANGE 1e-9

struct outcome {
	struct suggestion suggestion;
	struct strings options;
	double cost; /* of the same runs with those options; NAN if it is not known */
	bool placed; /* the cost is that of what Slurm would allocate for them */
};

static bool
asked_for_more(const struct run *run, const struct run *other)
{
	return run->cpus > other->cpus || run->mem_mb > other->mem_mb ||
	    run->limit_s > other->limit_s;
}

void
advice_add(struct advice *advice, const struct pricing *pricing, const struct run *run)
{
	const char *id = text_copy_bytes(run->id, strcspn(run->id, "_"));
	const struct efficiency efficiency = efficiency_of(run);
	const struct run_cost cost = cost_of(pricing, run, &efficiency);
	struct advised_job *job = map_get(&advice->by_id, id);
	struct arena *outer = arena_enter(&advice->kept);

	if (job == NULL) {
		job = *PUSH(advice) = allocate(1, sizeof(*job));
		*job = (struct advised_job){
			.id = text_copy(id), .run = run_copy(run), .cost.pool = cost.pool
		};
		map_put(&advice->by_id, job->id, job);
	} else if (run_has_started(run) &&
	    (!run_has_started(&job->run) || asked_for_more(run, &job->run))) {
		job->run = run_copy(run);
	}
	evidence_add(&job->evidence, run);
	if (run_has_started(run) && !run_is_active(run)) {
		job->cost.amount += text_same(cost.pool, job->cost.pool) ? cost.amount : NAN;
		*PUSH(&job->lengths) = run->elapsed_s;
	}
	arena_enter(outer);
}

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
		if (!text_same(item->name, "billing"))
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

static struct outcome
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

		outcome.cost += text_same(charge.pool, job->cost.pool) ? charge.amount : NAN;
		arena_release(&scratch);
	}
	arena_enter(outer);
	return outcome;
}

static void
add_note(struct strings *notes, const char *what, bool changed, const char *note)
{
	strings_add(notes, text_format("%s%s: %s", what, changed ? "" : " stays", note));
}

static struct strings
notes_of(const struct advised_job *job, const struct suggestion *advice)
{
	const struct run *run = &job->run;
	struct strings notes = { 0 };

	if (advice->refusal != NULL) {
		strings_add(&notes, text_format("No advice: %s", advice->refusal));
		return notes;
	}
	add_note(&notes, "CPU count", advice->tasks != UNSET, advice->cpu_note);
	add_note(&notes, "Memory", advice->node_mem_mb != UNSET, advice->mem_note);
	add_note(&notes, "Time", advice->minutes != UNSET, advice->time_note);
	if (advice->node_mem_mb != UNSET)
		strings_add(&notes,
		    "Drop any --mem-per-cpu or --mem-per-gpu: sbatch takes no two memory options");
	if (job->evidence.cut_short || job->evidence.unfinished > 0)
		strings_add(&notes, "Runs that failed or have not ended may need more");
	if (advice->tasks != UNSET && run->requested_cpus > 0 &&
	    run->cpus > 2 * run->requested_cpus)
		strings_add(&notes,
		    "It was given more CPUs than it asked for: drop --exclusive, if it has that");
	return notes;
}

static void
print_saving(
    const struct units *units, const struct advised_job *job, const struct outcome *outcome)
{
	const struct unit unit = unit_for_pool(units, job->cost.pool);
	const double before = job->cost.amount / unit.size, after = outcome->cost / unit.size;
	const double change = fabs(before - after);
	const char *name = escape_terminal(unit.name);

	if (isnan(change))
		puts("# What this would have saved is not known without the partition's rates.");
	else if (change <= before * NO_CHANGE)
		printf("# This would have cost the same: %s %s.\n", show_amount(before), name);
	else
		printf("# This would have cost %s%s %s, not %s: %s of %s%s.\n",
		    outcome->placed ? "" : "about ", show_amount(after), name, show_amount(before),
		    after < before ? "a saving" : "a rise", show_amount(change),
		    before > 0 ? text_format(" (%.0f%%)", 100 * change / before) : "");
}

/* All but the directives are comments, so that the whole can be pasted into a script. */
static void
print_text(const struct units *units, const struct advised_job *job, const struct outcome *outcome)
{
	const struct strings notes = notes_of(job, &outcome->suggestion);

	printf("# Job %s%s%s\n", escape_terminal(job->id),
	    job->run.name != NULL ? text_format(" (%s)", escape_terminal(job->run.name)) : "",
	    job->evidence.runs > 1
		? text_format(", by the worst of %" PRId64 " runs", job->evidence.runs)
		: "");
	for (size_t i = 0; i < outcome->options.count; i++)
		printf("%s\n",
		    terminal_paint(
			stdout, COLOUR_BOLD, text_format("#SBATCH %s", outcome->options.items[i])));
	for (size_t i = 0; i < notes.count; i++)
		printf("# %s.\n", notes.items[i]);
	if (outcome->options.count > 0)
		print_saving(units, job, outcome);
}

static void
add_json_list(struct json *json, const char *key, const struct strings *list)
{
	json_open_array(json, key);
	for (size_t i = 0; i < list->count; i++)
		json_string(json, NULL, list->items[i]);
	json_close_array(json);
}

static void
print_json(const struct units *units, const struct advised_job *job, const struct outcome *outcome)
{
	const struct suggestion *advice = &outcome->suggestion;
	const struct unit unit = unit_for_pool(units, job->cost.pool);
	const struct strings notes = notes_of(job, advice);
	struct json json = { 0 };

	json_open_object(&json, NULL);
	json_string(&json, "job_id", job->id);
	json_string(&json, "name", job->run.name);
	json_integer(&json, "runs", job->evidence.runs);
	add_json_list(&json, "options", &outcome->options);
	json_integer(&json, "suggested_tasks", advice->tasks);
	json_integer(&json, "suggested_cpus_per_task", advice->cpus_per_task);
	json_integer(&json, "suggested_mem_mb", advice->node_mem_mb);
	json_integer(
	    &json, "suggested_time_s", advice->minutes != UNSET ? advice->minutes * 60 : UNSET);
	json_real(&json, "cost", job->cost.amount / unit.size);
	json_real(&json, "suggested_cost", outcome->cost / unit.size);
	json_real(&json, "saving", (job->cost.amount - outcome->cost) / unit.size);
	json_string(&json, "unit", unit.name);
	add_json_list(&json, "notes", &notes);
	json_close_object(&json);
	json_print(&json);
}

void
advice_finish(struct advice *advice, const struct session *session, const struct pricing *pricing)
{
	struct arena scratch = { 0 }, *outer = arena_enter(&scratch);

	for (size_t i = 0; i < advice->count; i++) {
		const struct outcome outcome = outcome_of(pricing, advice->items[i]);

		if (session->options->table.json) {
			print_json(&session->config.units, advice->items[i], &outcome);
		} else {
			fputs(i > 0 ? "\n" : "", stdout);
			print_text(&session->config.units, advice->items[i], &outcome);
		}
		arena_release(&scratch);
	}
	arena_enter(outer);
	arena_release(&advice->kept);
}
