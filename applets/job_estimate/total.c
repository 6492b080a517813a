/* --each: the sum of the scripts' prices, and whether the budgets can pay for them all. */
#include <math.h>

#include "core/estimate/funds.h"
#include "job_estimate/job.h"
#include "util/number.h"

/* One user's jobs on one cluster, as if they were the components of one job. */
struct joint_claim {
	const char *user;
	struct cluster cluster; /* as it was last read */
	struct estimate parts;
	size_t jobs;
};

static struct joint_claim *
claim_for(struct total *total, const struct cluster *cluster, const char *user)
{
	FOR_EACH (struct joint_claim, claim, &total->claims)
		if (text_equal(claim->cluster.name, cluster->name) && text_equal(claim->user, user))
			return claim;
	struct joint_claim *claim = PUSH(&total->claims);

	*claim =
	    (struct joint_claim){ .user = user, .parts = { .priced = true, .array_tasks = 1 } };
	return claim;
}

void
total_add(struct total *total, const struct session *session, const struct job *job)
{
	if (job->estimate.priced)
		price_add(&total->price, &job->estimate.price, 1);
	total->unpriced += !job->estimate.priced;
	if (!job->estimate.priced || !job->runnable)
		return;
	struct joint_claim *claim = claim_for(total, &session->cluster, job->user);

	claim->cluster = session->cluster;
	claim->jobs++;
	FOR_EACH (const struct job_part, part, &job->estimate) {
		struct job_part *all_tasks = PUSH(&claim->parts);

		*all_tasks = *part;
		all_tasks->counted = (struct tres){ 0 };
		tres_add_all(
		    &all_tasks->counted, &part->counted, (double)job->estimate.array_tasks);
	}
}

/* A script may have had the cluster read again, and claims add up only on the same budget. */
static void
charge_last_reading(struct joint_claim *claim)
{
	const struct accounts *accounts = &claim->cluster.accounts;

	FOR_EACH (struct job_part, part, &claim->parts) {
		part->association =
		    accounts_find_association(accounts, part->account, part->partition->name);
		part->qos = accounts_find_qos(accounts, part->qos_name);
		part->partition_qos = accounts_find_qos(accounts, part->partition->qos);
	}
}

static void
warn_if_short(const struct units *units, struct joint_claim *claim)
{
	struct findings findings = { 0 };

	charge_last_reading(claim);
	const struct verdict verdict = funds_verdict(&claim->cluster, &claim->parts);

	if (claim->jobs < 2 || !verdict.is_limited || !(verdict.needed > verdict.room) ||
	    isinf(verdict.needed))
		return;
	const char *tres = verdict.budget.fund->tres;
	const double size = unit_for_pool(units, tres).size;

	finding_print(
	    findings_add(&findings, FINDING_FUNDS_TOTAL, NOWHERE,
		"%s '%s' cannot pay for all the jobs at their full time limits: it is short by "
		"%s%s, since together they need %s, with %s%s available",
		budget_holder_type(&verdict.budget), budget_holder(&verdict.budget),
		verdict.uncertain ? "at least " : "",
		units_describe(units, tres, verdict.needed - verdict.room),
		real_format(verdict.needed / size), verdict.uncertain ? "at most " : "",
		real_format(verdict.room / size)),
	    false);
}

void
total_finish(struct total *total, const struct session *session)
{
	FOR_EACH (struct joint_claim, claim, &total->claims)
		warn_if_short(&session->config.units, claim);
	if (session->options->table.format != OUTPUT_JSON)
		print_costs(&session->config.units, "Total estimated cost", &total->price,
		    total->unpriced > 0
			? text_format(" (leaving out %zu with no price)", total->unpriced)
			: "");
}
