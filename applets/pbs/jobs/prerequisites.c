#include "pbs/jobs/prerequisites.h"
#include "pbs/jobs/lookup.h"

/* The jobs whose outcome matters, each with its type of dependency as its text. */
static struct pbs_targets
prerequisites_of(const char *dependency)
{
	const struct strings clauses = text_split(dependency, ",");
	struct pbs_targets targets = { 0 };

	for (size_t i = 0; i < clauses.count; i++) {
		const struct strings words = text_split(clauses.items[i], ":");
		struct pbs_target target;

		for (size_t j = 1; j < words.count; j++) {
			if (text_list_has("afterok,afternotok", words.items[0]) &&
			    pbs_target_parse(words.items[j], &target)) {
				target.text = words.items[0];
				*PUSH(&targets) = target;
			}
		}
	}
	return targets;
}

static bool
has_succeeded(const struct pbs_queued *queued)
{
	for (size_t i = 0; i < queued->records.count; i++)
		if (pbs_exit_status(queued->records.items[i]->job, PBS_TORQUE) != 0)
			return false;
	return true;
}

const char *
pbs_find_lacking_prerequisite(
    const struct slurm *slurm, const char *dependency, const char **lacking)
{
	const struct pbs_targets targets = prerequisites_of(dependency);
	const struct queue_query query = { .numbers = pbs_targets_numbers(&targets),
		.ended = true };
	struct pbs_targets forgotten = { 0 };
	struct pbs_lookup lookup = { 0 };
	struct pbs_queued queued;

	*lacking = NULL;
	/* If the controller does not answer, sbatch will say so. */
	if (targets.count == 0 || pbs_lookup_read_queue(slurm, query, &lookup) != NULL)
		return NULL;
	FOR_EACH (const struct pbs_target, target, &targets)
		if (!pbs_lookup_find(&lookup, target, &queued))
			*PUSH(&forgotten) = *target;
	const struct strings numbers = pbs_targets_numbers(&forgotten);
	const char *error = pbs_lookup_read_history(slurm, &numbers, false, &lookup);

	if (error != NULL)
		return error;
	FOR_EACH (const struct pbs_target, target, &forgotten) {
		const char *id = pbs_job_id_format(&target->id, NULL);

		if (!pbs_lookup_find(&lookup, target, &queued))
			*lacking = text_format("%s (in depend=%s)", id, target->text);
		else if (has_succeeded(&queued) != text_equal_nocase(target->text, "afterok"))
			*lacking =
			    text_format("%s (it has ended, and not as %s asks)", id, target->text);
	}
	return NULL;
}
