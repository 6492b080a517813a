#include <math.h>

#include "core/usage/totals.h"
#include "util/number.h"

void
totals_add(struct totals *totals, const struct run *run, const struct efficiency *efficiency,
    const struct run_cost *cost)
{
	totals->runs++;
	totals->overlooking_gpus += cost->overlooks_gpus;
	totals->failed += run_has_failed(run);
	totals->elapsed_s += (double)most_of(0, run->elapsed_s);
	if (isnan(cost->amount))
		totals->without_cost++;
	else
		totals->cost += cost->amount;
	if (isnan(cost->failed))
		totals->failed_without_cost++;
	else
		totals->failed_cost += cost->failed;
	if (isnan(cost->wasted))
		totals->without_waste++;
	else
		totals->wasted += cost->wasted;
	for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
		const double used = efficiency->of[resource] * efficiency->held[resource];

		if (!isnan(used)) {
			totals->used[resource] += used;
			totals->held[resource] += efficiency->held[resource];
		}
	}
}

double
totals_efficiency(const struct totals *totals, enum resource resource)
{
	return totals->held[resource] > 0 ? totals->used[resource] / totals->held[resource] : NAN;
}

/* Runs that cost nothing do not make a zero of the others' unknown. */
double
totals_cost(const struct totals *totals)
{
	return totals->cost == 0 && totals->without_cost > 0 ? NAN : totals->cost;
}

double
totals_wasted(const struct totals *totals)
{
	return totals->wasted == 0 && totals->without_waste > 0 ? NAN : totals->wasted;
}

double
totals_failed_cost(const struct totals *totals)
{
	return totals->failed_cost == 0 && totals->failed_without_cost > 0 ? NAN
									   : totals->failed_cost;
}
