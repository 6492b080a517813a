/* How a run was submitted: its command line and its script, as far as they can still be found. */
#ifndef SLURM_JOBS_ORIGIN_H
#define SLURM_JOBS_ORIGIN_H

#include "core/usage/run.h"
#include "slurm/client/client.h"
#include "slurm/sbatch/sbatch.h"

struct origin {
	/* The script is NULL if it was not found. One from a file may have been edited since. */
	struct submission submission;
	/* SubmitLine has lost its quotes, so these may be sbatch's or those of --wrap's command. */
	struct strings after_wrap;
	bool wrapped;
};

/* From SubmitLine, and the file that it names. It runs no client. */
struct origin origin_of(const struct run *);
/* The script as it was submitted, from the controller or the database; NULL if neither has it. */
const struct contents *script_from_slurm(const struct slurm *, const struct run *);
/* For a call to the controller whose answer can be done without. */
struct slurm with_little_patience(const struct slurm *);
/* For a run that ended long ago, the controller is not worth a call. */
bool controller_may_know(const struct run *);
/* The origin with those of the words after --wrap that can be options of sbatch's. */
struct origin origin_with_late_options(struct origin);
/* What it asks for, in one component at least. Its faults are of no interest here. */
struct request origin_request(const struct origin *);
/* The part of a heterogeneous job that the run is; otherwise the only one. */
const struct component *component_of_run(const struct request *, const struct run *);

#endif
