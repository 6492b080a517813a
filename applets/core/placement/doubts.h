/* Where Slurm may not do what the placement says. */
#ifndef CORE_PLACEMENT_DOUBTS_H
#define CORE_PLACEMENT_DOUBTS_H

#include "core/billing/allocation.h"
#include "core/placement/resolved_request.h"

/* Adds at most one warning, for a job whose usual allocation is that. */
void warn_of_doubts(const struct resolved_request *, const struct allocation *, struct findings *);

#endif
