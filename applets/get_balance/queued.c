#include <math.h>

#include "core/billing/spending.h"
#include "core/estimate/estimate.h"
#include "core/values/array.h"
#include "get_balance/queued.h"
#include "slurm/jobs/waiting_job.h"
#include "util/number.h"

/* One component of one task. */
struct priced_part {
	const char *account, *partition;
	const struct qos *qos, *partition_qos;
	struct tres minutes;
};

struct priced_job {
	VECTOR(struct priced_part);
	bool known;
};

struct pricer {
	const struct cluster *cluster;
	struct map prices, associations;
};

static struct priced_part
keep_part(const struct accounts *accounts, const struct job_part *part, const char *account)
{
	const double minutes = part->minutes == UNLIMITED ? INFINITY : (double)part->minutes;
	/* Where the factor is not known, the part's QOS is a copy that will not last. */
	const struct qos *qos = accounts_find_qos(accounts, part->qos_name);
	struct priced_part kept = { text_copy(part->account != NULL ? part->account : account),
		part->partition != NULL ? part->partition->name : "", qos, part->partition_qos,
		.minutes = { 0 } };
	struct tres counted = part->counted;

	if (part->placed)
		*PUSH(&counted) = (struct tres_item){ WALL_POOL, 1 };
	FOR_EACH (const struct tres_item, item, &counted) {
		const double rate = usage_per_minute(&part->counted, part->qos, item->name);

		if (rate > 0)
			tres_set(&kept.minutes, text_copy(item->name), rate * minutes);
	}
	return kept;
}

/* Slurm has accepted the job and settled its account, QOS and time, so who owns it plays no part.
 */
static struct priced_job *
price_task(const struct cluster *cluster, struct waiting_job job)
{
	struct priced_job *priced = allocate(1, sizeof(*priced));
	struct cluster open = *cluster;
	struct findings ignored = { 0 };
	struct estimate estimate = { 0 };
	struct request request;
	struct arena scratch = { 0 };
	struct arena *outer = arena_enter(&scratch);

	job.indexes = NULL;
	open.accounts.user = job.user;
	open.user_is_root = true;
	if (waiting_job_request(&job, NULL, &open, &request, &ignored))
		estimate = estimate_job(&open, &request, &ignored);
	arena_enter(outer);
	priced->known = estimate.priced;
	FOR_EACH (const struct job_part, part, &estimate) {
		*PUSH(priced) = keep_part(&cluster->accounts, part, job.account);
		priced->known &= part->qos == NULL || !isnan(part->qos->usage_factor);
	}
	if (estimate.count == 0)
		*PUSH(priced) = keep_part(&cluster->accounts, &(struct job_part){ 0 }, job.account);
	arena_release(&scratch);
	return priced;
}

/* The user's own, if it was read; else the account's, where the charge ends up too. */
static const struct association *
association_of(struct pricer *pricer, const char *user, const struct priced_part *part)
{
	struct accounts theirs = pricer->cluster->accounts;
	const char *key = text_format("%s|%s|%s", user, part->account, part->partition);
	const struct association **found = map_get(&pricer->associations, key);

	if (found != NULL)
		return *found;
	theirs.user = user;
	map_put(&pricer->associations, key, found = allocate(1, sizeof(*found)));
	*found = accounts_find_association(&theirs, part->account, part->partition);
	if (*found == NULL)
		*found = accounts_find_account(&theirs, part->account);
	return *found;
}

static double
task_count(const struct waiting_job *job)
{
	struct array array;

	return job->indexes != NULL && array_parse(job->indexes, &array) == NULL
	    ? (double)array.tasks
	    : 1;
}

static void
add_job(struct backlog *backlog, struct pricer *pricer, const struct waiting_job *job)
{
	/* Jobs that ask for the same share their options, and are priced once. */
	const char *key = text_format("%p", (const void *)job->options.items);
	struct priced_job *priced = map_get(&pricer->prices, key);
	const double tasks = task_count(job);

	if (priced == NULL)
		map_put(&pricer->prices, key, priced = price_task(pricer->cluster, *job));
	FOR_EACH (const struct priced_part, part, priced) {
		const struct job_account charged_to = { association_of(pricer, job->user, part),
			part->qos, part->partition_qos };
		struct backlog_share share = { .jobs = part == priced->items ? tasks : 0 };

		share.unpriced = priced->known ? 0 : share.jobs;
		tres_add_all(&share.minutes, &part->minutes, tasks);
		backlog_add(backlog, &pricer->cluster->accounts, &charged_to, &share);
	}
}

const struct backlog *
backlog_read(const struct session *session)
{
	struct backlog *backlog = allocate(1, sizeof(*backlog));
	struct pricer pricer = { .cluster = &session->cluster };
	struct waiting_jobs jobs;
	const char *error = waiting_jobs_read(&session->slurm, &(struct waiting_query){ 0 }, &jobs);

	if (error != NULL)
		fail(STATUS_NO_SLURM, "%s", error);
	backlog->incomplete = cluster_hides(pricer.cluster, "jobs");
	FOR_EACH (const struct waiting_job, job, &jobs)
		if (job->account != NULL && !text_equal(job->reason, "DependencyNeverSatisfied"))
			add_job(backlog, &pricer, job);
	return backlog;
}
