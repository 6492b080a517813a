/* Puts a job and its cluster together. */
#include <inttypes.h>
#include <unistd.h>

#include "job_estimate/job.h"

/* NULL for the caller. */
static const char *
user_of(struct job *job)
{
	const struct setting *setting = &job->request.items[0].settings[FIELD_USER];

	if (setting->text == NULL)
		return job->user;
	const char *name = slurm_user_name(setting->text);

	if (name == NULL)
		refuse(&job->findings, FINDING_BAD_VALUE, setting, "%s: there is no such user",
		    setting->spelling);
	else if (getuid() != 0)
		findings_add(&job->findings, FINDING_OTHER_USER, setting->place,
		    "sbatch takes --uid only from root; this is the price for %s", name);
	return name;
}

static bool
is_read(const struct session *session, const struct job *job, const char *name, bool licenses)
{
	const struct cluster *cluster = &session->cluster;

	return cluster->partitions.count > 0 &&
	    (!cluster_is_from_slurm(cluster) ||
		(text_equal(name, session->slurm.cluster) &&
		    text_equal(job->user, session->user_read) &&
		    (cluster->licenses_known || !licenses)));
}

static struct live_query
query_for(const struct job *job)
{
	struct live_query query = { .partitions = true,
		.nodes = true,
		.accounts = true,
		.reservations = true,
		.user = job->user };

	FOR_EACH (const struct component, component, &job->request)
		query.licenses |= is_given(component, FIELD_LICENSES);
	return query;
}

/* Returns an error text if the cluster may fail; else it exits. */
static const char *
read_cluster(struct session *session, const struct job *job, const char *name, bool may_fail)
{
	struct live_query query = query_for(job);

	session->slurm.cluster = name;
	session->user_read = job->user;
	job_ask_early(session, job, &job->request, &query.also);
	if (may_fail)
		return session_try_slurm(session, &query);
	session_read_cluster(session, &query);
	return NULL;
}

/* A job is not refused on the word of the cache, which cannot tell of a QOS just granted. */
static bool
may_be_outdated(const struct session *session, const struct findings *findings)
{
	FOR_EACH (const struct finding, finding, findings)
		if (finding->level == LEVEL_ERROR &&
		    text_list_has("qos-not-allowed,partition-closed,accounting-limit,funds-short,"
				  "funds-refused",
			finding_id(finding->kind)))
			return session->cluster.accounts.cached;
	return false;
}

/* Slurm hides nodes under PrivateData, and cloud nodes while they are off. */
static void
check_nodes_shown(struct job *job)
{
	FOR_EACH (const struct job_part, part, &job->estimate) {
		const int64_t shown =
		    part->partition != NULL ? partition_node_count(part->partition) : 0;

		if (part->partition == NULL || shown >= part->partition->stated_nodes)
			continue;
		if (shown == 0)
			fail(STATUS_NO_SLURM,
			    "Slurm shows none of the nodes of partition %s; to price on them, give "
			    "--site with a file that describes them",
			    part->partition->name);
		findings_add(&job->findings, FINDING_NODES_HIDDEN, NOWHERE,
		    "Slurm shows only %" PRId64 " of the %" PRId64
		    " nodes of partition %s, and the answer is for those",
		    shown, part->partition->stated_nodes, part->partition->name);
	}
}

static struct trial
try_job(const struct session *session, const struct job *job)
{
	struct trial trial = { .request = job->request };

	if (job->inquiry->probes && job_can_be_probed(session, job)) {
		struct trial tested = trial;

		job_probe(session, job, &trial);
		if (job->inquiry->wants_start && trial.runnable) {
			job_try(session, job, &tested, 1);
			trial.start = tested.start;
		}
	} else {
		job_try(session, job, &trial, 1);
	}
	return trial;
}

/* sbatch has then shown that a plug-in of the site's adds the option. */
static void
forget_unknown_options(struct job *job)
{
	struct findings kept = { 0 };

	for (size_t i = 0; i < job->findings.count; i++)
		if (job->findings.items[i].kind != FINDING_UNKNOWN_OPTION)
			*PUSH(&kept) = job->findings.items[i];
	job->findings_of_reading -= job->findings.count - kept.count;
	job->findings = kept;
}

static void
take_trial(const struct trial *trial, struct job *job)
{
	if (trial->basis != BASIS_MODEL && !findings_have(&trial->findings, FINDING_SLURM_REFUSES))
		forget_unknown_options(job);
	FOR_EACH (const struct finding, finding, &trial->findings)
		*PUSH(&job->findings) = *finding;
	job->request = trial->request;
	job->estimate = trial->estimate;
	job->basis = job->waiting != NULL ? BASIS_QUEUE : trial->basis;
	job->changes = trial->changes;
	check_nodes_shown(job);
	job->runnable = findings_count(&job->findings, LEVEL_ERROR) == 0;
	job->expected_start = job->runnable ? trial->start : NULL;
}

/* Slurm is to be asked about this one cluster, of several that the job names. */
static void
name_one_cluster(struct job *job, const char *name)
{
	struct request request = { .script = job->request.script,
		.dated_options = job->request.dated_options };

	FOR_EACH (const struct component, component, &job->request) {
		struct component *copy = PUSH(&request);

		*copy = *component;
		copy->settings[FIELD_CLUSTERS].spelling = text_format("--clusters=%s", name);
		copy->settings[FIELD_CLUSTERS].text = name;
	}
	job->request = request;
}

const char *
job_assess_on(struct session *session, const char *name, bool is_one_of_several, struct job *job)
{
	const char *error = NULL;

	if (is_one_of_several)
		name_one_cluster(job, name);
	if (!is_read(session, job, name, query_for(job).licenses))
		error = read_cluster(session, job, name, is_one_of_several);
	if (error != NULL)
		return error;
	FOR_EACH (const struct component, component, &job->request)
		if (is_given(component, FIELD_RESERVATION) &&
		    session->cluster.reservations == NULL &&
		    cluster_is_from_slurm(&session->cluster))
			fail(STATUS_NO_SLURM, "%s", session->cluster.use_error);
	if (job->waiting != NULL) {
		struct findings findings = { 0 };

		waiting_job_request(job->waiting, &job->submission.options, &session->cluster,
		    &job->request, &findings);
		FOR_EACH (const struct finding, finding, &findings)
			if (finding->kind == FINDING_DEFAULT_MEMORY)
				*PUSH(&job->findings) = *finding;
	}
	struct trial trial = try_job(session, job);

	if (may_be_outdated(session, &trial.findings)) {
		session->slurm.refresh = true;
		if ((error = read_cluster(session, job, name, is_one_of_several)) != NULL)
			return error;
		trial = try_job(session, job);
	}
	take_trial(&trial, job);
	return NULL;
}

void
job_assess(struct session *session, struct job *job)
{
	const size_t earlier_findings = job->findings.count;

	job->plain = job->waiting != NULL
	    ? waiting_job_request(
		  job->waiting, &job->submission.options, NULL, &job->request, &job->findings)
	    : sbatch_read(&job->submission, &job->request, &job->findings);
	job_restore_lines(job, earlier_findings);
	job->findings_of_reading = job->findings.count;
	job->asked = job->request;
	if (!job->plain)
		return;
	job->user = user_of(job);
	const struct setting *setting =
	    &job->request.items[job->waiting != NULL ? job->request.count - 1 : 0]
		 .settings[FIELD_CLUSTERS];
	const struct strings names = clusters_named(session, setting->text);

	if (names.count > 1 && session->options->site == NULL) {
		job_assess_on_each(session, &names, job);
		return;
	}
	if (names.count > 1)
		findings_add(&job->findings, FINDING_SEVERAL_CLUSTERS, setting->place,
		    "Slurm picks the cluster that can start the job first; this price is for %s",
		    names.items[0]);
	job_assess_on(session, names.count > 0 ? names.items[0] : NULL, false, job);
}
