/* Changes to a job that would start it now. Each has passed the job check and found room. */
#ifndef CORE_WAIT_REMEDY_H
#define CORE_WAIT_REMEDY_H

#include "core/estimate/variation.h"
#include "core/wait/wait.h"

struct remedy {
	struct strings options;   /* sbatch's */
	const char *effect;       /* what else it changes: "it gets 4 CPUs, not 8"; or NULL */
	struct estimate estimate; /* of the job with that change */
};

struct remedies {
	VECTOR(struct remedy);
};

/* A queued job's request without the --mincpus that Slurm derived, which would undo a cut in CPUs.
 */
struct request remedy_base(const struct request *);
/* The best first: no less for the job, the least cut, the longest time, and another account. */
struct remedies wait_remedies(
    const struct outlook *, const struct waiter *, const struct wait *, request_variation *);

#endif
