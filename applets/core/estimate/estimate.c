#include <inttypes.h>
#include <math.h>

#include "core/estimate/job_account.h"
#include "core/estimate/job_limits.h"
#include "core/estimate/requested.h"
#include "core/placement/placement.h"
#include "core/values/array.h"
#include "core/values/duration.h"
#include "util/number.h"

#define PARTITION_LIST_LIMIT 256

/* One component, tried in one partition. */
struct attempt {
	struct job_part part;
	struct findings findings;
};

/* What a component needs to know of the whole job. */
struct job_scope {
	int64_t array_tasks;
	bool is_heterogeneous, is_queued;
};

struct attempts {
	VECTOR(struct attempt);
};

/* A list of partitions takes the default time of its first, if that has one. */
static void
settle_time(const struct cluster *cluster, const struct partition *first, struct job_part *part,
    int64_t nodes)
{
	const struct component *component = part->component;
	const struct partition *giver = first->default_minutes != UNSET ? first : part->partition;
	const int64_t longest = limits_partition_time(part, nodes), wall = limits_wall_time(part);

	part->minutes = number_or(component, FIELD_TIME, giver->default_minutes);
	part->has_open_time = part->minutes == UNSET && wall == UNLIMITED;
	if (part->minutes == UNSET)
		part->minutes = wall != UNLIMITED && cluster->version > 0
		    ? wall
		    : least_of(wall, least_of(longest, giver->max_minutes));
	if (!is_given(component, FIELD_TIME))
		assume(&part->assumptions, "time", duration_format_minutes(part->minutes),
		    giver->default_minutes != UNSET
			? text_format("the default of partition %s", giver->name)
			: "the longest allowed");
	if (part->minutes > longest && part->minutes <= wall &&
	    number_or(component, FIELD_TIME_MIN, UNLIMITED) <= longest) {
		part->minutes = longest;
		assume(&part->assumptions, "time", duration_format_minutes(longest),
		    "the longest allowed, which --time-min accepts");
	}
}

/* A limit on nodes narrows the choice. A job that needs more is still placed, for its price. */
static bool
place_within_limits(const struct resolved_request *job, const struct node_filter *filter,
    const struct job_part *part, struct placement *placement, struct findings *findings)
{
	struct resolved_request narrowed = *job;
	struct findings ignored = { 0 };

	narrowed.max_nodes = limits_most_nodes(part);
	if (narrowed.max_nodes >= job->min_nodes && narrowed.max_nodes < job->max_nodes &&
	    place_job(&narrowed, filter, placement, &ignored))
		return true;
	return place_job(job, filter, placement, findings);
}

static void
price_part(struct job_part *part)
{
	const struct tariff *tariff = &part->partition->tariff;
	const double minutes = part->minutes == UNLIMITED ? INFINITY : (double)part->minutes;

	part->price = price(tariff, part->qos, &part->allocation, minutes);
	part->least = price(tariff, part->qos, &part->cheapest, minutes);
	part->most = price(tariff, part->qos, &part->costliest, minutes);
	part->counted = counted_tres(part->partition, &part->allocation);
	part->counted_least = counted_tres(part->partition, &part->cheapest);
}

static void
try_partition(const struct cluster *cluster, const struct partition *first,
    const struct node_filter *filter, const struct job_scope *scope, struct attempt *attempt)
{
	struct job_part *part = &attempt->part;
	struct findings *findings = &attempt->findings;
	struct resolved_request job = {
		.cluster = cluster, .partition = part->partition, .component = part->component
	};
	struct placement placement;
	int64_t counted_nodes = 0;

	part->filter = *filter;
	resolve_job_account(cluster, part, scope->is_queued, findings);
	part->limits = limits_in_force(
	    cluster, &(struct job_account){ part->association, part->qos, part->partition_qos });
	if (part->partition->kinds.count == 0) {
		refuse(findings, FINDING_NO_MATCHING_NODE, BLAME(part->component, FIELD_PARTITION),
		    "partition %s has no nodes", part->partition->name);
		return;
	}
	FOR_EACH (const struct feature_quota, quota, &filter->constraint.quotas)
		counted_nodes += quota->nodes;
	if (resolve_request(&job, filter->required_nodes, counted_nodes, findings)) {
		part->requested = requested_tres(&job, NULL);
		part->placed = place_within_limits(&job, filter, part, &placement, findings);
	}
	part->resolved = job;
	part->resolved.max_nodes =
	    most_of(job.min_nodes, least_of(job.max_nodes, limits_most_nodes(part)));
	FOR_EACH (const struct assumption, assumption, &job.assumptions)
		*PUSH(&part->assumptions) = *assumption;
	if (part->placed && scope->is_heterogeneous)
		bill_as_requested(&job, &placement, findings);
	if (part->placed) {
		part->allocation = placement.usual;
		part->cheapest = placement.cheapest;
		part->costliest = placement.costliest;
	}
	settle_time(
	    cluster, first, part, most_of(job.min_nodes, allocation_nodes(&part->allocation)));
	if (!scope->is_queued)
		part->minutes = minutes_before_deadline(
		    part->component, part->minutes, part->has_open_time, findings);
	if (part->placed)
		price_part(part);
	limits_check_partition(part, &job, findings);
	limits_check_accounting(cluster, part, scope->is_queued ? 0 : scope->array_tasks, findings);
}

static bool
partition_takes_jobs(const struct partition *partition)
{
	return !text_list_has("DRAIN,INACTIVE", partition->state != NULL ? partition->state : "UP");
}

/* A partition that takes no new jobs hands them on, perhaps along a chain. */
static void
take_alternate(const struct cluster *cluster, struct job_part *part)
{
	const struct partition *taker = part->partition;

	for (size_t hops = 0; taker != NULL && !partition_takes_jobs(taker); hops++)
		taker = hops < cluster->partitions.count
		    ? cluster_find_partition(cluster, taker->alternate)
		    : NULL;
	if (taker == NULL || taker == part->partition)
		return;
	assume(&part->assumptions, "partition", taker->name,
	    text_format("the alternate of partition %s, which is in state %s",
		part->partition->name, part->partition->state));
	part->partition = taker;
}

static bool
list_partitions(const struct cluster *cluster, const struct component *component, bool is_queued,
    struct attempts *attempts, struct findings *findings)
{
	const struct setting *cause = BLAME(component, FIELD_PARTITION);
	const struct strings known = cluster_partition_names(cluster);
	const struct reservation *reservation =
	    cluster_find_reservation(cluster, text_of(component, FIELD_RESERVATION));
	struct strings names = text_split(cause->text, ",");
	struct job_part part = { .component = component,
		.minutes = number_or(component, FIELD_TIME, UNSET) };

	if (names.count == 0 && reservation != NULL && reservation->partition != NULL) {
		strings_add(&names, reservation->partition);
		assume(&part.assumptions, "partition", reservation->partition, "the reservation's");
	}
	if (names.count == 0 && cluster->default_partition == NULL)
		return refuse(findings, FINDING_NO_SUCH_PARTITION, cause,
		    "there is no default partition; name one of %s", strings_join(&known, ", "));
	if (names.count > PARTITION_LIST_LIMIT)
		return refuse(findings, FINDING_NO_SUCH_PARTITION, cause,
		    "the limit is %d partitions", PARTITION_LIST_LIMIT);
	if (names.count == 0) {
		strings_add(&names, cluster->default_partition);
		assume(&part.assumptions, "partition", cluster->default_partition,
		    "the cluster's default");
	}
	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i];

		part.partition = cluster_find_partition(cluster, name);
		if (part.partition == NULL ||
		    (!cluster_ignores_case(cluster) && cause->text != NULL &&
			!text_equal(part.partition->name, name)))
			refuse(findings, FINDING_NO_SUCH_PARTITION, cause,
			    "there is no partition '%s'%s; there are %s", name,
			    text_suggestion(name, &known), strings_join(&known, ", "));
		if (part.partition == NULL)
			return false;
		struct attempt *attempt = PUSH(attempts);

		attempt->part = part;
		if (!is_queued)
			take_alternate(cluster, &attempt->part);
	}
	return true;
}

static bool
would_run(const struct attempt *attempt)
{
	return attempt->part.placed && findings_count(&attempt->findings, LEVEL_ERROR) == 0;
}

static bool
costs_more(const struct price *one, const struct price *other)
{
	return price_amount(one) != price_amount(other) ? price_amount(one) > price_amount(other)
							: price_rate(one) > price_rate(other);
}

/* The most expensive partition that would run the job is priced, and the range spans them all. */
static struct attempt
best_attempt(const struct attempts *attempts)
{
	struct attempt best = attempts->items[0];

	FOR_EACH (const struct attempt, attempt, attempts)
		if (would_run(attempt)
			? !would_run(&best) || costs_more(&attempt->part.price, &best.part.price)
			: attempt->part.placed && !best.part.placed)
			best = *attempt;
	FOR_EACH (const struct attempt, attempt, attempts) {
		if (would_run(attempt) && attempts->count > 1)
			*PUSH(&best.part.choices) = attempt->part;
		if (would_run(attempt) && costs_more(&best.part.least, &attempt->part.least)) {
			best.part.least = attempt->part.least;
			best.part.cheapest = attempt->part.cheapest;
			best.part.counted_least = attempt->part.counted_least;
			best.part.cheapest_partition = attempt->part.partition;
		}
		if (would_run(attempt) && costs_more(&attempt->part.most, &best.part.most)) {
			best.part.most = attempt->part.most;
			best.part.costliest = attempt->part.costliest;
		}
	}
	return best;
}

/* A partition that cannot run the job does no harm beside one that can, unless Slurm is strict. */
static void
pass_on_findings(const struct cluster *cluster, const struct attempts *attempts,
    const struct attempt *best, struct findings *findings)
{
	FOR_EACH (const struct finding, finding, &best->findings)
		*PUSH(findings) = *finding;
	FOR_EACH (const struct attempt, attempt, attempts) {
		FOR_EACH (const struct finding, finding, &attempt->findings) {
			const bool fatal = !would_run(best) ||
			    (cluster->partition_limits == ENFORCE_ALL &&
				(finding->kind == FINDING_PARTITION_LIMIT ||
				    finding->kind == FINDING_PARTITION_CLOSED ||
				    finding->kind == FINDING_TOO_FEW_NODES));

			if (attempt->part.partition != best->part.partition &&
			    finding->level == LEVEL_ERROR)
				findings_add(
				    findings, finding->kind, finding->place, "%s", finding->text)
				    ->level = fatal ? LEVEL_ERROR : LEVEL_WARNING;
		}
	}
}

static struct job_part
estimate_component(const struct cluster *cluster, const struct component *component,
    const struct job_scope *scope, struct findings *findings)
{
	struct attempts attempts = { 0 };
	struct node_filter filter;

	if (!list_partitions(cluster, component, scope->is_queued, &attempts, findings) ||
	    attempts.count == 0)
		return (struct job_part){ .component = component,
			.minutes = number_or(component, FIELD_TIME, UNSET) };
	if (!filter_read(cluster, component, &filter, findings))
		return attempts.items[0].part;
	FOR_EACH (struct attempt, attempt, &attempts)
		try_partition(cluster, attempts.items[0].part.partition, &filter, scope, attempt);
	const struct attempt best = best_attempt(&attempts);

	pass_on_findings(cluster, &attempts, &best, findings);
	if (number_or(component, FIELD_TIME_MIN, 0) > best.part.minutes &&
	    best.part.minutes != UNSET)
		refuse(findings, FINDING_OPTIONS_CONFLICT, BLAME(component, FIELD_TIME_MIN),
		    "--time-min is longer than the time limit, %s",
		    duration_format_minutes(best.part.minutes));
	return best.part;
}

static bool
read_array(const struct cluster *cluster, const struct request *request, struct estimate *estimate,
    struct findings *findings)
{
	const struct setting *cause = &request->items[request->count - 1].settings[FIELD_ARRAY];
	struct array array;

	if (cause->text == NULL || *cause->text == '\0')
		return true;
	const char *error = array_parse(cause->text, &array);

	if (error != NULL)
		return refuse(findings, FINDING_BAD_ARRAY, cause, "%s: %s", cause->spelling, error);
	estimate->is_array = true;
	estimate->array_tasks = array.tasks;
	estimate->tasks_at_once = least_of(array.tasks, array.at_once);
	if (request->count > 1)
		refuse(
		    findings, FINDING_BAD_ARRAY, cause, "a heterogeneous job cannot be an array");
	else if (array.highest >= cluster->max_array_size)
		refuse(findings, FINDING_ARRAY_LIMIT, cause,
		    "index %" PRId64 " is too high: this cluster takes indexes below %" PRId64
		    " (MaxArraySize)",
		    array.highest, cluster->max_array_size);
	else if (array.tasks > cluster->max_array_tasks)
		refuse(findings, FINDING_ARRAY_LIMIT, cause,
		    "the array has %" PRId64 " tasks, and this cluster allows %" PRId64,
		    array.tasks, cluster->max_array_tasks);
	return true;
}

static void
check_versions(
    const struct cluster *cluster, const struct request *request, struct findings *findings)
{
	FOR_EACH (const struct dated_option, option, &request->dated_options)
		if (cluster->version > 0 &&
		    (cluster->version < option->first_version ||
			cluster->version > option->last_version))
			findings_add(findings, FINDING_OPTION_VERSION, option->place,
			    "this cluster runs Slurm %d.%02d, which %s --%s",
			    cluster->version / 100, cluster->version % 100,
			    cluster->version < option->first_version ? "does not yet have"
								     : "no longer has",
			    option->name);
}

/* The components of a job never share a node. */
static void
check_room_for_all(const struct estimate *estimate, struct findings *findings)
{
	const struct job_part *last = &estimate->items[estimate->count - 1];
	int64_t needed = 0;

	if (!last->placed)
		return;
	FOR_EACH (const struct job_part, part, estimate)
		if (part->partition == last->partition)
			needed += least_of(
			    allocation_nodes(&part->allocation), allocation_nodes(&part->cheapest));
	if (needed > partition_node_count(last->partition))
		refuse(findings, FINDING_TOO_FEW_NODES, BLAME(last->component, FIELD_PARTITION),
		    "components share no node, so they need %" PRId64
		    " in partition %s, which has %" PRId64,
		    needed, last->partition->name, partition_node_count(last->partition));
}

struct estimate
estimate_job(
    const struct cluster *cluster, const struct request *request, struct findings *findings)
{
	struct estimate estimate = { .array_tasks = 1, .tasks_at_once = 1 };

	check_versions(cluster, request, findings);
	estimate.priced = read_array(cluster, request, &estimate, findings);
	FOR_EACH (const struct component, component, request) {
		const struct job_part part = estimate_component(cluster, component,
		    &(struct job_scope){
			estimate.array_tasks, request->count > 1, request->is_queued },
		    findings);

		*PUSH(&estimate) = part;
		check_room_for_all(&estimate, findings);
		estimate.priced &= part.placed;
		if (!part.placed)
			continue;
		estimate.tasks_at_once =
		    least_of(estimate.tasks_at_once, limits_jobs_at_once(&part));
		price_add(&estimate.price, &part.price, (double)estimate.array_tasks);
		price_add(&estimate.least, &part.least, (double)estimate.array_tasks);
		price_add(&estimate.most, &part.most, (double)estimate.array_tasks);
	}
	return estimate;
}
