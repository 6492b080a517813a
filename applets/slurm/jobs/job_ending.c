#include "slurm/jobs/job_ending.h"
#include "core/usage/ending.h"
#include "slurm/jobs/job_log.h"

#define MOST_LISTED_STEPS 5
#define QUOTED_LINES 10
#define QUOTED_LINE_BYTES 400

bool
job_log_matters(const struct run *run)
{
	FOR_EACH (const struct step, step, &run->step_list)
		if (step_has_failed(run, step))
			return true;
	return run_has_failed(run) && run_has_started(run);
}

static void
add_failed_steps(struct job_ending *ending, const struct run *run)
{
	size_t count = 0;

	FOR_EACH (const struct step, step, &run->step_list)
		if (step_has_failed(run, step) && count++ < MOST_LISTED_STEPS)
			strings_add(&ending->lines,
			    text_format("Failed step: %s", explain_step(run, step)));
	if (count > MOST_LISTED_STEPS)
		strings_add(&ending->lines, text_format("Failed steps: %zu in all", count));
}

/* A report that a trap or a hook put at the end of the log would hide the job's last words. */
static struct strings
without_reports(const struct strings *lines, const struct run *run)
{
	const char *heading =
	    text_format("Job ID: %s", run->raw_id != NULL ? run->raw_id : run->id);
	struct strings kept = { 0 };
	bool in_report = false;

	for (size_t i = 0; i < lines->count; i++) {
		const char *line = lines->items[i];

		if (text_equal(line, heading) && i + 2 < lines->count)
			in_report = text_after(lines->items[i + 1], "Cluster: ") != NULL ||
			    text_after(lines->items[i + 2], "Cluster: ") != NULL;
		else if (strstr(line, "error: ") != NULL && text_after(line, "  | ") == NULL)
			in_report = false;
		if (!in_report)
			strings_add(&kept, line);
	}
	return kept;
}

static void
quote(struct job_ending *ending, const struct strings *lines)
{
	for (size_t i = lines->count > QUOTED_LINES ? lines->count - QUOTED_LINES : 0;
	     i < lines->count; i++) {
		char *line = text_format("  | %.*s%s", QUOTED_LINE_BYTES, lines->items[i],
		    strlen(lines->items[i]) > QUOTED_LINE_BYTES ? "..." : "");

		for (char *tab = line; (tab = strchr(tab, '\t')) != NULL;)
			*tab = ' ';
		strings_add(&ending->lines, line);
	}
}

static const char *
remark_on(const char *path, const struct log_end *end)
{
	if (text_equal(path, "/dev/null"))
		return " (so nothing was kept)";
	if (end->fault != NULL)
		return text_format(" (not read: %s)", end->fault);
	if (end->lines.count == 0)
		return " (empty)";
	return end->written_later ? " (written since the job ended, perhaps by another job)" : "";
}

static void
add_log(struct job_ending *ending, const char *label, const char *path, const struct run *run,
    bool is_live, enum log_quoting quoting)
{
	const struct log_end end = job_log_read(path, run, is_live);
	const struct strings lines = without_reports(&end.lines, run);
	const struct log_sign *sign = end.written_later ? NULL : log_sign_in(&lines, run);

	strings_add(&ending->lines, text_format("%s: %s%s", label, path, remark_on(path, &end)));
	if (quoting == LOG_QUOTED)
		quote(ending, &lines);
	if (sign == NULL)
		return;
	strings_add(&ending->lines, text_format("The log shows: %s", sign->meaning));
	ending->out_of_memory |= sign->out_of_memory;
}

struct job_ending
job_ending(const struct slurm *slurm, const struct run *run, enum log_quoting quoting)
{
	const bool is_live = slurm != NULL;
	/* The user ids in saved output are another machine's. */
	const char *reason = explain_end(
	    run, is_live && run->cancelled_by != NULL ? slurm_user_name(run->cancelled_by) : NULL);
	struct job_ending ending = { .failed_steps = failed_step_ids(run) };

	if (reason != NULL)
		strings_add(&ending.lines, text_format("Reason: %s", reason));
	add_failed_steps(&ending, run);
	if (!job_log_matters(run))
		return ending;
	const struct job_logs logs = job_logs_find(slurm, run);

	if ((ending.log = job_logs_main(&logs)) == NULL)
		strings_add(&ending.lines, text_format("Log: not found: %s", logs.why_none));
	if (logs.output != NULL)
		add_log(&ending, "Log", logs.output, run, is_live, quoting);
	if (logs.errors != NULL)
		add_log(&ending, "Error log", logs.errors, run, is_live, quoting);
	return ending;
}
