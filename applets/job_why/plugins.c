/* Puts the changes that are to be offered to the site's plug-ins. */
#include "job_why/answer.h"
#include "slurm/sbatch/test_only.h"

#define PLUGIN_CALL_LIMIT 9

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
