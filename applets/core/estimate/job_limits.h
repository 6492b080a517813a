/* The limits of a job's partition, QOS and association, other than funds. */
#ifndef CORE_ESTIMATE_JOB_LIMITS_H
#define CORE_ESTIMATE_JOB_LIMITS_H

#include "core/estimate/estimate.h"

/* The longest that the partition lets a job of that many nodes run, or UNLIMITED. */
int64_t limits_partition_time(const struct job_part *, int64_t nodes);
/* The longest that the QOS and association do. */
int64_t limits_wall_time(const struct job_part *);
int64_t limits_most_nodes(const struct job_part *);
/* How many such jobs may run at once, or UNLIMITED. */
int64_t limits_jobs_at_once(const struct job_part *);

/* Adds an error for each limit that the job is over. The part need not be placed. */
void limits_check_partition(
    const struct job_part *, const struct resolved_request *, struct findings *);
/* Also fills in its obstacles. `new_jobs` is how many it adds to the queue: 0 if it is there. */
void limits_check_accounting(
    const struct cluster *, struct job_part *, int64_t new_jobs, struct findings *);

/* An allocation's total with Slurm's own `billing`, as Slurm counts it against limits. */
struct tres counted_tres(const struct partition *, const struct allocation *);

#endif
