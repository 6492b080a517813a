#include <inttypes.h>
#include <math.h>

#include "core/estimate/job_limits.h"
#include "core/values/duration.h"
#include "util/number.h"

static int64_t
whole_or_unlimited(double value)
{
	return value < 1e18 ? (int64_t)value : UNLIMITED;
}

static int64_t
time_for_size(const struct partition *partition, int64_t nodes)
{
	FOR_EACH (const struct size_step, step, &partition->max_minutes_by_nodes)
		if (nodes <= step->nodes)
			return whole_or_unlimited(step->value);
	return UNLIMITED;
}

int64_t
limits_partition_time(const struct job_part *part, int64_t nodes)
{
	if (qos_has_flag(part->qos, "PartitionTimeLimit"))
		return UNLIMITED;
	return least_of(part->partition->max_minutes, time_for_size(part->partition, nodes));
}

static int64_t
partition_nodes(const struct job_part *part)
{
	const struct size_steps *steps = &part->partition->max_minutes_by_nodes;

	if (qos_has_flag(part->qos, "PartitionMaxNodes"))
		return UNLIMITED;
	return least_of(part->partition->max_nodes,
	    steps->count > 0 ? steps->items[steps->count - 1].nodes : UNLIMITED);
}

/* A job that gives no time gets the least of these too. */
int64_t
limits_wall_time(const struct job_part *part)
{
	double minutes = INFINITY;

	FOR_EACH (const struct limit, limit, &part->limits)
		if (limit->rule->measure == MEASURE_TIME)
			minutes = fmin(minutes, limit->value);
	return whole_or_unlimited(minutes);
}

int64_t
limits_most_nodes(const struct job_part *part)
{
	int64_t nodes = partition_nodes(part);

	FOR_EACH (const struct limit, limit, &part->limits)
		if (limit->rule->measure == MEASURE_TRES && text_equal_nocase(limit->tres, "node"))
			nodes = least_of(nodes, whole_or_unlimited(limit->value));
	return nodes;
}

int64_t
limits_jobs_at_once(const struct job_part *part)
{
	double jobs = INFINITY;

	FOR_EACH (const struct limit, limit, &part->limits) {
		const struct limit_rule *rule = limit->rule;

		if (rule->measure == MEASURE_RUNNING_JOBS)
			jobs = fmin(jobs, limit->value);
		/* Jobs that share a node count it once. */
		else if (rule->measure == MEASURE_TRES && rule->scope != SCOPE_JOB &&
		    !text_equal_nocase(limit->tres, "node") &&
		    tres_count(&part->counted, limit->tres) > 0)
			jobs = fmin(jobs, limit->value / tres_count(&part->counted, limit->tres));
	}
	return least_of(part->partition->max_running_jobs, whole_or_unlimited(jobs));
}

struct tres
counted_tres(const struct partition *partition, const struct allocation *allocation)
{
	const struct price cost = price(&partition->slurm_tariff, NULL, allocation, 1);
	struct tres total = allocation_total(allocation);

	tres_set(&total, "billing", price_rate(&cost));
	return total;
}

void
limits_check_partition(
    const struct job_part *part, const struct resolved_request *job, struct findings *findings)
{
	const struct partition *partition = part->partition;
	const struct setting *size = BLAME(part->component, FIELD_NODES, FIELD_TASKS, FIELD_GPUS);
	const int64_t nodes = most_of(job->min_nodes,
	    least_of(allocation_nodes(&part->cheapest), allocation_nodes(&part->allocation)));
	const int64_t longest = limits_partition_time(part, nodes);

	if (nodes > partition_nodes(part))
		refuse(findings, FINDING_PARTITION_LIMIT, size,
		    "the job needs %" PRId64 " nodes, and partition %s allows %" PRId64, nodes,
		    partition->name, partition_nodes(part));
	else if (is_given(part->component, FIELD_MAX_NODES) &&
	    job->max_nodes > partition->max_nodes && partition_nodes(part) != UNLIMITED)
		refuse(findings, FINDING_PARTITION_LIMIT, size,
		    "%s reaches past the %" PRId64 " nodes that partition %s allows",
		    size->spelling, partition->max_nodes, partition->name);
	if (job->max_nodes < partition->min_nodes && !qos_has_flag(part->qos, "PartitionMinNodes"))
		refuse(findings, FINDING_PARTITION_LIMIT, size,
		    "partition %s takes no job of fewer than %" PRId64 " nodes", partition->name,
		    partition->min_nodes);
	if (number_or(part->component, FIELD_TASKS_PER_NODE, 0) > partition->max_tasks_per_node)
		refuse(findings, FINDING_PARTITION_LIMIT,
		    BLAME(part->component, FIELD_TASKS_PER_NODE),
		    "partition %s allows --ntasks-per-node up to %" PRId64, partition->name,
		    partition->max_tasks_per_node);
	if (part->minutes > longest)
		refuse(findings, FINDING_PARTITION_LIMIT, BLAME(part->component, FIELD_TIME),
		    "the time limit, %s, is over the %s that partition %s allows%s",
		    duration_format_minutes(part->minutes), duration_format_minutes(longest),
		    partition->name,
		    longest < partition->max_minutes
			? text_format(" on %s", tres_describe("node", (double)nodes))
			: "");
}
