/* job_estimate: what a job will cost, whether it will run, and whether its account can pay. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "commands.h"
#include "job_estimate/command_line.h"
#include "job_estimate/job.h"
#include "util/prose.h"

#define OWN(member) offsetof(struct command_line, member)

static const struct option_spec options[] = {
	{ "explain", 0, OPTION_FLAG, OWN(explain), NULL, "show how the price comes about" },
	{ "compare", 0, OPTION_FLAG, OWN(compare), NULL,
	    "price it on every partition, GPU type and QOS" },
	{ "sort", 0, OPTION_TEXT, OWN(sort), "cost|start", "the order of that table" },
	{ "each", 0, OPTION_FLAG, OWN(each), NULL, "price several scripts, and their total" },
	{ "queued", 0, OPTION_TEXT, OWN(queued), "JOBID", "price a job that is already waiting" },
	{ "start", 0, OPTION_FLAG, OWN(start), NULL,
	    "also read the queue, and ask Slurm when it would start" },
	{ "probe", 0, OPTION_FLAG, OWN(probe), NULL,
	    "submit it held, price what Slurm made of it, and cancel it" },
	{ "no-test-only", 0, OPTION_FLAG, OWN(no_test_only), NULL,
	    "do not ask Slurm what a site plug-in does to the job" },
	{ "max-cost", 0, OPTION_TEXT, OWN(max_cost), "N", "exit 1 if it costs more than N" },
	{ "no-advice", 0, OPTION_FLAG, OWN(no_advice), NULL, "do not suggest cheaper requests" },
	OPTION_UNITS,
	OPTION_JSON,
	OPTIONS_TABLE(0, 0, 0),
	OPTIONS_CONFIG,
	OPTION_REFRESH,
	OPTION_COLOR,
	{ "partition", 'p', OPTION_FOREIGN, 0, "PARTITION",
	    "as for sbatch, like all its other options" },
	{ "account", 'A', OPTION_FOREIGN, 0, "ACCOUNT", "as for sbatch" },
	{ "qos", 'q', OPTION_FOREIGN, 0, "QOS", "as for sbatch" },
	{ "time", 't', OPTION_FOREIGN, 0, "TIME", "as for sbatch" },
	{ 0 },
};

/* sbatch would read a script there; a shell loop may be reading something else. */
static void
warn_of_unread_script(struct job *job)
{
	int waiting = 0;

	if (job->submission.submitter == SUBMITTER_SBATCH && job->submission.script == NULL &&
	    job->queued_id == NULL && job->request.count > 0 &&
	    !is_given(&job->request.items[0], FIELD_WRAP) && !isatty(STDIN_FILENO) &&
	    ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0 &&
	    lseek(STDIN_FILENO, 0, SEEK_CUR) <= 0)
		findings_add(&job->findings, FINDING_STDIN_UNREAD, NOWHERE,
		    "only the options are priced; to price a script on stdin, give '-' as the "
		    "script");
}

static int
compare_findings(const void *one, const void *other)
{
	const struct finding *first = one, *second = other;

	return (second->level == LEVEL_ERROR) - (first->level == LEVEL_ERROR);
}

static void
print_findings(const struct command_line *line, struct job *job)
{
	SORT(&job->findings, compare_findings);
	FOR_EACH (struct finding, finding, &job->findings) {
		if (line->each && finding->place.file == NULL)
			finding->place.file = job->submission.script_name;
		finding_print(finding, false);
	}
}

static void
print_answer(const struct session *session, const struct command_line *line, const struct job *job)
{
	const char *name = line->each ? text_format("%s: ", job->submission.script_name) : "";

	if (line->common.table.format == OUTPUT_JSON) {
		job_print_json(session, job);
		return;
	}
	if (job->estimate.priced)
		print_costs(&session->config.units, text_format("%sEstimated job cost", name),
		    &job->estimate.price, "");
	else if (line->each)
		prose_print("%sno price", name);
	if (job->expected_start != NULL)
		prose_print("%sExpected start: %s", name, job->expected_start);
	if (line->explain)
		job_explain(session, job);
}

static enum status
answer(struct session *session, const struct command_line *line, struct job *job)
{
	job_assess(session, job);
	warn_of_unread_script(job);
	if (line->compare && job->plain) {
		/* The table tells what keeps the job from each partition, its own too. */
		job->findings.count = job->findings_of_reading;
		print_findings(line, job);
		return job_compare(session, job, text_equal(line->sort, "start")) &&
			findings_count(&job->findings, LEVEL_ERROR) == 0
		    ? STATUS_YES
		    : STATUS_NO;
	}
	job_forecast(session, job, !line->no_advice);
	job_add_caveats(session, job);
	job_note_plugins(session, job);
	if (!line->no_advice)
		job_advise(session, job);
	const enum status guarded = job_guard_cost(session, line->max_cost, job);

	print_findings(line, job);
	print_answer(session, line, job);
	return guarded == STATUS_YES && !job->runnable ? STATUS_NO : guarded;
}

static enum status
answer_for_script(struct session *session, const struct command_line *line, const char *path,
    struct job job, struct total *total)
{
	const char *error = job_from_script(session, path, &job);
	const enum status status = error == NULL ? answer(session, line, &job) : STATUS_BAD_INPUT;

	if (error != NULL) {
		findings_add(&job.findings, FINDING_UNREADABLE, NOWHERE, "%s", error);
		finding_print(&job.findings.items[0], false);
		if (line->each)
			print_answer(session, line, &job);
	}
	total_add(total, session, &job);
	return status;
}

static int
run(int argc, char **argv)
{
	const struct command_line line = command_line_read(&job_estimate_command, argc, argv);
	struct inquiry inquiry = { .wants_start = line.start, .probes = line.probe };
	struct job job = { .inquiry = &inquiry, .submission = line.submission };
	enum status worst = STATUS_YES;
	struct total total = { 0 };
	struct session session;

	session_open(&session, &line.common);
	inquiry.asks_unbidden =
	    session.config.settings.test_only && !line.no_test_only && !line.probe;
	if (line.max_cost != NULL)
		option_amount("--max-cost", line.max_cost);
	if (line.queued != NULL)
		job_from_queue(&session, line.queued, &job);
	if (line.scripts.count == 0)
		return (int)answer(&session, &line, &job);
	for (size_t i = 0; i < line.scripts.count; i++) {
		const enum status status =
		    answer_for_script(&session, &line, line.scripts.items[i], job, &total);

		worst = status > worst ? status : worst;
	}
	if (line.each)
		total_finish(&total, &session);
	return (int)worst;
}

const struct command job_estimate_command = {
	.name = "job_estimate",
	.summary = "What a job will cost, whether it will run, and whether you can afford it.",
	.usage = "[OPTION...] [SBATCH-OPTION...] [SCRIPT [ARGUMENT...]]\n"
		 "[OPTION...] --each SCRIPT...\n"
		 "[OPTION...] salloc|srun [THEIR-OPTION...]",
	.options = options,
	.examples = "job_estimate job.sh\n"
		    "job_estimate --explain -p gpu --gres=gpu:a100:1 -t 2:00:00\n"
		    "job_estimate --max-cost 5000 job.sh && sbatch job.sh",
	.main = run,
};
