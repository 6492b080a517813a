/* Puts a job and its cluster together. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "job_estimate/job.h"
#include "slurm/cluster/reservation.h"

static const char *
cluster_of(struct job *job)
{
	const struct setting *setting = &job->request.items[0].settings[FIELD_CLUSTERS];
	const struct strings names = text_split(setting->text, ",");

	if (names.count > 1)
		findings_add(&job->findings, FINDING_SEVERAL_CLUSTERS, setting->place,
		    "Slurm picks the cluster that can start the job first; this price is for %s",
		    names.items[0]);
	return names.count > 0 && !text_equal_nocase(names.items[0], "all") ? names.items[0] : NULL;
}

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

static void
read_cluster(struct session *session, const struct job *job, const char *name, bool again)
{
	struct live_query query = {
		.partitions = true, .nodes = true, .accounts = true, .user = job->user
	};
	struct reservation_reader reader = { 0 };
	bool names_reservation = false;
	struct cluster *cluster = &session->cluster;

	FOR_EACH (const struct component, component, &job->request) {
		query.licenses |= is_given(component, FIELD_LICENSES);
		names_reservation |= is_given(component, FIELD_RESERVATION);
	}
	if (!again && cluster->partitions.count > 0 &&
	    (!cluster_is_from_slurm(cluster) ||
		(text_equal(name, session->slurm.cluster) &&
		    text_equal(job->user, session->user_read) && !query.licenses &&
		    !names_reservation)))
		return;
	session->slurm.cluster = name;
	session->user_read = job->user;
	if (names_reservation)
		*PUSH(&query.also) = reservation_call(&session->slurm, &reader);
	session_read_cluster(session, &query);
	if (!names_reservation || !cluster_is_from_slurm(cluster))
		return;
	const char *error = reservation_finish(&reader, query.also.items[0]);

	if (error != NULL)
		fail(STATUS_NO_SLURM, "%s", error);
	cluster->reservations = memcpy(allocate(1, sizeof(reader.reservations)),
	    &reader.reservations, sizeof(reader.reservations));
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

void
job_assess(struct session *session, struct job *job)
{
	const size_t earlier_findings = job->findings.count;
	struct findings findings = { 0 };

	job->plain = job->waiting != NULL
	    ? waiting_job_request(
		  job->waiting, &job->submission.options, NULL, &job->request, &job->findings)
	    : sbatch_read(&job->submission, &job->request, &job->findings);
	job_restore_lines(job, earlier_findings);
	job->findings_of_reading = job->findings.count;
	if (!job->plain)
		return;
	job->user = user_of(job);
	const char *name = cluster_of(job);

	read_cluster(session, job, name, false);
	if (job->waiting != NULL) {
		job->findings.count = earlier_findings;
		waiting_job_request(job->waiting, &job->submission.options, &session->cluster,
		    &job->request, &job->findings);
	}
	job_check(
	    &session->cluster, &session->config.units, &job->request, &job->estimate, &findings);
	if (may_be_outdated(session, &findings)) {
		session->slurm.refresh = true;
		read_cluster(session, job, name, true);
		findings = (struct findings){ 0 };
		job_check(&session->cluster, &session->config.units, &job->request, &job->estimate,
		    &findings);
	}
	FOR_EACH (const struct finding, finding, &findings)
		*PUSH(&job->findings) = *finding;
	check_nodes_shown(job);
	job->runnable = findings_count(&job->findings, LEVEL_ERROR) == 0;
}
