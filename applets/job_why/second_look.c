#include <inttypes.h>

#include "core/wait/words.h"
#include "job_why/answer.h"
#include "slurm/jobs/priority.h"
#include "slurm/sbatch/test_only.h"

/* So many answers get the factors of their priority, and so many changes are put to a plug-in. */
#define PRIORITY_LIMIT 50
#define PLUGIN_CALL_LIMIT 9

static const char *
number_of(const struct known_job *job)
{
	return text_format("%" PRIu32, job->number);
}

static void
tell_factors(struct answer *answer, const struct known_job *self, const struct map *factors)
{
	const struct job_list *ahead = &answer->wait.blockers;
	const char *own = map_get(factors, number_of(self));
	const char *others = ahead->count > 0 ? map_get(factors, number_of(ahead->items[0])) : NULL;

	wait_add_detail(&answer->wait, "Its own priority is %" PRIu32 "%s%s.", self->priority,
	    own != NULL ? ": " : "", own != NULL ? own : "");
	if (others != NULL)
		wait_add_detail(&answer->wait, "That of job %s is made of %s.",
		    known_job_id(ahead->items[0]), others);
	if (ahead->count > 0 && ahead->items[0]->priority == self->priority)
		wait_add_detail(
		    &answer->wait, "Of jobs with equal priority, the older goes first.");
}

void
answers_add_priorities(
    const struct session *session, const struct queue_facts *facts, const struct answers *answers)
{
	struct answers behind = { 0 };
	struct strings numbers = { 0 };

	for (size_t i = 0; i < answers->count && behind.count < PRIORITY_LIMIT; i++) {
		struct answer *answer = answers->items[i];
		const struct known_job *self =
		    known_jobs_find(&facts->known, answer->jobs.items[0]->number);

		if (answer->wait.cause != CAUSE_PRIORITY || self == NULL)
			continue;
		*PUSH(&behind) = answer;
		strings_add(&numbers, number_of(self));
		if (answer->wait.blockers.count > 0)
			strings_add_unique(&numbers, number_of(answer->wait.blockers.items[0]));
	}
	if (behind.count == 0)
		return;
	const struct map factors = priority_factors_read(&session->slurm, &numbers);

	for (size_t i = 0; i < behind.count; i++)
		tell_factors(behind.items[i],
		    known_jobs_find(&facts->known, behind.items[i]->jobs.items[0]->number),
		    &factors);
}

static struct process *
try_fix(const struct session *session, const struct waiting_job *job, const struct fix *fix)
{
	struct submission *submission = allocate(1, sizeof(*submission));
	struct request asked;

	submission->options = job->options;
	strings_add(&submission->options, text_format("--job-name=%s", job->name));
	if (session->slurm.cluster != NULL)
		strings_add(
		    &submission->options, text_format("--clusters=%s", session->slurm.cluster));
	sbatch_read(submission, &asked, &(struct findings){ 0 });
	struct request wanted = remedy_base(&asked);

	wanted = sbatch_vary(&wanted, &fix->options);
	return test_only_call(submission, &asked, &wanted);
}

static void
drop_refused_fixes(struct answer *answer, struct process *const *calls)
{
	size_t kept = 0;

	answer->passed_plugins = true;
	for (size_t i = 0; i < answer->fixes.count; i++) {
		const struct test_only told = test_only_read(calls[i]);

		answer->passed_plugins &= told.error == NULL;
		if (told.error != NULL ||
		    (!told.is_refused &&
			text_equal(told.partition, answer->fixes.items[i].partition)))
			answer->fixes.items[kept++] = answer->fixes.items[i];
	}
	answer->fixes.count = kept;
}

/* A site's plug-in may refuse a change that every limit allows. Only one's own jobs can be tried.
 */
void
answers_try_plugins(const struct session *session, const struct answers *answers)
{
	const char *caller = slurm_user();
	struct answers tried = { 0 };
	struct calls calls = { 0 };

	for (size_t i = 0; session->config.settings.test_only && i < answers->count; i++) {
		struct answer *answer = answers->items[i];

		if (answer->passed_plugins || !text_equal(answer->jobs.items[0]->user, caller) ||
		    calls.count + answer->fixes.count > PLUGIN_CALL_LIMIT)
			continue;
		*PUSH(&tried) = answer;
		FOR_EACH (const struct fix, fix, &answer->fixes)
			*PUSH(&calls) = try_fix(session, answer->jobs.items[0], fix);
	}
	slurm_run_all(&session->slurm, calls.items, calls.count);
	for (size_t i = 0, first = 0; calls.count > 0 && i < tried.count; i++) {
		const size_t count = tried.items[i]->fixes.count;

		drop_refused_fixes(tried.items[i], calls.items + first);
		first += count;
	}
}
