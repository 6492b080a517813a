#include "core/cluster/limits.h"
#include "core/values/duration.h"
#include "util/number.h"

#define AT(member) offsetof(struct limits, member)

static const struct limit_rule rules[] = {
	{ AT(max_minutes), MEASURE_TIME, SCOPE_JOB, "MaxWall", NULL },
	{ AT(group_minutes), MEASURE_TIME, SCOPE_GROUP, "GrpWall", NULL },
	{ AT(max_submitted_jobs), MEASURE_QUEUED_JOBS, SCOPE_USER, "MaxSubmitJobsPerUser",
	    "MaxSubmitJobs" },
	{ AT(account_submitted_jobs), MEASURE_QUEUED_JOBS, SCOPE_ACCOUNT, "MaxSubmitJobsPerAccount",
	    NULL },
	{ AT(group_submitted_jobs), MEASURE_QUEUED_JOBS, SCOPE_GROUP, "GrpSubmitJobs", NULL },
	{ AT(max_running_jobs), MEASURE_RUNNING_JOBS, SCOPE_USER, "MaxJobsPerUser", "MaxJobs" },
	{ AT(account_running_jobs), MEASURE_RUNNING_JOBS, SCOPE_ACCOUNT, "MaxJobsPerAccount",
	    NULL },
	{ AT(group_running_jobs), MEASURE_RUNNING_JOBS, SCOPE_GROUP, "GrpJobs", NULL },
	{ AT(per_job), MEASURE_TRES, SCOPE_JOB, "MaxTRESPerJob", NULL },
	{ AT(per_node), MEASURE_TRES_ON_NODE, SCOPE_JOB, "MaxTRESPerNode", NULL },
	{ AT(per_user), MEASURE_TRES, SCOPE_USER, "MaxTRESPerUser", NULL },
	{ AT(per_account), MEASURE_TRES, SCOPE_ACCOUNT, "MaxTRESPerAccount", NULL },
	{ AT(group), MEASURE_TRES, SCOPE_GROUP, "GrpTRES", NULL },
	{ AT(minutes_per_job), MEASURE_TRES_MINUTES, SCOPE_JOB, "MaxTRESMinsPerJob", NULL },
	{ AT(user_running_minutes), MEASURE_TRES_MINUTES, SCOPE_USER, "MaxTRESRunMinsPerUser",
	    NULL },
	{ AT(account_running_minutes), MEASURE_TRES_MINUTES, SCOPE_ACCOUNT,
	    "MaxTRESRunMinsPerAccount", NULL },
	{ AT(group_running_minutes), MEASURE_TRES_MINUTES, SCOPE_GROUP, "GrpTRESRunMins", NULL },
	{ AT(least_per_job), MEASURE_LEAST_TRES, SCOPE_JOB, "MinTRESPerJob", NULL },
};

/* A QOS or an association, with the use that counts against a limit of each scope. */
struct owner {
	struct limit blank;
	const struct limits *limits;
	const struct use *uses[SCOPE_GROUP + 1];
};

static bool
is_count(const struct limit_rule *rule)
{
	return rule->measure < MEASURE_TRES;
}

static const void *
value_of(const struct limits *limits, const struct limit_rule *rule)
{
	return (const char *)limits + rule->offset;
}

static double
used_of(const struct use *use, const struct limit *limit)
{
	if (use == NULL)
		return 0;
	switch (limit->rule->measure) {
	case MEASURE_TIME:
		return floor(use->wall_minutes);
	case MEASURE_RUNNING_JOBS:
		return (double)use->running_jobs;
	case MEASURE_QUEUED_JOBS:
		return (double)use->submitted_jobs;
	case MEASURE_TRES_MINUTES:
		return tres_count(&use->running_minutes, limit->tres);
	default:
		return tres_count(&use->tres, limit->tres);
	}
}

static bool
overrides(const struct limit *earlier, const struct limit *later)
{
	const struct limit_rule *rule = later->rule;

	/* A QOS's count of jobs for each account replaces an association's for its user too. */
	if (earlier->qos != NULL && later->qos == NULL && is_count(rule) &&
	    rule->measure == earlier->rule->measure && rule->scope == SCOPE_USER &&
	    earlier->rule->scope == SCOPE_ACCOUNT)
		return true;
	return earlier->rule == rule && text_equal_nocase(earlier->tres, later->tres) &&
	    (earlier->qos != NULL || rule->scope != SCOPE_GROUP);
}

static void
add_limit(struct limit_list *list, const struct owner *owner, const struct limit_rule *rule,
    const char *tres, double value)
{
	struct limit limit = owner->blank;

	limit.rule = rule;
	limit.tres = tres;
	if (rule->offset != AT(per_job) && rule->offset != AT(group))
		limit.factor = 0;
	limit.value = limit.factor > 0 ? floor(value * limit.factor) : value;
	limit.used = used_of(owner->uses[rule->scope], &limit);
	limit.is_use_hidden &= rule->scope != SCOPE_JOB;
	FOR_EACH (const struct limit, earlier, list)
		if (overrides(earlier, &limit))
			return;
	*PUSH(list) = limit;
}

static void
add_limits(struct limit_list *list, const struct owner *owner)
{
	for (const struct limit_rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
		const int64_t *count = value_of(owner->limits, rule);
		const struct tres *resources = value_of(owner->limits, rule);

		if (!is_count(rule))
			FOR_EACH (const struct tres_item, item, resources)
				add_limit(list, owner, rule, item->name, item->count);
		else if (*count != UNSET)
			add_limit(list, owner, rule, NULL,
			    *count == UNLIMITED ? INFINITY : (double)*count);
	}
}

static void
add_associations(struct limit_list *list, const struct accounts *accounts,
    const struct association *own, double factor)
{
	/* Where an account's use is hidden, that of the nearest one below is a part of it. */
	const struct use *seen = NULL;

	FOR_EACH_ABOVE (at, accounts, own) {
		const struct association *association = at.association;

		if (!association->usage_hidden)
			seen = association->use;
		add_limits(list,
		    &(struct owner){ .blank = { .association = association,
					 .account = own->account,
					 .factor = factor,
					 .is_use_hidden = association->usage_hidden },
			.limits = association->limits,
			.uses = { [SCOPE_USER] = seen, [SCOPE_GROUP] = seen } });
	}
}

struct limit_list
limits_in_force(const struct cluster *cluster, const struct job_account *charged_to)
{
	const struct qos_order order = qos_in_order(charged_to->qos, charged_to->partition_qos);
	const struct association *own = charged_to->association;
	struct limit_list list = { 0 };
	double factor = 0;

	if (!cluster_enforces_limits(cluster))
		return list;
	for (size_t i = 0; i < order.count; i++) {
		const struct qos *qos = order.items[i];
		struct owner owner = { .blank = { .qos = qos,
					   .is_use_hidden = cluster->accounts.usage_error != NULL },
			.limits = &qos->limits,
			.uses[SCOPE_GROUP] = qos->use };

		if (own != NULL) {
			owner.blank.account = own->account;
			owner.uses[SCOPE_ACCOUNT] = map_get(&qos->use_by_account, own->account);
			owner.uses[SCOPE_USER] =
			    own->uid != NULL ? map_get(&qos->use_by_uid, own->uid) : NULL;
		}
		add_limits(&list, &owner);
		factor = factor > 0 ? factor : qos->limit_factor;
	}
	add_associations(&list, &cluster->accounts, own, factor);
	return list;
}

const struct limit *
limits_find_lock(const struct limit_list *list)
{
	FOR_EACH (const struct limit, limit, list)
		if (limit->value == 0 &&
		    (is_count(limit->rule) ||
			(limit->rule->measure != MEASURE_LEAST_TRES &&
			    text_list_has("cpu,node", limit->tres))))
			return limit;
	return NULL;
}

struct limits
limits_inherited(const struct accounts *accounts, const struct association *association)
{
	struct limits limits = no_limits;
	struct limit_list list = { 0 };

	add_associations(&list, accounts, association, 0);
	FOR_EACH (const struct limit, limit, &list) {
		void *target = (char *)&limits + limit->rule->offset;
		int64_t *count = target;

		if (is_count(limit->rule)) {
			if (*count == UNSET || limit->value < (double)*count)
				*count = isinf(limit->value) ? UNLIMITED : llround(limit->value);
		} else if (tres_find(target, limit->tres) == NULL ||
		    limit->value < tres_count(target, limit->tres)) {
			tres_set(target, limit->tres, limit->value);
		}
	}
	return limits;
}

const char *
limit_name(const struct limit *limit)
{
	const struct limit_rule *rule = limit->rule;

	return limit->qos == NULL && rule->name_in_association != NULL ? rule->name_in_association
								       : rule->name;
}

const char *
limit_owner(const struct limit *limit)
{
	if (limit->qos != NULL)
		return text_format("QOS %s", limit->qos->name);
	const char *account = limit->association->account;

	return text_format("account %s%s%s", account,
	    text_equal(account, limit->account) ? "" : text_format(" (above %s)", limit->account),
	    limit->factor > 0 ? text_format(", at a LimitFactor of %s,", real_format(limit->factor))
			      : "");
}

/* NULL for a resource that has no name but Slurm's. */
static const char *
noun_of(const char *tres)
{
	const char *type = text_after(tres, "gres/gpu:"), *license = text_after(tres, "license/");

	if (type != NULL)
		return text_format("%s GPU", type);
	if (license != NULL)
		return text_format("%s licence", license);
	if (text_equal_nocase(tres, "gres/gpu"))
		return "GPU";
	if (text_equal_nocase(tres, "cpu"))
		return "CPU";
	return text_equal_nocase(tres, "node") ? "node" : NULL;
}

const char *
tres_describe(const char *name, double count)
{
	const char *noun = noun_of(name), *amount = tres_format_count(name, count);

	if (noun != NULL)
		return text_format("%s %s%s", amount, noun, text_plural(count));
	return text_format("%s of %s", amount, text_equal_nocase(name, "mem") ? "memory" : name);
}

const char *
limit_amount(const struct limit *limit, double amount)
{
	const enum limit_measure measure = limit->rule->measure;

	if (measure == MEASURE_TIME)
		return duration_format_minutes(amount < 0x1p40 ? llround(amount) : UNLIMITED);
	if (is_count(limit->rule))
		return text_format("%.0f job%s", amount, text_plural(amount));
	if (measure != MEASURE_TRES_MINUTES)
		return tres_describe(limit->tres, amount);
	const char *noun = tres_is_size(limit->tres) ? "MiB" : noun_of(limit->tres);

	return text_format("%s %s-minutes", isinf(amount) ? "unlimited" : real_format(amount),
	    noun != NULL ? noun : limit->tres);
}

static const char *
subject_of(const struct limit *limit)
{
	const enum limit_scope scope = limit->rule->scope;

	if (scope == SCOPE_JOB)
		return "a job";
	if (scope == SCOPE_USER || (limit->association != NULL && limit->association->user != NULL))
		return "you";
	if (scope == SCOPE_GROUP)
		return "all its users together";
	return limit->account != NULL ? text_format("account %s", limit->account) : "an account";
}

const char *
limit_describe(const struct limit *limit)
{
	static const struct {
		const char *verb, *tail;
	} words[] = {
		[MEASURE_TIME] = { "run for", "" },
		[MEASURE_RUNNING_JOBS] = { "run", " at once" },
		[MEASURE_QUEUED_JOBS] = { "have", " in the queue" },
		[MEASURE_TRES] = { "hold", "" },
		[MEASURE_TRES_ON_NODE] = { "hold", " on a node" },
		[MEASURE_TRES_MINUTES] = { "book", "" },
		[MEASURE_LEAST_TRES] = { "ask for no less than", "" },
	};
	const enum limit_measure measure = limit->rule->measure;

	return text_format("%s lets %s %s %s%s", limit_owner(limit), subject_of(limit),
	    words[measure].verb, limit_amount(limit, limit->value), words[measure].tail);
}
