/* qselect of Torque and PBS Pro: the ids of the jobs that pass every filter. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "pbs/jobs/status.h"
#include "pbs/syntax/values.h"
#include "qcommon.h"
#include "util/escape.h"

enum resource { WALLTIME, MEMORY, CPUS, NODES, GPUS };
enum order { LESS = 1, EQUAL = 2, GREATER = 4 };

struct bound {
	enum resource resource;
	unsigned orders; /* that pass */
	int64_t amount;
};

struct selection {
	const char *users, *queue, *states, *name, *account, *holds, *rerunable;
	struct strings resources;
	bool history, finished, only_arrays, members, execution_queues;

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
	{ NULL, 'x', OPTION_FLAG, AT(history), NULL, "finished jobs too" },
	{ NULL, 'H', OPTION_FLAG, AT(finished), NULL, "only finished jobs" },
	{ NULL, 'J', OPTION_FLAG, AT(only_arrays), NULL, "only arrays" },
	{ NULL, 'T', OPTION_FLAG, AT(members), NULL,
	    "each member of an array, as Torque always does" },
	{ NULL, 'e', OPTION_FLAG, AT(execution_queues), NULL,
	    "only execution queues (as all are)" },
	{ 0 },
};

static const struct {
	const char *names;
	enum resource resource;
} resources[] = { { "walltime", WALLTIME }, { "mem", MEMORY }, { "ncpus", CPUS },
	{ "nodect", NODES }, { "ngpus,gpus", GPUS } };

static const struct {
	const char *word;
	unsigned orders;
} operators[] = { { ".eq.", EQUAL }, { "=", EQUAL }, { ".ne.", LESS | GREATER }, { ".lt.", LESS },
	{ ".le.", LESS | EQUAL }, { ".gt.", GREATER }, { ".ge.", GREATER | EQUAL } };

static bool
read_amount(const char *text, struct bound *bound)
{
	if (bound->resource == WALLTIME)
		return pbs_time_parse(text, &bound->amount);
	if (bound->resource == MEMORY)
		return pbs_size_parse(text, false, &bound->amount);
	return number_parse(text, INT32_MAX, &bound->amount);
}

static struct bound
read_bound(const char *text)
{
	const size_t length = strcspn(text, ".=");
	const char *name = text_copy_bytes(text, length);

	for (size_t i = 0; i < COUNT_OF(resources); i++) {
		for (size_t j = 0; j < COUNT_OF(operators); j++) {
			const char *value = text_after(text + length, operators[j].word);
			struct bound bound = { resources[i].resource, operators[j].orders, 0 };

			if (text_list_has(resources[i].names, name) && value != NULL &&
			    read_amount(value, &bound))
				return bound;
		}
	}
	usage_error(&qselect_command,
	    "-l takes walltime, mem, ncpus, nodect or ngpus, as in ncpus.gt.4, not '%s'", text);
}

static int64_t
amount_of(const struct queued_job *job, enum resource resource)
{
	switch (resource) {
	case WALLTIME:
		return job->limit_seconds;
	case MEMORY:
		return pbs_memory_mb(job) != UNSET
		    ? saturating_multiply(pbs_memory_mb(job), 1 << 20)
		    : UNSET;
	case CPUS:
		return job->cpus;
	case NODES:
		return job->node_count;
	case GPUS:
		break;
	}
	return most_of(0, pbs_gpus(job));
}

static bool
is_within(const struct selection *selection, const struct queued_job *job)
{
	FOR_EACH (const struct bound, bound, &selection->bounds) {
		const int64_t amount = amount_of(job, bound->resource);
		const enum order order = amount < bound->amount ? LESS
		    : amount > bound->amount                    ? GREATER
								: EQUAL;

		if (amount == UNSET || (bound->orders & order) == 0)
			return false;
	}
	return true;
}

static void
print_if_selected(const struct pbs_view *view, void *context)
{
	const struct selection *selection = context;
	const struct queued_job *job = view->record->job;

	if ((selection->states == NULL || strchr(selection->states, view->state) != NULL) &&
	    (selection->holds == NULL || strchr(selection->holds, pbs_hold_type(job)) != NULL) &&
	    (selection->name == NULL || text_equal(selection->name, job->name)) &&
	    (selection->account == NULL || text_equal_nocase(selection->account, job->account)) &&
	    (selection->rerunable == NULL || job->requeue == (*selection->rerunable == 'y')) &&
	    (!selection->finished || job->phase == PHASE_ENDED) &&
	    (!selection->only_arrays || view->id.is_array) && is_within(selection, job))
		puts(escape_terminal(pbs_view_id(view)));
}

static void
check_letters(char option, const char *value, const char *letters)
{
	if (value != NULL && (*value == '\0' || value[strspn(value, letters)] != '\0'))
		usage_error(
		    &qselect_command, "-%c takes the letters %s, not '%s'", option, letters, value);
}

/* The ids often go on to qdel, so a filter that is not understood must never select all. */
static struct queue_query
read_filters(struct q_session *session, struct selection *selection)
{
	const struct strings users = text_split(selection->users, ",");
	struct queue_query query = { .users = q_user_names(&users),
		.ended = true,
		.fields = selection->rerunable != NULL ? QUEUE_ALL : QUEUE_BASIC };
	const char *partitions = NULL;

	check_letters('s', selection->states, "BCEFHMQRSTUWX");
	check_letters('h', selection->holds, "nosu");
	check_letters('r', selection->rerunable, "yn");
	if (selection->users != NULL && users.count == 0)
		usage_error(&qselect_command, "-u names no user");
	for (size_t i = 0; i < selection->resources.count; i++)
		*PUSH(&selection->bounds) = read_bound(selection->resources.items[i]);
	if (selection->queue != NULL && !q_find_queue(session, selection->queue, &partitions)) {
		q_complain(session, FAULT_NO_SUCH_DESTINATION, selection->queue);
		exit(session->status);
	}
	query.partitions = text_split(partitions, ",");
	return query;
}

static int
run(int argc, char **argv)
{
	struct selection selection = { 0 };
	const struct strings operands = options_parse(&qselect_command, &selection, argc, argv);
	const bool history = selection.history || selection.finished;
	struct pbs_lookup lookup = { 0 };
	struct q_session session;

	if (operands.count > 0)
		usage_error(&qselect_command, "unexpected '%s'", operands.items[0]);
	q_open(&session,
	    history || selection.only_arrays || selection.members ? PBS_PRO : PBS_UNSTATED);
	const struct queue_query query = read_filters(&session, &selection);
	const bool is_torque = session.dialect == PBS_TORQUE;

	q_require(&session, pbs_lookup_read_queue(&session.base.slurm, query, &lookup));
	if (history)
		q_require(
		    &session, pbs_lookup_read_recent(&session.base.slurm, &query, false, &lookup));
	for (size_t i = 0; i < lookup.jobs.count; i++)
		if (history || is_torque || !pbs_queued_has_ended(lookup.jobs.items[i]))
			pbs_queued_walk(lookup.jobs.items[i], session.dialect,
			    is_torque || selection.members, print_if_selected, &selection);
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
