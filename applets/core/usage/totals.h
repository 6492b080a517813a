/* Totals over many runs. */
#ifndef CORE_USAGE_TOTALS_H
#define CORE_USAGE_TOTALS_H

#include "core/usage/run_cost.h"

/* A sum of runs in one pool. It starts zeroed. */
struct totals {
	int64_t runs, failed, without_cost, without_waste, overlooking_gpus;
	double elapsed_s, cost, wasted, failed_cost;
	int64_t failed_without_cost;
	double used[RESOURCE_COUNT], held[RESOURCE_COUNT]; /* of the runs that were measured */
};

void totals_add(
    struct totals *, const struct run *, const struct efficiency *, const struct run_cost *);
/* Each is NAN if no run told it. */
double totals_efficiency(const struct totals *, enum resource);
double totals_cost(const struct totals *);
double totals_wasted(const struct totals *);
double totals_failed_cost(const struct totals *);

#endif
