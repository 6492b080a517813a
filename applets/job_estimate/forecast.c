/* Whether the job would wait, why, and what would avoid that: job_why's answer before submitting.
 */
#include <time.h>

#include "core/wait/remedy.h"
#include "job_estimate/job.h"
#include "slurm/client/timestamp.h"
#include "slurm/jobs/known_jobs.h"
#include "slurm/jobs/waiter.h"
#include "util/number.h"

/* --test-only gives the present as a start, and some seconds pass until we look at it. */
#define SAME_MOMENT_SECONDS 5

/* The queue may be large, so a plain estimate does without it. */
const struct outlook *
job_outlook(const struct session *session, const struct job *job, const char *new_name)
{
	const struct cluster *cluster = &session->cluster;
	struct inquiry *inquiry = job->inquiry;
	struct known_jobs *jobs = NULL;

	if (!cluster_knows_use(cluster))
		return NULL;
	if (inquiry->outlook_nodes == cluster->nodes.items && inquiry->outlook.cluster != NULL &&
	    new_name == NULL)
		return &inquiry->outlook;
	if (inquiry->wants_start || job->waiting != NULL) {
		struct process *call = known_jobs_call(&session->slurm);

		slurm_run(&session->slurm, call);
		const char *error =
		    known_jobs_finish(call, new_name, jobs = allocate(1, sizeof(*jobs)));

		if (error != NULL)
			fail(STATUS_NO_SLURM, "%s", error);
	}
	inquiry->outlook = outlook_make(cluster, &session->config.units, jobs, time(NULL));
	inquiry->outlook_nodes = cluster->nodes.items;
	return &inquiry->outlook;
}

bool
is_present(const struct outlook *outlook, const char *start)
{
	return start != NULL && timestamp_seconds(start) <= outlook->now + SAME_MOMENT_SECONDS;
}

struct wait
job_wait(const struct session *session, const struct job *job, const struct request *request,
    const struct estimate *estimate, const char *slurms_start, struct waiter *waiter)
{
	*waiter = waiter_of_request(request, job->submission.script_name, time(NULL));
	const bool is_singleton = waiter->dependency != NULL &&
	    strstr(waiter->dependency, "singleton") != NULL && request == &job->request;
	const struct outlook *outlook =
	    job_outlook(session, job, is_singleton ? waiter->name : NULL);

	if (outlook == NULL)
		return (struct wait){ 0 };
	if (job->waiting != NULL) {
		*waiter = waiter_of_queued(job->waiting, outlook->jobs);
		/* Slurm's reason is for the job as it stands, not for a change to it. */
		if (request != &job->request || job->submission.options.count > 0)
			waiter->reason = NULL;
	}
	waiter->request = request;
	waiter->estimate = estimate;
	const struct wait wait = wait_forecast(outlook, waiter);

	/* Slurm knows the new job's priority, and whom it may preempt. */
	if ((wait.cause == CAUSE_PRIORITY ||
		(wait.cause == CAUSE_RESOURCES && session->cluster.preempts)) &&
	    is_present(outlook, slurms_start))
		return (struct wait){ 0 };
	return wait;
}

bool
job_passes_with(const struct session *session, const struct job *job, const struct request *changed,
    const struct estimate *expected)
{
	struct trial trial = { .request = *changed };

	if (job->waiting != NULL || !cluster_has_plugins(&session->cluster))
		return true;
	/* --test-only cannot see what the probe saw. */
	if (job->basis == BASIS_PROBE)
		return job->changes.count == 0;
	job_try(session, job, &trial, 1);
	return trial.runnable && !findings_have(&trial.findings, FINDING_PLUGIN_UNSURE) &&
	    trial.estimate.items[0].partition == expected->items[0].partition &&
	    price_amount(&trial.estimate.price) == price_amount(&expected->price);
}

static const char *
way_out(const struct session *session, const struct job *job, const struct waiter *waiter,
    const struct wait *wait)
{
	const struct outlook *outlook = job_outlook(session, job, NULL);
	const struct remedies remedies = wait_remedies(outlook, waiter, wait, sbatch_vary);

	FOR_EACH (const struct remedy, remedy, &remedies) {
		const struct request changed = sbatch_vary(&job->asked, &remedy->options);

		if (job_passes_with(session, job, &changed, &remedy->estimate))
			return text_format("; %s would %s%s%s", options_as_flags(&remedy->options),
			    outlook->jobs != NULL ? "start it now" : "avoid that",
			    remedy->effect != NULL ? ", but " : "",
			    remedy->effect != NULL ? remedy->effect : "");
	}
	return "";
}

void
job_forecast(const struct session *session, struct job *job, bool advises)
{
	struct waiter waiter;

	if (!job->plain || (!job->runnable && job->waiting == NULL))
		return;
	/* Where Slurm has taken a job that the model would refuse, the model has no more to say. */
	struct estimate estimate = job->estimate;

	estimate.obstacles.count = 0;
	const struct wait wait =
	    job_wait(session, job, &job->request, &estimate, job->expected_start, &waiter);
	const struct place place = BLAME(job->request.items, FIELD_DEPENDENCY)->place;

	if (wait.for_ever) {
		findings_add(&job->findings, FINDING_DEPENDENCY_NEVER, place, "%s", wait.summary);
		job->runnable = false;
		job->expected_start = NULL;
	}
	if (!job->runnable)
		return;
	if (waiter.dependency != NULL && job->waiting == NULL && !job->inquiry->wants_start)
		findings_add(&job->findings, FINDING_JOB_WAITS, place,
		    "the job waits until its dependency is met; --start looks whether it can be");
	if (wait.summary == NULL)
		return;
	/* --test-only looks at nodes alone: not at limits, licences or dependencies. */
	if (is_present(job_outlook(session, job, NULL), job->expected_start))
		job->expected_start = NULL;
	job->wait_cause = cause_name(wait.cause);
	job->wait_text = text_format("the job %s%s: %s%s",
	    job->waiting != NULL ? "waits" : "would wait", cause_phrase(wait.cause), wait.summary,
	    advises && wait.cause != CAUSE_BEGIN ? way_out(session, job, &waiter, &wait) : "");
	/* Placement has warned of that already, with less to say. */
	FOR_EACH (struct finding, finding, &job->findings)
		if (finding->kind == FINDING_NODES_DOWN && wait.cause == CAUSE_NODES_DOWN) {
			finding->text = job->wait_text;
			return;
		}
	findings_add(&job->findings, FINDING_JOB_WAITS, NOWHERE, "%s", job->wait_text);
}
