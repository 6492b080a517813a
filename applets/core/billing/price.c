#include <math.h>
#include <string.h>

#include "core/billing/price.h"

/* Keeps 0.1 × 30 from rounding up to 4. Rounding down has none, because Slurm has none. */
#define ROUNDING_SLACK 1e-9

static double
rounded(double value, enum rounding rounding)
{
	switch (rounding) {
	case ROUND_DOWN:
		return floor(value);
	case ROUND_UP:
		return fmax(0, ceil(value - ROUNDING_SLACK));
	case ROUND_NEAREST:
		return round(value);
	case ROUND_NONE:
		break;
	}
	return value;
}

/* Adds the same fraction of all that the nodes have: the largest that the job holds of any. */
static void
add_node_share(struct tres *charged, const struct node_use *use, double step)
{
	static const char *const measures[] = { "cpu", "mem", "gres/gpu" };
	const struct tres node = node_kind_tres(use->kind);
	const double nodes = (double)use->count;
	double held = 0, there = 1;

	for (size_t i = 0; i < COUNT_OF(measures); i++) {
		const double on_node = tres_count(&node, measures[i]);

		if (on_node > 0 && tres_count(&use->total, measures[i]) / on_node > held / there) {
			held = tres_count(&use->total, measures[i]);
			there = on_node;
		}
	}
	if (step > 0) {
		held = fmin(1, rounded(held / there / nodes / step, ROUND_UP) * step) * nodes;
		there = 1;
	}
	/* Dividing last keeps a whole number of cores whole. */
	FOR_EACH (const struct tres_item, item, &node)
		tres_add(charged, item->name, item->count * held / there);
	FOR_EACH (const struct tres_item, item, &use->total)
		if (tres_find(&node, item->name) == NULL)
			tres_add(charged, item->name, item->count);
}

static bool
competes(const struct tariff *tariff, const char *name)
{
	if (tariff->combine == COMBINE_SUM || strings_have(&tariff->extras, name))
		return false;
	return text_list_has("cpu,mem,node", name) ||
	    (tariff->combine == COMBINE_MAX && tres_is_gres(name));
}

static double
weight_of(const struct tariff *tariff, const char *name)
{
	if (tariff->weights.count == 0)
		return text_equal_nocase(name, "cpu");
	return text_equal_nocase(name, "billing") ? 0 : tres_count(&tariff->weights, name);
}

/* Sums in the order of the resources, as Slurm does, so that the same fraction is cut off. */
static void
set_rate(struct charge *charge, const struct tariff *tariff, const struct tres *charged)
{
	struct price_term *largest = NULL;
	double sum = 0;

	FOR_EACH (const struct tres_item, item, charged) {
		const double weight = weight_of(tariff, item->name);

		if (weight != 0 && item->count > 0)
			*PUSH(&charge->terms) = (struct price_term){ item->name, item->count,
				weight, rounded(item->count * weight, tariff->round_terms),
				!competes(tariff, item->name) };
	}
	FOR_EACH (struct price_term, term, &charge->terms) {
		if (term->counted)
			sum += term->value;
		else if (largest == NULL || term->value > largest->value)
			largest = term;
	}
	if (largest != NULL && largest->value > 0) {
		largest->counted = true;
		sum += largest->value;
	}
	charge->rate = rounded(fmax(0, sum), tariff->round_rate);
}

static const char *
pool_of(const struct tariff *tariff, const struct node_use *use)
{
	return use->kind != NULL && use->kind->pool != NULL ? use->kind->pool : tariff->pool;
}

static struct charge *
charge_for(struct price *price, const char *pool)
{
	FOR_EACH (struct charge, charge, price)
		if (text_equal_nocase(charge->pool, pool))
			return charge;
	struct charge *charge = PUSH(price);

	*charge = (struct charge){ .pool = pool, .factor = 1 };
	return charge;
}

static void
rate_pool(struct charge *charge, const struct tariff *tariff, const struct allocation *allocation,
    bool takes_shared)
{
	const struct tres_item *recorded = tres_find(&allocation->shared, "billing");
	struct tres charged = { 0 };

	if (recorded != NULL && (!tariff->own_rate || allocation->billed_by_site)) {
		charge->rate = takes_shared ? recorded->count : 0;
		return;
	}
	FOR_EACH (const struct node_use, use, allocation) {
		if (!text_equal_nocase(pool_of(tariff, use), charge->pool))
			continue;
		if (isnan(tariff->node_share)) {
			tres_add_all(&charged, &use->total, 1);
		} else if (use->kind != NULL) {
			add_node_share(&charged, use, tariff->node_share);
		} else {
			charge->rate = NAN;
			return;
		}
	}
	if (takes_shared)
		tres_add_all(&charged, &allocation->shared, 1);
	set_rate(charge, tariff, &charged);
}

static double
size_factor(const struct tariff *tariff, const struct allocation *allocation)
{
	double factor = 1, nodes = 0;

	FOR_EACH (const struct node_use, use, allocation)
		nodes += (double)use->count;
	FOR_EACH (const struct size_step, step, &tariff->size_factors)
		if (nodes >= (double)step->nodes)
			factor = step->value;
	return factor;
}

struct price
price(const struct tariff *tariff, const struct qos *qos, const struct allocation *allocation,
    double minutes)
{
	const struct charge_rule qos_rule =
	    qos != NULL ? qos->rule : (struct charge_rule){ .factor = 1 };
	const double factor =
	    tariff->rule.factor * qos_rule.factor * size_factor(tariff, allocation);
	const double min_minutes =
	    fmax((double)tariff->rule.min_minutes, (double)qos_rule.min_minutes);
	const double min_charge = fmax(tariff->rule.min_charge, qos_rule.min_charge);
	struct price result = { 0 };

	FOR_EACH (const struct node_use, use, allocation)
		charge_for(&result, pool_of(tariff, use));
	if (result.count == 0)
		charge_for(&result, tariff->pool);
	FOR_EACH (struct charge, charge, &result) {
		rate_pool(charge, tariff, allocation, charge == result.items);
		charge->factor = factor;
		charge->minutes = minutes < min_minutes ? min_minutes : minutes;
		/* What is free is free for any time, an unlimited one too. */
		charge->amount =
		    charge->rate == 0 || factor == 0 ? 0 : charge->rate * charge->minutes * factor;
	}
	const double shortfall = min_charge - price_amount(&result);

	if (shortfall > 0 && factor > 0) {
		result.items[0].amount += shortfall;
		result.items[0].raised_to_minimum = true;
	}
	return result;
}

void
price_add(struct price *sum, const struct price *more, double times)
{
	FOR_EACH (const struct charge, charge, more) {
		struct charge *total = charge_for(sum, charge->pool);

		total->rate += charge->rate;
		total->amount += charge->amount * times;
	}
}

double
price_amount(const struct price *price)
{
	double amount = 0;

	FOR_EACH (const struct charge, charge, price)
		amount += charge->amount;
	return amount;
}

double
price_rate(const struct price *price)
{
	double rate = 0;

	FOR_EACH (const struct charge, charge, price)
		rate += charge->rate;
	return rate;
}

void
combine_weigh(
    double misfits[static COMBINE_COUNT], const struct tres *weights, const struct tres *billed)
{
	const double billing = tres_count(billed, "billing");
	struct tariff tariff = tariff_default();

	tariff.weights = *weights;
	for (tariff.combine = 0; billing > 0 && tariff.combine < COMBINE_COUNT; tariff.combine++) {
		struct charge charge = { 0 };

		set_rate(&charge, &tariff, billed);
		misfits[tariff.combine] += fabs(charge.rate - billing) / billing;
	}
}

bool
tariff_charges_for(const struct tariff *tariff, const char *tres)
{
	const size_t length = strlen(tres);

	if (!isnan(tariff->node_share) || weight_of(tariff, tres) > 0)
		return true;
	FOR_EACH (const struct tres_item, weight, &tariff->weights)
		if (weight->count > 0 && strncmp(weight->name, tres, length) == 0 &&
		    weight->name[length] == ':')
			return true;
	return false;
}
