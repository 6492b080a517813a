#include <inttypes.h>

#include "seff_lite/waiting.h"
#include "slurm/jobs/queue.h"

/* As sacct writes it. */
static const char *
id_of(const struct queued_job *job)
{
	if (job->het_leader != UNSET)
		return text_format(
		    "%" PRId64 "+%" PRId64, job->het_leader, job->number - job->het_leader);
	if (job->array == UNSET || job->indexes == NULL)
		return text_format("%" PRId64, job->number);
	if (job->members == 1)
		return text_format("%" PRId64 "_%s", job->array, job->indexes);
	return text_format("%" PRId64 "_[%s%s]", job->array, job->indexes,
	    job->array_throttle > 0 ? text_format("%%%" PRId64, job->array_throttle) : "");
}

static void
take_job(const struct queued_job *job, void *context)
{
	const struct sacct_reader *reader = context;
	struct arena scratch = { 0 };
	struct run run = run_unknown();

	if (job->phase != PHASE_WAITING)
		return;
	struct arena *outer = arena_enter(&scratch);

	run.id = id_of(job);
	arena_enter(outer);
	run.name = job->name;
	run.user = job->user;
	run.account = job->account;
	run.partition = job->partition;
	run.qos = job->qos;
	run.state = "PENDING";
	run.submitted = job->submitted;
	run.limit_s = job->limit_seconds;
	run.elapsed_s = 0;
	run.requested_cpus = run.cpus = job->cpus;
	run.nodes = job->node_count;
	reader->on_run(&run, reader->context);
	arena_release(&scratch);
}

const char *
waiting_read(
    const struct slurm *slurm, const struct strings *users, const struct sacct_reader *reader)
{
	struct sacct_reader taker = *reader;
	const struct queue_query query = { .users = *users, .on_job = take_job, .context = &taker };
	struct queue queue = { 0 };

	return queue_read(slurm, &query, &queue);
}
