/* qselect of Torque and PBS Pro: the ids of the jobs that pass every filter. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "pbs/jobs/listing.h"
#include "pbs/jobs/status.h"
#include "qcommon.h"
#include "qselect/bound.h"
#include "util/escape.h"

struct selection {
	const char *users, *queue, *states, *name, *account, *holds, *rerunable;
	const char *start, *priority, *checkpoint;
	struct strings resources, times;
	bool history, finished, only_arrays, members, execution_queues;

	enum pbs_dialect dialect;
	struct {
		VECTOR(struct bound);
	} bounds;
};

#define AT(member) offsetof(struct selection, member)
static const struct option_spec option_specs[] = {
	{ NULL, 'u', OPTION_TEXT, AT(users), "USER,...", "of these users" },
	{ NULL, 'q', OPTION_TEXT, AT(queue), "QUEUE", "in this queue" },
	{ NULL, 's', OPTION_TEXT, AT(states), "STATES", "in one of these states, such as QW" },
	{ NULL, 'N', OPTION_TEXT, AT(name), "NAME", "with this name" },
	{ NULL, 'A', OPTION_TEXT, AT(account), "ACCOUNT", "of this account" },
	{ NULL, 'h', OPTION_TEXT, AT(holds), "TYPES", "with one of these holds: u, o, s or n" },
	{ NULL, 'r', OPTION_TEXT, AT(rerunable), "y|n", "that can be run again, or cannot" },
	{ NULL, 'l', OPTION_LIST, AT(resources), "NAME.OP.VALUE",
	    "by walltime, mem, ncpus, nodect or ngpus" },
	{ NULL, 't', OPTION_LIST, AT(times), "LETTER.OP.TIME",
	    "by when they were created (c), started (s), ..." },
	{ NULL, 'a', OPTION_TEXT, AT(start), ".OP.TIME", "by the start time that they asked for" },
	{ NULL, 'p', OPTION_TEXT, AT(priority), ".OP.NUMBER",
	    "by the priority that they asked for" },
	{ NULL, 'c', OPTION_TEXT, AT(checkpoint), "INTERVAL",
	    "by checkpoint interval (all have u)" },
	{ NULL, 'x', OPTION_FLAG, AT(history), NULL, "finished jobs too" },
	{ NULL, 'H', OPTION_FLAG, AT(finished), NULL, "only finished jobs" },
	{ NULL, 'J', OPTION_FLAG, AT(only_arrays), NULL, "only arrays" },
	{ NULL, 'T', OPTION_FLAG, AT(members), NULL,
	    "each member of an array, as Torque always does" },
	{ NULL, 'e', OPTION_FLAG, AT(execution_queues), NULL,
	    "only execution queues (as all are)" },
	{ 0 },
};

static bool
is_within(const struct selection *selection, const struct queued_job *job)
{
	FOR_EACH (const struct bound, bound, &selection->bounds)
		if (!bound_holds(bound, job))
			return false;
	return true;
}

static bool
has_name(const struct selection *selection, const struct pbs_view *view)
{
	return text_equal(selection->name, view->record->job->name) ||
	    text_equal(selection->name, pbs_view_name(view, selection->dialect));
}

static void
print_if_selected(const struct pbs_view *view, void *context)
{
	const struct selection *selection = context;
	const struct queued_job *job = view->record->job;

	if ((selection->states == NULL || strchr(selection->states, view->state) != NULL) &&
	    (selection->holds == NULL || strpbrk(selection->holds, pbs_hold_types(job)) != NULL) &&
	    (selection->name == NULL || has_name(selection, view)) &&
	    (selection->account == NULL || text_equal_nocase(selection->account, job->account)) &&
	    (selection->rerunable == NULL || job->requeue == (*selection->rerunable == 'y')) &&
	    (selection->checkpoint == NULL || text_list_has("u,.eq.u", selection->checkpoint)) &&
	    (!selection->finished || job->phase == PHASE_ENDED) &&
	    (!selection->only_arrays || view->id.is_array) && is_within(selection, job))
		puts(escape_terminal(pbs_view_id(view)));
}

static bool
lists_members(const struct selection *selection)
{
	return selection->members || selection->dialect == PBS_TORQUE;
}

static void
walk(const struct pbs_queued *queued, void *context)
{
	const struct selection *selection = context;

	if (queued->is_alive || selection->history || selection->finished ||
	    selection->dialect == PBS_TORQUE)
		pbs_queued_walk(queued, selection->dialect,
		    lists_members(selection) ? LINES_OF_MEMBERS : LINES_OF_JOBS, print_if_selected,
		    context);
}

static void
check_letters(char option, const char *value, const char *letters)
{
	if (value != NULL && (*value == '\0' || value[strspn(value, letters)] != '\0'))
		q_illegal_value(
		    &qselect_command, option, value, text_format("the letters %s", letters));
}

static void
read_bounds(struct q_session *session, struct selection *selection)
{
	for (size_t i = 0; i < selection->resources.count; i++)
		if (!bound_read_resource(selection->resources.items[i], PUSH(&selection->bounds)))
			q_illegal_value(&qselect_command, 'l', selection->resources.items[i],
			    "walltime, mem, ncpus, nodect or ngpus, as in ncpus.gt.4");
	for (size_t i = 0; i < selection->times.count; i++)
		if (!bound_read_time(selection->times.items[i], PUSH(&selection->bounds)))
			q_illegal_value(&qselect_command, 't', selection->times.items[i],
			    "one of the letters acegmqst and a time, as in s.gt.202601311200");
	if (selection->start != NULL &&
	    !bound_read_time(text_format("a%s", selection->start), PUSH(&selection->bounds)))
		q_illegal_value(
		    &qselect_command, 'a', selection->start, "a time, as in .gt.202601311200");
	if (selection->priority != NULL &&
	    !bound_read_priority(selection->priority, PUSH(&selection->bounds))) {
		q_complain(session, FAULT_BAD_VALUE, "");
		exit(session->status);
	}
}

/* The ids often go on to qdel, so a filter that is not understood must never select all. */
static struct queue_query
read_filters(struct q_session *session, struct selection *selection)
{
	const struct strings users = text_split(selection->users, ",");
	struct queue_query query = { .users = q_user_names(&users), .ended = true };
	const char *partitions = NULL;

	check_letters('s', selection->states, "BCEFHMQRSTUWX");
	check_letters('h', selection->holds, "nosu");
	check_letters('r', selection->rerunable, "yn");
	if (selection->checkpoint != NULL && *selection->checkpoint == '.' &&
	    text_after(selection->checkpoint, ".eq.") == NULL)
		q_illegal_value(
		    &qselect_command, 'c', selection->checkpoint, "no operator but .eq.");
	if (selection->users != NULL && users.count == 0)
		usage_error(&qselect_command, "-u names no user");
	read_bounds(session, selection);
	if (selection->queue != NULL && !q_find_queue(session, selection->queue, &partitions)) {
		q_complain(session, FAULT_NO_SUCH_DESTINATION, selection->queue);
		exit(session->status);
	}
	query.partitions = text_split(partitions, ",");
	if (selection->rerunable != NULL || selection->priority != NULL || selection->holds != NULL)
		query.fields = QUEUE_ALL;
	return query;
}

static int
run(int argc, char **argv)
{
	struct selection selection = { 0 };

	q_answer_version(argc, argv);
	const struct strings operands = options_parse(&qselect_command, &selection, argc, argv);
	const bool history = selection.history || selection.finished;
	const bool is_pro =
	    history || selection.only_arrays || selection.members || selection.times.count > 0;
	struct pbs_lookup past = { 0 };
	struct q_session session;

	if (operands.count > 0)
		usage_error(&qselect_command, "unexpected '%s'", operands.items[0]);
	q_open(&session, is_pro ? PBS_PRO : PBS_UNSTATED);
	selection.dialect = session.dialect;
	const struct pbs_listing listing = { .query = read_filters(&session, &selection),
		.needs_members = lists_members(&selection),
		.past = &past,
		.handler = walk,
		.context = &selection };

	if (history)
		q_require(&session,
		    pbs_lookup_read_recent(&session.base.slurm, &listing.query, false, &past));
	q_require(&session, pbs_list(&session.base.slurm, &listing));
	return session.status;
}

const struct command qselect_command = {
	.name = "qselect",
	.summary = "List the ids of the jobs that pass every filter, as in PBS.",
	.usage = "[OPTION...]",
	.options = option_specs,
	.examples = "qselect -u \"$USER\" -s QH\nqselect -q gpu -l walltime.gt.24:00:00",
	.main = run,
};
