/* The cause is the first hindrance, from the most lasting on, that alone leaves too little room. */
#include <inttypes.h>

#include "core/values/duration.h"
#include "core/values/hostlist.h"
#include "core/values/size.h"
#include "core/wait/nodes.h"
#include "core/wait/room.h"
#include "core/wait/words.h"
#include "util/number.h"

#define NAMED_HOST_LIMIT 8

static const char *
name_hosts(const struct node_rooms *rooms, enum hindrance hindrance, size_t *count)
{
	struct strings hosts = { 0 };

	*count = 0;
	FOR_EACH (const struct node_room, room, rooms)
		if (room->hindrance == hindrance && ++*count <= NAMED_HOST_LIMIT)
			strings_add(&hosts, room->node->name);
	return *count > NAMED_HOST_LIMIT ? text_format("%zu nodes", *count)
					 : hostlist_compress(&hosts);
}

static struct wait
explain_outage(const struct node_rooms *rooms)
{
	struct wait wait = { .cause = CAUSE_NODES_DOWN };
	size_t count;
	const char *hosts = name_hosts(rooms, BY_OUTAGE, &count);

	wait.summary = text_format(
	    "it cannot run without %s, which %s out of service", hosts, count == 1 ? "is" : "are");
	if (count > 1 && count < rooms->count)
		wait.summary =
		    text_format("of the %zu nodes that it could use, %s are out of service",
			rooms->count, hosts);
	FOR_EACH (const struct node_room, room, rooms)
		if (room->hindrance == BY_OUTAGE && wait.details.count < TOLD_LIMIT)
			wait_add_detail(&wait, "Node %s is in state %s.", room->node->name,
			    node_outage(room->node));
	return wait;
}

static struct wait
explain_reservation(
    const struct outlook *outlook, const struct job_part *part, const struct node_rooms *rooms)
{
	struct wait wait = { .cause = CAUSE_RESERVATION };
	const struct reservation *last = NULL;
	size_t count;
	const char *hosts = name_hosts(rooms, BY_RESERVATION, &count);

	/* The one that begins last leaves the most time before it. */
	FOR_EACH (const struct node_room, room, rooms)
		if (room->hindrance == BY_RESERVATION && room->reservation != NULL &&
		    (last == NULL || room->reservation->start > last->start))
			last = room->reservation;
	if (last == NULL) {
		wait.summary = text_format(
		    "%s %s reserved, and this cluster hides for whom and how long (PrivateData)",
		    hosts, count == 1 ? "is" : "are");
		return wait;
	}
	const char *title =
	    text_format("%s %s", last->maintenance ? "maintenance" : "reservation", last->name);
	const char *end =
	    last->end == UNLIMITED ? "further notice" : clock_text(last->end, outlook->now);

	if (last->start <= outlook->now) {
		wait.summary = text_format("%s holds %s until %s", title, hosts, end);
		return wait;
	}
	wait.summary = text_format("its time limit, %s, reaches into %s, from %s until %s",
	    duration_format_minutes(part->minutes), title, clock_text(last->start, outlook->now),
	    end);
	wait_add_detail(&wait, "That takes %s, and begins in %s.", hosts,
	    duration_format_minutes((last->start - outlook->now) / 60));
	return wait;
}

/* What a node lacks, without its figures, so that nodes can be counted by it. */
static const char *
lack_of(const struct node_room *room)
{
	switch (room->shortfall.lack) {
	case LACK_NOTHING:
		return "not idle";
	case LACK_MEMORY:
		return "short of memory";
	case LACK_GRES:
		return text_format("short of %s", room->shortfall.what);
	default:
		return "short of CPUs";
	}
}

static const char *
describe_lack(const struct job_part *part, const struct node_room *room)
{
	const struct shortfall *shortfall = &room->shortfall;
	const struct node *node = room->node;
	const int64_t gpus = node->gres_left != NULL && asks_for_gpus(&part->resolved)
	    ? gres_count(node->gres_left, "gpu", NULL)
	    : 0;
	const char *beside =
	    gpus > 0 ? text_format("%s idle, but ", tres_describe("gres/gpu", (double)gpus)) : "";

	if (room->is_kept)
		return text_format("%s is in use, and closed to your jobs while %s has it",
		    node->name, node->owner != NULL ? node->owner : node->label);
	if (shortfall->lack == LACK_NOTHING)
		return text_format("%s is in use, and the job needs %s", node->name,
		    part->resolved.exclusive ? "whole nodes" : "all of a node's memory");
	if (shortfall->lack == LACK_MEMORY)
		return text_format("%s has %sonly %s of memory free, and it needs %s", node->name,
		    beside, size_format_mb(most_of(0, shortfall->had)),
		    size_format_mb(shortfall->needed));
	if (shortfall->lack == LACK_GRES)
		return text_format("%s has %" PRId64 " of %s free, and it needs %" PRId64,
		    node->name, shortfall->had, shortfall->what, shortfall->needed);
	if (shortfall->needed == 0)
		return text_format("%s has %sno CPU free", node->name, beside);
	return text_format("%s has %sroom for only %" PRId64 " of the %" PRId64 " %s that it needs",
	    node->name, beside, shortfall->had, shortfall->needed,
	    shortfall->lack == LACK_CPUS && text_equal(shortfall->what, "tasks") ? "tasks"
										 : "CPUs");
}

/* "12 are short of CPUs, 3 are short of memory" */
static const char *
count_lacks(const struct node_rooms *rooms)
{
	static const char *const others[] = {
		[BY_OUTAGE] = "out of service", [BY_RESERVATION] = "reserved"
	};
	const struct node_room *examples[LACK_MEMORY + 1] = { 0 };
	size_t lacks[LACK_MEMORY + 1] = { 0 }, hindered[BY_ANYTHING] = { 0 };
	struct strings parts = { 0 };

	FOR_EACH (const struct node_room, room, rooms) {
		hindered[room->hindrance]++;
		if (room->hindrance == BY_USE) {
			lacks[room->shortfall.lack]++;
			examples[room->shortfall.lack] = room;
		}
	}
	for (size_t i = 0; i < COUNT_OF(lacks); i++)
		if (lacks[i] > 0)
			strings_add(&parts,
			    text_format("%zu %s %s", lacks[i], lacks[i] == 1 ? "is" : "are",
				lack_of(examples[i])));
	for (size_t i = BY_OUTAGE; i <= BY_RESERVATION; i++)
		if (hindered[i] > 0)
			strings_add(&parts,
			    text_format("%zu %s %s", hindered[i], hindered[i] == 1 ? "is" : "are",
				others[i]));
	if (hindered[0] > 0)
		strings_add(&parts,
		    text_format("%zu %s some room, but not enough in all", hindered[0],
			hindered[0] == 1 ? "has" : "have"));
	return strings_join(&parts, ", ");
}

static const char *
describe_holding(const struct known_job *job)
{
	const double gpus = tres_count(job->tres, "gres/gpu");

	return text_format("holds %s%s on %s", tres_describe("cpu", tres_count(job->tres, "cpu")),
	    gpus > 0 ? text_format(" and %s", tres_describe("gres/gpu", gpus)) : "", job->nodes);
}

static struct wait
explain_use(
    const struct outlook *outlook, const struct job_part *part, const struct node_rooms *rooms)
{
	struct wait wait = { .cause = CAUSE_RESOURCES };
	struct node_rooms busy = *rooms;

	if (rooms->count == 1 && rooms->items[0].hindrance == BY_USE) {
		wait.summary = describe_lack(part, &rooms->items[0]);
	} else {
		wait.summary = text_format(
		    "of the %zu node%s that it could use in partition %s, %s", rooms->count,
		    text_plural((double)rooms->count), part->partition->name, count_lacks(rooms));
		FOR_EACH (const struct node_room, room, rooms)
			if (room->hindrance == BY_USE && wait.details.count < TOLD_LIMIT)
				wait_add_detail(&wait, "Node %s.", describe_lack(part, room));
	}
	/* A job that spreads over nodes may find some room on each, and too little on all. */
	FOR_EACH (struct node_room, room, &busy)
		if (room->hindrance == 0 && room->node->cpus_used > 0)
			room->hindrance = BY_USE;
	const struct job_list holders = room_holders(outlook, &busy);

	for (size_t i = 0; i < holders.count && i < BLOCKER_LIMIT; i++)
		wait_add_holder(
		    &wait, outlook, holders.items[i], describe_holding(holders.items[i]));
	if (outlook->jobs != NULL)
		wait_close_holders(&wait, outlook, holders.count);
	if (part->partition->max_cpus_per_node != UNLIMITED)
		wait_add_detail(&wait,
		    "The jobs of partition %s may hold %" PRId64
		    " CPUs of a node together (MaxCPUsPerNode).",
		    part->partition->name, part->partition->max_cpus_per_node);
	if (outlook->cluster->preempts)
		wait_add_detail(
		    &wait, "On this cluster a job may preempt others, and so start sooner.");
	return wait;
}

static const char *
describe_turn(const struct outlook *outlook, const struct known_job *job)
{
	return sentence(
	    text_format("%s has priority %" PRIu32 "%s", job_title(outlook, job), job->priority,
		job->start > outlook->now
		    ? text_format(", and is to start at %s", clock_text(job->start, outlook->now))
		    : ""));
}

/* The jobs that its nodes are kept for come first, since they are what it would delay. */
static struct wait
explain_turn(const struct outlook *outlook, const struct job_part *part,
    const struct known_job *self, const struct node_rooms *rooms)
{
	const struct job_list *line = known_jobs_line(outlook->jobs, part->partition->name);
	struct wait wait = { .cause = CAUSE_PRIORITY };
	size_t count;
	const char *hosts = name_hosts(rooms, BY_PROMISE, &count);

	FOR_EACH (const struct node_room, room, rooms)
		if (room->hindrance == BY_PROMISE)
			wait_add_blocker(&wait, room->promised_to);
	for (size_t i = 0;
	     i < line->count && i < BLOCKER_LIMIT && job_is_ahead(line->items[i], self); i++)
		wait_add_blocker(&wait, line->items[i]);
	if (count > 0)
		wait.summary =
		    text_format("%s %s room for it, but it would delay a job ahead of it", hosts,
			count == 1 ? "has" : "have");
	else
		wait.summary = text_format(
		    "other jobs are ahead of it in partition %s", part->partition->name);
	for (size_t i = 0; i < wait.blockers.count && i < TOLD_LIMIT; i++)
		strings_add(&wait.details, describe_turn(outlook, wait.blockers.items[i]));
	return wait;
}

static bool
has_jobs_ahead(
    const struct outlook *outlook, const struct job_part *part, const struct known_job *self)
{
	const struct job_list *line =
	    outlook->jobs != NULL ? known_jobs_line(outlook->jobs, part->partition->name) : NULL;

	return line != NULL && line->count > 0 && job_is_ahead(line->items[0], self);
}

struct wait
wait_for_nodes(const struct outlook *outlook, const struct job_part *part,
    const struct known_job *self, bool is_behind)
{
	static const unsigned trials[] = { BY_OUTAGE, BY_OUTAGE | BY_RESERVATION };
	struct room_query query = { part, self, BY_ANYTHING, .is_cautious = false };

	if (!is_behind && room_is_enough(outlook, &query))
		return (struct wait){ 0 };
	for (size_t i = 0; i < COUNT_OF(trials); i++) {
		query.hindrances = trials[i];
		if (room_is_enough(outlook, &query))
			continue;
		const struct node_rooms rooms = room_survey(outlook, &query);

		return i == 0 ? explain_outage(&rooms) : explain_reservation(outlook, part, &rooms);
	}
	const bool has_room = room_is_enough(outlook,
	    &(struct room_query){ part, self, BY_ANYTHING & ~BY_PROMISE, .is_cautious = false });
	const struct node_rooms rooms = room_survey(outlook,
	    &(struct room_query){ part, self, has_room ? BY_ANYTHING : BY_ANYTHING & ~BY_PROMISE,
		.is_cautious = false });

	if (has_room)
		return outlook->jobs != NULL ? explain_turn(outlook, part, self, &rooms)
					     : (struct wait){ 0 };
	if (room_is_enough(outlook,
		&(struct room_query){ part, self, BY_OUTAGE | BY_USE, .is_cautious = false }))
		return explain_reservation(outlook, part, &rooms);
	struct wait busy = explain_use(outlook, part, &rooms);

	if (outlook->jobs == NULL ||
	    !(self != NULL ? is_behind : has_jobs_ahead(outlook, part, NULL)))
		return busy;
	struct wait turn = explain_turn(outlook, part, self, &rooms);

	wait_add_detail(&turn, "There is no room for it yet either: %s.", busy.summary);
	for (size_t i = 0; i < busy.blockers.count; i++)
		wait_add_blocker(&turn, busy.blockers.items[i]);
	return turn;
}
