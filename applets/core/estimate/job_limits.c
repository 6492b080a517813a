#include <inttypes.h>
#include <math.h>

#include "core/estimate/job_limits.h"
#include "core/values/duration.h"
#include "util/number.h"

struct holder {
	const char *title; /* "QOS premium" */
	struct limits limits;
	bool is_qos;
};

/* Strongest first: of each limit, only the first that is set is enforced. */
struct holders {
	VECTOR(struct holder);
};

enum measure { WHOLE_JOB, EACH_NODE, OVER_TIME };

static const struct tres_rule {
	size_t offset;
	enum measure measure;
	bool every_account; /* each account above the job's has its own, and all of them bind */
	const char *phrase;
} tres_rules[] = {
	{ offsetof(struct limits, per_job), WHOLE_JOB, false, "a job (MaxTRESPerJob)" },
	{ offsetof(struct limits, per_node), EACH_NODE, false, "a node (MaxTRESPerNode)" },
	{ offsetof(struct limits, per_user), WHOLE_JOB, false, "a user (MaxTRESPerUser)" },
	{ offsetof(struct limits, per_account), WHOLE_JOB, false,
	    "an account (MaxTRESPerAccount)" },
	{ offsetof(struct limits, group), WHOLE_JOB, true, "in all (GrpTRES)" },
	{ offsetof(struct limits, minutes_per_job), OVER_TIME, false, "a job (MaxTRESMinsPerJob)" },
	{ offsetof(struct limits, group_running_minutes), OVER_TIME, true,
	    "for running jobs (GrpTRESRunMins)" },
	{ offsetof(struct limits, member_running_minutes), OVER_TIME, false,
	    "a user or account (MaxTRESRunMins)" },
};

static struct tres
scaled(const struct tres *limits, double factor)
{
	struct tres result = { 0 };

	FOR_EACH (const struct tres_item, limit, limits)
		tres_set(&result, limit->name, floor(limit->count * factor));
	return result;
}

static void
add_association(struct holders *holders, const struct association *association, double factor)
{
	struct holder *holder = PUSH(holders);

	*holder = (struct holder){ text_format("account %s", association->account),
		association->limits, false };
	if (factor > 0) {
		holder->title =
		    text_format("%s, at a LimitFactor of %s,", holder->title, real_format(factor));
		holder->limits.per_job = scaled(&association->limits.per_job, factor);
		holder->limits.group = scaled(&association->limits.group, factor);
	}
}

static struct holders
holders_of(const struct cluster *cluster, const struct job_part *part)
{
	const struct qos_order order = qos_in_order(part->qos, part->partition_qos);
	const struct association *association = part->association;
	struct holders holders = { 0 };
	double factor = 0;

	if (!cluster_enforces_limits(cluster))
		return holders;
	for (size_t i = 0; i < order.count; i++) {
		const struct qos *qos = order.items[i];

		*PUSH(&holders) =
		    (struct holder){ text_format("QOS %s", qos->name), qos->limits, true };
		factor = factor > 0 ? factor : qos->limit_factor;
	}
	for (int depth = 0; association != NULL && depth < ACCOUNT_DEPTH_LIMIT; depth++) {
		add_association(&holders, association, factor);
		association = association_parent(&cluster->accounts, association);
	}
	return holders;
}

#define NUMBER_LIMIT(holder, offset) \
	(*(const int64_t *)(const void *)((const char *)&(holder)->limits + (offset)))
#define TRES_LIMITS(holder, offset) \
	((const struct tres *)(const void *)((const char *)&(holder)->limits + (offset)))

/* The limit that is enforced, or UNLIMITED. */
static int64_t
number_limit(const struct holders *holders, size_t offset, const char **title)
{
	FOR_EACH (const struct holder, holder, holders) {
		if (NUMBER_LIMIT(holder, offset) == UNSET)
			continue;
		if (title != NULL)
			*title = holder->title;
		return NUMBER_LIMIT(holder, offset);
	}
	return UNLIMITED;
}

/* The limit that is enforced, or INFINITY. */
static double
tres_limit(const struct holders *holders, const struct tres_rule *rule, const char *name,
    const char **title)
{
	double least = INFINITY;

	FOR_EACH (const struct holder, holder, holders) {
		const struct tres_item *limit = tres_find(TRES_LIMITS(holder, rule->offset), name);

		if (limit == NULL || limit->count >= least)
			continue;
		least = limit->count;
		if (title != NULL)
			*title = holder->title;
		if (holder->is_qos || !rule->every_account)
			break;
	}
	return least;
}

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

int64_t
limits_wall_time(const struct cluster *cluster, const struct job_part *part)
{
	const struct holders holders = holders_of(cluster, part);

	return number_limit(&holders, offsetof(struct limits, max_minutes), NULL);
}

int64_t
limits_most_nodes(const struct cluster *cluster, const struct job_part *part)
{
	const struct holders holders = holders_of(cluster, part);
	int64_t nodes = partition_nodes(part);

	for (size_t i = 0; i < COUNT_OF(tres_rules); i++)
		if (tres_rules[i].measure == WHOLE_JOB)
			nodes = least_of(nodes,
			    whole_or_unlimited(tres_limit(&holders, &tres_rules[i], "node", NULL)));
	return nodes;
}

int64_t
limits_jobs_at_once(const struct cluster *cluster, const struct job_part *part)
{
	const struct holders holders = holders_of(cluster, part);
	int64_t jobs = least_of(part->partition->max_running_jobs,
	    number_limit(&holders, offsetof(struct limits, max_running_jobs), NULL));

	for (size_t i = 0; i < COUNT_OF(tres_rules); i++) {
		if (tres_rules[i].measure != WHOLE_JOB ||
		    tres_rules[i].offset == offsetof(struct limits, per_job))
			continue;
		/* Jobs that share a node count it once. */
		FOR_EACH (const struct tres_item, item, &part->counted)
			if (item->count > 0 && !text_equal_nocase(item->name, "node"))
				jobs = least_of(jobs,
				    whole_or_unlimited(
					tres_limit(&holders, &tres_rules[i], item->name, NULL) /
					item->count));
	}
	return jobs;
}

struct tres
counted_tres(const struct partition *partition, const struct allocation *allocation)
{
	const struct price cost = price(&partition->slurm_tariff, NULL, allocation, 1);
	struct tres total = allocation_total(allocation);

	tres_set(&total, "billing", price_rate(&cost));
	return total;
}

static void
refuse_time(const struct job_part *part, enum finding_kind kind, const char *holder, int64_t limit,
    const char *scope, struct findings *findings)
{
	refuse(findings, kind, BLAME(part->component, FIELD_TIME),
	    "the time limit, %s, is over the %s that %s allows%s",
	    duration_format_minutes(part->minutes), duration_format_minutes(limit), holder, scope);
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
		refuse_time(part, FINDING_PARTITION_LIMIT,
		    text_format("partition %s", partition->name), longest,
		    longest < partition->max_minutes
			? text_format(" on %" PRId64 " node%s", nodes, text_plural((double)nodes))
			: "",
		    findings);
}

static const struct setting *
cause_of_tres(const struct component *component, const char *name)
{
	if (text_equal_nocase(name, "mem"))
		return BLAME(component, FIELD_MEM, FIELD_MEM_PER_CPU, FIELD_MEM_PER_GPU);
	if (text_equal_nocase(name, "node"))
		return BLAME(component, FIELD_NODES, FIELD_TASKS);
	if (tres_is_gres(name))
		return BLAME(component, FIELD_GRES, FIELD_GPUS, FIELD_GPUS_PER_NODE,
		    FIELD_GPUS_PER_TASK, FIELD_EXCLUSIVE);
	if (text_after(name, "license/") != NULL)
		return BLAME(component, FIELD_LICENSES);
	return BLAME(component, FIELD_EXCLUSIVE, FIELD_TASKS, FIELD_CPUS_PER_TASK,
	    FIELD_TASKS_PER_NODE, FIELD_NODES);
}

static double
measured(
    const struct job_part *part, const struct tres *tres, const char *name, enum measure measure)
{
	const double count = tres_count(tres, name);

	if (measure == EACH_NODE)
		return count / fmax(1, tres_count(tres, "node"));
	return measure == OVER_TIME && count > 0 ? count * (double)part->minutes : count;
}

/* What is over a limit on the dearest nodes only may still run on others. */
static void
check_tres_rule(const struct job_part *part, const struct holders *holders,
    const struct tres_rule *rule, struct findings *findings)
{
	/* sbatch judges the request, which can be more than the job would get. */
	const bool refuses_at_once = qos_has_flag(part->qos, "DenyOnLimit") ||
	    qos_has_flag(part->partition_qos, "DenyOnLimit");

	FOR_EACH (const struct tres_item, item, &part->counted) {
		const char *title = NULL;
		const double limit = tres_limit(holders, rule, item->name, &title);
		const double asked = refuses_at_once
		    ? measured(part, &part->requested, item->name, rule->measure)
		    : 0;
		const double usual =
		    fmax(asked, measured(part, &part->counted, item->name, rule->measure));

		if (usual <= limit)
			continue;
		const bool certain =
		    fmax(asked, measured(part, &part->counted_least, item->name, rule->measure)) >
		    limit;
		const bool timed = rule->measure == OVER_TIME;
		const struct setting *cause = timed ? BLAME(part->component, FIELD_TIME)
						    : cause_of_tres(part->component, item->name);

		findings_add(findings, FINDING_ACCOUNTING_LIMIT, cause->place,
		    "the job %s %s%s=%s, and %s allows %s %s", certain ? "takes" : "may take",
		    item->name, timed ? " minutes" : "",
		    timed && part->minutes == UNLIMITED
			? "UNLIMITED"
			: tres_format_count(timed ? "" : item->name, usual),
		    title, tres_format_count(timed ? "" : item->name, limit), rule->phrase)
		    ->level = certain ? LEVEL_ERROR : LEVEL_WARNING;
	}
}

static void
check_least_tres(
    const struct job_part *part, const struct holders *holders, struct findings *findings)
{
	struct strings checked = { 0 };

	FOR_EACH (const struct holder, holder, holders) {
		FOR_EACH (const struct tres_item, least, &holder->limits.least_per_job) {
			if (!strings_have(&checked, least->name) &&
			    fmax(tres_count(&part->requested, least->name),
				tres_count(&part->counted, least->name)) < least->count)
				refuse(findings, FINDING_ACCOUNTING_LIMIT,
				    BLAME(part->component, FIELD_QOS, FIELD_PARTITION),
				    "%s takes only jobs that ask for at least %s=%s "
				    "(MinTRESPerJob)",
				    holder->title, least->name,
				    tres_format_count(least->name, least->count));
			strings_add(&checked, least->name);
		}
	}
}

void
limits_check_accounting(const struct cluster *cluster, const struct job_part *part,
    int64_t array_tasks, struct findings *findings)
{
	const struct holders holders = holders_of(cluster, part);
	const char *title = NULL;
	int64_t limit = number_limit(&holders, offsetof(struct limits, max_minutes), &title);

	if (part->minutes > limit)
		refuse_time(part, FINDING_ACCOUNTING_LIMIT, title, limit, " (MaxWall or GrpWall)",
		    findings);
	if (array_tasks >
	    (limit = number_limit(&holders, offsetof(struct limits, max_submitted_jobs), &title)))
		refuse(findings, FINDING_ACCOUNTING_LIMIT, BLAME(part->component, FIELD_ARRAY),
		    "this is %" PRId64 " job%s, and %s allows %" PRId64
		    " in the queue (MaxSubmitJobs)",
		    array_tasks, text_plural((double)array_tasks), title, limit);
	if (number_limit(&holders, offsetof(struct limits, max_running_jobs), &title) == 0)
		refuse(findings, FINDING_ACCOUNTING_LIMIT,
		    BLAME(part->component, FIELD_ACCOUNT, FIELD_QOS),
		    "%s may run no job (MaxJobs or GrpJobs is 0)", title);
	if (!part->placed || holders.count == 0)
		return;

	for (size_t i = 0; i < COUNT_OF(tres_rules); i++)
		check_tres_rule(part, &holders, &tres_rules[i], findings);
	check_least_tres(part, &holders, findings);
}
