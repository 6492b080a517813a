#include <math.h>

#include "core/usage/run_cost.h"
#include "core/values/hostlist.h"
#include "util/number.h"

struct pricing
pricing_of(const struct cluster *cluster, bool factors_missing)
{
	struct pricing pricing = { .cluster = cluster, .factors_missing = factors_missing };

	for (size_t i = 0; i < cluster->kinds.count; i++) {
		struct node_kind *kind = cluster->kinds.items[i];

		for (size_t j = 0; j < kind->hosts.count; j++)
			map_put(&pricing.hosts, kind->hosts.items[j], kind);
	}
	return pricing;
}

static const struct partition *
partition_of(const struct pricing *pricing, const struct run *run)
{
	return run->partition != NULL ? cluster_find_partition(pricing->cluster, run->partition)
				      : NULL;
}

/* A config that only amends a partition does not tell the weights that Slurm has for it. */
static bool
knows_weights(const struct pricing *pricing, const struct partition *partition)
{
	return partition != NULL &&
	    (cluster_is_complete(pricing->cluster) || partition->kinds.count > 0 ||
		partition->tariff.weights.count > 0);
}

const struct tariff *
pricing_tariff(const struct pricing *pricing, const struct run *run)
{
	const struct partition *partition = partition_of(pricing, run);

	return knows_weights(pricing, partition) ? &partition->tariff : NULL;
}

struct charge
pricing_charge(const struct pricing *pricing, const struct run *run,
    const struct allocation *allocation, int64_t seconds)
{
	const struct partition *partition = partition_of(pricing, run);
	const struct tariff tariff = partition != NULL ? partition->tariff : tariff_default();
	const struct qos *qos =
	    run->qos != NULL ? accounts_find_qos(&pricing->cluster->accounts, run->qos) : NULL;
	const struct price cost = price(&tariff, qos, allocation, (double)seconds / 60);
	const bool recorded = tres_find(&allocation->shared, "billing") != NULL && !tariff.own_rate;
	struct charge charge = cost.items[0];

	/* The accounting does not say how a job was spread over nodes of different pools. */
	if (cost.count > 1 || (!recorded && !knows_weights(pricing, partition)))
		charge.rate = charge.amount = NAN;
	if (seconds == UNSET || run->provisional || (qos == NULL && pricing->factors_missing))
		charge.amount = NAN;
	return charge;
}

/* Saved output may have AllocCPUS and ReqMem in place of AllocTRES. */
static struct tres
resources_of(const struct run *run)
{
	struct tres tres = run->allocated;

	if (tres.count > 0)
		return tres;
	tres_set(&tres, "cpu", run->cpus > 0 ? (double)run->cpus : NAN);
	if (run->mem_mb > 0)
		tres_set(&tres, "mem", run->mem_mb);
	tres_set(&tres, "node", (double)most_of(1, run->nodes));
	return tres;
}

/* Counts the run's nodes by kind. Empty unless every one of them is known. */
static struct allocation
nodes_by_kind(const struct pricing *pricing, const struct run *run)
{
	struct allocation nodes = { 0 };
	struct strings hosts = { 0 };

	if (pricing->hosts.count == 0 || run->node_list == NULL ||
	    hostlist_expand(run->node_list, &hosts) != NULL)
		return nodes;
	for (size_t i = 0; i < hosts.count; i++) {
		const struct node_kind *kind = map_get(&pricing->hosts, hosts.items[i]);
		size_t at = 0;

		if (kind == NULL)
			return (struct allocation){ 0 };
		while (at < nodes.count && nodes.items[at].kind != kind)
			at++;
		if (at == nodes.count)
			PUSH(&nodes)->kind = kind;
		nodes.items[at].count++;
	}
	return nodes;
}

static double
cpus_of_nodes(const struct allocation *nodes)
{
	double cpus = 0;

	FOR_EACH (const struct node_use, use, nodes)
		cpus += (double)use->count * (double)use->kind->cpus;
	return cpus;
}

struct allocation
pricing_allocation(const struct pricing *pricing, const struct run *run)
{
	const struct tres tres = resources_of(run);
	const struct partition *partition = partition_of(pricing, run);
	struct allocation nodes = nodes_by_kind(pricing, run);

	if (nodes.count == 0)
		return allocation_from_tres(&tres,
		    partition != NULL && partition->kinds.count == 1 ? partition->kinds.items[0]
								     : NULL);
	const struct allocation whole = allocation_from_tres(&tres, nodes.items[0].kind);
	const double cpus = cpus_of_nodes(&nodes);

	if (nodes.count == 1 || !(cpus > 0))
		return whole;
	/* Only totals are recorded, so each node is taken to have been equally full. */
	FOR_EACH (struct node_use, use, &nodes) {
		FOR_EACH (const struct tres_item, item, &whole.items[0].total)
			tres_set(&use->total, item->name,
			    item->count * (double)use->count * (double)use->kind->cpus / cpus);
		tres_set(&use->total, "node", (double)use->count);
	}
	nodes.shared = whole.shared;
	return nodes;
}

/*
 * Where the tariff is not known, a billing that is the CPU count shows Slurm's default. Any other
 * may be for any resource, and then the waste is never overstated.
 */
static bool
is_charged(const struct tariff *tariff, const struct run *run, double rate, enum resource resource)
{
	static const char *const names[] = { "cpu", "mem", "gres/gpu" };

	if (tariff == NULL)
		return resource == RESOURCE_CPU || rate != (double)run->cpus;
	return tariff_charges_for(tariff, names[resource]) || tariff_charges_for(tariff, "node");
}

struct run_cost
cost_of(const struct pricing *pricing, const struct run *run, const struct efficiency *efficiency)
{
	const struct tariff *tariff = pricing_tariff(pricing, run);

	if (!run_has_started(run) && run->elapsed_s == 0 && !run->provisional)
		return (struct run_cost){ .pool = tariff != NULL ? tariff->pool : DEFAULT_POOL,
			.rate = NAN };
	const struct allocation allocation = pricing_allocation(pricing, run);
	const struct charge charge = pricing_charge(pricing, run, &allocation, run_billed_s(run));
	struct run_cost cost = {
		.pool = charge.pool, .rate = charge.rate, .amount = charge.amount
	};
	double best = NAN;

	if (run->allocated.count == 0 && run->cpus <= 0)
		cost.rate = cost.amount = NAN;
	for (enum resource resource = RESOURCE_CPU; resource <= RESOURCE_GPU; resource++) {
		const double used = efficiency->of[resource];

		if (!isnan(used) && !(used <= best) &&
		    is_charged(tariff, run, cost.rate, resource)) {
			best = used;
			cost.best_used = resource;
		}
	}
	const double idle_share = best > 1 ? 0 : 1 - best;

	/* A GPU costs most: while its use is unknown, CPUs and memory do not tell the waste. */
	cost.overlooks_gpus = cost.amount > 0 && (run->gpus > 0 || run->gpus_unrecorded) &&
	    isnan(efficiency->of[RESOURCE_GPU]) &&
	    (tariff == NULL || is_charged(tariff, run, cost.rate, RESOURCE_GPU));
	cost.wasted = cost.overlooks_gpus ? NAN : cost.amount * idle_share;
	if (cost.amount == 0)
		cost.wasted = 0;
	cost.failed = run_has_failed(run) ? cost.amount : 0;
	return cost;
}

enum sharing
sharing_of(const struct pricing *pricing, const struct run *run)
{
	const struct partition *partition = partition_of(pricing, run);
	const struct allocation nodes = nodes_by_kind(pricing, run);

	if (partition != NULL && partition->exclusive)
		return SHARING_NONE;
	if (nodes.count == 0 || run->cpus == UNSET)
		return SHARING_UNKNOWN;
	return (double)run->cpus >= cpus_of_nodes(&nodes) ? SHARING_NONE : SHARING_SOME;
}
