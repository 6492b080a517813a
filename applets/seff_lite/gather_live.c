/*
 * The prices are read from the controller while the database works on its first answer. sacct is
 * given only the filters that it applies without losing runs; all are applied here once more.
 * Running jobs are held back until sstat has measured them.
 */
#include <inttypes.h>
#include <unistd.h>

#include "core/cluster/quirks.h"
#include "core/usage/state.h"
#include "seff_lite/gather.h"
#include "seff_lite/running.h"
#include "seff_lite/tariffs.h"
#include "seff_lite/waiting.h"
#include "util/number.h"

#define REPORT_FIELDS \
	(SACCT(RAW_ID) | SACCT(NAME) | SACCT(USER) | SACCT(UID) | SACCT(GROUP) | SACCT(ACCOUNT) | \
	    SACCT(CLUSTER) | SACCT(PARTITION) | SACCT(QOS_NUMBER) | SACCT(EXIT_CODE) | \
	    SACCT_BILLED_TIME | SACCT(LIMIT) | SACCT(REQUESTED_CPUS) | SACCT(NODE_LIST) | \
	    SACCT_RESOURCES | SACCT_MEASURES | SACCT(SUBMIT_LINE) | SACCT(WORK_DIRECTORY))
/* sstat calls on every node of each. */
#define MOST_RUNNING_JOBS 100
/* The database hears of a job and its steps a moment after they begin or end. */
#define CATCH_UP_TRIES 8
/* With more, sacct is asked about all: the kernel limits the length of an argument. */
#define MOST_ACCOUNTS_NAMED 1000

struct collector {
	const struct gathering *gathering;
	const struct slurm *slurm;
	struct selection *selection;
	struct sacct_reader reader;
	struct sacct_query query;
	const char *price_warning;
	struct qos_names qos_names;
	bool gpus_are_untracked, saw_other_users;
	bool asks_queue;  /* for the waiting jobs, in place of sacct */
	struct runs held; /* until sstat has been asked about them */
	bool waits;       /* for the database to catch up with one job, so all runs are held */
	int64_t delivered, unasked;
};

static void
deliver(struct collector *collector, const struct run *run)
{
	collector->delivered++;
	collector->gathering->on_run(run, collector->gathering->context);
}

static void
take_recorded_run(const struct run *recorded, void *context)
{
	struct collector *collector = context;
	struct run run = *recorded;

	collector->saw_other_users = collector->saw_other_users || run.uid != getuid();
	if ((collector->asks_queue && run_is(&run, "PENDING")) ||
	    !gather_selects(collector->gathering, &run))
		return;
	if (run.qos == NULL)
		run.qos =
		    qos_name(&collector->qos_names, collector->gathering->session, run.qos_number);
	if (collector->gpus_are_untracked && run.gpus == 0)
		run.gpus = UNSET;
	const bool is_open = sstat_can_tell(collector->slurm, &run);

	collector->waits |=
	    run.provisional && collector->selection->wanted.count == 1 && collector->delivered == 0;
	if (collector->waits || (is_open && collector->held.count < MOST_RUNNING_JOBS)) {
		*PUSH(&collector->held) = run_copy(&run);
		return;
	}
	collector->unasked += is_open;
	deliver(collector, &run);
}

static void
take_waiting_run(const struct run *run, void *context)
{
	struct collector *collector = context;

	if (gather_selects(collector->gathering, run))
		deliver(collector, run);
}

static const char *
joined(const struct strings *list)
{
	return list->count > 0 ? strings_join(list, ",") : NULL;
}

/* None means all. As in sacct, root's choice of accounts or partitions is of everybody's jobs. */
static struct strings
users_of(const struct selection *selection)
{
	const struct filters *filters = &selection->filters;
	const bool is_wide =
	    getuid() == 0 && (filters->accounts.count > 0 || filters->partitions.count > 0);
	struct strings users = { 0 };

	if (filters->all_users)
		return users;
	if (filters->users.count > 0 || selection->names_jobs || is_wide)
		return filters->users;
	strings_add(&users, text_format("%ju", (uintmax_t)getuid()));
	return users;
}

/* Older sacct takes no brackets, so for those the whole array is asked for. */
static const char *
ids_to_ask_for(const struct selection *selection)
{
	struct strings ids = { 0 };

	for (size_t i = 0; i < selection->wanted.count; i++) {
		const struct wanted *wanted = selection->wanted.items[i];

		strings_add(&ids,
		    wanted->id.indices != NULL ? text_format("%" PRId64, wanted->id.job)
					       : wanted->text);
	}
	return joined(&ids);
}

/* Over a period, sacct can choose only by the states in which runs end. */
static const char *
states_to_ask_for(const struct filters *filters)
{
	for (size_t i = 0; filters->since != NULL && i < filters->states.count; i++)
		if (state_is_passing(filters->states.items[i]))
			return NULL;
	return joined(&filters->states);
}

static struct sacct_query
query_for(const struct gathering *gathering)
{
	const struct selection *selection = gathering->selection;
	const struct filters *filters = &selection->filters;
	const struct strings users = users_of(selection);
	struct sacct_query query = { .fields = REPORT_FIELDS,
		.jobs = ids_to_ask_for(selection),
		.users = joined(&users),
		.every_run = true };

	if (selection->names_jobs)
		return query;
	query.all_users = users.count == 0;
	if (filters->accounts.count <= MOST_ACCOUNTS_NAMED)
		query.accounts = joined(&filters->accounts);
	query.partitions = joined(&filters->partitions);
	query.states = states_to_ask_for(filters);
	query.since = filters->since;
	query.until = filters->until;
	return query;
}

static void
ask_sacct(struct collector *collector)
{
	const char *error = sacct_read(collector->slurm, &collector->query, &collector->reader);

	if (collector->reader.no_sacct)
		fail(STATUS_NO_SLURM, "there is no Slurm here (%s); --from reads its saved output",
		    error);
	/* sacct checks the names of users itself. */
	if (error != NULL)
		fail((int)sacct_error_status(error), "%s", error);
}

static bool
has_caught_up(const struct collector *collector)
{
	FOR_EACH (const struct run, run, &collector->held)
		if (run->provisional ||
		    (sstat_can_tell(collector->slurm, run) && run->steps.running > 0))
			return false;
	return collector->held.count > 0 &&
	    !(collector->selection->own_job &&
		run_is(&collector->held.items[collector->held.count - 1], "PENDING"));
}

static void
complete_held_runs(struct collector *collector)
{
	const char *error = running_measure(collector->slurm, &collector->held);

	for (int tries = 1; collector->waits && error == NULL && !has_caught_up(collector) &&
	     tries < CATCH_UP_TRIES;
	     tries++) {
		sleep(1);
		collector->held.count = 0;
		ask_sacct(collector);
		error = running_measure(collector->slurm, &collector->held);
	}
	if (error != NULL)
		report(LEVEL_WARNING, "what running jobs use is not known (%s)", error);
	if (collector->unasked > 0)
		report(LEVEL_NOTE, "only %d of the running jobs were measured; name others by id",
		    MOST_RUNNING_JOBS);
	FOR_EACH (const struct run, run, &collector->held)
		deliver(collector, run);
}

static bool
reaches_other_users(const struct selection *selection)
{
	const struct filters *filters = &selection->filters;

	return filters->all_users || filters->users.count > 1 ||
	    (filters->users.count == 1 && !text_equal(filters->users.items[0], slurm_user()));
}

static void
read_prices(void *context)
{
	struct collector *collector = context;
	const struct gathering *gathering = collector->gathering;
	const struct selection *selection = collector->selection;
	const struct strings *tracked = &gathering->session->cluster.tracked_tres;
	const struct live_query more = { .nodes = gathering->needs_nodes,
		.accounts = gathering->needs_nodes,
		.licenses = gathering->needs_nodes,
		.all_users = gathering->needs_nodes &&
		    (selection->filters.users.count > 0 || collector->query.all_users) };

	collector->price_warning = tariffs_read(gathering->session, &more, gathering->pricing);
	collector->gpus_are_untracked = tracked->count > 0;
	for (size_t i = 0; i < tracked->count; i++)
		collector->gpus_are_untracked &= text_after(tracked->items[i], "gres/gpu") == NULL;
}

/* The controller is asked first, since its release tells whether sacct has the columns. */
static void
ask_for_logs_too(struct collector *collector)
{
	collector->reader.meanwhile = NULL;
	read_prices(collector);
	if (has_quirk(collector->gathering->session->cluster.version, QUIRK_ACCOUNTING_HAS_LOGS))
		collector->query.fields |= SACCT(LOG_OUT) | SACCT(LOG_ERROR);
}

/* sacct takes no account to include those below it. */
static void
add_accounts_below(const struct slurm *slurm, struct strings *names)
{
	const struct live_query query = { .accounts = true };
	const struct strings named = *names;
	struct cluster cluster;
	bool no_slurm;
	const char *error = live_read(slurm, &query, &cluster, &no_slurm);
	const struct accounts *accounts = &cluster.accounts;

	for (size_t i = 0; error == NULL && i < accounts->associations.count; i++) {
		const struct association *association = accounts->associations.items[i];

		for (size_t j = 0; j < named.count; j++)
			if (account_is_within(accounts, association->account, named.items[j]))
				strings_add_unique(names, association->account);
	}
	if (error == NULL && accounts_find_account(accounts, "root") == NULL)
		error = accounts->usage_error != NULL ? accounts->usage_error
						      : "PrivateData hides them";
	if (error != NULL && !no_slurm)
		report(LEVEL_WARNING, "accounts below %s may be missing (%s); name them too",
		    joined(&named), error);
}

static void
ask_queue(struct collector *collector)
{
	const struct strings users = users_of(collector->selection);
	const char *error = waiting_read(collector->slurm, &users,
	    &(struct sacct_reader){ .on_run = take_waiting_run, .context = collector });

	if (error != NULL)
		fail(STATUS_NO_SLURM, "the waiting jobs are not known (%s)", error);
}

static bool
has_missing_jobs(const struct selection *selection)
{
	for (size_t i = 0; i < selection->wanted.count; i++)
		if (!selection->wanted.items[i]->found)
			return true;
	return false;
}

static void
report_hidden_jobs(const struct collector *collector)
{
	const struct selection *selection = collector->selection;
	const struct filters *filters = &selection->filters;
	const bool is_wide = !selection->names_jobs && reaches_other_users(selection);

	/* From 26.05 no command shows a PrivateData that is set in slurmdbd.conf alone. */
	if ((is_wide || has_missing_jobs(selection)) && sacct_hides_jobs(collector->slurm))
		report(LEVEL_WARNING,
		    "PrivateData hides other people's jobs from you, except in accounts that you "
		    "coordinate, so they are missing here");
	else if (is_wide && !collector->saw_other_users && getuid() != 0)
		report(LEVEL_NOTE,
		    "no job of another user was found; PrivateData may hide them from you");
	if (filters->accounts.count > 0 && filters->users.count == 0 &&
	    collector->query.users != NULL)
		report(LEVEL_NOTE, "these are only your own jobs; add -a for everybody's");
}

void
gather_live(const struct gathering *gathering)
{
	struct selection *selection = gathering->selection;
	struct collector collector = { .gathering = gathering,
		.slurm = &gathering->session->slurm,
		.selection = selection,
		.reader = { .on_run = take_recorded_run,
		    .context = &collector,
		    .meanwhile = read_prices,
		    .meanwhile_context = &collector },
		.asks_queue =
		    !selection->names_jobs && strings_have(&selection->filters.states, "PENDING"),
		.waits = selection->own_job && !selection_has_filters(selection) };

	if (selection->filters.accounts.count > 0)
		add_accounts_below(collector.slurm, &selection->filters.accounts);
	collector.query = query_for(gathering);
	if (gathering->needs_logs)
		ask_for_logs_too(&collector);
	ask_sacct(&collector);
	/* With no runs it matters only as the sign of a cluster that does not exist. */
	if (collector.price_warning != NULL &&
	    (collector.delivered > 0 || collector.held.count > 0 ||
		collector.slurm->cluster != NULL))
		report(LEVEL_WARNING, "%s", collector.price_warning);
	complete_held_runs(&collector);
	if (collector.asks_queue)
		ask_queue(&collector);
	report_hidden_jobs(&collector);
}
