/*
 * sbatch --wait cannot tell a deleted job from a failed one, and leaves the job when it is
 * interrupted. So this asks the controller itself, less and less often.
 */
#include <signal.h>
#include <stdio.h>

#include "pbs/jobs/block.h"
#include "pbs/jobs/lookup.h"
#include "util/finding.h"

#define FIRST_PAUSE_MS 250
#define LONGEST_PAUSE_MS 10000
/* The accounting may lag behind a controller that has just forgotten the job. */
#define MISSES_ALLOWED 5
#define SIGNAL_BASE 128

enum { BLOCK_FAILED = 1, BLOCK_DELETED = 3 };

static sigset_t
interrupts(void)
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
	struct sigaction action;
	sigset_t set;

	sigemptyset(&set);
	/* nohup's wish counts. */
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&set, numbers[i]);
	return set;
}

void
pbs_block_prepare(void)
{
	const sigset_t set = interrupts();

	sigprocmask(SIG_BLOCK, &set, NULL);
}

const char *
pbs_delete(const struct slurm *slurm, const char *id)
{
	struct pbs_job_id parsed;

	pbs_job_id_parse(id, &parsed);
	return slurm_run(slurm, slurm_call(slurm, "scancel", pbs_job_id_for_slurm(&parsed), NULL));
}

static int
status_of(const struct pbs_queued *queued, const char *id)
{
	size_t deleted = 0, failed = 0;

	for (size_t i = 0; i < queued->records.count; i++) {
		const struct queued_job *job = queued->records.items[i]->job;

		deleted += text_equal(job->state, "CANCELLED");
		failed += !text_equal(job->state, "COMPLETED");
	}
	if (deleted == queued->records.count) {
		fprintf(
		    stderr, "qsub: %s Job to be deleted at request of a user or of Slurm\n", id);
		return BLOCK_DELETED;
	}
	if (failed == 0 || queued->is_array)
		return failed > 0 ? BLOCK_FAILED : 0;
	const struct queued_job *job = queued->records.items[0]->job;

	if (text_equal(job->state, "FAILED") && job->exit_signal > 0)
		return SIGNAL_BASE + (int)job->exit_signal;
	const int64_t status = pbs_exit_status(job, PBS_PRO);

	return status > 0 && status <= UINT8_MAX ? (int)status : BLOCK_FAILED;
}

/* UNSET while the job has not ended. A controller that is down is waited for, as the job is. */
static int64_t
look(const struct slurm *slurm, const char *id, int *misses)
{
	struct pbs_targets targets = { 0 };
	struct pbs_lookup lookup = { 0 };
	struct pbs_queued queued;

	pbs_target_parse(id, PUSH(&targets));
	const struct queue_query query = { .numbers = pbs_targets_numbers(&targets),
		.ended = true };

	if (pbs_lookup_read_queue(slurm, query, &lookup) != NULL)
		return UNSET;
	const bool is_known = pbs_lookup_find(&lookup, targets.items, &queued);

	if (is_known && !pbs_queued_has_ended(&queued))
		return UNSET;
	/* The controller forgets an array's early members. */
	if (!is_known || queued.is_array)
		pbs_lookup_read_history(slurm, &query.numbers, false, &lookup);
	if (pbs_lookup_find(&lookup, targets.items, &queued))
		return status_of(&queued, id);
	if (++*misses < MISSES_ALLOWED)
		return UNSET;
	report(LEVEL_ERROR, "job %s has ended, but Slurm no longer knows how", id);
	return BLOCK_FAILED;
}

static int
give_up(const struct slurm *slurm, const char *id, int number)
{
	fprintf(stderr, "qsub: wait for job %s interrupted by signal %d\n", id, number);
	const char *error = pbs_delete(slurm, id);

	if (error != NULL)
		report(LEVEL_ERROR, "job %s is not deleted: %s", id, error);
	else
		printf("Job %s is being deleted\n", id);
	return SIGNAL_BASE + number;
}

int
pbs_block(const struct slurm *slurm, const char *id)
{
	const sigset_t set = interrupts();
	int64_t status = UNSET;
	int misses = 0;

	for (int64_t pause = FIRST_PAUSE_MS; status == UNSET;
	     pause = least_of(pause + pause / 3, LONGEST_PAUSE_MS)) {
		const int number = sigtimedwait(
		    &set, NULL, &(struct timespec){ pause / 1000, pause % 1000 * 1000000 });

		if (number > 0)
			return give_up(slurm, id, number);
		struct arena scratch = { 0 }, *lasting = arena_enter(&scratch);

		status = look(slurm, id, &misses);
		arena_enter(lasting);
		arena_release(&scratch);
	}
	return (int)status;
}
