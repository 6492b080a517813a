/* The account and QOS that a job runs under, and whether the user may use them there. */
#ifndef CORE_ESTIMATE_JOB_ACCOUNT_H
#define CORE_ESTIMATE_JOB_ACCOUNT_H

#include "core/estimate/estimate.h"

/* Fills in the part's account, association and QOS. Its component, partition and filter must be
 * set. */
void resolve_job_account(
    const struct cluster *, struct job_part *, bool is_queued, struct findings *);

#endif
