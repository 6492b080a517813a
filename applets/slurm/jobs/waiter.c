#include "slurm/jobs/waiter.h"
#include "slurm/client/timestamp.h"
#include "util/number.h"

struct waiter
waiter_of_queued(const struct waiting_job *job, const struct known_jobs *jobs)
{
	const struct known_job *self = jobs != NULL ? known_jobs_find(jobs, job->number) : NULL;
	/* scontrol writes a reason's blanks as underscores. */
	const char *reason =
	    self != NULL && self->traits->reason != NULL && self->traits->stage == STAGE_WAITING
	    ? self->traits->reason
	    : job->reason;
	const bool has_begin = text_equal(reason, "BeginTime") || text_equal(reason, "None");

	return (struct waiter){ .self = self,
		.reason = reason,
		.name = job->name,
		.dependency = job->dependency,
		.begin = has_begin && !text_equal(job->eligible, job->submitted)
		    ? timestamp_seconds(job->eligible)
		    : UNSET,
		.is_held = job->priority == 0 && !text_equal(reason, "None") };
}

struct waiter
waiter_of_request(const struct request *request, const char *script_name, int64_t now)
{
	const struct component *first = request->items;
	const int64_t delay = number_or(first, FIELD_BEGIN, 0);
	const char *dependency = text_of(first, FIELD_DEPENDENCY),
		   *name = text_of(first, FIELD_JOB_NAME);

	if (name == NULL && script_name != NULL)
		name = basename(script_name);
	return (struct waiter){ .request = request,
		.name = name != NULL ? name : "wrap",
		.dependency = dependency != NULL && *dependency != '\0' ? dependency : NULL,
		.begin = delay > 0 ? now + delay : UNSET,
		.is_held = is_given(first, FIELD_HOLD) };
}
