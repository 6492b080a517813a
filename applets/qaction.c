#include <inttypes.h>
#include <string.h>

#include "qaction.h"

static const char *
slurm_name_of(const struct queued_job *job)
{
	if (job->indexes == NULL)
		return text_format(
		    "%" PRId64, job->het_leader != UNSET ? job->het_leader : job->number);
	return text_format(
	    job->members > 1 ? "%" PRId64 "_[%s]" : "%" PRId64 "_%s", job->array, job->indexes);
}

static void
choose(struct q_session *session, const struct q_action *action, const struct pbs_target *target,
    const struct pbs_queued *queued, struct strings *names)
{
	struct strings chosen = { 0 };
	bool is_for_all = true;

	if (pbs_queued_has_ended(queued)) {
		q_complain(session,
		    session->dialect == PBS_TORQUE ? FAULT_BAD_STATE : FAULT_FINISHED,
		    target->text);
		return;
	}
	for (size_t i = 0; i < queued->records.count; i++) {
		const struct queued_job *job = queued->records.items[i]->job;

		if (job->phase != PHASE_ENDED && (action->applies == NULL || action->applies(job)))
			strings_add(&chosen, slurm_name_of(job));
		else
			is_for_all = false;
	}
	if (chosen.count == 0)
		q_complain(session, FAULT_BAD_STATE, target->text);
	else if (!queued->is_part && (is_for_all || action->takes_whole_array))
		strings_add(names, text_format("%" PRId64, queued->number));
	else
		for (size_t i = 0; i < chosen.count; i++)
			strings_add(names, chosen.items[i]);
}

void
q_run_change(struct q_session *session, struct process *call)
{
	const char *error = slurm_run(&session->base.slurm, call);

	if (error == NULL)
		return;
	const enum pbs_fault fault = pbs_fault_of_slurm(error);

	q_complain(session, fault, fault == FAULT_SLURM ? error : text_format("(%s)", error));
}

static struct pbs_targets
read_targets(struct q_session *session, const char *indexes, const struct strings *ids)
{
	struct pbs_targets targets = { 0 };

	if (indexes != NULL && index_count(indexes) == 0)
		fail(STATUS_BAD_INPUT, "-t takes array indexes such as 1-5,8, not '%s'", indexes);
	for (size_t i = 0; i < ids->count; i++)
		q_add_target(session, ids->items[i], &targets);
	FOR_EACH (struct pbs_target, target, &targets) {
		if (indexes != NULL && target->indexes != NULL)
			fail(STATUS_BAD_INPUT, "-t needs a whole array, not '%s'", target->text);
		if (indexes != NULL) {
			target->indexes = indexes;
			target->id.is_array = true;
			target->text = text_format("%" PRId64 "[%s]", target->id.number, indexes);
		}
	}
	return targets;
}

int
q_act(struct q_session *session, const struct q_action *action, const struct strings *ids)
{
	const struct pbs_targets targets = read_targets(session, action->indexes, ids);
	const struct queue_query query = { .numbers = pbs_targets_numbers(&targets),
		.ended = true };
	struct pbs_lookup lookup = { 0 };
	struct strings names = { 0 };

	if (targets.count == 0)
		return session->status;
	/* scancel says nothing of a job that does not exist, so the ids are looked up first. */
	q_require(session, pbs_lookup_read_queue(&session->base.slurm, query, &lookup));
	FOR_EACH (const struct pbs_target, target, &targets) {
		struct pbs_queued queued;

		if (pbs_lookup_find(&lookup, target, &queued))
			choose(session, action, target, &queued, &names);
		else
			q_complain(session, FAULT_UNKNOWN_JOB, target->text);
	}
	if (names.count > 0 && action->call != NULL) {
		for (size_t i = 0; i < names.count; i++)
			strings_add(&action->call->argv, names.items[i]);
		q_run_change(session, action->call);
	}
	return session->status;
}
