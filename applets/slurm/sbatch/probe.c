/*
 * Three things each keep a probe from running the user's commands: it is held, it may begin only in
 * ten years (a plug-in or a release can lift a hold), and its interpreter is true(1).
 *
 * Signals wait while sbatch runs, since only its answer tells what to cancel. From then on a small
 * process of its own stands by to run scancel. It does so when its pipe from us closes, which is
 * all that a signal handler has to do, and which also happens if we are killed outright.
 */
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "slurm/sbatch/probe.h"
#include "util/escape.h"

static const int ending_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGALRM, SIGUSR1,
	SIGUSR2 };
static struct sigaction usual_actions[COUNT_OF(ending_signals)];
static volatile pid_t standby;
static volatile int standby_pipe = -1;

static void
restore_actions(void)
{
	for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
		sigaction(ending_signals[i], &usual_actions[i], NULL);
}

static void
cancel_and_die(int number)
{
	close(standby_pipe);
	waitpid(standby, NULL, 0);
	restore_actions();
	raise(number);
}

static sigset_t
set_of_ending_signals(void)
{
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
		sigaddset(&set, ending_signals[i]);
	return set;
}

/* The ending signals stay blocked in it, and a session of its own keeps it from a group's kill. */
static _Noreturn void
stand_by(int pipe_end, const struct process *cancel)
{
	const int nothing = open("/dev/null", O_RDWR);
	char byte;

	setsid();
	for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
		if (stream != pipe_end && nothing >= 0)
			dup2(nothing, stream);
	if (read(pipe_end, &byte, 1) == 0)
		process_exec(cancel);
	_exit(1);
}

static bool
start_standby(const struct process *cancel)
{
	const struct sigaction action = { .sa_handler = cancel_and_die,
		.sa_mask = set_of_ending_signals() };
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) != 0)
		return false;
	if ((standby = fork()) == 0) {
		close(ends[1]);
		stand_by(ends[0], cancel);
	}
	close(ends[0]);
	standby_pipe = ends[1];
	if (standby < 0) {
		close(standby_pipe);
		return false;
	}
	for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
		if (sigaction(ending_signals[i], NULL, &usual_actions[i]) == 0 &&
		    usual_actions[i].sa_handler != SIG_IGN)
			sigaction(ending_signals[i], &action, NULL);
	return true;
}

static void
dismiss_standby(void)
{
	restore_actions();
	kill(standby, SIGKILL);
	waitpid(standby, NULL, 0);
	close(standby_pipe);
}

static struct process *
submit_call(const struct submission *submission, const struct request *asked,
    const struct request *wanted, const char *name)
{
	static const char *const own[] = { "--hold", "--begin=now+3650days", "--parsable",
		"--output=/dev/null", "--error=/dev/null" };
	struct handover handover = { .program = SUBMITTER_SBATCH,
		.without = "begin,deadline,job-name,output,error,mail-type,wrap",
		.interpreter = "/bin/true" };

	for (size_t i = 0; i < COUNT_OF(own); i++)
		strings_add(&handover.own, own[i]);
	strings_add(&handover.own, text_format("--job-name=%s", name));
	return handover_call(&handover, submission, asked, wanted);
}

/* "12" or "12;cluster" */
static bool
is_id(const char *line)
{
	const size_t digits = strspn(line, "0123456789");

	return digits > 0 && (line[digits] == '\0' || line[digits] == ';');
}

static const char *
id_in(const char *output, struct slurm *slurm)
{
	const struct strings lines = text_split(output, "\n");

	for (size_t i = lines.count; i-- > 0;) {
		const struct strings parts = text_split(lines.items[i], ";");

		if (!is_id(lines.items[i]))
			continue;
		slurm->cluster = parts.count > 1 ? parts.items[1] : slurm->cluster;
		return parts.items[0];
	}
	return NULL;
}

/* The controller may have taken a job whose id never reached us. */
static void
cancel_by_name(const struct slurm *slurm, const char *name, struct probe *probe)
{
	const char *by_name = text_format("--name=%s", name);

	slurm_run(slurm,
	    slurm_call(slurm, "scancel", text_format("--user=%lu", (unsigned long)getuid()),
		"--state=PENDING", by_name, NULL));
	probe->leftover = text_format(
	    "the probe may have been queued; it cannot start, and 'scancel %s' removes it",
	    escape_shell(by_name));
}

static const char *
read_and_cancel(const struct slurm *slurm, const sigset_t *usual, probe_reader *reader,
    void *context, struct probe *probe)
{
	struct process *cancel = slurm_call(slurm, "scancel", probe->id, NULL);
	const bool is_guarded = start_standby(cancel);
	bool sends_mail = false;
	sigset_t blocked;

	sigprocmask(SIG_SETMASK, is_guarded ? usual : NULL, &blocked);
	const char *error = reader(slurm, probe->id, &sends_mail, context);

	sigprocmask(SIG_SETMASK, &blocked, NULL);
	/* A plug-in, or a #PBS line, can ask for mail, which cancelling would send. */
	if (sends_mail)
		slurm_run(slurm,
		    slurm_call(slurm, "scontrol", "update", text_format("JobId=%s", probe->id),
			"MailType=NONE", NULL));
	const char *fault = slurm_run(slurm, cancel);

	if (fault != NULL)
		probe->leftover = text_format(
		    "the probe is still queued (%s); it cannot start, and 'scancel %s' removes it",
		    fault, probe->id);
	if (is_guarded)
		dismiss_standby();
	return error;
}

/* A plug-in may look for a word in the job's own name. */
static const char *
name_for(const struct request *wanted)
{
	const char *own = wanted->items->settings[FIELD_JOB_NAME].text;

	return text_format("slurmbox-probe-%ld%s%.200s", (long)getpid(), own != NULL ? "-" : "",
	    own != NULL ? own : "");
}

const char *
probe_run(const struct slurm *local, const struct submission *submission,
    const struct request *asked, const struct request *wanted, probe_reader *reader, void *context,
    struct probe *probe)
{
	const char *name = name_for(wanted), *error;
	struct process *submit = submit_call(submission, asked, wanted, name);
	const sigset_t ending = set_of_ending_signals();
	struct slurm slurm = *local;
	sigset_t usual;

	sigprocmask(SIG_BLOCK, &ending, &usual);
	slurm_run(&slurm, submit);
	*probe =
	    (struct probe){ handover_remarks(submit, is_id), id_in(submit->output, &slurm), NULL };
	if (probe->id != NULL) {
		error = read_and_cancel(&slurm, &usual, reader, context, probe);
	} else {
		error = submit->status == 0 ? "sbatch: its answer names no job"
					    : handover_failure(submit);
		if (error != NULL && !submit->not_found)
			cancel_by_name(&slurm, name, probe);
	}
	sigprocmask(SIG_SETMASK, &usual, NULL);
	return error;
}
