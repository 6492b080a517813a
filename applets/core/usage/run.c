#include <math.h>

#include "core/usage/run.h"
#include "util/number.h"
#include "util/text.h"

/* A finished job can be requeued only while the controller remembers it, which is for minutes. */
#define LONGEST_REQUEUE_GAP_S 86400

struct run
run_unknown(void)
{
	return (struct run){ .uid = UNSET,
		.qos_number = UNSET,
		.exit_code = UNSET,
		.signal = UNSET,
		.elapsed_s = UNSET,
		.limit_s = UNSET,
		.suspended_s = UNSET,
		.submitted = UNSET,
		.started = UNSET,
		.ended = UNSET,
		.cpus = UNSET,
		.nodes = UNSET,
		.gpus = UNSET,
		.requested_cpus = UNSET,
		.mem_mb = NAN,
		.usage = usage_unknown(),
		.steps.gpu_s = NAN };
}

static void
copy_text(const char **text)
{
	if (*text != NULL)
		*text = text_copy(*text);
}

struct run
run_copy(const struct run *run)
{
	struct run copy = *run;
	const char **const texts[] = { &copy.id, &copy.raw_id, &copy.name, &copy.user, &copy.group,
		&copy.account, &copy.cluster, &copy.partition, &copy.qos, &copy.node_list,
		&copy.work_directory, &copy.submit, &copy.start, &copy.end, &copy.state,
		&copy.cancelled_by, &copy.submit_line, &copy.log_out, &copy.log_error, &copy.log };

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		copy_text(texts[i]);
	copy.step_list = (struct step_list){ 0 };
	FOR_EACH (const struct step, step, &run->step_list) {
		struct step *own = PUSH(&copy.step_list);

		*own = *step;
		copy_text(&own->id);
		copy_text(&own->name);
		copy_text(&own->state);
		copy_text(&own->submit_line);
	}
	copy.allocated = (struct tres){ 0 };
	FOR_EACH (const struct tres_item, item, &run->allocated)
		*PUSH(&copy.allocated) = (struct tres_item){ text_copy(item->name), item->count };
	return copy;
}

int64_t
run_billed_s(const struct run *run)
{
	return run->elapsed_s != UNSET ? run->elapsed_s + most_of(0, run->suspended_s) : UNSET;
}

static bool
differ(const char *one, const char *other)
{
	return one != NULL && other != NULL && !text_equal(one, other);
}

bool
run_is_other_job(const struct run *earlier, const struct run *later)
{
	if (differ(earlier->user, later->user) || differ(earlier->cluster, later->cluster))
		return true;
	/* The runs of one job follow each other: a requeue is recorded as a new submission. */
	if (earlier->ended != UNSET && later->submitted != UNSET)
		return later->submitted - earlier->ended > LONGEST_REQUEUE_GAP_S;
	if (run_is(earlier, "REQUEUED") || run_is(earlier, "RESIZING"))
		return false;
	return differ(earlier->name, later->name) || differ(earlier->account, later->account);
}

bool
run_is(const struct run *run, const char *state)
{
	return text_equal(run->state, state);
}

bool
run_is_active(const struct run *run)
{
	return run_is(run, "RUNNING") || run_is(run, "SUSPENDED");
}

bool
run_has_started(const struct run *run)
{
	return run->elapsed_s > 0 || run->allocated.count > 0 || run->steps.count > 0;
}

bool
run_has_failed(const struct run *run)
{
	return run->state != NULL && !run_is(run, "COMPLETED") && !run_is(run, "PENDING") &&
	    !run_is(run, "REQUEUED") && !run_is(run, "RESIZING") && !run_is_active(run);
}

bool
run_ran_out_of_memory(const struct run *run)
{
	return run->steps.out_of_memory || run_is(run, "OUT_OF_MEMORY");
}
