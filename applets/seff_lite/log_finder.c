#include "seff_lite/log_finder.h"
#include "slurm/jobs/job_ending.h"
#include "slurm/jobs/job_log.h"

/* Each costs Slurm up to four calls. */
#define MOST_ASKED_ABOUT 10
#define MOST_LOGS_READ 1000

static bool
needs_log(const struct log_finder *finder, const struct run *run)
{
	if (finder->need == LOGS_UNUSED || !job_log_matters(run))
		return false;
	return finder->need == LOGS_FOR_PATH ||
	    (finder->looked_up < MOST_LOGS_READ && !run_ran_out_of_memory(run) &&
		!run_is(run, "TIMEOUT"));
}

const struct run *
with_log(struct log_finder *finder, const struct run *run)
{
	if (!needs_log(finder, run))
		return run;
	const struct slurm *slurm = finder->looked_up++ < MOST_ASKED_ABOUT ? finder->slurm : NULL;
	struct run *told = allocate(1, sizeof(*told));

	*told = *run;
	if (finder->need == LOGS_FOR_CAUSE) {
		told->steps.out_of_memory = job_ending(slurm, run, LOG_NAMED).out_of_memory;
	} else {
		const struct job_logs logs = job_logs_find(slurm, run);

		told->log = job_logs_main(&logs);
	}
	return told;
}
