/*
 * Under SlurmctldParameters=rl_enable, the controller turns away a user who asks too often. Most
 * clients then sleep and ask again by themselves, without a word, so their silence is no sign of a
 * dead controller. A client that gives up instead is run again, if all it does is ask.
 */
#include <unistd.h>

#include "slurm/client/client.h"
#include "util/clock.h"
#include "util/progress.h"

/* Under the limit, a run may take this many times the usual patience. */
#define PATIENCE_FACTOR 6
#define PROBE_SECONDS 2.0
/* The calls of one run fall silent together, and share a probe. */
#define VERDICT_SECONDS 0.5

struct limit_watch {
	const struct slurm *slurm;
	double deadline, probed_at;
	bool is_limited;
};

static bool
asks_controller(const struct process *call)
{
	return !text_list_has("sacct,sacctmgr,sreport", call->argv.items[0]);
}

static bool
only_asks(const struct process *call)
{
	const char *program = call->argv.items[0];

	return text_list_has("squeue,sinfo,sprio,sshare,sstat", program) ||
	    (text_equal(program, "scontrol") && strings_have(&call->argv, "show")) ||
	    (text_equal(program, "sbatch") && text_equal(call->argv.items[1], "--test-only"));
}

/* With -v a client tells at once that it is turned away. If it is not, the config tells of the
 * limit. */
static bool
is_limited(void *context)
{
	struct limit_watch *watch = context;

	if (clock_seconds() >= watch->deadline)
		return false;
	if (clock_seconds() - watch->probed_at < VERDICT_SECONDS)
		return watch->is_limited;
	struct process *probe = slurm_call(watch->slurm, "scontrol", "-v", "show", "config", NULL);

	probe->line_by_line = true;
	probe->time_limit = PROBE_SECONDS;
	processes_run(&probe, 1, watch->slurm->patience);
	watch->probed_at = clock_seconds();
	watch->is_limited = strstr(probe->errors, "rate limited") != NULL ||
	    strstr(probe->output, "rl_enable") != NULL;
	return watch->is_limited;
}

static bool
may_be_repeated(const struct process *call)
{
	return call->status > 0 && !call->has_written && only_asks(call) &&
	    strstr(call->errors, "Rate limit exceeded") != NULL;
}

void
slurm_run_all(const struct slurm *slurm, struct process *const *calls, size_t count)
{
	struct limit_watch watch = { .slurm = slurm,
		.deadline =
		    clock_seconds() + slurm->patience * (slurm->hurried ? 1 : PATIENCE_FACTOR) };
	struct process **left = allocate(count, sizeof(struct process *));
	size_t remaining = count;

	for (size_t i = 0; i < count; i++) {
		left[i] = calls[i];
		if (!slurm->hurried && asks_controller(calls[i]) &&
		    calls[i]->keeps_waiting == NULL) {
			calls[i]->keeps_waiting = is_limited;
			calls[i]->waiting_context = &watch;
		}
	}
	for (unsigned pause = 1; remaining > 0; pause++) {
		processes_run(left, remaining, slurm->patience);
		remaining = 0;
		for (size_t i = 0; i < count && clock_seconds() + pause < watch.deadline; i++)
			if (may_be_repeated(calls[i]))
				left[remaining++] = calls[i];
		if (remaining > 0) {
			progress_wait("Slurm's rate limit", (int)pause);
			sleep(pause);
		}
	}
	progress_hide_wait();
	for (size_t i = 0; i < count; i++)
		if (calls[i]->keeps_waiting == is_limited)
			calls[i]->keeps_waiting = NULL;
}
