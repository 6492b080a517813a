/* Reads every job that the controller shows, with one call to squeue, for the forecast of waits. */
#ifndef SLURM_JOBS_KNOWN_JOBS_H
#define SLURM_JOBS_KNOWN_JOBS_H

#include "core/wait/known_jobs.h"
#include "slurm/client/client.h"

/* A call to run beside others, and then its error text. The name is as for known_jobs_index. */
struct process *known_jobs_call(const struct slurm *);
const char *known_jobs_finish(
    const struct process *call, const char *new_name, struct known_jobs *);

#endif
