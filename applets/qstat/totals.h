/* How many jobs each queue has in each state, and what those that run hold. */
#ifndef QSTAT_TOTALS_H
#define QSTAT_TOTALS_H

#include "qcommon.h"

struct totals {
	int64_t total, queued, running, held, waiting, exiting;
	int64_t complete; /* in Pro, the arrays that have begun */
	int64_t memory_mb, tasks, cpus, nodes;
};

struct census {
	enum pbs_dialect dialect;
	struct totals all;
	struct map by_partition;
};

/* Counts the jobs in the cluster's partitions, which must have been read. Exits if Slurm fails. */
void census_take(struct q_session *, struct census *);
const struct totals *census_of(const struct census *, const struct partition *);

#endif
