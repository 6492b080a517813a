/*
 * When Slurm itself is asked about a job. A site's job_submit or cli_filter plug-in is a program
 * that no client shows, so where there is one, each job is put to it with --test-only. That takes
 * the controller's write lock and a job id, so one run of ours makes only so many such calls.
 */
#include <string.h>
#include <unistd.h>

#include "job_estimate/job.h"

#define TEST_ONLY_LIMIT 32
#define TEST_ONLY_AT_ONCE 8

/* sbatch would stop at a fault in the script, and takes --uid only from root. */
static bool
can_be_put_to_slurm(const struct session *session, const struct job *job)
{
	const struct findings of_reading = { .items = job->findings.items,
		.count = job->findings_of_reading };

	return session->options->site == NULL && job->waiting == NULL &&
	    findings_count(&of_reading, LEVEL_ERROR) == 0 && (job->user == NULL || getuid() == 0);
}

/* Only the controller knows by what name it sees this host. */
static bool
limits_submit_hosts(const struct cluster *cluster, const struct request *request)
{
	FOR_EACH (const struct component, component, request) {
		const char *names = is_given(component, FIELD_PARTITION)
		    ? text_of(component, FIELD_PARTITION)
		    : cluster->default_partition;

		FOR_EACH (const struct partition, partition, &cluster->partitions)
			if (partition->submit_hosts != NULL &&
			    text_list_has(names, partition->name))
				return true;
	}
	return false;
}

static bool
should_ask(const struct session *session, const struct job *job, const struct request *request)
{
	const struct cluster *cluster = &session->cluster;

	return can_be_put_to_slurm(session, job) && cluster_is_from_slurm(cluster) &&
	    (job->inquiry->wants_start ||
		(job->inquiry->asks_unbidden &&
		    (cluster_has_plugins(cluster) || limits_submit_hosts(cluster, request))));
}

/* Jobs that ask for the same share a call. NULL past the limit. `fresh` gets a call that is new. */
static const struct process *
call_for(const struct job *job, const struct request *request, struct calls *fresh)
{
	struct map *calls = &job->inquiry->calls;
	const char *key = handover_key(&job->submission, request);
	struct process *call = map_get(calls, key);

	if (call == NULL && calls->count < TEST_ONLY_LIMIT) {
		call = test_only_call(&job->submission, &job->asked, request);
		map_put(calls, key, call);
	}
	/* One that has run has its errors, if only as "". */
	for (size_t i = 0; call != NULL && i < fresh->count; i++)
		if (fresh->items[i] == call)
			return call;
	if (call != NULL && call->errors == NULL)
		*PUSH(fresh) = call;
	return call;
}

void
job_ask_early(const struct session *session, const struct job *job, const struct request *request,
    struct calls *beside)
{
	if (can_be_put_to_slurm(session, job) &&
	    (job->inquiry->wants_start || (job->inquiry->asks_unbidden && plugins_are_expected())))
		call_for(job, request, beside);
}

/* That plug-in lists every partition that is open to the user, and --test-only names just one. */
static void
warn_of_all_partitions(
    const struct cluster *cluster, const struct request *asked, struct trial *trial)
{
	if (trial->runnable && cluster->submit_plugins != NULL &&
	    strstr(cluster->submit_plugins, "all_partitions") != NULL &&
	    !is_given(asked->items, FIELD_PARTITION) && cluster->partitions.count > 1)
		findings_add(&trial->findings, FINDING_PLUGIN_UNSURE, NOWHERE,
		    "here a job that names no partition may run in any, at that one's price; set "
		    "--partition, or see them all with --compare");
}

static void
judge_by_call(const struct session *session, const struct job *job, const struct process *call,
    struct trial *trial)
{
	const struct request asked = trial->request;

	if (call == NULL) {
		trial_judge(session, NULL, trial);
		findings_add(&trial->findings, FINDING_PLUGIN_UNSURE, NOWHERE,
		    "Slurm was not asked about this job: one run asks about at most %d that differ",
		    TEST_ONLY_LIMIT);
		return;
	}
	const struct test_only answer = test_only_read(call);

	if (answer.error != NULL && job->inquiry->wants_start)
		fail(STATUS_NO_SLURM, "%s", answer.error);
	trial_judge(session, &answer, trial);
	warn_of_all_partitions(&session->cluster, &asked, trial);
	if (!job->inquiry->wants_start)
		trial->start = NULL;
}

void
job_try(const struct session *session, const struct job *job, struct trial *trials, size_t count)
{
	const struct process **calls = allocate(count, sizeof(const struct process *));
	struct calls fresh = { 0 };

	for (size_t i = 0; i < count; i++)
		if (should_ask(session, job, &trials[i].request))
			calls[i] = call_for(job, &trials[i].request, &fresh);
	for (size_t i = 0; i < fresh.count; i += TEST_ONLY_AT_ONCE)
		slurm_run_all(&session->slurm, fresh.items + i,
		    fresh.count - i < TEST_ONLY_AT_ONCE ? fresh.count - i : TEST_ONLY_AT_ONCE);
	for (size_t i = 0; i < count; i++) {
		if (should_ask(session, job, &trials[i].request))
			judge_by_call(session, job, calls[i], &trials[i]);
		else
			trial_judge(session, NULL, &trials[i]);
	}
}

void
job_note_plugins(const struct session *session, struct job *job)
{
	if (job->inquiry->has_noted || !cluster_has_plugins(&session->cluster) || !job->plain ||
	    job->basis == BASIS_PROBE || job->basis == BASIS_QUEUE ||
	    findings_have(&job->findings, FINDING_SLURM_REFUSES) ||
	    findings_have(&job->findings, FINDING_PLUGIN_UNSURE))
		return;
	job->inquiry->has_noted = true;
	findings_add(&job->findings, FINDING_PLUGIN_UNSEEN, NOWHERE, "%s; %s",
	    job->basis == BASIS_TEST_ONLY
		? "a site plug-in may also change the QOS, time, account or memory, which Slurm's "
		  "test does not show"
		: "a site plug-in may change or refuse the job, and Slurm was not asked",
	    "--probe submits it held, prices what Slurm made of it, and cancels it");
}

bool
job_can_be_probed(const struct session *session, const struct job *job)
{
	return can_be_put_to_slurm(session, job) && cluster_is_from_slurm(&session->cluster);
}
