/*
 * scancel says nothing of a job that does not exist, so the ids are looked up first. The jobs then
 * go to Slurm in as few calls as their names fit in, and each refusal is traced back to its id.
 */
#include <inttypes.h>

#include "qaction.h"

/* Well inside the least room that Linux gives to arguments and environment together. */
#define MOST_BYTES_A_CALL 64000
#define MOST_SEPARATED_MEMBERS 1000

struct plan {
	struct strings names;
	struct members members; /* of the last array; they become names together */
	int64_t array;
	struct strings shared; /* names of the members that have no record of their own */
	int64_t shared_count;
	struct map ids; /* as the user gave them, by Slurm's number */
};

static void
finish_array(struct plan *plan)
{
	members_sort(&plan->members);
	members_add_slurm_names(&plan->members, plan->array, &plan->names);
	plan->members = (struct members){ 0 };
}

static void
note_shared(struct plan *plan, const struct member_run *run, int64_t array)
{
	struct member_run copy = *run;

	if (run->record->job->members == 1)
		return;
	plan->shared_count += member_run_count(run);
	if (plan->shared_count <= MOST_SEPARATED_MEMBERS)
		members_add_slurm_names(
		    &(struct members){ .items = &copy, .count = 1 }, array, &plan->shared);
}

static bool
is_for(const struct q_action *action, const struct queued_job *job)
{
	return job->phase != PHASE_ENDED && (action->applies == NULL || action->applies(job));
}

/* False if the action is for none of it. */
static bool
choose(const struct q_action *action, const struct pbs_queued *queued, struct plan *plan)
{
	size_t count = 0;

	for (size_t i = 0; i < queued->records.count; i++)
		count += is_for(action, queued->records.items[i]->job);
	if (count == 0)
		return false;
	if (!queued->is_part && (count == queued->records.count || action->takes_whole_array)) {
		strings_add(&plan->names, pbs_key_of(queued->number));
		return true;
	}
	if (plan->array != queued->number)
		finish_array(plan);
	plan->array = queued->number;
	FOR_EACH (const struct member_run, run, &queued->members) {
		if (is_for(action, run->record->job)) {
			*PUSH(&plan->members) = *run;
			note_shared(plan, run, queued->number);
		}
	}
	return true;
}

static bool
is_about_one_job(enum pbs_fault fault)
{
	return fault == FAULT_NOT_ALLOWED || fault == FAULT_FINISHED || fault == FAULT_BAD_STATE ||
	    fault == FAULT_UNKNOWN_JOB;
}

void
q_complain_of_change(struct q_session *session, const char *error, const char *id)
{
	const enum pbs_fault fault = pbs_fault_of_slurm(error);

	if (fault == FAULT_SLURM || fault == FAULT_NO_SERVER || fault == FAULT_NO_ANSWER) {
		q_complain_of_slurm(session, error);
		return;
	}
	q_complain_of_job(session, fault, id);
	if (!is_about_one_job(fault))
		report(LEVEL_NOTE, "%s", error);
}

/* Slurm's clients name the job by the first number on the line. */
static const char *
id_in(const char *line, const struct map *ids)
{
	const char *digits = line + strcspn(line, "0123456789");

	return map_get(ids, text_copy_bytes(digits, strspn(digits, "0123456789")));
}

static void
complain_of_each(struct q_session *session, const struct process *call, const struct map *ids)
{
	const struct strings lines =
	    text_split(text_format("%s\n%s", call->errors, call->output), "\n");
	const char *last = NULL;
	bool is_explained = call->failure == NULL;

	for (size_t i = 0; i < lines.count; i++) {
		const char *id = id_in(lines.items[i], ids);

		if (!is_about_one_job(pbs_fault_of_slurm(lines.items[i])))
			is_explained = false;
		else if (id != NULL && id != last)
			q_complain_of_change(session, lines.items[i], last = id);
	}
	if (!is_explained || last == NULL)
		q_complain_of_slurm(session, slurm_error(call));
}

/* Takes as many of the names as fit. */
static struct process *
next_call(const struct process *pattern, const struct strings *names, size_t *done)
{
	struct process *call = allocate(1, sizeof(*call));

	*call = *pattern;
	for (size_t bytes = 0; *done < names->count && bytes < MOST_BYTES_A_CALL; ++*done) {
		strings_add(&call->argv, names->items[*done]);
		bytes += strlen(names->items[*done]) + 1 + sizeof(char *);
	}
	return call;
}

static void
carry_out(struct q_session *session, const struct q_action *action, struct plan *plan)
{
	const struct slurm *slurm = &session->base.slurm;

	finish_array(plan);
	/* If this is refused then so is the action itself, which is the one to complain of. */
	if (action->separation != NULL && plan->shared_count <= MOST_SEPARATED_MEMBERS)
		for (size_t done = 0; done < plan->shared.count;)
			slurm_run(slurm, next_call(action->separation, &plan->shared, &done));
	for (size_t done = 0; action->call != NULL && done < plan->names.count;) {
		struct process *call = next_call(action->call, &plan->names, &done);

		if (slurm_run(slurm, call) != NULL)
			complain_of_each(session, call, &plan->ids);
		if (session->slurm_failed)
			return;
	}
}

bool
q_update(struct q_session *session, const struct q_chosen *chosen, const struct strings *settings)
{
	for (size_t i = 0; i < chosen->names.count; i++) {
		struct process *call = slurm_call(&session->base.slurm, "scontrol", "update",
		    text_format("JobId=%s", chosen->names.items[i]), NULL);

		for (size_t j = 0; j < settings->count; j++)
			strings_add(&call->argv, settings->items[j]);
		const char *error = slurm_run(&session->base.slurm, call);

		if (error != NULL) {
			q_complain_of_change(session, error, chosen->target->text);
			return false;
		}
	}
	return true;
}

void
q_check_hold_types(const struct command *command, const char *types)
{
	if (!text_equal(types, "n") && (*types == '\0' || types[strspn(types, "uos")] != '\0'))
		q_illegal_value(command, 'h', types, "n, or any of u, o and s");
}

bool
q_may_hold(struct q_session *session, const char *types)
{
	return strpbrk(types, "os") == NULL || q_is_operator(session);
}

const char *
q_hold_verb(const char *types)
{
	if (text_equal(types, "n"))
		return "release";
	return strpbrk(types, "os") != NULL ? "hold" : "uhold";
}

void
q_set_hold(struct q_session *session, const struct q_chosen *chosen, const char *types)
{
	const struct slurm *slurm = &session->base.slurm;
	const struct process *pattern = slurm_call(slurm, "scontrol", q_hold_verb(types), NULL);
	const char *error = NULL;

	for (size_t done = 0; error == NULL && done < chosen->names.count;)
		error = slurm_run(slurm, next_call(pattern, &chosen->names, &done));
	if (error != NULL)
		q_complain_of_change(session, error, chosen->target->text);
}

static void
refuse(struct q_session *session, const struct q_chosen *chosen, const void *fault)
{
	q_complain_of_job(session, *(const enum pbs_fault *)fault, chosen->target->text);
}

struct q_action
q_refusal(enum pbs_fault fault, const char *indexes)
{
	enum pbs_fault *kept = allocate(1, sizeof(*kept));

	*kept = fault;
	return (struct q_action){ .indexes = indexes, .change = refuse, .context = kept };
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

/* Pro remembers a job for days, and its callers accept "finished" where "unknown" is an error. */
static void
add_forgotten(
    struct q_session *session, const struct pbs_targets *targets, struct pbs_lookup *lookup)
{
	struct pbs_targets missing = { 0 };
	struct pbs_queued queued;

	FOR_EACH (const struct pbs_target, target, targets)
		if (!pbs_lookup_find(lookup, target, &queued))
			*PUSH(&missing) = *target;
	const struct strings numbers = pbs_targets_numbers(&missing);

	/* Without the accounting they stay unknown, which is as true of the controller. */
	pbs_lookup_read_history(&session->base.slurm, &numbers, false, lookup);
}

static enum pbs_fault
fault_of_missing(const struct pbs_lookup *lookup, const struct pbs_target *target)
{
	const struct pbs_queued *whole = pbs_lookup_get(lookup, target->id.number);

	return whole != NULL && whole->is_array ? FAULT_UNKNOWN_MEMBER : FAULT_UNKNOWN_JOB;
}

static enum pbs_fault
fault_of_unfit(const struct pbs_queued *queued)
{
	if (!pbs_queued_has_ended(queued))
		return FAULT_BAD_STATE;
	return queued->is_alive ? FAULT_FINISHED_MEMBER : FAULT_FINISHED;
}

int
q_act(struct q_session *session, const struct q_action *action, const struct strings *ids)
{
	const struct pbs_targets targets = read_targets(session, action->indexes, ids);
	struct pbs_lookup lookup = { 0 };
	struct plan plan = { 0 };

	if (targets.count == 0)
		return session->status;
	q_look_up(session, &targets, action->change != NULL ? QUEUE_ALL : QUEUE_BASIC, &lookup);
	if (session->dialect != PBS_TORQUE)
		add_forgotten(session, &targets, &lookup);
	FOR_EACH (struct pbs_target, target, &targets) {
		struct pbs_queued queued;

		if (!pbs_lookup_find(&lookup, target, &queued)) {
			q_complain_of_job(session, fault_of_missing(&lookup, target), target->text);
		} else if (!choose(action, &queued, &plan)) {
			q_complain_of_job(session, fault_of_unfit(&queued), target->text);
		} else if (action->change == NULL) {
			map_put(&plan.ids, pbs_key_of(queued.number), text_copy(target->text));
		} else {
			finish_array(&plan);
			action->change(session, &(struct q_chosen){ target, &queued, plan.names },
			    action->context);
			plan = (struct plan){ 0 };
		}
	}
	carry_out(session, action, &plan);
	return session->status;
}
