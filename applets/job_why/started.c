/* Jobs that were asked about and do not wait: one line if it runs, and how it ended if it has. */
#include "core/values/duration.h"
#include "core/values/job_id.h"
#include "core/wait/words.h"
#include "job_why/print.h"
#include "slurm/jobs/job_ending.h"
#include "slurm/sacct/sacct.h"
#include "util/number.h"

/* The log of a failed job costs calls to find, so only so many get it. */
#define ENDING_LIMIT 3

struct ended {
	const struct session *session;
	int64_t now;
	struct {
		VECTOR(struct run);
	} kept;
	struct strings seen;
};

static bool
covers(const char *wanted_text, const char *text, int64_t number)
{
	struct job_id wanted, id;

	return job_id_parse(wanted_text, &wanted) && job_id_parse(text, &id) &&
	    (job_id_covers(&wanted, &id) || (wanted.job == number && wanted.task == UNSET));
}

static void
print_running(const struct session *session, const struct waiting_job *job,
    const struct known_job *known, int64_t now)
{
	struct job_report told = {
		.id = job->id, .name = job->name, .state = job->state, .reason = job->reason
	};

	strings_add(&told.lines,
	    text_format("%s %s %s on %s since %s%s.", job->id, job->name,
		text_equal(job->state, "RUNNING") ? "runs"
						  : text_format("is %s", text_lower(job->state)),
		known->nodes != NULL ? known->nodes : "no node", clock_text(known->start, now),
		known->end != UNLIMITED
		    ? text_format(", until %s at the latest", clock_text(known->end, now))
		    : ""));
	job_report_print(session, &told);
}

static struct job_report
report_on_run(const struct run *run, int64_t now)
{
	struct job_report told = { .id = run->id, .name = run->name, .state = run->state };

	strings_add(&told.lines,
	    text_format("%s %s ended as %s%s, %s.", run->id, run->name != NULL ? run->name : "",
		run->state != NULL ? run->state : "unknown",
		run->ended > 0 ? text_format(" at %s", clock_text(run->ended, now)) : "",
		run->allocated.count > 0 && run->elapsed_s >= 0
		    ? text_format("after %s", duration_format_seconds(run->elapsed_s))
		    : "and never ran"));
	return told;
}

static void
take_run(const struct run *run, void *context)
{
	struct ended *ended = context;

	/* The database hears of a job's end a little after the controller. */
	if (run->state == NULL || text_list_has("PENDING,RUNNING", run->state))
		return;
	strings_add(&ended->seen, text_copy(run->id));
	if (run->raw_id != NULL)
		strings_add(&ended->seen, text_copy(run->raw_id));
	if (ended->kept.count < ENDING_LIMIT &&
	    (job_log_matters(run) || !text_equal(run->state, "COMPLETED"))) {
		*PUSH(&ended->kept) = run_copy(run);
		return;
	}
	const struct job_report told = report_on_run(run, ended->now);

	job_report_print(ended->session, &told);
}

static const char *
print_from_accounting(struct ended *ended, const struct strings *ids)
{
	const struct session *session = ended->session;
	struct sacct_reader reader = { .on_run = take_run, .context = ended };
	const uint64_t identity = SACCT(RAW_ID) | SACCT(NAME) | SACCT(USER) | SACCT(UID);
	const uint64_t course =
	    SACCT_MEASURES | SACCT(EXIT_CODE) | SACCT(START) | SACCT(END) | SACCT(LIMIT);
	const struct sacct_query query = { .jobs = strings_join(ids, ","),
		.all_users = true,
		.fields = identity | course | SACCT_RESOURCES | SACCT(NODE_LIST) };
	const char *error =
	    session->cluster.accounts.stored ? sacct_read(&session->slurm, &query, &reader) : NULL;

	FOR_EACH (const struct run, run, &ended->kept) {
		const struct job_ending ending = job_ending(&session->slurm, run, LOG_QUOTED);
		struct job_report told = report_on_run(run, ended->now);

		for (size_t i = 0; i < ending.lines.count; i++)
			strings_add(&told.lines, ending.lines.items[i]);
		told.log = ending.log;
		told.failed_steps = ending.failed_steps;
		job_report_print(session, &told);
	}
	return error;
}

/* What the controller says of a job that has ended, when the database does not say more. */
static bool
print_from_controller(
    const struct session *session, const struct queue_facts *facts, const char *id)
{
	bool is_known = false;

	FOR_EACH (const struct waiting_job, job, &facts->asked) {
		struct job_report told = {
			.id = job->id, .name = job->name, .state = job->state, .reason = job->reason
		};

		if (!covers(id, job->id, job->number))
			continue;
		strings_add(
		    &told.lines, text_format("%s %s is %s.", job->id, job->name, job->state));
		job_report_print(session, &told);
		is_known = true;
	}
	return is_known;
}

/* Of an array that still waits, the tasks that run or have ended are no news. */
static bool
print_if_alive(
    const struct session *session, const struct queue_facts *facts, const char *id, int64_t now)
{
	bool is_alive = false;

	FOR_EACH (const struct waiting_job, job, &facts->asked)
		if (job->options.count > 0 && covers(id, job->id, job->number))
			return true;
	FOR_EACH (const struct waiting_job, job, &facts->asked) {
		const struct known_job *known = known_jobs_find(&facts->known, job->number);

		if (known == NULL || known->traits->stage != STAGE_STARTED ||
		    !covers(id, job->id, job->number))
			continue;
		print_running(session, job, known, now);
		is_alive = true;
	}
	return is_alive;
}

enum status
print_started(const struct session *session, const struct queue_facts *facts,
    const struct strings *ids, int64_t now)
{
	struct ended ended = { .session = session, .now = now };
	struct strings past = { 0 };
	enum status status = STATUS_YES;

	for (size_t i = 0; i < ids->count; i++)
		if (!print_if_alive(session, facts, ids->items[i], now))
			strings_add(&past, ids->items[i]);
	const char *error = past.count > 0 ? print_from_accounting(&ended, &past) : NULL;

	for (size_t i = 0; i < past.count; i++) {
		bool is_told = false;

		for (size_t j = 0; j < ended.seen.count && !is_told; j++)
			is_told = covers(past.items[i], ended.seen.items[j], UNSET);
		if (is_told || print_from_controller(session, facts, past.items[i]))
			continue;
		if (error != NULL)
			fail(STATUS_NO_SLURM,
			    "job %s is not in the queue, and the accounting did not answer: %s",
			    past.items[i], error);
		report(LEVEL_ERROR, "there is no job %s%s", past.items[i],
		    cluster_hides(&session->cluster, "jobs")
			? ", or it is another user's, which this cluster hides (PrivateData)"
			: "");
		status = STATUS_BAD_INPUT;
	}
	return status;
}
