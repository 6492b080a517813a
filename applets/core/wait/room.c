/*
 * What is free of a node is itself a kind of node, only smaller. So the job is placed once more, by
 * the same code that priced it, on a partition made of those smaller kinds.
 *
 * Example: gv1 has 28 CPUs and 2 GPUs, and a job holds 26 CPUs. It becomes a kind with 2 CPUs and
 * 2 GPUs, on which a job of 2 GPUs with 4 CPUs each does not fit, for lack of CPUs.
 */
#include <inttypes.h>

#include "core/placement/placement.h"
#include "core/wait/node_index.h"
#include "core/wait/room.h"
#include "util/number.h"

/* The user needs time to act on advice, and the backfill scheduler plans in whole minutes. */
#define CAUTION_SECONDS 150

static int64_t
seconds_needed(const struct room_query *query)
{
	const struct job_part *part = query->part;
	const int64_t minutes =
	    least_of(part->minutes, number_or(part->component, FIELD_TIME_MIN, UNLIMITED));

	return saturating_add(
	    saturating_multiply(minutes, 60), query->is_cautious ? CAUTION_SECONDS : 0);
}

static bool
may_use(const struct outlook *outlook, const struct room_query *query,
    const struct reservation *reservation)
{
	const struct job_part *part = query->part;
	const struct reservation *named = part->filter.reservation;

	/* Reservations overlap only where an administrator has allowed it. */
	if (named != NULL)
		return reservation == named || !reservation->maintenance || named->maintenance;
	return reservation->magnetic && reservation->start <= outlook->now &&
	    reservation_refusal(outlook->cluster, reservation, part->account, part->qos_name,
		part->partition->name) == NULL;
}

/* Slurm marks a node for as long as a reservation is in force, even one that it hides. */
static bool
is_marked_reserved(const struct node *node)
{
	return node->state->reserved ||
	    text_list_has(
		"maint,maintenance", node->state->outage != NULL ? node->state->outage : "up");
}

static void
take_reserved(const struct outlook *outlook, const struct room_query *query,
    const struct node_entry *entry, struct node_kind *free, struct node_room *room)
{
	bool is_explained = !is_marked_reserved(entry->node);

	for (const struct node_claim *claim = entry->claims; claim != NULL; claim = claim->next) {
		const struct reservation *reservation = claim->reservation;

		is_explained |= reservation->start <= outlook->now;
		if (!reservation_is_within(reservation, outlook->now, seconds_needed(query)) ||
		    may_use(outlook, query, reservation))
			continue;
		free->cpus -= reservation_cpus_on(reservation, entry->node);
		if (free->cpus > 0 && reservation->gpus.count > 0)
			free->gres = gres_without(&free->gres, &reservation->gpus);
		if (room->reservation == NULL || reservation->start < room->reservation->start)
			room->reservation = reservation;
	}
	if (!is_explained)
		free->cpus = 0;
}

static bool
is_promised(const struct outlook *outlook, const struct room_query *query,
    const struct node_entry *entry, struct node_room *room)
{
	const int64_t end = saturating_add(outlook->now, seconds_needed(query));

	if (outlook->jobs == NULL)
		return query->is_cautious && entry->node->state->planned;
	for (const struct promise *promise = entry->promises; promise != NULL;
	     promise = promise->next) {
		const struct known_job *job = promise->job;

		if (job != query->self &&
		    job_is_ahead(job, query->is_cautious ? NULL : query->self) &&
		    (job->start < end || !outlook->cluster->backfills) &&
		    (room->promised_to == NULL || job->start < room->promised_to->start))
			room->promised_to = job;
	}
	return room->promised_to != NULL;
}

static void
take_used(const struct resolved_request *job, const struct node *node, struct node_kind *free)
{
	if (!job->partition->shares_cpus)
		free->cpus -= node->cpus_used;
	if (job->cluster->allocates_memory)
		free->memory_mb -= node->memory_used_mb;
	if (node->gres_left != NULL)
		free->gres = *node->gres_left;
}

static size_t
partitions_with(const struct cluster *cluster, const struct node_kind *kind)
{
	size_t count = 0;

	FOR_EACH (const struct partition, partition, &cluster->partitions)
		for (size_t i = 0; i < partition->kinds.count; i++)
			count += partition->kinds.items[i] == kind;
	return count;
}

/* MaxCPUsPerNode is for all of a partition's jobs together. Slurm tells only the node's total. */
static bool
is_used_by_partition(
    const struct outlook *outlook, const struct room_query *query, const struct node_entry *entry)
{
	const struct partition *partition = query->part->partition;

	if (partition->max_cpus_per_node == UNLIMITED || entry->node->cpus_used == 0)
		return false;
	if (entry->partitions.count > 0)
		return strings_have(&entry->partitions, partition->name) &&
		    (query->is_cautious || entry->partitions.count == 1);
	return query->is_cautious || partitions_with(outlook->cluster, entry->node->kind) == 1;
}

/* Whether the job takes all of something, of which a part is gone. */
static bool
needs_more_than_part(
    const struct resolved_request *job, const struct node_kind *whole, const struct node_kind *free)
{
	const bool takes_all_memory = job->mem_per_node + job->mem_per_cpu + job->mem_per_gpu == 0;

	return (job->exclusive && free->cpus < whole->cpus) ||
	    (takes_all_memory && free->memory_mb < whole->memory_mb);
}

static bool
fits_on(const struct resolved_request *job, const struct node_kind *whole, struct node_kind *free,
    struct node_fit *fit, struct node_room *room)
{
	*fit = (struct node_fit){ .kind = free };
	room->shortfall = (struct shortfall){ .lack = LACK_NOTHING };
	if (needs_more_than_part(job, whole, free))
		return false;
	if (free->cpus < free->threads_per_core) {
		room->shortfall = (struct shortfall){ .lack = LACK_CPUS, .what = "CPUs" };
		return false;
	}
	if (job->allocation_unit == ALLOCATE_SOCKET)
		free->sockets = most_of(1, free->cpus * whole->sockets / whole->cpus);
	room->shortfall = fit_measure(job, fit);
	return room->shortfall.lack == LACK_NOTHING;
}

/* Fills in what is free of the node, and how the job fits on that. */
static struct node_room
measure_node(const struct outlook *outlook, const struct room_query *query,
    const struct node_entry *entry, struct node_kind *free, struct node_fit *fit)
{
	const struct resolved_request *job = &query->part->resolved;
	const struct node *node = entry->node;
	struct node_room room = { .node = node, .hindrance = BY_OUTAGE };

	*free = *node->kind;
	if (query->hindrances & BY_OUTAGE && node->state->outage != NULL &&
	    !is_marked_reserved(node))
		return room;
	room.hindrance = BY_USE;
	if (query->hindrances & BY_USE) {
		if ((room.is_kept = node_is_kept_for_others(outlook->cluster, node)) ||
		    (query->only_busy_nodes && node->cpus_used == 0))
			return room;
		take_used(job, node, free);
		if (is_used_by_partition(outlook, query, entry))
			free->cpus = least_of(
			    free->cpus, job->partition->max_cpus_per_node - node->cpus_used);
	}
	if (!fits_on(job, node->kind, free, fit, &room))
		return room;
	room.hindrance = BY_RESERVATION;
	if (query->hindrances & BY_RESERVATION &&
	    (entry->claims != NULL || is_marked_reserved(node))) {
		take_reserved(outlook, query, entry, free, &room);
		if (!fits_on(job, node->kind, free, fit, &room))
			return room;
	}
	room.hindrance = query->hindrances & BY_PROMISE && is_promised(outlook, query, entry, &room)
	    ? BY_PROMISE
	    : 0;
	return room;
}

/* The nodes of a kind, if the job could use that kind at all. */
static const struct node_entries *
usable_nodes(
    const struct outlook *outlook, const struct job_part *part, const struct node_kind *kind)
{
	static const struct node_entries none;
	const struct node_entries *entries = map_get(&outlook->nodes->by_kind, kind->name);

	if (entries == NULL ||
	    !term_matches(&part->filter.constraint.every_node, &kind->features, false) ||
	    fit_measure(&part->resolved, &(struct node_fit){ .kind = kind }).lack != LACK_NOTHING)
		return &none;
	return entries;
}

static bool
is_placed_on(const struct job_part *part, const struct node_kinds *kinds)
{
	struct partition partition = *part->partition;
	struct cluster cluster = *part->resolved.cluster;
	struct resolved_request job = part->resolved;
	struct placement placement;

	partition.kinds = cluster.kinds = *kinds;
	cluster.partitions.items = &partition;
	cluster.partitions.count = 1;
	job.cluster = &cluster;
	job.partition = &partition;
	return kinds->count > 0 &&
	    place_job(&job, &part->filter, &placement, &(struct findings){ 0 });
}

/* Nodes on which the job fits alike are one kind, however else they differ. */
static void
add_free_node(struct node_kinds *kinds, struct map *seen, const struct node *node,
    const struct node_fit *fit, size_t wants)
{
	struct strbuf likeness = { 0 };

	strbuf_format(
	    &likeness, "%s %" PRId64 " %" PRId64, node->kind->name, fit->cpus, fit->tasks);
	for (size_t i = 0; i < wants; i++)
		strbuf_format(&likeness, " %" PRId64, fit->gres[i]);
	struct node_kind *kind = map_get(seen, likeness.text);

	if (kind == NULL) {
		*PUSH(kinds) = kind = allocate(1, sizeof(*kind));
		*kind = *fit->kind;
		kind->count = 0;
		kind->hosts = (struct strings){ 0 };
		map_put(seen, strbuf_finish(&likeness), kind);
	}
	strbuf_release(&likeness);
	kind->count++;
	strings_add(&kind->hosts, node->name);
}

static bool
find_room(const struct outlook *outlook, const struct room_query *query)
{
	const struct job_part *part = query->part;
	struct node_kinds kinds = { 0 };
	struct map seen = { 0 };
	/* Most jobs need few of the free nodes, so placing is tried at a growing count. */
	int64_t found = 0, next_try = part->resolved.min_nodes;

	for (size_t i = 0; i < part->partition->kinds.count; i++) {
		const struct node_entries *entries =
		    usable_nodes(outlook, part, part->partition->kinds.items[i]);

		for (size_t j = 0; j < entries->count; j++) {
			struct node_kind free;
			struct node_fit fit;

			/* On a busy cluster this rules out most nodes, and costs least. */
			if (query->hindrances & BY_PROMISE &&
			    is_promised(
				outlook, query, entries->items[j], &(struct node_room){ 0 }))
				continue;
			if (measure_node(outlook, query, entries->items[j], &free, &fit)
				.hindrance != 0)
				continue;
			add_free_node(&kinds, &seen, entries->items[j]->node, &fit,
			    part->resolved.want_count);
			if (++found < next_try)
				continue;
			if (is_placed_on(part, &kinds))
				return true;
			next_try *= 8;
		}
	}
	return is_placed_on(part, &kinds);
}

bool
room_is_enough(const struct outlook *outlook, const struct room_query *query)
{
	struct arena scratch = { 0 }, *lasting = arena_enter(&scratch);
	const bool is_enough = find_room(outlook, query);

	arena_enter(lasting);
	arena_release(&scratch);
	return is_enough;
}

/* Of the nodes that a job names, each one counts; others matter only if it needs more. */
static bool
is_asked_for(const struct job_part *part, const char *host)
{
	const struct node_filter *filter = &part->filter;
	const bool needs_others = filter->required_nodes > 0 &&
	    filter->required_nodes < allocation_nodes(&part->allocation);

	return map_get(&filter->excluded, host) == NULL &&
	    (filter->reserved.count == 0 || map_get(&filter->reserved, host) != NULL) &&
	    (filter->listed.count == 0 || needs_others || map_get(&filter->listed, host) != NULL);
}

struct node_rooms
room_survey(const struct outlook *outlook, const struct room_query *query)
{
	const struct partition *partition = query->part->partition;
	struct node_rooms rooms = { 0 };

	for (size_t i = 0; i < partition->kinds.count; i++) {
		const struct node_entries *entries =
		    usable_nodes(outlook, query->part, partition->kinds.items[i]);

		for (size_t j = 0; j < entries->count; j++) {
			struct node_kind free;
			struct node_fit fit;

			if (is_asked_for(query->part, entries->items[j]->node->name))
				*PUSH(&rooms) =
				    measure_node(outlook, query, entries->items[j], &free, &fit);
		}
	}
	return rooms;
}

struct job_list
room_holders(const struct outlook *outlook, const struct node_rooms *rooms)
{
	const struct nodes *nodes = &outlook->cluster->nodes;
	const struct node_index *index = outlook->nodes;
	bool *is_wanted = allocate(nodes->count, sizeof(*is_wanted));
	struct job_list holders = { 0 };

	FOR_EACH (const struct node_room, room, rooms)
		is_wanted[room->node - nodes->items] = room->hindrance == BY_USE;
	for (size_t i = 0; outlook->jobs != NULL && i < outlook->jobs->running.count; i++) {
		size_t at = index->first_host[i];

		while (at < index->first_host[i + 1] && !is_wanted[index->hosts.items[at]])
			at++;
		if (at < index->first_host[i + 1])
			*PUSH(&holders) = outlook->jobs->running.items[i];
	}
	return holders;
}
