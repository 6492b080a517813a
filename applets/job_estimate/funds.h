/* Whether the job's account can pay for it, as Slurm will judge that. */
#ifndef JOB_ESTIMATE_FUNDS_H
#define JOB_ESTIMATE_FUNDS_H

#include "core/billing/unit.h"
#include "core/estimate/estimate.h"
#include "util/json.h"

/* An error means that Slurm would hold or refuse the job. Only a live cluster has funds. */
void check_funds(
    const struct cluster *, const struct units *, const struct estimate *, struct findings *);
/* Adds the key "budget": an object, or null if no budget is known that the job draws on. */
void funds_json(
    struct json *, const struct cluster *, const struct units *, const struct estimate *);

#endif
