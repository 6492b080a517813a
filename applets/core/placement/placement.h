/* Chooses nodes for a job: the choice that it is priced for, and the two that bound all others. */
#ifndef CORE_PLACEMENT_PLACEMENT_H
#define CORE_PLACEMENT_PLACEMENT_H

#include "core/billing/allocation.h"
#include "core/placement/eligible.h"

struct placement {
	/* The most expensive kind of node that fits, and the fewest of them; for a range, the most.
	 */
	struct allocation usual;
	struct allocation cheapest, costliest;
};

/* False, with the reason, if the partition cannot hold the job. */
bool place_job(const struct resolved_request *, const struct node_filter *, struct placement *,
    struct findings *);

#endif
