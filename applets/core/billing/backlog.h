/* What the jobs that wait will add to the usage of each association and QOS. */
#ifndef CORE_BILLING_BACKLOG_H
#define CORE_BILLING_BACKLOG_H

#include "core/billing/budget.h"

struct backlog_share {
	struct tres minutes; /* of each resource, at the jobs' full time limits; may be INFINITY */
	double jobs, unpriced; /* the second are among the first, but not in the minutes */
};

/* It starts zeroed, and grows in the current arena. */
struct backlog {
	struct map shares;
	bool incomplete; /* other people's jobs are hidden */
};

/* Charges everything that Slurm will: both QOS, the association and all above it. */
void backlog_add(struct backlog *, const struct accounts *, const struct job_account *,
    const struct backlog_share *);
/* Of the holder's QOS if it has one, else of its association. Its fund plays no part. */
struct backlog_share backlog_of(const struct backlog *, const struct budget *holder);

#endif
