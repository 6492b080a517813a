#include <math.h>

#include "core/usage/totals.h"
#include "util/number.h"

void
tally_add(struct tally *tally, const struct run *run, const struct efficiency *efficiency,
    const struct run_cost *cost)
{
	tally->runs++;
	tally->overlooking_gpus += cost->overlooks_gpus;
	tally->failed += run_has_failed(run);
	tally->elapsed_s += (double)most_of(0, run->elapsed_s);
	if (isnan(cost->amount))
		tally->without_cost++;
	else
		tally->cost += cost->amount;
	if (isnan(cost->wasted))
		tally->without_waste++;
	else
		tally->wasted += cost->wasted;
	for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
		const double used = efficiency->of[resource] * efficiency->held[resource];

		if (!isnan(used)) {
			tally->used[resource] += used;
			tally->held[resource] += efficiency->held[resource];
		}
	}
}

double
tally_efficiency(const struct tally *tally, enum resource resource)
{
	return tally->held[resource] > 0 ? tally->used[resource] / tally->held[resource] : NAN;
}

/* Runs that cost nothing do not make a zero of the others' unknown. */
double
tally_cost(const struct tally *tally)
{
	return tally->cost == 0 && tally->without_cost > 0 ? NAN : tally->cost;
}

double
tally_wasted(const struct tally *tally)
{
	return tally->wasted == 0 && tally->without_waste > 0 ? NAN : tally->wasted;
}
