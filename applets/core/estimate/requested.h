/* The job as the controller counts it before it has chosen nodes, which is not what it gets. */
#ifndef CORE_ESTIMATE_REQUESTED_H
#define CORE_ESTIMATE_REQUESTED_H

#include "core/placement/placement.h"

/* With Slurm's own `billing`. An allocation, if there is one, gives the CPUs and the nodes. */
struct tres requested_tres(const struct resolved_request *, const struct allocation *);
/* Slurm settles a heterogeneous job's billing that early, and keeps it. This records it so. */
void bill_as_requested(const struct resolved_request *, struct placement *, struct findings *);

#endif
