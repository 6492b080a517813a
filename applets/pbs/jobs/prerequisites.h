/*
 * Older versions of Slurm take a dependency on a job that the controller does not have as met, so
 * that afterok would start a job whose prerequisite failed minutes ago. PBS refuses such a job.
 */
#ifndef PBS_JOBS_PREREQUISITES_H
#define PBS_JOBS_PREREQUISITES_H

#include "slurm/client/client.h"

/*
 * Takes a value of sbatch's --dependency, or NULL. Sets *lacking to NULL, or to the id, with the
 * cause, of a job that is neither in the controller nor known to have ended as it must. Returns an
 * error text if the accounting cannot tell.
 */
const char *pbs_find_lacking_prerequisite(
    const struct slurm *, const char *dependency, const char **lacking);

#endif
