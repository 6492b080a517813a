#include <inttypes.h>
#include <math.h>
#include <signal.h>

#include "core/usage/ending.h"
#include "core/usage/memory_text.h"
#include "core/values/duration.h"
#include "util/number.h"

#define SHELL_CANNOT_RUN 126
#define SHELL_NOT_FOUND 127
/* Slurm's own code for a launch that failed, most often as the log cannot be created. */
#define LAUNCH_FAILURE 53

/* NULL for one that does not end jobs. */
static const char *
signal_name(int64_t number)
{
	static const char *const names[] = { [SIGHUP] = "SIGHUP (hangup)",
		[SIGINT] = "SIGINT (interrupt)",
		[SIGQUIT] = "SIGQUIT (quit)",
		[SIGILL] = "SIGILL (illegal instruction: built for another CPU?)",
		[SIGTRAP] = "SIGTRAP (breakpoint)",
		[SIGABRT] = "SIGABRT (abort)",
		[SIGBUS] = "SIGBUS (bus error)",
		[SIGFPE] = "SIGFPE (arithmetic error)",
		[SIGKILL] = "SIGKILL (often for lack of memory)",
		[SIGUSR1] = "SIGUSR1",
		[SIGSEGV] = "SIGSEGV (segmentation fault)",
		[SIGUSR2] = "SIGUSR2",
		[SIGPIPE] = "SIGPIPE (broken pipe)",
		[SIGALRM] = "SIGALRM (alarm)",
		[SIGTERM] = "SIGTERM",
		[SIGXCPU] = "SIGXCPU (CPU time limit)",
		[SIGXFSZ] = "SIGXFSZ (file size limit)",
		[SIGSYS] = "SIGSYS (bad system call)" };

	return number > 0 && (size_t)number < COUNT_OF(names) ? names[number] : NULL;
}

static const char *
explain_exit(int64_t exit_code, int64_t signal)
{
	const char *inner = signal_name(exit_code - SHELL_SIGNAL_BASE), *meaning = "";

	if (signal == LAUNCH_FAILURE)
		return "Slurm could not start it (signal 53): does its log's directory exist?";
	if (signal_name(signal) != NULL)
		return text_format("killed by %s", signal_name(signal));
	if (signal > 0)
		return text_format("killed by signal %" PRId64, signal);
	if (exit_code <= 0)
		return "failed, with no exit code recorded";
	if (inner != NULL)
		meaning = text_format(": a command was killed by %s", inner);
	else if (exit_code == SHELL_NOT_FOUND)
		meaning = ": a command was not found";
	else if (exit_code == SHELL_CANNOT_RUN)
		meaning = ": a command could not be run";
	return text_format("exit code %" PRId64 "%s", exit_code, meaning);
}

static const char *
explain_cancel(const struct run *run, const char *canceller)
{
	const char *when = run_has_started(run) ? "" : " before it started";
	int64_t uid;

	if (!number_parse(run->cancelled_by, INT64_MAX, &uid))
		return text_format("cancelled%s%s%s", run->cancelled_by != NULL ? " by " : "",
		    run->cancelled_by != NULL ? run->cancelled_by : "", when);
	if (canceller == NULL && uid == 0)
		canceller = "root";
	if (canceller == NULL && uid == run->uid)
		canceller = run->user;
	if (canceller == NULL)
		return text_format("cancelled by user id %" PRId64 "%s", uid, when);
	return text_format("cancelled by %s%s", canceller, when);
}

bool
run_was_stopped_early(const struct run *run)
{
	return run->limit_s != UNLIMITED && run->elapsed_s != UNSET &&
	    run->elapsed_s + 60 < run->limit_s;
}

static const char *
explain_timeout(const struct run *run)
{
	if (run->limit_s == UNSET || run->limit_s == UNLIMITED)
		return "reached its time limit";
	if (run_was_stopped_early(run))
		return "stopped before its own time limit, by an account's limit or a "
		       "reservation's end";
	return text_format("reached its time limit of %s", duration_format_seconds(run->limit_s));
}

const char *
explain_end(const struct run *run, const char *canceller)
{
	static const struct {
		const char *state, *text;
	} plain[] = { { "NODE_FAIL", "a node failed under it" },
		{ "BOOT_FAIL", "a node failed to boot" },
		{ "PREEMPTED", "preempted by another job" },
		{ "DEADLINE", "could not end by its --deadline" },
		{ "REQUEUED", "put back in the queue" } };

	if (run_is(run, "TIMEOUT"))
		return explain_timeout(run);
	if (run_is(run, "CANCELLED"))
		return explain_cancel(run, canceller);
	for (size_t i = 0; i < COUNT_OF(plain); i++)
		if (run_is(run, plain[i].state))
			return plain[i].text;
	if (run_ran_out_of_memory(run))
		return text_format("%sran out of memory%s%s",
		    run_is(run, "OUT_OF_MEMORY") ? "" : "a step ", isnan(run->mem_mb) ? "" : " at ",
		    isnan(run->mem_mb) ? "" : show_memory(run->mem_mb));
	return run_is(run, "FAILED") ? explain_exit(run->exit_code, run->signal) : NULL;
}

struct strings
failed_step_ids(const struct run *run)
{
	struct strings ids = { 0 };

	FOR_EACH (const struct step, step, &run->step_list)
		if (step_has_failed(run, step))
			strings_add(&ids, text_format("%s.%s", run->id, step->id));
	return ids;
}

static const char *
explain_step_end(const struct run *run, const struct step *step)
{
	if (step->out_of_memory)
		return "ran out of memory";
	if (text_equal(step->state, "TIMEOUT"))
		return "reached its time limit";
	if (text_equal(step->state, "NODE_FAIL"))
		return "a node failed under it";
	if (!text_equal(step->state, "CANCELLED"))
		return explain_exit(step->exit_code, step->signal);
	/* Slurm records a step that any signal ended as CANCELLED. */
	if (run_is(run, "TIMEOUT") || run_is(run, "CANCELLED"))
		return "stopped with the job";
	if (step->signal == SIGTERM && step->ended != UNSET && run->ended != UNSET &&
	    step->ended >= run->ended)
		return "stopped when the script ended; is a `wait` missing?";
	return step->signal > 0 || step->exit_code > 0 ? explain_exit(step->exit_code, step->signal)
						       : "cancelled";
}

const char *
explain_step(const struct run *run, const struct step *step)
{
	return text_format("%s.%s%s: %s", run->id, step->id,
	    step->name != NULL ? text_format(" (%s)", step->name) : "",
	    explain_step_end(run, step));
}

/* A log that is appended to holds the messages of earlier jobs too. */
static bool
names_another_job(const char *line, const struct run *run)
{
	static const char *const leads[] = { "StepId=", "*** JOB ", "*** STEP ", "for job " };
	int64_t own, named;

	if (!number_parse(run->raw_id != NULL ? run->raw_id : run->id, INT64_MAX, &own))
		return false;
	for (size_t i = 0; i < COUNT_OF(leads); i++) {
		const char *at = strstr(line, leads[i]);

		if (at == NULL)
			continue;
		at += strlen(leads[i]);
		return number_scan(&at, INT64_MAX, &named) && *at != '_' && *at != '+' &&
		    named != own;
	}
	return false;
}

const struct log_sign *
log_sign_in(const struct strings *lines, const struct run *run)
{
	static const char by_kernel[] =
	    "the kernel killed a process that was out of memory (oom-kill)",
			  by_slurm[] =
			      "Slurm killed it for using more memory than it had asked for";
	/* A cause comes before what may follow from it. */
	static const struct log_sign signs[] = {
		{ "oom-kill event", by_kernel, true },
		{ "oom_kill event", by_kernel, true },
		{ ": Out Of Memory", by_kernel, true },
		{ "exceeded memory limit", by_slurm, true },
		{ "exceeded virtual memory limit", by_slurm, true },
		{ "Exceeded job memory limit", by_slurm, true },
		{ "Exceeded step memory limit", by_slurm, true },
		{ "DUE TO TIME LIMIT", "Slurm stopped it at its time limit", false },
		{ "DUE TO PREEMPTION", "Slurm stopped it to make room for another job", false },
		{ "DUE TO NODE FAILURE", "a node failed under it", false },
		{ "DUE TO JOB REQUEUE", "it was put back in the queue", false },
		{ "couldn't chdir to", "its working directory was missing on the node", false },
		{ "execve(): ", "Slurm could not start a program", false },
		{ "Unable to create step", "srun asked for more than the job held", false },
		{ "DUE TO TASK FAILURE", "Slurm stopped a step, as one of its tasks failed",
		    false },
		{ "NOT ENDING WITH SIGNALS", "a process could not be killed", false },
	};

	for (size_t i = 0; i < COUNT_OF(signs); i++)
		for (size_t at = 0; at < lines->count; at++)
			if (strstr(lines->items[at], signs[i].mark) != NULL &&
			    strstr(lines->items[at], "error: ") != NULL &&
			    !names_another_job(lines->items[at], run))
				return &signs[i];
	return NULL;
}
