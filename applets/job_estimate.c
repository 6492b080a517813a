/* job_estimate: what a job will cost, whether it will run, and whether its account can pay. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "commands.h"
#include "job_estimate/command_line.h"
#include "job_estimate/job.h"
#include "util/escape.h"

/* Lets a cost that prints as N pass --max-cost N. */
#define COST_SLACK 1e-9

#define OWN(member) offsetof(struct command_line, member)

static const struct option_spec options[] = {
	{ "explain", 0, OPTION_FLAG, OWN(explain), NULL, "show how the price comes about" },
	{ "compare", 0, OPTION_FLAG, OWN(compare), NULL,
	    "price it on every partition, GPU type and QOS" },
	{ "each", 0, OPTION_FLAG, OWN(each), NULL, "price several scripts, and their total" },
	{ "queued", 0, OPTION_TEXT, OWN(queued), "JOBID", "price a job that is already waiting" },
	{ "start", 0, OPTION_FLAG, OWN(start), NULL, "also ask Slurm when it would start" },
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

struct totals {
	struct price price;
	size_t unpriced;
	enum status status;
};

static bool
is_within_max_cost(const struct session *session, const char *max_cost, struct job *job)
{
	const struct units *units = &session->config.units;

	for (size_t i = 0;
	     max_cost != NULL && job->estimate.priced && i < job->estimate.price.count; i++) {
		const struct charge *charge = &job->estimate.price.items[i];
		const struct unit unit = unit_for_pool(units, charge->pool);

		if (charge->amount / unit.size >
		    option_amount("--max-cost", max_cost) * (1 + COST_SLACK)) {
			findings_add(&job->findings, FINDING_OVER_MAX_COST,
			    (struct place){ job->request.script, 0 },
			    "the job costs more than the --max-cost of %s %s", max_cost, unit.name);
			return false;
		}
	}
	return true;
}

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
		printf("%sno price\n", escape_terminal(name));
	if (job->expected_start != NULL)
		printf("%sExpected start: %s\n", escape_terminal(name),
		    escape_terminal(job->expected_start));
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
		return job_compare(session, job) && findings_count(&job->findings, LEVEL_ERROR) == 0
		    ? STATUS_YES
		    : STATUS_NO;
	}
	job_add_caveats(session, job);
	if (line->start)
		job_ask_start(session, job);
	if (!line->no_advice)
		job_advise(session, job);
	const bool is_cheap_enough = is_within_max_cost(session, line->max_cost, job);

	print_findings(line, job);
	print_answer(session, line, job);
	return job->runnable && is_cheap_enough ? STATUS_YES : STATUS_NO;
}

static void
answer_for_script(struct session *session, const struct command_line *line, const char *path,
    struct totals *totals)
{
	struct job job = { .submission = line->submission };
	const char *error = job_from_script(session, path, &job);
	const enum status status = error == NULL ? answer(session, line, &job) : STATUS_BAD_INPUT;

	if (error != NULL) {
		findings_add(&job.findings, FINDING_UNREADABLE, NOWHERE, "%s", error);
		finding_print(&job.findings.items[0], false);
		if (line->each)
			print_answer(session, line, &job);
	}
	if (job.estimate.priced)
		price_add(&totals->price, &job.estimate.price, 1);
	totals->unpriced += !job.estimate.priced;
	totals->status = status > totals->status ? status : totals->status;
}

static int
run(int argc, char **argv)
{
	const struct command_line line = command_line_read(&job_estimate_command, argc, argv);
	struct job job = { .submission = line.submission };
	struct totals totals = { 0 };
	struct session session;

	session_open(&session, &line.common);
	if (line.max_cost != NULL)
		option_amount("--max-cost", line.max_cost);
	if (line.queued != NULL)
		job_from_queue(&session, line.queued, &job);
	if (line.scripts.count == 0)
		return (int)answer(&session, &line, &job);
	for (size_t i = 0; i < line.scripts.count; i++)
		answer_for_script(&session, &line, line.scripts.items[i], &totals);
	if (line.each && line.common.table.format != OUTPUT_JSON)
		print_costs(&session.config.units, "Total estimated cost", &totals.price,
		    totals.unpriced > 0
			? text_format(" (leaving out %zu with no price)", totals.unpriced)
			: "");
	return (int)totals.status;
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
