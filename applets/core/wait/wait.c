#include "core/wait/wait.h"
#include "core/wait/dependency.h"
#include "core/wait/node_index.h"
#include "core/wait/nodes.h"
#include "core/wait/reasons.h"
#include "core/wait/room.h"
#include "core/wait/words.h"
#include "util/number.h"

struct outlook
outlook_make(const struct cluster *cluster, const struct units *units,
    const struct known_jobs *jobs, int64_t now)
{
	struct outlook outlook = { .cluster = cluster, .units = units, .jobs = jobs, .now = now };

	outlook.nodes = node_index_make(&outlook);
	dependencies_follow(&outlook);
	return outlook;
}

static bool
counts_against(
    const struct cluster *cluster, const struct limit *limit, const struct known_job *job)
{
	const struct job_traits *traits = job->traits;
	const struct association *owner = limit->association;

	if (limit->tres != NULL && tres_count(job->tres, limit->tres) == 0)
		return false;
	if (owner != NULL && owner->user == NULL)
		return account_is_within(&cluster->accounts, traits->account, owner->account);
	if (owner != NULL)
		return text_equal(traits->user, owner->user) &&
		    text_equal(traits->account, owner->account) &&
		    (owner->partition == NULL || text_equal(traits->partitions, owner->partition));
	if ((limit->rule->scope == SCOPE_USER &&
		!text_equal(traits->user, cluster->accounts.user)) ||
	    (limit->rule->scope == SCOPE_ACCOUNT && !text_equal(traits->account, limit->account)))
		return false;
	if (text_equal(traits->qos, limit->qos->name))
		return true;
	const struct partition *partition = cluster_find_partition(cluster, traits->partitions);

	return partition != NULL && text_equal(partition->qos, limit->qos->name);
}

static const char *
share_of(const struct outlook *outlook, const struct limit *limit, const struct known_job *job)
{
	if (limit->tres == NULL)
		return "runs";
	const double count = tres_count(job->tres, limit->tres);

	if (limit->rule->measure == MEASURE_TRES_MINUTES && job->end != UNLIMITED)
		return text_format("has %s booked",
		    limit_amount(
			limit, floor(count * (double)most_of(0, job->end - outlook->now) / 60)));
	return text_format("holds %s", tres_describe(limit->tres, count));
}

static struct wait
wait_for_obstacle(const struct outlook *outlook, const struct obstacle *obstacle)
{
	struct wait wait = { .summary = obstacle->text,
		.cause = obstacle->cause,
		.for_ever = obstacle->permanence >= FOR_EVER };
	size_t holders = 0;

	if (wait.for_ever || outlook->jobs == NULL)
		return wait;
	for (size_t i = 0; i < outlook->jobs->running.count; i++) {
		const struct known_job *job = outlook->jobs->running.items[i];

		if (counts_against(outlook->cluster, obstacle->limit, job) &&
		    ++holders <= BLOCKER_LIMIT)
			wait_add_holder(
			    &wait, outlook, job, share_of(outlook, obstacle->limit, job));
	}
	if (obstacle->limit->rule->scope != SCOPE_USER || holders > TOLD_LIMIT)
		wait_close_holders(&wait, outlook, holders);
	return wait;
}

static bool
holds_license(const struct known_job *job, const char *name)
{
	const struct strings held = text_split(job->traits->licenses, ",;|");

	for (size_t i = 0; i < held.count; i++)
		if (text_equal(text_copy_bytes(held.items[i], strcspn(held.items[i], ":*")), name))
			return true;
	return false;
}

/* Of the reservations that the job would run into. `named` gets those that have some. */
static double
licenses_reserved(const struct outlook *outlook, const struct job_part *part, const char *name,
    struct strings *named)
{
	const struct reservations *reservations = outlook->cluster->reservations;
	double count = 0;

	for (size_t i = 0; reservations != NULL && i < reservations->count; i++) {
		const struct reservation *reservation = &reservations->items[i];
		const int64_t held = gres_count(&reservation->licenses, name, NULL);

		if (held > 0 && reservation != part->filter.reservation &&
		    reservation_is_within(
			reservation, outlook->now, saturating_multiply(part->minutes, 60))) {
			count += (double)held;
			strings_add(named, reservation->name);
		}
	}
	return count;
}

static struct wait
wait_for_licenses(const struct outlook *outlook, const struct job_part *part)
{
	const struct cluster *cluster = outlook->cluster;
	struct wait wait = { .cause = CAUSE_LICENCE };
	size_t holders = 0;

	/* Of a choice of licences, only the most expensive was kept. */
	if (!cluster->licenses_known ||
	    strchr(part->component->settings[FIELD_LICENSES].text != NULL
		    ? text_of(part->component, FIELD_LICENSES)
		    : "",
		'|') != NULL)
		return wait;
	FOR_EACH (const struct tres_item, wanted, &part->resolved.licenses) {
		const char *name = text_after(wanted->name, "license/") != NULL
		    ? text_after(wanted->name, "license/")
		    : wanted->name;
		struct strings reservations = { 0 };
		const double reserved = licenses_reserved(outlook, part, name, &reservations);
		const double free = fmax(0, tres_count(&cluster->free_licenses, name) - reserved);

		if (wanted->count <= free)
			continue;
		wait.summary = text_format("it needs %s of %s, and %s of %s are free%s",
		    real_format(wanted->count), name, real_format(free),
		    real_format(tres_count(&cluster->licenses, name)),
		    reserved > 0 ? text_format("; reservation %s keeps %s",
				       strings_join(&reservations, " and "), real_format(reserved))
				 : "");
		for (size_t i = 0; outlook->jobs != NULL && i < outlook->jobs->running.count; i++) {
			const struct known_job *job = outlook->jobs->running.items[i];

			if (holds_license(job, name) && ++holders <= BLOCKER_LIMIT)
				wait_add_holder(&wait, outlook, job,
				    text_format("holds %s", job->traits->licenses));
		}
		if (outlook->jobs != NULL && (holders > 0 || reserved == 0))
			wait_close_holders(&wait, outlook, holders);
		break;
	}
	return wait;
}

static struct wait
wait_for_own_reservation(const struct outlook *outlook, const struct job_part *part)
{
	const struct reservation *own = part->filter.reservation;
	struct wait wait = { .cause = CAUSE_RESERVATION };

	if (own != NULL && !own->flexible && own->start > outlook->now)
		wait.summary = text_format(
		    "reservation %s begins at %s", own->name, clock_text(own->start, outlook->now));
	return wait;
}

/* Under a full limit on nodes, a job can start only beside those that fill it. */
static bool
needs_another_node(
    const struct outlook *outlook, const struct job_part *part, const struct limit *limit)
{
	return limit != NULL && text_equal_nocase(limit->tres, "node") &&
	    limit->rule->measure == MEASURE_TRES && limit->used >= limit->value &&
	    !room_is_enough(outlook,
		&(struct room_query){
		    .part = part, .hindrances = BY_USE, .only_busy_nodes = true });
}

/* A limit that binds only on some nodes counts if Slurm blames a limit. */
static struct wait
wait_in_partition(const struct outlook *outlook, const struct waiter *waiter,
    const struct job_part *part, const struct reason *reason)
{
	const enum permanence least = reason->cause == CAUSE_LIMIT ? PERHAPS : FOR_NOW;
	struct wait wait = wait_for_own_reservation(outlook, part);

	FOR_EACH (const struct obstacle, obstacle, &part->obstacles)
		if (wait.summary == NULL &&
		    (obstacle->permanence >= least ||
			needs_another_node(outlook, part, obstacle->limit)))
			wait = wait_for_obstacle(outlook, obstacle);
	if (wait.summary == NULL)
		wait = wait_for_licenses(outlook, part);
	if (wait.summary == NULL && part->placed)
		wait = wait_for_nodes(outlook, part, waiter->self, reason->cause == CAUSE_PRIORITY);
	return wait;
}

/* A job with a list of partitions waits only if it would in each. */
static struct wait
wait_of_part(const struct outlook *outlook, const struct waiter *waiter,
    const struct job_part *part, const struct reason *reason)
{
	struct wait wait = wait_in_partition(outlook, waiter, part, reason);

	FOR_EACH (const struct job_part, choice, &part->choices) {
		if (wait.summary == NULL || choice->partition == part->partition)
			continue;
		const struct wait other = wait_in_partition(outlook, waiter, choice, reason);

		if (other.summary == NULL)
			return other;
		wait_add_detail(
		    &wait, "In partition %s, %s.", choice->partition->name, other.summary);
		for (size_t i = 0; i < other.blockers.count; i++)
			wait_add_blocker(&wait, other.blockers.items[i]);
	}
	return wait;
}

static struct wait
wait_for_array(const struct outlook *outlook, const struct known_job *self, const char *meaning)
{
	struct wait wait = { .summary = meaning, .cause = CAUSE_ARRAY_THROTTLE };
	size_t holders = 0;

	for (size_t i = 0; self != NULL && i < outlook->jobs->running.count; i++)
		if (outlook->jobs->running.items[i]->array == self->array &&
		    ++holders <= BLOCKER_LIMIT)
			wait_add_holder(&wait, outlook, outlook->jobs->running.items[i], "runs");
	if (holders > TOLD_LIMIT)
		wait_close_holders(&wait, outlook, holders);
	return wait;
}

/* What holds a job before Slurm looks at limits or nodes. */
static struct wait
wait_for_eligibility(const struct outlook *outlook, const struct waiter *waiter,
    const struct reason *reason, const struct wait *dependency)
{
	if (reason->cause == CAUSE_HELD)
		return (struct wait){ .summary = reason->meaning, .cause = CAUSE_HELD };
	if (waiter->is_held && waiter->reason == NULL)
		return (struct wait){ .summary = "--hold keeps it back", .cause = CAUSE_HELD };
	if (dependency->summary != NULL)
		return *dependency;
	if (waiter->begin > outlook->now)
		return (struct wait){ .summary = text_format("it may not start before %s",
					  clock_text(waiter->begin, outlook->now)),
			.cause = CAUSE_BEGIN };
	if (reason->cause == CAUSE_ARRAY_THROTTLE)
		return wait_for_array(outlook, waiter->self, reason->meaning);
	return (struct wait){ 0 };
}

struct wait
wait_forecast(const struct outlook *outlook, const struct waiter *waiter)
{
	const struct reason reason = waiter->reason != NULL ? reason_read(waiter->reason)
							    : (struct reason){ .is_vague = true };
	const struct obstacles *obstacles = &waiter->estimate->obstacles;
	struct wait wait = wait_for_dependency(outlook, waiter);

	if (wait.for_ever)
		return wait;
	if (obstacles->count > 0) {
		const struct obstacle *first = obstacles->items;

		FOR_EACH (const struct obstacle, obstacle, obstacles)
			if (obstacle->cause == reason.cause && first->cause != reason.cause)
				first = obstacle;
		wait = wait_for_obstacle(outlook, first);
		wait.is_explained = true;
		FOR_EACH (const struct obstacle, obstacle, obstacles)
			if (obstacle != first)
				wait_add_detail(&wait, "Also, %s.", obstacle->text);
		return wait;
	}
	wait = wait_for_eligibility(outlook, waiter, &reason, &wait);
	FOR_EACH (const struct job_part, part, waiter->estimate)
		if (wait.summary == NULL && outlook->cluster->use_error == NULL)
			wait = wait_of_part(outlook, waiter, part, &reason);
	wait.is_explained =
	    wait.summary != NULL && (wait.cause != CAUSE_PRIORITY || wait.blockers.count > 0);
	if (waiter->reason == NULL ||
	    (wait.summary != NULL && (reason.is_vague || wait.cause == reason.cause)))
		return wait;
	/* Slurm knows what we cannot see, but its reason may be some minutes old. */
	struct wait slurms = { .summary = reason.meaning, .cause = reason.cause };

	if (wait.summary != NULL)
		wait_add_detail(&slurms, "Also, %s.", wait.summary);
	return slurms;
}

static bool
part_starts_now(
    const struct outlook *outlook, const struct job_part *part, const struct known_job *self)
{
	return part->obstacles.count == 0 &&
	    wait_for_own_reservation(outlook, part).summary == NULL &&
	    wait_for_licenses(outlook, part).summary == NULL &&
	    room_is_enough(
		outlook, &(struct room_query){ part, self, BY_ANYTHING, .is_cautious = true });
}

bool
starts_now(
    const struct outlook *outlook, const struct estimate *estimate, const struct known_job *self)
{
	if (estimate->obstacles.count > 0 || !estimate->priced ||
	    outlook->cluster->use_error != NULL)
		return false;
	FOR_EACH (const struct job_part, part, estimate) {
		bool starts = part_starts_now(outlook, part, self);

		FOR_EACH (const struct job_part, choice, &part->choices)
			starts = starts || part_starts_now(outlook, choice, self);
		if (!starts)
			return false;
	}
	return true;
}
