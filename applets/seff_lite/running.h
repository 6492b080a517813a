/* Runs that have not ended: the accounting has no figures for them yet, but sstat has. */
#ifndef SEFF_LITE_RUNNING_H
#define SEFF_LITE_RUNNING_H

#include "slurm/sacct/sacct.h"

struct runs {
	VECTOR(struct run);
};

/* It tells only a job's owner and root, and only on the local cluster. */
bool sstat_can_tell(const struct slurm *, const struct run *);
/* Fills in the running steps of those that it can tell about. Returns an error text. */
const char *running_measure(const struct slurm *, struct runs *);

#endif
