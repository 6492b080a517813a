#include <unistd.h>

#include "seff_lite/running.h"
#include "util/number.h"

bool
sstat_can_tell(const struct slurm *slurm, const struct run *run)
{
	return run_is(run, "RUNNING") && run->raw_id != NULL && slurm->cluster == NULL &&
	    (getuid() == 0 || run->uid == getuid());
}

/* The database hears of a step a moment after it has begun. */
static struct step *
step_for(struct run *run, const struct step *sample)
{
	FOR_EACH (struct step, step, &run->step_list)
		if (text_equal(step->id, sample->id))
			return step;
	struct step *added = PUSH(&run->step_list);

	*added = *sample;
	added->id = text_copy(sample->id);
	return added;
}

/* The total that sstat gives is the present use; MaxRSS is the peak. */
static void
take_sample(const char *job_id, const struct step *sample, void *runs)
{
	FOR_EACH (struct run, run, (struct runs *)runs) {
		if (!run_is(run, "RUNNING") ||
		    !(text_equal(run->raw_id, job_id) || text_equal(run->id, job_id)))
			continue;
		struct step *step = step_for(run, sample);

		step->running = false;
		step->tasks = sample->tasks;
		step->task_mem_mb = sample->task_mem_mb;
		step->usage = sample->usage;
		step->usage.mem_mb = NAN;
	}
}

static void
ignore_run(const struct run *run, void *context)
{
	(void)run;
	(void)context;
}

const char *
running_measure(const struct slurm *slurm, struct runs *runs)
{
	struct sacct_reader reader = {
		.on_run = ignore_run, .on_lone_step = take_sample, .context = runs
	};
	struct strings ids = { 0 };

	FOR_EACH (const struct run, run, runs)
		if (sstat_can_tell(slurm, run) && run->steps.running > 0)
			strings_add(&ids, run->raw_id);
	if (ids.count == 0)
		return NULL;
	const char *error = sstat_read(slurm, strings_join(&ids, ","), &reader);

	FOR_EACH (struct run, run, runs)
		run_sum_steps(run);
	return error;
}
