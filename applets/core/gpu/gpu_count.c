#include <stdlib.h>
#include <string.h>

#include "core/gpu/gpu_count.h"
#include "util/number.h"

struct counting {
	const struct cluster *cluster;
	int64_t now;
	struct map routes_by_kind, claims_by_host, accesses;
	struct gpu_census census;
};

static void
find_routes(struct counting *counting, const struct strings *named)
{
	FOR_EACH (const struct partition, partition, &counting->cluster->partitions) {
		struct gpu_route *route = allocate(1, sizeof(*route));

		*route =
		    (struct gpu_route){ partition, partition_access(counting->cluster, partition) };
		if (named->count > 0 ? !strings_have(named, partition->name)
				     : route->access.refusal != NULL)
			continue;
		for (size_t i = 0; i < partition->kinds.count; i++) {
			const char *kind = partition->kinds.items[i]->name;
			struct gpu_routes *routes = map_get(&counting->routes_by_kind, kind);

			if (routes == NULL) {
				routes = allocate(1, sizeof(*routes));
				map_put(&counting->routes_by_kind, kind, routes);
			}
			*PUSH(routes) = route;
		}
	}
}

/* Until it begins, the user's own reservation is as much in the way as any other. */
static const char *
refusal_of(struct counting *counting, const struct reservation *reservation)
{
	struct access *access = map_get(&counting->accesses, reservation->name);

	if (access == NULL) {
		access = allocate(1, sizeof(*access));
		*access = reservation_access(counting->cluster, reservation);
		if (reservation->start > counting->now)
			access->refusal =
			    text_format("about to be reserved for %s", reservation->name);
		map_put(&counting->accesses, reservation->name, access);
	}
	return access->refusal;
}

/* Returns how many of the node's CPUs are kept for others. */
static int64_t
apply_claims(struct counting *counting, struct gpu_room *room)
{
	const struct node *node = room->node;
	const char *whole = NULL;
	bool is_explained = !node->state->reserved;
	int64_t cpus = 0;

	for (const struct node_claim *claim = map_get(&counting->claims_by_host, node->name);
	     claim != NULL; claim = claim->next) {
		const struct reservation *reservation = claim->reservation;

		if (!reservation_is_within(reservation, counting->now, SHORT_JOB_SECONDS))
			continue;
		const char *refusal = refusal_of(counting, reservation);

		is_explained = true;
		if (refusal == NULL) {
			room->reservation = reservation;
		} else if (reservation_cpus_on(reservation, node) == node->kind->cpus) {
			whole = refusal;
		} else {
			cpus += reservation_cpus_on(reservation, node);
			room->reserved_gpus = &reservation->gpus;
			room->partly_closed = text_format("partly %s", refusal);
		}
	}
	if (room->closed == NULL)
		room->closed = is_explained ? whole : "reserved";
	return cpus;
}

/* Slurm wants DefMemPerGPU to be left on a node, even for a job whose --mem asks for less. */
static int64_t
jobs_by_memory(
    const struct cluster *cluster, const struct partition *partition, const struct gpu_room *room)
{
	const int64_t needed = most_of(1, partition_defaults(cluster, partition).mem_per_gpu);

	if (!cluster->allocates_memory)
		return UNLIMITED;
	return most_of(0, room->memory_mb - needed + 1);
}

/* Jobs of one CPU and 1 MiB. Where jobs get whole nodes, one gets all that there is. */
static int64_t
jobs_that_fit(const struct cluster *cluster, const struct partition *partition,
    const struct gpu_room *room, int64_t cpus)
{
	const struct node_kind *kind = room->node->kind;
	const enum allocation_unit allocation_unit = partition->allocation_unit != ALLOCATE_INHERIT
	    ? partition->allocation_unit
	    : cluster->allocation_unit;

	if (partition_gives_whole_nodes(cluster, partition))
		return cpus == kind->cpus ? UNLIMITED : 0;
	/* Two jobs never share a core, even where Slurm bills by the thread. */
	const int64_t cpus_a_job = allocation_unit == ALLOCATE_SOCKET
	    ? most_of(1, kind->cpus / kind->sockets)
	    : kind->threads_per_core;
	const int64_t jobs = least_of(cpus, partition->max_cpus_per_node) / cpus_a_job;

	return least_of(jobs, jobs_by_memory(cluster, partition, room));
}

static const char *
name_shortage(
    const struct cluster *cluster, const struct partition *partition, const struct gpu_room *room)
{
	if (partition_gives_whole_nodes(cluster, partition))
		return "jobs need the whole node";
	return jobs_that_fit(cluster, partition, room, room->cpus) <
		jobs_by_memory(cluster, partition, room)
	    ? "too few CPUs left"
	    : "less memory left than the default for a GPU";
}

static const char *
route_refusal(
    const struct cluster *cluster, const struct gpu_route *route, const struct gpu_room *room)
{
	const struct partition *partition = route->partition;

	if (route->access.refusal != NULL)
		return route->access.refusal;
	if (partition->state != NULL)
		return partition_refusal(cluster, partition, NULL, NULL);
	if (partition->needs_reservation && room->reservation == NULL)
		return text_format("partition %s needs a reservation", partition->name);
	return NULL;
}

static void
choose_routes(const struct cluster *cluster, struct gpu_room *room, int64_t reserved_cpus)
{
	const int64_t open_cpus = most_of(0, room->cpus - reserved_cpus);
	const char *refusal = NULL;

	for (size_t i = 0; i < room->covered.count; i++) {
		const struct gpu_route *route = room->covered.items[i];

		if ((refusal = route_refusal(cluster, route, room)) != NULL)
			continue;
		const int64_t jobs = jobs_that_fit(cluster, route->partition, room, open_cpus);

		/* Room for more jobs than there are GPUs is no better. */
		const int64_t useful =
		    least_of(jobs, gres_count(&room->node->kind->gres, "gpu", NULL));

		if (useful > room->jobs)
			room->routes.count = 0;
		if (useful >= room->jobs)
			*PUSH(&room->routes) = route;
		room->jobs = most_of(room->jobs, useful);
		room->shortage = name_shortage(cluster, route->partition, room);
		room->jobs_unreserved = most_of(room->jobs_unreserved,
		    jobs_that_fit(cluster, route->partition, room, room->cpus));
	}
	room->open_cpus = open_cpus;
	if (room->routes.count == 0 && room->closed == NULL)
		room->closed = refusal;
}

static struct gpu_room *
find_room(struct counting *counting, const struct node *node, struct gpu_routes covered)
{
	struct gpu_room *room = allocate(1, sizeof(*room));

	*room = (struct gpu_room){ .node = node,
		.covered = covered,
		.closed = node_outage(node),
		.cpus = most_of(0, node->kind->cpus - node->cpus_used),
		.memory_mb = most_of(0, node->kind->memory_mb - node->memory_used_mb) };
	if (room->closed == NULL && node_is_kept_for_others(counting->cluster, node))
		room->closed =
		    text_format("kept for %s", node->owner != NULL ? node->owner : node->label);
	choose_routes(counting->cluster, room, apply_claims(counting, room));
	return room;
}

static const char *
why_stranded(const struct gpu_room *room)
{
	if (room->cpus == 0)
		return "no CPU left";
	return room->memory_mb == 0 ? "no memory left" : room->shortage;
}

static struct gpu_stock
take_stock(const struct gpu_room *room, int64_t total, int64_t used, int64_t reserved)
{
	struct gpu_stock stock = { room, { .total = total, .used = used }, NULL };
	struct gpu_counts *counts = &stock.counts;
	const int64_t idle = total - used;

	if (room->closed == NULL) {
		counts->free = least_of(most_of(0, idle - reserved), room->jobs);
		counts->stranded = idle - least_of(idle, room->jobs_unreserved);
	}
	counts->unavailable = idle - counts->free - counts->stranded;
	if (counts->unavailable > 0)
		stock.hindrance = room->closed != NULL ? room->closed : room->partly_closed;
	else if (counts->stranded > 0)
		stock.hindrance = why_stranded(room);
	return stock;
}

int64_t
gpu_stock_free(const struct gpu_type *type, const struct gpu_stock *stock, const char *wanted)
{
	if (wanted == NULL)
		return stock->room->free;
	return text_equal_nocase(wanted, type->name) ? stock->counts.free : 0;
}

struct gpu_type *
gpu_find_type(const struct gpu_census *census, const char *name)
{
	return map_get(&census->types, text_lower(name));
}

/* With as many free, a node that needs no reservation is better, and so is one with a way in. */
static int64_t
merit(const struct gpu_stock *stock)
{
	return 4 * stock->counts.free + 2 * (int64_t)(stock->room->routes.count > 0) +
	    (stock->room->reservation == NULL);
}

static void
add_stock(struct gpu_census *census, const char *name, struct gpu_stock stock)
{
	struct gpu_type *type = gpu_find_type(census, name);
	const struct reservation *reservation = stock.room->reservation;

	if (type == NULL) {
		type = allocate(1, sizeof(*type));
		type->name = name;
		*PUSH(census) = type;
		map_put(&census->types, text_lower(type->name), type);
	}
	type->counts.total += stock.counts.total;
	type->counts.used += stock.counts.used;
	type->counts.unavailable += stock.counts.unavailable;
	type->counts.stranded += stock.counts.stranded;
	type->counts.free += stock.counts.free;
	if (reservation != NULL && !reservation->magnetic && stock.counts.free > 0) {
		type->free_by_reservation += stock.counts.free;
		strings_add_unique(&type->reservations, reservation->name);
	}
	*PUSH(&type->stocks) = stock;
	if (merit(&stock) > merit(&type->stocks.items[type->best]))
		type->best = type->stocks.count - 1;
}

static void
count_node(struct gpu_census *census, struct gpu_room *room)
{
	static const struct gres_list none;
	/* The three lists have the same names and types in the same order. */
	const struct gres_list installed = gres_without(&room->node->kind->gres, &none);
	const struct gres_list *idle = room->node->gres_left;
	const struct gres_list open =
	    room->reserved_gpus != NULL ? gres_without(idle, room->reserved_gpus) : *idle;

	for (size_t i = 0; i < installed.count; i++) {
		const struct gres *gres = &installed.items[i];

		if (!text_equal_nocase(gres->name, "gpu") || gres->count == 0)
			continue;
		const struct gpu_stock stock = take_stock(room, gres->count,
		    gres->count - idle->items[i].count, idle->items[i].count - open.items[i].count);
		const char *name = gres->type != NULL ? gres->type : UNTYPED_GPU;

		add_stock(census, name, stock);
		room->free = least_of(room->jobs, room->free + stock.counts.free);
		if (stock.counts.used > 0)
			strings_add(&room->used_types, name);
		if (stock.counts.stranded > 0)
			strings_add(&room->stranded_types, name);
	}
}

static int
compare_types(const void *one, const void *other)
{
	return strverscmp(
	    (*(struct gpu_type *const *)one)->name, (*(struct gpu_type *const *)other)->name);
}

struct gpu_census
gpu_count(const struct cluster *cluster, const struct strings *partitions, int64_t now)
{
	struct counting counting = {
		.cluster = cluster, .now = now, .claims_by_host = node_claims(cluster, now)
	};
	struct gpu_census *census = &counting.census;

	find_routes(&counting, partitions);
	FOR_EACH (const struct node, node, &cluster->nodes) {
		if (gres_count(&node->kind->gres, "gpu", NULL) == 0)
			continue;
		const struct gpu_routes *covered =
		    map_get(&counting.routes_by_kind, node->kind->name);

		if (covered == NULL || map_get(&census->rooms, node->name) != NULL)
			continue;
		struct gpu_room *room = find_room(&counting, node, *covered);

		map_put(&census->rooms, node->name, room);
		count_node(census, room);
	}
	SORT(census, compare_types);
	return *census;
}
