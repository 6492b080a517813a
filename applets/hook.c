#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hook.h"
#include "slurm/client/record.h"
#include "slurm/jobs/job_log.h"
#include "slurm/sacct/sacct.h"
#include "util/finding.h"
#include "util/number.h"
#include "util/paths.h"

#define PATIENCE_S 20
/* The pauses double up to this: a minute in all, which covers Slurm's default KillWait. */
#define LONGEST_PAUSE_S 32
/* An array's report has a line for each task, and ends with their summary. */
#define LINES_KEPT_AT_EACH_END 60
#define OPT_OUT "no-report"

static const struct slurm slurm = { .patience = PATIENCE_S, .hurried = true };

struct record_state {
	int64_t runs;
	bool is_open;     /* some of it still runs, as far as the database knows */
	bool is_requeued; /* its last run is not its end */
};

static void
take_run(const struct run *run, void *context)
{
	struct record_state *state = context;
	const bool waits = run_is(run, "PENDING");

	state->is_requeued = run_is(run, "REQUEUED") || (waits && state->runs > 0);
	state->is_open |= waits || run_is_active(run) || run->steps.running > 0;
	state->runs++;
}

/* Slurm runs the hooks before the database need have heard of the end, or of the last step. */
static void
wait_for_record(const char *id)
{
	const struct sacct_query query = { .fields = SACCT(STATE), .jobs = id, .every_run = true };

	for (unsigned pause = 1;; pause *= 2) {
		struct record_state state = { 0 };
		const char *error = sacct_read(&slurm, &query,
		    &(struct sacct_reader){ .on_run = take_run, .context = &state });

		if (error != NULL)
			fail(STATUS_NO_SLURM, "%s", error);
		if (state.is_requeued)
			fail(STATUS_NO, "job %s will run again", id);
		if (state.runs > 0 && !state.is_open)
			return;
		if (pause > LONGEST_PAUSE_S)
			fail(
			    STATUS_NO_SLURM, "the database has not heard of the end of job %s", id);
		sleep(pause);
	}
}

static const char *
without_middle(const char *text)
{
	const char *head_end = text, *tail = text;
	size_t lines = 0, line = 0;

	for (const char *at = text; (at = strchr(at, '\n')) != NULL; at++)
		lines++;
	if (lines <= 2 * LINES_KEPT_AT_EACH_END + 1)
		return text;
	while (line++ < lines - LINES_KEPT_AT_EACH_END) {
		tail = strchr(tail, '\n') + 1;
		if (line == LINES_KEPT_AT_EACH_END)
			head_end = tail;
	}
	return text_format("%.*s[%zu lines are left out]\n%s", (int)(head_end - text), text,
	    lines - 2 * (size_t)LINES_KEPT_AT_EACH_END, tail);
}

/* It quotes no log: a log need not repeat itself, and a mail may leave the centre. */
static const char *
report_of(const char *id)
{
	struct process seff = { 0 };
	const char *binary = path_of_binary();
	const char *const words[] = { binary != NULL ? binary : "slurmbox", "seff-lite", "--no-log",
		id };

	wait_for_record(id);
	for (size_t i = 0; i < COUNT_OF(words); i++)
		strings_add(&seff.argv, words[i]);
	processes_run(&(struct process *){ &seff }, 1, 0);
	if (seff.status != STATUS_YES)
		fail(STATUS_NO_SLURM, "%s", slurm_error(&seff));
	return without_middle(seff.output);
}

struct ended_job {
	int64_t number, most_tasks;
	const char *refusal; /* why its log gets no report, or NULL */
	struct run run;
};

/*
 * The controller does not tell a task's rank in its array. But a task gets a new number when it
 * starts, so each of these two tests lets no more than `most` tasks pass.
 */
static bool
is_early_task(const struct record *record, int64_t number, int64_t most)
{
	const int64_t array = record_number(record, "ArrayJobId", UNSET);
	const int64_t index = record_number(record, "ArrayTaskId", UNLIMITED);

	return array == UNSET || index < most || (number >= array && number - array < most);
}

static const char *
refusal_of(const struct record *record, const struct ended_job *job)
{
	const char *user = record_text(record, "UserId"), *comment = record_text(record, "Comment");
	const char *state = record_text(record, "JobState");

	if (user == NULL || !text_ends_with(user, text_format("(%u)", (unsigned)getuid())))
		return "it is another user's";
	if (record_number(record, "BatchFlag", 0) == 0 || record_text(record, "StdOut") == NULL ||
	    record_number(record, "HetJobOffset", 0) > 0)
		return "it has no script";
	/* The epilog also runs on the nodes that a job gives up when it shrinks. */
	if (state == NULL || text_list_has("PENDING,RUNNING,SUSPENDED,RESIZING", state))
		return "it has not ended";
	if (comment != NULL && strstr(comment, OPT_OUT) != NULL)
		return "its comment has " OPT_OUT;
	if (!is_early_task(record, job->number, job->most_tasks))
		return "it is a late task of a large array";
	return NULL;
}

/* Asked for an array's own number, scontrol shows all its tasks. */
static void
take_record(const struct record *record, void *context)
{
	struct ended_job *job = context;
	struct run run = run_unknown();
	const char *user = record_text(record, "UserId"),
		   *array = record_text(record, "ArrayJobId");
	const char *task = record_text(record, "ArrayTaskId");

	if (!record_is(record, "JobId") || record_number(record, "JobId", UNSET) != job->number ||
	    (job->refusal = refusal_of(record, job)) != NULL)
		return;
	run.raw_id = record_text(record, "JobId");
	run.id = array != NULL && task != NULL ? text_format("%s_%s", array, task) : run.raw_id;
	run.user = text_copy_bytes(user, strcspn(user, "("));
	run.name = record_text(record, "JobName");
	run.node_list = record_text(record, "BatchHost");
	run.work_directory = record_text(record, "WorkDir");
	run.log_out = record_text(record, "StdOut");
	job->run = run_copy(&run);
}

static struct run
read_job(const char *number, struct ended_job job)
{
	struct record_reader records = { .handler = take_record, .context = &job };
	struct process *call =
	    slurm_call(&slurm, "scontrol", "-a", "-o", "show", "job", number, NULL);

	job.refusal = "the controller does not know it";
	call->on_line = record_reader_line;
	call->context = &records;
	const char *error = slurm_run(&slurm, call);

	record_reader_finish(&records);
	if (error != NULL)
		fail(STATUS_NO_SLURM, "%s", error);
	if (job.refusal != NULL)
		fail(STATUS_NO, "job %s gets no report: %s", number, job.refusal);
	return job.run;
}

static bool
is_own_file(const struct stat *status)
{
	return S_ISREG(status->st_mode) && status->st_uid == getuid();
}

/* No log is created, and root follows no link: the folder may be open to other users. */
static int
open_log(const char *path)
{
	const int flags = O_RDWR | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
	struct stat status;

	/* Merely opening a device or a FIFO can have an effect. */
	if (stat(path, &status) != 0 || !is_own_file(&status))
		fail(STATUS_NO, "%s is not a plain file of yours", path);
	const int log = open(path, getuid() == 0 ? flags | O_NOFOLLOW : flags);

	if (log < 0 || fstat(log, &status) != 0 || !is_own_file(&status))
		fail(STATUS_NO, "cannot write to %s", path);
	return log;
}

static bool
ends_in_mid_line(int log)
{
	const off_t size = lseek(log, 0, SEEK_END);
	char last;

	return size > 0 && pread(log, &last, 1, size - 1) == 1 && last != '\n';
}

/* With one write, so that the reports of tasks that share a log do not mix. */
static void
append_report(const struct run *run)
{
	const char *path = job_logs_find(NULL, run).output;
	const int log = open_log(path);
	const char *body = report_of(run->id);
	const char *text = text_format("%s\n%s", ends_in_mid_line(log) ? "\n" : "", body);

	if (write(log, text, strlen(text)) != (ssize_t)strlen(text) || close(log) != 0)
		fail(STATUS_NO, "cannot write to %s: %s", path, strerror(errno));
}

int
hook_run(int argc, char **argv)
{
	struct ended_job job = { 0 };

	if (argc == 2 && text_equal(argv[0], "report") && strspn(argv[1], "0123456789") > 0) {
		fputs(report_of(argv[1]), stdout);
	} else if (argc == 3 && text_equal(argv[0], "log") &&
	    number_parse(argv[1], UINT32_MAX, &job.number) &&
	    number_parse(argv[2], UINT32_MAX, &job.most_tasks)) {
		const struct run run = read_job(argv[1], job);

		append_report(&run);
	} else {
		fail(STATUS_BAD_INPUT, "hook takes 'report JOB' or 'log JOB TASKS'");
	}
	return STATUS_YES;
}
