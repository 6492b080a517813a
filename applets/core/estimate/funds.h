/* Whether the job's account can pay for it, as Slurm will judge that. */
#ifndef CORE_ESTIMATE_FUNDS_H
#define CORE_ESTIMATE_FUNDS_H

#include "core/billing/budget.h"
#include "core/billing/unit.h"
#include "core/estimate/estimate.h"

#define FUNDS_HELD_LEAD "Slurm would hold the job: "

/* An error means that Slurm would hold or refuse the job. Only a live cluster has funds. */
void check_funds(
    const struct cluster *, const struct units *, const struct estimate *, struct findings *);
/* The figures behind that. It is not limited if no budget is known that the job draws on. */
struct verdict funds_verdict(const struct cluster *, const struct estimate *);

#endif
