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
const char *
queued_job_gpus(const struct queued_job *job, struct gres_list *gpus)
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

static struct gres_list
copy_gpus(const struct gres_list *gpus)
{
	struct gres_list copy = { 0 };

	FOR_EACH (const struct gres, gres, gpus)
		*PUSH(&copy) = (struct gres){ .name = "gpu",
			.type = gres->type != NULL ? text_copy(gres->type) : NULL,
			.count = gres->count };
	return copy;
}

static const char *
keep_job(struct gpu_jobs_reader *reader, const struct queued_job *queued,
    const struct gres_list *gpus, const char *likeness)
{
	const size_t *place = likeness != NULL ? map_get(&reader->waiting, likeness) : NULL;

	if (place != NULL) {
		struct gpu_job *same = &reader->jobs.items[*place];

		same->copies = saturating_add(same->copies, queued->members);
		return NULL;
	}
	if (likeness != NULL)
		map_put(&reader->waiting, text_copy(likeness),
		    memcpy(allocate(1, sizeof(size_t)), &reader->jobs.count, sizeof(size_t)));
	struct gpu_job *job = PUSH(&reader->jobs);

	*job = (struct gpu_job){ .user = queued->user != NULL ? text_copy(queued->user) : NULL,
		.gpus = copy_gpus(gpus),
		.waiting = likeness != NULL,
		.partitions = text_split(likeness != NULL ? queued->partition : NULL, ","),
		.copies = queued->members,
		.end = queued_job_latest_end(queued) };
	return hostlist_expand(queued->nodes, &job->hosts);
}

static const char *
likeness_of(const struct queued_job *job, const struct gres_list *gpus)
{
	return text_format("%s %s %s", job->user != NULL ? job->user : "",
	    job->partition != NULL ? job->partition : "", gres_format(gpus));
}

void
gpu_jobs_add(const struct queued_job *queued, void *context)
{
	struct gpu_jobs_reader *reader = context;
	const bool waits = queued->phase == PHASE_WAITING;
	struct gres_list gpus = { 0 };

	if (!competes(queued) || reader->error != NULL)
		return;
	struct arena scratch = { 0 }, *lasting = arena_enter(&scratch);
	const char *error = queued_job_gpus(queued, &gpus);
	const char *likeness = waits && gpus.count > 0 ? likeness_of(queued, &gpus) : NULL;

	arena_enter(lasting);
	if (error == NULL && (!waits || gpus.count > 0))
		error = keep_job(reader, queued, &gpus, likeness);
	if (error != NULL)
		reader->error = text_format("squeue: job %" PRId64 ": %s", queued->number, error);
	arena_release(&scratch);
}
