/* What qstat -f tells of a job, in PBS's names and order. What Slurm does not know is left out. */
#ifndef PBS_JOBS_ATTRIBUTES_H
#define PBS_JOBS_ATTRIBUTES_H

#include "pbs/jobs/queued.h"
#include "pbs/layout/attribute.h"

struct pbs_attributes pbs_attributes_of(const struct pbs_view *, enum pbs_dialect);

#endif
