#include <math.h>

#include "core/billing/budget.h"
#include "core/estimate/funds.h"
#include "core/values/duration.h"
#include "util/number.h"

/* A job that leaves its time open gets the partition's longest, but is checked for this. */
#define OPEN_TIME_MINUTES INT64_C(4294967294)

enum judged { AS_PRICED, AT_TIME_MIN, AT_OPEN_TIME, ON_CHEAPEST_NODES };

struct check {
	const struct accounts *accounts;
	const struct units *units;
	const struct estimate *estimate;
	struct verdict verdict;
	struct place place;
	struct findings *findings;
};

static bool
has_funds(const struct cluster *cluster, const struct estimate *estimate)
{
	return cluster_knows_use(cluster) && cluster->accounts.stored && estimate->priced;
}

static int64_t
minutes_judged(const struct job_part *part, enum judged how)
{
	if (how == AT_OPEN_TIME && part->has_open_time)
		return OPEN_TIME_MINUTES;
	return how == AT_TIME_MIN ? number_or(part->component, FIELD_TIME_MIN, part->minutes)
				  : part->minutes;
}

static struct verdict
judge(const struct accounts *accounts, const struct estimate *estimate, enum judged how)
{
	struct claims claims = { 0 };

	FOR_EACH (const struct job_part, part, estimate)
		*PUSH(&claims) = (struct claim){
			.charged_to = { part->association, part->qos, part->partition_qos },
			.counted = how == ON_CHEAPEST_NODES ? part->counted_least : part->counted,
			.requested = part->requested,
			.minutes = minutes_judged(part, how),
		};
	return budget_check(accounts, &claims);
}

static bool
has_open_time(const struct estimate *estimate)
{
	FOR_EACH (const struct job_part, part, estimate)
		if (part->has_open_time)
			return true;
	return false;
}

static struct place
place_of_time(const struct estimate *estimate)
{
	FOR_EACH (const struct job_part, part, estimate)
		if (is_given(part->component, FIELD_TIME))
			return part->component->settings[FIELD_TIME].place;
	return NOWHERE;
}

static const char *
amount(const struct check *check, double value)
{
	return units_describe(check->units, check->verdict.budget.fund->tres, value);
}

static const char *
holder(const struct check *check)
{
	const struct budget *budget = &check->verdict.budget;
	const char *account = check->estimate->items[0].account;

	if (budget->qos != NULL)
		return text_format("QOS '%s'", budget->qos->name);
	if (budget->association->user != NULL)
		return text_format("user '%s' in account '%s'", budget->association->user,
		    budget->association->account);
	FOR_EACH (const struct job_part, part, check->estimate)
		if (account == NULL ||
		    text_equal_nocase(part->account, budget->association->account))
			return text_format("account '%s'", budget->association->account);
	return text_format("account '%s' (above '%s')", budget->association->account, account);
}

/* "account 'a' is short by 5 units: the job needs 15, and 10 are available" */
static const char *
shortage(const struct check *check)
{
	const struct verdict *verdict = &check->verdict;
	const bool hidden = budget_is_hidden(&verdict->budget);
	const double size = unit_for_pool(check->units, verdict->budget.fund->tres).size;
	const char *held = verdict->budget.held > 0 && verdict->room < verdict->budget.fund->limit
	    ? text_format(
		  " while running jobs reserve %s", real_format(verdict->budget.held / size))
	    : "";

	if (isinf(verdict->needed))
		return text_format("the job has no time limit, and %s has %s%s available%s",
		    holder(check), hidden ? "at most " : "", amount(check, verdict->room), held);
	return text_format("%s is short by %s%s: %s needs %s, with %s%s available%s", holder(check),
	    hidden ? "at least " : "", amount(check, verdict->needed - verdict->room),
	    check->estimate->is_array ? "each task" : "the job",
	    real_format(verdict->needed / size), hidden ? "at most " : "",
	    real_format(verdict->room / size), held);
}

static const char *
way_out(int64_t minutes)
{
	if (minutes == UNLIMITED)
		return "any --time fits";
	return minutes == 0
	    ? "no --time fits"
	    : text_format("the longest that fits is --time=%s", duration_format_minutes(minutes));
}

/* Without the database a job's default QOS is not known, and its limit would take precedence. */
static bool
unknown_qos_may_pay(const struct check *check)
{
	if (check->accounts->database_error == NULL || check->estimate->items[0].qos != NULL)
		return false;
	FOR_EACH (const struct qos, qos, &check->accounts->qos) {
		const struct fund *fund = funds_find(&qos->funds, check->verdict.budget.fund->tres);

		if (fund != NULL && isfinite(fund->limit))
			return true;
	}
	return false;
}

static void
warn(const struct check *check, enum finding_kind kind, const char *fate, int64_t longest)
{
	findings_add(check->findings, kind, check->place, "%s: %s; %s", fate, shortage(check),
	    way_out(longest));
}

static void
report_held(const struct check *check)
{
	const int64_t longest = check->verdict.longest_started;

	if (judge(check->accounts, check->estimate, AT_TIME_MIN).outcome < OUTCOME_HELD)
		warn(check, FINDING_FUNDS_TIME_MIN,
		    "the job could start only through its --time-min", longest);
	else if (judge(check->accounts, check->estimate, ON_CHEAPEST_NODES).outcome < OUTCOME_HELD)
		warn(check, FINDING_FUNDS_PLACEMENT,
		    "the job could start only on cheaper nodes than it is priced for", longest);
	else if (unknown_qos_may_pay(check))
		warn(check, FINDING_FUNDS_UNKNOWN,
		    "unless its default QOS pays, Slurm would hold the job", longest);
	else
		findings_add(check->findings, FINDING_FUNDS_SHORT, check->place,
		    FUNDS_HELD_LEAD "%s; %s", shortage(check), way_out(longest));
}

static void
report_paid(const struct check *check)
{
	const struct verdict *verdict = &check->verdict;
	const long long tasks = check->estimate->array_tasks;

	if (verdict->is_limited && verdict->copies_paid < tasks)
		findings_add(check->findings, FINDING_FUNDS_ARRAY, check->place,
		    "%s can pay for %s%lld of the %lld tasks at their full time limit: "
		    "each needs %s, with %s available",
		    holder(check), verdict->uncertain ? "at most " : "",
		    (long long)verdict->copies_paid, tasks, amount(check, verdict->needed),
		    amount(check, verdict->room));
	else if (verdict->uncertain && verdict->is_limited)
		findings_add(check->findings, FINDING_FUNDS_UNKNOWN, NOWHERE,
		    "the balance cannot be read, since PrivateData hides what others have used; "
		    "%s has at most %s",
		    holder(check), amount(check, verdict->room));
	else if (verdict->uncertain)
		findings_add(check->findings, FINDING_FUNDS_UNKNOWN, NOWHERE,
		    "the balance cannot be read, since PrivateData hides the account's limits");
}

static void
report_outcome(const struct check *check)
{
	const struct verdict *verdict = &check->verdict;

	switch (verdict->outcome) {
	case OUTCOME_REFUSED:
		findings_add(check->findings, FINDING_FUNDS_REFUSED, check->place,
		    "sbatch would refuse the job (DenyOnLimit): it asks for more than the whole "
		    "limit of %s, %s; %s",
		    holder(check), amount(check, verdict->budget.fund->limit),
		    way_out(verdict->longest_started));
		break;
	case OUTCOME_HELD:
		report_held(check);
		break;
	case OUTCOME_KILLED:
		warn(check, FINDING_FUNDS_KILLED,
		    "the job would start, but be killed when funds run out", verdict->longest_paid);
		break;
	case OUTCOME_OVERDRAWS:
		warn(check, FINDING_FUNDS_OVERDRAW, "the job would start, but could overdraw",
		    verdict->longest_paid);
		break;
	case OUTCOME_PAID:
		report_paid(check);
		break;
	}
}

void
check_funds(const struct cluster *cluster, const struct units *units,
    const struct estimate *estimate, struct findings *findings)
{
	const struct accounts *accounts = &cluster->accounts;

	if (!has_funds(cluster, estimate))
		return;
	const struct check check = { accounts, units, estimate,
		judge(accounts, estimate, AS_PRICED), place_of_time(estimate), findings };

	if (accounts->usage_error != NULL)
		findings_add(findings, FINDING_FUNDS_UNKNOWN, NOWHERE,
		    "the balance cannot be read (%s)", accounts->usage_error);
	if (check.verdict.outcome < OUTCOME_HELD && has_open_time(estimate) &&
	    judge(accounts, estimate, AT_OPEN_TIME).outcome >= OUTCOME_HELD)
		findings_add(findings, FINDING_FUNDS_SHORT, NOWHERE,
		    FUNDS_HELD_LEAD "with no --time and no default, it checks the budget "
				    "as if the job ran for ever; set --time");
	else if (accounts->usage_error == NULL || check.verdict.outcome != OUTCOME_PAID)
		report_outcome(&check);
}

struct verdict
funds_verdict(const struct cluster *cluster, const struct estimate *estimate)
{
	return has_funds(cluster, estimate) ? judge(&cluster->accounts, estimate, AS_PRICED)
					    : (struct verdict){ 0 };
}
