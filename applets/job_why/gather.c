#include "job_why/gather.h"
#include "slurm/jobs/known_jobs.h"
#include "slurm/jobs/priority.h"

/* Whose jobs they are is known only once they are read, so another's cost a second round. */
static void
read_for_owners(struct session *session, struct live_query *query, const struct waiting_jobs *jobs)
{
	const char *first = NULL;

	FOR_EACH (const struct waiting_job, job, jobs) {
		if (job->options.count == 0)
			continue;
		first = first != NULL ? first : job->user;
		query->all_users |= !text_equal(job->user, first);
	}
	if (first == NULL || (text_equal(first, query->user) && !query->all_users))
		return;
	query->user = first;
	session_ask_slurm(session, query);
}

struct queue_facts
gather_queue_facts(struct session *session, const struct strings *ids, const char *user)
{
	struct live_query query = { .partitions = true,
		.nodes = true,
		.licenses = true,
		.reservations = true,
		.accounts = true,
		.user = user != NULL ? user : slurm_user() };
	struct waiting_query wanted = { .ids = *ids };
	struct queue_facts facts = { 0 };

	if (query.user == NULL)
		fail(STATUS_BAD_INPUT, "your login name is not known; give it with --user");
	if (ids->count == 0)
		strings_add(&wanted.users, query.user);
	struct process *details = waiting_jobs_call(&session->slurm, &wanted);
	struct process *listing = known_jobs_call(&session->slurm);

	*PUSH(&query.also) = details;
	*PUSH(&query.also) = listing;
	*PUSH(&query.also) = facts.factors = priority_factors_call(&session->slurm);
	session_ask_slurm(session, &query);
	const char *error = waiting_jobs_finish(details, &facts.asked);

	if (error != NULL || (error = known_jobs_finish(listing, NULL, &facts.known)) != NULL)
		fail(STATUS_NO_SLURM, "%s", error);
	query.also.count = 0;
	read_for_owners(session, &query, &facts.asked);
	facts.query = query;
	return facts;
}
