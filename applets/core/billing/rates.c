#include <inttypes.h>
#include <math.h>

#include "core/billing/price.h"
#include "core/billing/rates.h"
#include "core/billing/unit.h"
#include "core/values/duration.h"
#include "core/values/size.h"
#include "util/number.h"

struct listing {
	const struct cluster *cluster;
	const struct partition *partition;
	const struct node_kind *kind;
	struct rates rates;
};

static bool
sells_whole_nodes(const struct cluster *cluster, const struct partition *partition)
{
	return partition_gives_whole_nodes(cluster, partition) || partition->tariff.node_share == 1;
}

static struct rate
rate_of(
    const struct listing *listing, const struct tariff *tariff, const char *item, struct tres held)
{
	struct node_use use = { listing->kind, 1, held };
	const struct charge charge =
	    price(tariff, NULL, &(struct allocation){ .items = &use, .count = 1 }, 60).items[0];

	return (struct rate){
		.item = item, .pool = charge.pool, .hourly = charge.rate * charge.factor * 60
	};
}

/* Rounding is done to a whole job's rate, so it has no place in that of one thing. */
static struct rate
rate_of_part(const struct listing *listing, const char *item, struct tres held)
{
	struct tariff exact = listing->partition->tariff;

	exact.round_terms = exact.round_rate = ROUND_NONE;
	return rate_of(listing, &exact, item, held);
}

static struct tres
only(const char *name, double count)
{
	struct tres tres = { 0 };

	tres_set(&tres, name, count);
	return tres;
}

/* Kinds of node that cost the same share a row; one that differs gets its own, with its name. */
static void
add_rate(struct listing *listing, struct rate rate)
{
	bool differs = false;

	FOR_EACH (const struct rate, listed, &listing->rates) {
		if (!text_equal(listed->item, rate.item) ||
		    (rate.name != NULL && !text_equal_nocase(listed->name, rate.name)))
			continue;
		if (listed->hourly == rate.hourly && text_equal_nocase(listed->pool, rate.pool))
			return;
		differs = true;
	}
	if (differs && rate.name == NULL)
		rate.name = listing->kind->name;
	*PUSH(&listing->rates) = rate;
}

static void
add_whole_node(struct listing *listing)
{
	const struct job_defaults defaults =
	    partition_defaults(listing->cluster, listing->partition);
	const struct node_kind *kind = listing->kind;
	struct tres node = node_kind_tres(kind);
	int64_t given_mb = defaults.mem_per_node != UNSET ? defaults.mem_per_node : kind->memory_mb;

	if (defaults.mem_per_cpu != UNSET)
		given_mb = saturating_multiply(defaults.mem_per_cpu, kind->cpus);
	tres_set(&node, "mem",
	    listing->cluster->allocates_memory ? (double)least_of(given_mb, kind->memory_mb) : 0);
	add_rate(listing, rate_of(listing, &listing->partition->tariff, "node", node));
}

static void
add_if_charged(struct listing *listing, const char *item, const char *tres, double count)
{
	const struct rate rate = rate_of_part(listing, item, only(tres, count));

	if (rate.hourly > 0)
		add_rate(listing, rate);
}

static void
add_parts(struct listing *listing)
{
	add_rate(listing, rate_of_part(listing, "cpu", only("cpu", 1)));
	if (listing->cluster->allocates_memory)
		add_if_charged(listing, "mem_gib", "mem", KIB);
	if (isnan(listing->partition->tariff.node_share))
		add_if_charged(listing, "node", "node", 1);
	else
		add_whole_node(listing);
	FOR_EACH (const struct gres, gres, &listing->kind->gres) {
		if (!text_equal_nocase(gres->name, "gpu") || gres->count == 0)
			continue;
		struct tres held = only("gres/gpu", 1);

		if (gres->type != NULL)
			tres_set(&held, text_format("gres/gpu:%s", gres->type), 1);
		struct rate rate = rate_of_part(listing, "gpu", held);

		rate.name = gres->type;
		add_rate(listing, rate);
	}
}

/* Local disk, licences and the like cost the same on any node, and are no share of one. */
static void
add_others(struct listing *listing)
{
	struct partition unshared = *listing->partition;
	struct listing others = { listing->cluster, &unshared, NULL, listing->rates };

	unshared.tariff.node_share = NAN;
	FOR_EACH (const struct tres_item, weight, &unshared.tariff.weights) {
		const bool is_size = tres_is_size(weight->name);

		if (!text_list_has("cpu,mem,node,gres/gpu", weight->name) &&
		    text_after(weight->name, "gres/gpu:") == NULL)
			add_if_charged(&others,
			    text_format("%s%s", weight->name, is_size ? "_gib" : ""), weight->name,
			    is_size ? KIB : 1);
	}
	listing->rates = others.rates;
}

struct rates
rates_of(const struct cluster *cluster, const struct partition *partition)
{
	struct listing listing = { .cluster = cluster, .partition = partition };

	for (size_t i = 0; i < partition->kinds.count; i++) {
		listing.kind = partition->kinds.items[i];
		(sells_whole_nodes(cluster, partition) ? add_whole_node : add_parts)(&listing);
	}
	add_others(&listing);
	return listing.rates;
}

struct strings
rates_minimums(const struct charge_rule *rule, const char *pool, const struct units *units)
{
	struct strings terms = { 0 };

	if (rule->min_minutes > 0)
		strings_add(&terms,
		    text_format(
			"at least %s is charged", duration_format_minutes(rule->min_minutes)));
	if (rule->min_charge > 0)
		strings_add(&terms,
		    text_format(
			"at least %s a job", units_describe(units, pool, rule->min_charge)));
	return terms;
}

static const char *
how_rates_combine(const struct cluster *cluster, const struct partition *partition)
{
	const struct tariff *tariff = &partition->tariff;

	if (sells_whole_nodes(cluster, partition))
		return "whole nodes";
	if (tariff->node_share > 0)
		return text_format("the largest share of a node counts, in steps of %s%%",
		    real_format(100 * tariff->node_share));
	if (tariff->node_share == 0)
		return "the largest share of a node counts";
	if (tariff->weights.count < 2)
		return NULL;
	if (tariff->combine == COMBINE_SUM)
		return "all are added";
	const char *rule =
	    tariff->combine == COMBINE_MAX ? "the largest counts" : "the largest counts, plus GPUs";

	return tariff->extras.count > 0
	    ? text_format("%s, plus %s", rule, strings_join(&tariff->extras, " and "))
	    : rule;
}

struct strings
rates_terms(
    const struct cluster *cluster, const struct partition *partition, const struct units *units)
{
	static const char *const roundings[] = {
		[ROUND_DOWN] = "down", [ROUND_UP] = "up", [ROUND_NEAREST] = "to the nearest"
	};
	const struct tariff *tariff = &partition->tariff;
	const struct strings minimums = rates_minimums(&tariff->rule, tariff->pool, units);
	struct strings terms = text_split(how_rates_combine(cluster, partition), "");

	if (tariff->round_terms != ROUND_NONE)
		strings_add(
		    &terms, text_format("each is rounded %s", roundings[tariff->round_terms]));
	for (size_t i = 0; i < minimums.count; i++)
		strings_add(&terms, minimums.items[i]);
	FOR_EACH (const struct size_step, step, &tariff->size_factors)
		strings_add(&terms,
		    text_format(
			"times %s from %" PRId64 " nodes", real_format(step->value), step->nodes));
	return terms;
}
