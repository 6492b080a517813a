/*
 * A log's name is told by the controller while it keeps the job, and from 24.05 by the database.
 * Otherwise it is worked out as sbatch did, from SubmitLine, the script and WorkDir. Since the
 * script may have changed, such a name is believed only if the file is there.
 */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/usage/log_name.h"
#include "core/values/hostlist.h"
#include "core/values/job_id.h"
#include "slurm/jobs/job_log.h"
#include "slurm/jobs/origin.h"
#include "slurm/jobs/queue.h"
#include "slurm/sacct/sacct.h"

#define END_BYTES ((off_t)64 * 1024)
/* Seconds for an epilog's lines, and for a file server's clock. */
#define CLOCK_SLACK_S 600

static struct log_facts
facts_of(const struct run *run)
{
	struct log_facts facts = { run->work_directory, run->name, run->user, NULL, UNSET, UNSET,
		UNSET };
	struct strings hosts = { 0 };
	struct job_id id;

	if (run->node_list != NULL && hostlist_expand(run->node_list, &hosts) == NULL &&
	    hosts.count > 0)
		facts.first_node = hosts.items[0];
	if (!job_id_parse(run->id, &id))
		return facts;
	if (job_id_is_array(&id)) {
		facts.array = id.job;
		facts.task = id.task;
	} else {
		facts.number = id.job + most_of(0, id.component);
	}
	number_parse(run->raw_id, INT64_MAX, &facts.number);
	return facts;
}

/* The newest file that fits, or NULL. %N is the host's name in some releases, not the node's. */
static const char *
existing(const char *pattern, struct log_facts facts)
{
	const char *path = log_name_expand(pattern, &facts, false), *newest = NULL;
	struct stat status;
	time_t newest_time = 0;
	glob_t found = { 0 };

	if (*path != '/')
		return NULL;
	if (stat(path, &status) == 0 || errno == EACCES)
		return path;
	facts.first_node = NULL;
	/* Without its number, a pattern would match the logs of other jobs. */
	if (facts.number == UNSET ||
	    glob(log_name_expand(pattern, &facts, true), 0, NULL, &found) != 0)
		return NULL;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		if (stat(found.gl_pathv[i], &status) == 0 && status.st_mtime >= newest_time) {
			newest = text_copy(found.gl_pathv[i]);
			newest_time = status.st_mtime;
		}
	}
	globfree(&found);
	return newest;
}

/* For a name that Slurm told, which is right even if the file is gone. */
static const char *
told(const char *pattern, const struct log_facts *facts)
{
	if (pattern == NULL)
		return NULL;
	const char *path = existing(pattern, *facts);

	return path != NULL ? path : log_name_expand(pattern, facts, false);
}

static const char *
default_pattern(const struct log_facts *facts)
{
	return facts->array != UNSET ? "slurm-%A_%a.out" : "slurm-%j.out";
}

static bool
ask_controller(const struct slurm *slurm, const struct run *run, struct job_logs *logs)
{
	struct queue_query query = { .ended = true, .fields = QUEUE_ALL };
	struct log_facts facts = facts_of(run);
	struct queue queue = { 0 };
	const struct slurm hasty = with_little_patience(slurm);

	strings_add(&query.numbers, run->raw_id);
	if (!controller_may_know(run) || queue_read(&hasty, &query, &queue) != NULL)
		return false;
	FOR_EACH (const struct queued_job, job, &queue) {
		if (job->number != facts.number || job->output == NULL ||
		    !text_equal(job->user, run->user))
			continue;
		const char *usual = log_name_expand("slurm-%j.out",
		    &(struct log_facts){ .directory = job->directory, .number = job->number },
		    false);

		facts.directory = job->directory;
		/* Older squeue names the default file so even for an array, or a job with no
		 * script. */
		if (text_equal(job->output, usual) && existing(usual, facts) == NULL)
			logs->output = existing(default_pattern(&facts), facts);
		else
			logs->output = told(job->output, &facts);
		if (!text_equal(job->errors, job->output))
			logs->errors = told(job->errors, &facts);
	}
	return logs->output != NULL;
}

static void
take_origin(const struct run *told_run, void *context)
{
	struct run *run = context;

	if (!text_equal(told_run->id, run->id) || run_is_other_job(run, told_run))
		return;
	const struct run copy = run_copy(told_run);

	run->submit_line = copy.submit_line;
	run->work_directory = copy.work_directory;
	run->log_out = copy.log_out;
	run->log_error = copy.log_error;
}

static void
ask_database(const struct slurm *slurm, struct run *run)
{
	const struct sacct_query query = { .fields = SACCT(USER) | SACCT(NAME) | SACCT(ACCOUNT) |
		    SACCT(SUBMIT_LINE) | SACCT(WORK_DIRECTORY) | SACCT(LOG_OUT) | SACCT(LOG_ERROR),
		.jobs = run->id,
		.allocations_only = true };

	sacct_read(slurm, &query, &(struct sacct_reader){ .on_run = take_origin, .context = run });
}

/* A file that was last written before the run began is not its log. */
static const char *
guessed(const char *pattern, const struct run *run)
{
	const char *path = pattern != NULL ? existing(pattern, facts_of(run)) : NULL;
	struct stat status;

	if (path != NULL && run->started != UNSET && stat(path, &status) == 0 &&
	    S_ISREG(status.st_mode) && status.st_mtime + CLOCK_SLACK_S < run->started)
		return NULL;
	return path;
}

static struct job_logs
logs_of_origin(const struct origin *origin, const struct run *run)
{
	const struct component *asked = origin_request(origin).items;
	const struct log_facts facts = facts_of(run);
	struct job_logs logs = { .output = guessed(text_of(asked, FIELD_OUTPUT), run),
		.errors = guessed(text_of(asked, FIELD_ERROR), run) };

	if (logs.output == NULL)
		logs.output = guessed(default_pattern(&facts), run);
	return logs;
}

static struct job_logs
work_out(const struct slurm *slurm, const struct run *run)
{
	struct origin origin = origin_of(run);

	if (origin.submission.submitter != SUBMITTER_SBATCH &&
	    !is_given(origin_request(&origin).items, FIELD_OUTPUT))
		return (
		    struct job_logs){ .why_none = "it was interactive, and wrote to a terminal" };
	if (run->work_directory == NULL)
		return (struct job_logs){ .why_none = "its record has no StdOut or WorkDir" };
	struct job_logs logs = logs_of_origin(&origin, run);

	if (logs.output == NULL && origin.wrapped) {
		origin = origin_with_late_options(origin);
		logs = logs_of_origin(&origin, run);
	} else if (logs.output == NULL && slurm != NULL &&
	    (origin.submission.script = script_from_slurm(slurm, run)) != NULL) {
		logs = logs_of_origin(&origin, run);
	}
	if (logs.output == NULL && logs.errors == NULL)
		logs.why_none = text_format("Slurm does not tell its name, and no file that fits "
					    "is there; the job ran in %s",
		    run->work_directory);
	return logs;
}

struct job_logs
job_logs_find(const struct slurm *slurm, const struct run *given)
{
	struct job_logs logs = { 0 };
	struct run run = *given;

	if (slurm == NULL || !ask_controller(slurm, &run, &logs)) {
		if (slurm != NULL && run.log_out == NULL)
			ask_database(slurm, &run);
		const struct log_facts facts = facts_of(&run);

		if (run.log_out == NULL)
			logs = work_out(slurm, &run);
		else
			logs.output = told(run.log_out, &facts);
		if (run.log_error != NULL)
			logs.errors = told(run.log_error, &facts);
	}
	if (text_equal(logs.errors, logs.output))
		logs.errors = NULL;
	return logs;
}

const char *
job_logs_main(const struct job_logs *logs)
{
	struct stat status;

	if (logs->errors != NULL &&
	    (logs->output == NULL || (stat(logs->errors, &status) == 0 && status.st_size > 0)))
		return logs->errors;
	return logs->output;
}

/* A carriage return draws a line again, as progress bars do, so only its last form counts. */
static struct strings
lines_in(char *bytes, size_t length)
{
	struct strings lines = { 0 };
	size_t kept = 0;

	for (size_t i = 0; i < length; i++)
		if (bytes[i] != '\0')
			bytes[kept++] = bytes[i];
	bytes[kept] = '\0';
	for (char *line; (line = strsep(&bytes, "\n")) != NULL;) {
		size_t end = strlen(line);

		while (end > 0 && strchr(" \t\r", line[end - 1]) != NULL)
			line[--end] = '\0';
		const char *redrawn = strrchr(line, '\r');

		if (end > 0)
			strings_add(&lines, redrawn != NULL ? redrawn + 1 : line);
	}
	return lines;
}

/* Another user can make a link of the log, to have root or a mail hook quote some other file. */
static const char *
why_unfit(const struct stat *status, const struct run *run, bool of_this_machine)
{
	if (!S_ISREG(status->st_mode))
		return "it is not a plain file";
	if (of_this_machine && run->uid != getuid() && run->uid != status->st_uid)
		return "it does not belong to the job's user";
	return NULL;
}

static struct log_end
read_end(int descriptor, const struct run *run, bool of_this_machine)
{
	struct log_end end = { 0 };
	struct stat status;

	if (fstat(descriptor, &status) != 0)
		return (struct log_end){ .fault = strerror(errno) };
	if ((end.fault = why_unfit(&status, run, of_this_machine)) != NULL)
		return end;
	char *bytes = allocate((size_t)END_BYTES + 1, 1);
	const ssize_t length =
	    pread(descriptor, bytes, (size_t)END_BYTES, most_of(0, status.st_size - END_BYTES));

	if (length < 0)
		return (struct log_end){ .fault = strerror(errno) };
	end.lines = lines_in(bytes, (size_t)length);
	end.written_later = run->ended != UNSET && status.st_mtime > run->ended + CLOCK_SLACK_S;
	return end;
}

struct log_end
job_log_read(const char *path, const struct run *run, bool of_this_machine)
{
	struct stat status;

	/* Merely opening a device or a FIFO can have an effect. */
	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
		return (struct log_end){ .fault = why_unfit(&status, run, of_this_machine) };
	const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

	if (descriptor < 0)
		return (struct log_end){ .fault = strerror(errno) };
	const struct log_end end = read_end(descriptor, run, of_this_machine);

	close(descriptor);
	return end;
}
