/* What a run cost, and how much of that was wasted. */
#ifndef CORE_USAGE_RUN_COST_H
#define CORE_USAGE_RUN_COST_H

#include "core/billing/price.h"
#include "core/usage/efficiency.h"

/* Prices runs on a cluster, which may be known only in part. */
struct pricing {
	const struct cluster *cluster;
	/* Slurm was asked for the QOS factors, and did not tell. Otherwise a stray QOS counts 1. */
	bool factors_missing;
	struct map hosts; /* node kinds by host name */
};

struct pricing pricing_of(const struct cluster *, bool factors_missing);
/* The rule of the run's partition, or NULL if the cluster does not tell it. */
const struct tariff *pricing_tariff(const struct pricing *, const struct run *);
/* What the run's partition and QOS charge for an allocation. NAN if that is not known. */
struct charge pricing_charge(
    const struct pricing *, const struct run *, const struct allocation *, int64_t seconds);
/* The run's allocation, on the kinds of node that it ran on if those are known. */
struct allocation pricing_allocation(const struct pricing *, const struct run *);

/* Amounts are in billing × minutes, and NAN where they are not known. */
struct run_cost {
	const char *pool;
	double rate, amount, wasted;
	double
	    failed; /* the amount if the run failed, else 0; what it left idle is in wasted too */
	enum resource best_used; /* which decides the waste, if that is known */
	bool overlooks_gpus;     /* its GPUs' use is not known, and so neither is the waste */
};

/* Wasted is the cost × (1 - the highest known efficiency of a resource that is charged for). */
struct run_cost cost_of(const struct pricing *, const struct run *, const struct efficiency *);

enum sharing { SHARING_UNKNOWN, SHARING_NONE, SHARING_SOME };

/* Whether other jobs can have run on its nodes, and so have a part in its energy. */
enum sharing sharing_of(const struct pricing *, const struct run *);

#endif
