#include <inttypes.h>

#include "pbs/jobs/lookup.h"
#include "pbs/jobs/prerequisites.h"
#include "pbs/translate/translate.h"

/* The jobs of a dependency, each with its type as its text. */
static struct pbs_targets
targets_of(const char *dependency)
{
	const struct strings clauses = text_split(dependency, ",");
	struct pbs_targets targets = { 0 };

	for (size_t i = 0; i < clauses.count; i++) {
		const struct strings words = text_split(clauses.items[i], ":");
		struct pbs_target target;

		for (size_t j = 1; j < words.count; j++) {
			if (pbs_target_parse(words.items[j], &target)) {
				target.text = words.items[0];
				*PUSH(&targets) = target;
			}
		}
	}
	return targets;
}

static bool
needs_outcome(const struct pbs_target *target)
{
	return text_list_has("afterok,afternotok", target->text);
}

static bool
has_succeeded(const struct pbs_queued *queued)
{
	for (size_t i = 0; i < queued->records.count; i++)
		if (!text_equal(queued->records.items[i]->job->state, "COMPLETED"))
			return false;
	return true;
}

/* Why the job will never meet the dependency, or NULL. Without history, any old job may be real. */
static const char *
why_unmet(const struct pbs_lookup *lookup, const struct pbs_target *target, bool has_history)
{
	const char *id = pbs_job_id_format(&target->id, NULL);
	struct pbs_queued queued;

	if (!pbs_lookup_find(lookup, target, &queued))
		return has_history || needs_outcome(target)
		    ? text_format("job %s, in depend=%s, is unknown", id, target->text)
		    : NULL;
	if (needs_outcome(target) && pbs_queued_has_ended(&queued) &&
	    has_succeeded(&queued) != text_equal(target->text, "afterok"))
		return text_format("job %s has ended, and not as depend=%s asks", id, target->text);
	return NULL;
}

const char *
pbs_check_prerequisites(
    const struct slurm *slurm, const char *dependency, struct pbs_prerequisites *prerequisites)
{
	const struct pbs_targets targets = targets_of(dependency);
	const struct queue_query query = { .numbers = pbs_targets_numbers(&targets),
		.ended = true };
	struct pbs_targets forgotten = { 0 };
	struct strings open = { 0 };
	struct pbs_lookup lookup = { 0 };
	struct pbs_queued queued;
	const char *error = targets.count > 0 ? pbs_lookup_read_queue(slurm, query, &lookup) : NULL;

	*prerequisites = (struct pbs_prerequisites){ 0 };
	if (error != NULL)
		return error;
	FOR_EACH (const struct pbs_target, target, &targets) {
		if (pbs_lookup_find(&lookup, target, &queued))
			strings_add(&open,
			    text_format("%s:%s", target->text, pbs_job_id_for_slurm(&target->id)));
		else
			*PUSH(&forgotten) = *target;
	}
	const struct strings numbers = pbs_targets_numbers(&forgotten);

	error = pbs_lookup_read_history(slurm, &numbers, false, &lookup);
	FOR_EACH (const struct pbs_target, target, &forgotten)
		if (error != NULL && needs_outcome(target))
			return error;
	FOR_EACH (const struct pbs_target, target, &targets)
		if (prerequisites->unmet == NULL)
			prerequisites->unmet =
			    why_unmet(&lookup, target, error == NULL && !lookup.has_no_history);
	if (forgotten.count > 0)
		prerequisites->open = strings_join(&open, ",");
	return NULL;
}

/* squeue shows afterok:12_*(unfulfilled),afterany:13(failed). */
static struct strings
dependencies_of(const struct queued_job *job)
{
	struct strings clauses = text_split(job->dependency, ",");

	for (size_t i = 0; i < clauses.count; i++) {
		const char *clause = clauses.items[i], *whole_array = strstr(clause, "_*");

		clauses.items[i] = text_copy_bytes(clause,
		    whole_array != NULL ? (size_t)(whole_array - clause) : strcspn(clause, "("));
	}
	return clauses;
}

static const char *
add_follower(const struct slurm *slurm, const struct pbs_target *target, int64_t number)
{
	const char *id = pbs_job_id_for_slurm(&target->id);
	struct queue_query query = { .fields = QUEUE_SCHEDULING };
	struct pbs_lookup lookup = { 0 };
	struct pbs_queued queued;

	strings_add(&query.numbers, text_format("%" PRId64, target->id.number));
	const char *error = pbs_lookup_read_queue(slurm, query, &lookup);

	if (error != NULL || !pbs_lookup_find(&lookup, target, &queued))
		return error != NULL ? error : text_format("job %s is not in the queue", id);
	const struct queued_job *job = queued.records.items[0]->job;
	const int64_t awaited = pbs_awaited_count(job);
	struct strings clauses = dependencies_of(job);

	strings_add(&clauses, text_format("%s:%" PRId64, target->text, number));
	struct process *update =
	    slurm_call(slurm, "scontrol", "update", text_format("JobId=%s", id),
		text_format("Dependency=%s", strings_join(&clauses, ",")), NULL);

	if (awaited > 0)
		strings_add(
		    &update->argv, text_format("Comment=" DEPEND_ON_MARK "%" PRId64, awaited - 1));
	if (awaited == 1)
		strings_add(&update->argv, "StartTime=now");
	return slurm_run(slurm, update);
}

const char *
pbs_add_followers(const struct slurm *slurm, const char *followers, int64_t number)
{
	const struct pbs_targets targets = targets_of(followers);
	const char *error = NULL;

	for (size_t i = 0; i < targets.count && error == NULL; i++)
		error = add_follower(slurm, &targets.items[i], number);
	return error;
}
