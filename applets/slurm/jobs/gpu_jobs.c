#include <inttypes.h>

#include "core/values/gpu_tres.h"
#include "core/values/hostlist.h"
#include "slurm/jobs/gpu_jobs.h"

static const char *
add_requested(const char *text, int64_t times, struct gres_list *gpus)
{
	struct gres_list listed = { 0 };
	const char *error = gres_parse(text, &listed);

	FOR_EACH (const struct gres, gres, &listed)
		if (text_equal_nocase(gres->name, "gpu") && gres->count > 0)
			*PUSH(gpus) = (struct gres){ .name = "gpu",
				.type = gres->type,
				.count = saturating_multiply(gres->count, most_of(1, times)) };
	return error;
}

/* A job's TRES have only what the site tracks, which may be no types, or no GPUs at all. */
static const char *
read_gpus(const struct queued_job *job, struct gres_list *gpus)
{
	const char *error = add_requested(job->tres_per_job, 1, gpus);
	const struct gres_list tracked = gpus_in_tres(&job->tres);

	if (error == NULL && gpus->count == 0)
		error = add_requested(job->tres_per_node, job->node_count, gpus);
	if (error == NULL && gpus->count == 0)
		error = add_requested(job->tres_per_task, job->tasks, gpus);
	if (tracked.count == 1 && tracked.items[0].type == NULL && gpus->count == 1)
		tracked.items[0].type = gpus->items[0].type;
	if (tracked.count > 0)
		*gpus = tracked;
	return error;
}

int64_t
queued_job_latest_end(const struct queued_job *job)
{
	const bool has_end =
	    job->end != UNSET && job->limit_seconds != UNLIMITED && job->phase != PHASE_SUSPENDED;

	return has_end ? job->end : UNLIMITED;
}

static bool
competes(const struct queued_job *job)
{
	static const char not_for_resources[] = "JobHeldUser,JobHeldAdmin,JobHoldMaxRequeue,"
						"Dependency,DependencyNeverSatisfied,BeginTime";

	if (job->phase != PHASE_WAITING)
		return job->phase != PHASE_ENDED;
	return text_equal(job->state, "PENDING") &&
	    (job->reason == NULL || !text_list_has(not_for_resources, job->reason));
}

const char *
gpu_jobs_of_queue(const struct queue *queue, struct gpu_jobs *jobs)
{
	FOR_EACH (const struct queued_job, queued, queue) {
		if (!competes(queued))
			continue;
		struct gpu_job job = { .user = queued->user,
			.waiting = queued->phase == PHASE_WAITING,
			.partitions = text_split(queued->partition, ","),
			.copies = queued->members,
			.end = queued_job_latest_end(queued) };
		const char *error = read_gpus(queued, &job.gpus);

		if (error == NULL)
			error = hostlist_expand(queued->nodes, &job.hosts);
		if (error != NULL)
			return text_format("squeue: job %" PRId64 ": %s", queued->number, error);
		*PUSH(jobs) = job;
	}
	return NULL;
}
