#include <inttypes.h>
#include <math.h>
#include <signal.h>

#include "core/values/duration.h"
#include "seff_lite/format.h"
#include "util/number.h"

/* A shell exits with this plus the number of the signal that ended its last command. */
#define SHELL_SIGNAL_BASE 128
#define SHELL_CANNOT_RUN 126
#define SHELL_NOT_FOUND 127

static const char *
scaled_size(double mb, int decimals, const char *gap, const char *ending)
{
	const char *prefix = "KMGTPE";
	struct strbuf text = { 0 };
	double size = mb * 1024;

	for (; size >= 1024 && prefix[1] != '\0'; prefix++)
		size /= 1024;
	strbuf_add_fixed(&text, size, decimals);
	strbuf_add(&text, gap);
	strbuf_add_char(&text, *prefix);
	strbuf_add(&text, ending);
	return strbuf_finish(&text);
}

const char *
show_memory(double mb)
{
	return scaled_size(mb, 2, " ", "B");
}

const char *
show_short_memory(double mb)
{
	return scaled_size(mb, 1, "", "");
}

const char *
show_seconds(double seconds)
{
	return duration_format_seconds(llround(fmin(seconds, 1e18)));
}

const char *
show_amount(double amount)
{
	struct strbuf text = { 0 };

	if (amount > 0 && amount < 1)
		return real_format(amount);
	strbuf_add_fixed(&text, amount, 2);
	return strbuf_finish(&text);
}

const char *
show_cost(const struct units *units, const char *pool, double amount)
{
	const struct unit unit = unit_for_pool(units, pool);

	return text_format("%s %s", show_amount(amount / unit.size), unit.name);
}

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
explain_exit(const struct run *run)
{
	/* Slurm's own code for a launch that failed, most often as the log cannot be created. */
	static const int64_t launch_failure = 53;
	const char *inner = signal_name(run->exit_code - SHELL_SIGNAL_BASE);

	if (run->signal == launch_failure)
		return "Slurm could not start it (signal 53): does its log's directory exist?";
	if (signal_name(run->signal) != NULL)
		return text_format("killed by %s", signal_name(run->signal));
	if (run->signal > 0)
		return text_format("killed by signal %" PRId64, run->signal);
	if (run->exit_code <= 0)
		return "failed, with no exit code recorded";
	if (inner != NULL)
		return text_format(
		    "exit code %" PRId64 ": a command was killed by %s", run->exit_code, inner);
	return text_format("exit code %" PRId64 "%s", run->exit_code,
	    run->exit_code == SHELL_NOT_FOUND        ? ": a command was not found"
		: run->exit_code == SHELL_CANNOT_RUN ? ": a command could not be run"
						     : "");
}

static const char *
explain_cancel(const struct run *run, const char *canceller)
{
	const char *when = run_has_started(run) ? "" : " before it started";
	int64_t uid;

	if (!number_parse(run->cancelled_by, INT64_MAX, &uid))
		return text_format("cancelled%s%s%s", run->cancelled_by != NULL ? " by " : "",
		    run->cancelled_by != NULL ? run->cancelled_by : "", when);
	if (canceller == NULL)
		canceller = uid == 0 ? "root" : uid == run->uid ? run->user : NULL;
	if (canceller == NULL)
		return text_format("cancelled by user id %" PRId64 "%s", uid, when);
	return text_format("cancelled by %s%s", canceller, when);
}

static const char *
explain_timeout(const struct run *run)
{
	if (run->limit_s == UNSET || run->limit_s == UNLIMITED)
		return "reached its time limit";
	if (run->elapsed_s != UNSET && run->elapsed_s + 60 < run->limit_s)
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
	return run_is(run, "FAILED") ? explain_exit(run) : NULL;
}
