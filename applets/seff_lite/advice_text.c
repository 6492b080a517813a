#include <inttypes.h>
#include <math.h>

#include "seff_lite/advice_text.h"
#include "seff_lite/format.h"
#include "util/json.h"
#include "util/number.h"
#include "util/prose.h"

/* What adding the same costs in another order may differ by. */
#define NO_CHANGE 1e-9

static void
add_note(struct strings *notes, const char *what, bool changed, const char *note)
{
	strings_add(notes, text_format("%s%s: %s", what, changed ? "" : " stays", note));
}

struct strings
advice_notes(const struct advised_job *job, const struct outcome *outcome)
{
	const struct suggestion *advice = &outcome->suggestion;
	const struct evidence *evidence = &job->evidence;
	struct strings notes = { 0 };

	if (advice->refusal != NULL) {
		strings_add(&notes, text_format("No advice: %s", advice->refusal));
		return notes;
	}
	add_note(&notes, "CPU count", advice->tasks != UNSET, advice->cpu_note);
	add_note(&notes, "Memory", advice->node_mem_mb != UNSET,
	    advice->keeps_memory ? text_format("as before: %s", advice->mem_note)
				 : advice->mem_note);
	add_note(&notes, "Time", advice->minutes != UNSET, advice->time_note);
	if (advice->tasks_per_node != UNSET)
		strings_add(
		    &notes, "Tasks: the same number on each node, since --mem is the same on each");
	if (evidence->cut_short || evidence->unfinished > 0 ||
	    (evidence->timed_out && advice->node_mem_mb != UNSET && advice->least_mem_mb == UNSET &&
		!advice->keeps_memory))
		strings_add(&notes, "Runs that failed or have not ended may need more");
	if (outcome->options.count > 0 &&
	    evidence->runs + evidence->unfinished < outcome->asked.array_tasks)
		strings_add(&notes,
		    text_format("This rests on %" PRId64 " of the array's %" PRId64
				" tasks, and the others may need more",
			evidence->runs, outcome->asked.array_tasks));
	if (advice->tasks != UNSET && job->run.requested_cpus > 0 && outcome->asked.tasks == 0 &&
	    job->run.cpus > 2 * job->run.requested_cpus)
		strings_add(&notes,
		    "It was given more CPUs than it asked for: drop --exclusive, if it has that");
	if (outcome->options.count > 0 && !outcome->checked)
		strings_add(&notes,
		    "This was not checked against the cluster's limits, which are not known");
	return notes;
}

static struct strings
notes_for_pasting(const struct advised_job *job, const struct outcome *outcome)
{
	const struct suggestion *advice = &outcome->suggestion;
	struct strings notes = advice_notes(job, outcome);

	if (advice->node_mem_mb != UNSET && advice->cpu_mem_mb == UNSET &&
	    outcome->asked.memory_form != MEMORY_BY_NODE)
		strings_add(&notes,
		    "Drop any --mem-per-cpu or --mem-per-gpu: sbatch takes no two memory options");
	return notes;
}

const char *
advice_saving(
    const struct units *units, const struct advised_job *job, const struct outcome *outcome)
{
	const struct unit unit = unit_for_pool(units, job->pool);
	const double before = job->cost / unit.size, after = outcome->cost / unit.size;
	const double change = fabs(before - after);

	if (isnan(change))
		return job->prices_differ || job->cpus_differ
		    ? "What this would have saved is not known, as its runs held different things"
		    : "What this would have saved is not known without the partition's rates";
	if (change <= before * NO_CHANGE)
		return text_format(
		    "This would have cost the same: %s %s", show_prose_amount(before), unit.name);
	return text_format("This would have cost %s%s %s, not %s: %s of %s%s",
	    outcome->placed ? "" : "about ", show_prose_amount(after), unit.name,
	    show_prose_amount(before), after < before ? "a saving" : "a rise",
	    show_prose_amount(change),
	    before > 0 ? text_format(" (%.0f%%)", 100 * change / before) : "");
}

static const char *
title_of(const struct advised_job *job)
{
	const struct run *run = &job->run;

	if (job->id == NULL)
		return text_format("Jobs named %s", run->name);
	return text_format(
	    "Job %s%s", job->id, run->name != NULL ? text_format(" (%s)", run->name) : "");
}

void
advice_print_text(
    const struct units *units, const struct advised_job *job, const struct outcome *outcome)
{
	const struct strings notes = notes_for_pasting(job, outcome);

	prose_print("# %s%s", title_of(job),
	    job->evidence.runs > 1
		? text_format(", by the worst of %" PRId64 " runs", job->evidence.runs)
		: "");
	for (size_t i = 0; i < outcome->options.count; i++)
		printf("%s\n",
		    terminal_paint(
			stdout, COLOUR_BOLD, text_format("#SBATCH %s", outcome->options.items[i])));
	for (size_t i = 0; i < notes.count; i++)
		prose_print("# %s.", notes.items[i]);
	if (outcome->options.count > 0)
		prose_print("# %s.", advice_saving(units, job, outcome));
}

static void
add_json_list(struct json *json, const char *key, const struct strings *list)
{
	json_open_array(json, key);
	for (size_t i = 0; i < list->count; i++)
		json_string(json, NULL, list->items[i]);
	json_close_array(json);
}

void
advice_print_json(
    const struct units *units, const struct advised_job *job, const struct outcome *outcome)
{
	const struct suggestion *advice = &outcome->suggestion;
	const struct unit unit = unit_for_pool(units, job->pool);
	const struct strings notes = notes_for_pasting(job, outcome);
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
	json_real(&json, "cost", job->cost / unit.size);
	json_real(&json, "suggested_cost", outcome->cost / unit.size);
	json_real(&json, "saving", (job->cost - outcome->cost) / unit.size);
	json_string(&json, "unit", unit.name);
	json_boolean(&json, "checked", outcome->checked);
	add_json_list(&json, "notes", &notes);
	json_close_object(&json);
	json_print(&json);
}
