#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "seff_lite/advice.h"
#include "seff_lite/format.h"
#include "util/escape.h"
#include "util/json.h"
#include "util/number.h"

/* What adding the same costs in another order may differ by. */
#define NO_CHANGE 1e-9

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
		job->cost.amount +=
		    text_equal_nocase(cost.pool, job->cost.pool) ? cost.amount : NAN;
		*PUSH(&job->lengths) = run->elapsed_s;
	}
	arena_enter(outer);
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

		if (session->options->table.format == OUTPUT_JSON) {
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
