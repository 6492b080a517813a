/* Which of a partition's nodes a job could use, by name, feature and size. */
#ifndef CORE_PLACEMENT_ELIGIBLE_H
#define CORE_PLACEMENT_ELIGIBLE_H

#include "core/placement/node_filter.h"
#include "core/placement/node_fit.h"

/* The kinds that can hold their part of the job. False, with the reason, if there is none. */
bool eligible_fits(const struct resolved_request *, const struct node_filter *, struct node_fits *,
    struct findings *);

/* For a job that fits: that its nodes are down, or are charged to different pools. */
void eligible_warn(const struct resolved_request *, const struct node_filter *,
    const struct node_fits *, struct findings *);

#endif
