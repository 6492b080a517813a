#include <inttypes.h>

#include "core/wait/words.h"
#include "job_why/answer.h"
#include "slurm/jobs/job_update.h"
#include "slurm/jobs/priority.h"
#include "slurm/jobs/waiter.h"
#include "slurm/sbatch/sbatch.h"
#include "slurm/sbatch/test_only.h"
#include "util/number.h"

/* So many answers get the factors of their priority. */
#define FACTORS_LIMIT 50

static const char *
copy_or_null(const char *text)
{
	return text != NULL ? text_copy(text) : NULL;
}

static struct strings
copy_strings(const struct strings *strings)
{
	struct strings copy = { 0 };

	for (size_t i = 0; i < strings->count; i++)
		strings_add(&copy, text_copy(strings->items[i]));
	return copy;
}

/* Copies it out of the arena that it was worked out in. */
static void
keep(struct answer *answer, const struct wait *wait, const struct remedies *remedies)
{
	answer->wait = (struct wait){ .summary = text_copy(wait->summary),
		.cause = wait->cause,
		.for_ever = wait->for_ever,
		.details = copy_strings(&wait->details) };
	for (size_t i = 0; i < wait->blockers.count; i++)
		*PUSH(&answer->wait.blockers) = wait->blockers.items[i];
	FOR_EACH (const struct remedy, remedy, remedies)
		*PUSH(&answer->fixes) =
		    (struct fix){ copy_strings(&remedy->options), job_update_settings(remedy),
			    copy_or_null(remedy->effect), remedy->estimate.items->partition->name };
}

/* Of an array, one task is judged: they start one by one. */
static void
work_out(const struct outlook *outlook, struct answer *answer)
{
	struct arena scratch = { 0 }, *lasting = arena_enter(&scratch);
	struct waiting_job task = *answer->jobs.items[0];
	struct findings findings = { 0 };
	struct estimate estimate = { 0 };
	struct request request;

	task.indexes = NULL;
	if (waiting_job_request(&task, NULL, outlook->cluster, &request, &findings))
		job_check(outlook->cluster, outlook->units, &request, &estimate, &findings);
	struct waiter waiter = waiter_of_queued(&task, outlook->jobs);

	waiter.request = &request;
	waiter.estimate = &estimate;
	const struct wait wait = wait_forecast(outlook, &waiter);
	const struct remedies remedies = answer->was_searched
	    ? wait_remedies(outlook, &waiter, &wait, sbatch_vary)
	    : (struct remedies){ 0 };

	arena_enter(lasting);
	keep(answer, &wait, &remedies);
	arena_release(&scratch);
}

static void
tell_factors(struct wait *wait, const struct known_job *self, const struct process *factors)
{
	const struct known_job *ahead = wait->blockers.count > 0 ? wait->blockers.items[0] : NULL;
	const char *own = priority_factors_of(factors, self->number);
	const char *others = ahead != NULL ? priority_factors_of(factors, ahead->number) : NULL;

	wait_add_detail(wait, "Its own priority is %" PRIu32 "%s%s.", self->priority,
	    own != NULL ? ": " : "", own != NULL ? own : "");
	if (others != NULL)
		wait_add_detail(wait, "That of job %s is made of %s.", known_job_id(ahead), others);
	if (ahead != NULL && ahead->priority == self->priority)
		wait_add_detail(wait, "Of jobs with equal priority, the older goes first.");
}

/* Jobs that ask for the same share their options, so that address stands for the request. */
static struct answer *
answer_for(struct answers *answers, struct map *by_likeness, const struct waiting_job *job,
    const struct waiter *waiter)
{
	struct strbuf likeness = { 0 };

	strbuf_format(&likeness, "%p %s %s %s %s %lld", (const void *)job->options.items, job->user,
	    waiter->reason, job->dependency != NULL ? job->dependency : "",
	    job->dependency != NULL && strstr(job->dependency, "singleton") != NULL ? job->name
										    : "",
	    (long long)(text_equal(waiter->reason, "JobArrayTaskLimit") ? job->array
									: waiter->begin));
	if (job->dependency != NULL && strstr(job->dependency, "aftercorr") != NULL)
		strbuf_add(&likeness, job->id);
	struct answer *answer = map_get(by_likeness, likeness.text);

	if (answer == NULL) {
		*PUSH(answers) = answer = allocate(1, sizeof(*answer));
		answer->reason = waiter->reason;
		map_put(by_likeness, strbuf_finish(&likeness), answer);
	}
	strbuf_release(&likeness);
	return answer;
}

static int
compare_jobs(const void *one, const void *other)
{
	const struct waiting_job *first = one, *second = other;

	return (first->number > second->number) - (first->number < second->number);
}

struct answers
answers_make(struct session *session, const struct queue_facts *facts, int64_t now)
{
	const struct outlook outlook =
	    outlook_make(&session->cluster, &session->config.units, &facts->known, now);
	struct answers answers = { 0 };
	struct map by_likeness = { 0 };
	size_t searched = 0, behind = 0;

	SORT(&facts->asked, compare_jobs);
	FOR_EACH (const struct waiting_job, job, &facts->asked) {
		if (job->options.count == 0)
			continue;
		const struct waiter waiter = waiter_of_queued(job, &facts->known);
		struct answer *answer = answer_for(&answers, &by_likeness, job, &waiter);

		*PUSH(&answer->jobs) = job;
	}
	for (size_t i = 0; i < answers.count; i++) {
		struct answer *answer = answers.items[i];
		const struct waiting_job *job = answer->jobs.items[0];

		session->cluster.accounts.user = job->user;
		answer->was_searched = text_equal(job->user, facts->query.user) &&
		    job->dependency == NULL && searched++ < REMEDY_LIMIT;
		answer->passed_plugins = !cluster_has_plugins(&session->cluster);
		work_out(&outlook, answer);
		const struct known_job *self = known_jobs_find(&facts->known, job->number);

		if (answer->wait.cause == CAUSE_PRIORITY && self != NULL &&
		    behind++ < FACTORS_LIMIT)
			tell_factors(&answer->wait, self, facts->factors);
	}
	return answers;
}

bool
answers_may_be_outdated(const struct session *session, const struct answers *answers)
{
	for (size_t i = 0; i < answers->count; i++)
		if (answers->items[i]->wait.for_ever &&
		    answers->items[i]->wait.cause != CAUSE_DEPENDENCY)
			return session->cluster.accounts.cached;
	return false;
}
