/* What the forecast of waits needs to know of a job, beside its request and estimate. */
#ifndef SLURM_JOBS_WAITER_H
#define SLURM_JOBS_WAITER_H

#include "core/wait/wait.h"
#include "slurm/jobs/waiting_job.h"

/* The known jobs may be NULL. */
struct waiter waiter_of_queued(const struct waiting_job *, const struct known_jobs *);
/* Of a job that is not yet submitted. */
struct waiter waiter_of_request(const struct request *, const char *script_name, int64_t now);

#endif
