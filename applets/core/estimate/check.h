/* The one check of a job. Whatever advises a request must pass it through here first. */
#ifndef CORE_ESTIMATE_CHECK_H
#define CORE_ESTIMATE_CHECK_H

#include "core/billing/unit.h"
#include "core/estimate/estimate.h"

/*
 * Places and prices the job, and holds it against every limit and budget. Returns whether Slurm
 * would take it and in time start it; if not, there is an error among the findings.
 */
bool job_check(const struct cluster *, const struct units *, const struct request *,
    struct estimate *, struct findings *);

#endif
