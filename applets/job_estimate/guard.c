/* --max-cost stands between a script and sbatch, so it lets nothing through on a guess. */
#include <math.h>

#include "job_estimate/job.h"

/* Lets a cost that prints as N pass --max-cost N. */
#define COST_SLACK 1e-9

/* Each of these says that the price rests on something that could not be read. */
static const enum finding_kind doubts[] = { FINDING_QOS_UNKNOWN, FINDING_NODES_HIDDEN,
	FINDING_PLUGIN_UNSURE, FINDING_CLUSTER_UNREAD, FINDING_BURST_BUFFER, FINDING_DRIVER_SCRIPT,
	FINDING_STDIN_UNREAD };

/* NULL if every pool's charge is within the limit. */
static const char *
unit_over_limit(const struct units *units, const struct price *price, double limit)
{
	FOR_EACH (const struct charge, charge, price) {
		const struct unit unit = unit_for_pool(units, charge->pool);

		if (charge->amount / unit.size > limit * (1 + COST_SLACK))
			return unit.name;
	}
	return NULL;
}

/* A job that names no QOS gets its account's, and the default account is the controller's to tell.
 */
static bool
lacks_qos(const struct cluster *cluster, const struct estimate *estimate)
{
	if (cluster->accounts.usage_error == NULL && cluster->accounts.database_error == NULL)
		return false;
	FOR_EACH (const struct job_part, part, estimate)
		if (part->qos == NULL ||
		    (part->association == NULL && !is_given(part->component, FIELD_QOS)))
			return true;
	return false;
}

/* The queue shows a default for each GPU as it shows --mem=0, so both must be within the limit. */
static bool
may_have_asked_for_more(const struct session *session, const struct job *job, double limit)
{
	struct request request = { .is_queued = true };

	if (!findings_have(&job->findings, FINDING_DEFAULT_MEMORY) ||
	    !waiting_job_request(
		job->waiting, &job->submission.options, NULL, &request, &(struct findings){ 0 }))
		return false;
	const struct estimate most =
	    estimate_job(&session->cluster, &request, &(struct findings){ 0 });

	return unit_over_limit(&session->config.units, &most.price, limit) != NULL;
}

const char *
job_price_doubt(const struct session *session, const struct job *job)
{
	for (size_t i = 0; i < COUNT_OF(doubts); i++)
		if (findings_have(&job->findings, doubts[i]))
			return finding_id(doubts[i]);
	if (lacks_qos(&session->cluster, &job->estimate))
		return finding_id(FINDING_QOS_UNKNOWN);
	return !job->estimate.priced || isnan(price_amount(&job->estimate.price)) ? "no price"
										  : NULL;
}

enum status
job_guard_cost(const struct session *session, const char *max_cost, struct job *job)
{
	const struct place script = { job->request.script, 0 };

	if (max_cost == NULL || (!job->estimate.priced && !job->runnable))
		return STATUS_YES;
	const double limit = option_amount("--max-cost", max_cost);
	const char *unit = unit_over_limit(&session->config.units, &job->estimate.price, limit);
	const char *doubt = job_price_doubt(session, job);

	if (doubt == NULL && unit == NULL && may_have_asked_for_more(session, job, limit))
		doubt = finding_id(FINDING_DEFAULT_MEMORY);
	if (unit != NULL)
		findings_add(&job->findings, FINDING_OVER_MAX_COST, script,
		    "the job costs more than the --max-cost of %s %s", max_cost, unit);
	if (doubt != NULL) {
		findings_add(&job->findings, FINDING_COST_UNSURE, script,
		    "--max-cost cannot be checked, since the price rests on something that could "
		    "not be read (%s)",
		    doubt);
		return STATUS_NO_SLURM;
	}
	return unit != NULL ? STATUS_NO : STATUS_YES;
}
