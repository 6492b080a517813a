#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "seff_lite/gather.h"
#include "seff_lite/tariffs.h"
#include "util/file.h"

#define REPORT_FIELDS \
	(SACCT(RAW_ID) | SACCT(NAME) | SACCT(USER) | SACCT(UID) | SACCT(GROUP) | SACCT(ACCOUNT) | \
	    SACCT(CLUSTER) | SACCT(PARTITION) | SACCT(QOS) | SACCT(EXIT_CODE) | \
	    SACCT_BILLED_TIME | SACCT(LIMIT) | SACCT(REQUESTED_CPUS) | SACCT(NODE_LIST) | \
	    SACCT_RESOURCES | SACCT_MEASURES | SACCT(SUBMIT_LINE) | SACCT(WORK_DIRECTORY))
/* The kernel takes no argument longer than 128 KiB. */
#define LONGEST_ID_LIST 100000
/* sstat calls on every node of each. */
#define MOST_RUNNING_JOBS 100
/* The database hears of a job and its steps a moment after they begin or end. */
#define CATCH_UP_TRIES 8

struct runs {
	VECTOR(struct run);
};

struct collector {
	const struct gathering *gathering;
	struct sacct_reader reader;
	struct sacct_query query;
	struct runs held;        /* until sstat has been asked about them */
	struct strings cut_jobs; /* the raw ids of the runs that cross an end of the window */
	struct map cut_runs;     /* those runs, by their keys */
	bool mending;            /* they are being read again */
	bool waits; /* for the database to catch up with one job, so all runs are held */
	int64_t delivered, lone_steps, unasked;
};

static void
deliver(struct collector *collector, const struct run *run)
{
	collector->delivered++;
	collector->gathering->on_run(run, collector->gathering->context);
}

static void
take_saved_run(const struct run *run, void *context)
{
	struct collector *collector = context;
	struct selection *selection = collector->gathering->selection;
	const char *obstacle = selection_obstacle(selection, &collector->reader.rows, run);

	if (obstacle != NULL)
		fail(STATUS_BAD_INPUT, "%s: %s",
		    file_display_name(collector->gathering->session->options->from), obstacle);
	if (selection_passes(selection, run) && selection_names(selection, run))
		deliver(collector, run);
}

static void
count_lone_step(const char *job_id, const struct step *step, void *collector)
{
	(void)job_id;
	(void)step;
	((struct collector *)collector)->lone_steps++;
}

static void
gather_saved(struct collector *collector, const char *path)
{
	const struct gathering *gathering = collector->gathering;

	session_apply_config(gathering->session);
	*gathering->pricing = pricing_of(&gathering->session->cluster, false);
	collector->reader.on_run = take_saved_run;
	collector->reader.on_lone_step = count_lone_step;
	const char *error = sacct_read_file(path, &collector->reader);

	if (error != NULL)
		fail(STATUS_BAD_INPUT, "%s", error);
	if (collector->lone_steps > 0)
		report(LEVEL_WARNING,
		    "%s: left out %" PRId64
		    " step%s not right after %s job; was it sorted or filtered?",
		    file_display_name(path), collector->lone_steps,
		    text_plural((double)collector->lone_steps),
		    collector->lone_steps == 1 ? "its" : "their");
}

static bool
crosses(const struct run *run, const char *timestamp)
{
	return timestamp != NULL && run->start != NULL && strcmp(run->start, timestamp) <= 0 &&
	    (run->end == NULL || strcmp(run->end, timestamp) >= 0);
}

static const char *
run_key(const struct run *run)
{
	return text_format("%s %s", run->id, run->start);
}

/* sacct leaves out the steps that lie outside the window, and their part of the job's totals. */
static bool
is_cut_by_window(struct collector *collector, const struct run *run)
{
	const struct filters *filters = &collector->gathering->selection->filters;

	if (run->raw_id == NULL || !(crosses(run, filters->since) || crosses(run, filters->until)))
		return false;
	map_put(&collector->cut_runs, run_key(run), collector);
	strings_add(&collector->cut_jobs, text_copy(run->raw_id));
	return true;
}

/* A job is asked for again by its number, which brings its other runs too. */
static bool
is_awaited(struct collector *collector, const struct run *run)
{
	if (run->start == NULL || map_get(&collector->cut_runs, run_key(run)) == NULL)
		return false;
	map_put(&collector->cut_runs, run_key(run), NULL);
	return true;
}

static bool
sstat_can_tell(const struct collector *collector, const struct run *run)
{
	return run_is(run, "RUNNING") && run->raw_id != NULL &&
	    collector->gathering->session->slurm.cluster == NULL &&
	    (getuid() == 0 || run->uid == getuid());
}

static void
take_live_run(const struct run *run, void *context)
{
	struct collector *collector = context;
	struct selection *selection = collector->gathering->selection;

	if (collector->mending
		? !is_awaited(collector, run)
		: !selection_names(selection, run) || is_cut_by_window(collector, run))
		return;
	const bool is_open = sstat_can_tell(collector, run);

	collector->waits |= run->provisional && selection->wanted.count == 1 &&
	    collector->delivered == 0 && collector->cut_jobs.count == 0;
	if (collector->waits || (is_open && collector->held.count < MOST_RUNNING_JOBS)) {
		*PUSH(&collector->held) = run_copy(run);
		return;
	}
	collector->unasked += is_open;
	deliver(collector, run);
}

static const char *
joined(const struct strings *list)
{
	return list->count > 0 ? strings_join(list, ",") : NULL;
}

static struct sacct_query
query_for(const struct selection *selection)
{
	const struct filters *filters = &selection->filters;
	struct sacct_query query = { .fields = REPORT_FIELDS,
		.users = filters->all_users ? NULL : joined(&filters->users),
		.accounts = joined(&filters->accounts),
		.partitions = joined(&filters->partitions),
		.states = joined(&filters->states),
		.since = filters->since,
		.until = filters->until,
		.all_users = filters->all_users,
		.every_run = true };

	/* With states and no end, sacct would look at the moment of the start only. */
	if (query.states != NULL && query.since != NULL && query.until == NULL)
		query.until = "now";
	/* sacct shows root everybody's jobs. */
	if (!selection->names_jobs && !query.all_users && query.users == NULL &&
	    query.accounts == NULL && query.partitions == NULL)
		query.users = text_format("%ju", (uintmax_t)getuid());
	return query;
}

/* Older sacct takes no brackets, so for those the whole array is asked for. */
static struct strings
ids_to_ask_for(const struct selection *selection)
{
	struct strings ids = { 0 };

	for (size_t i = 0; i < selection->wanted.count; i++) {
		const struct wanted *wanted = selection->wanted.items[i];

		strings_add(&ids,
		    wanted->id.indices != NULL ? text_format("%" PRId64, wanted->id.job)
					       : wanted->text);
	}
	return ids;
}

/* A call for as many of the ids, from *next on, as one can take. */
static struct process *
next_call(struct collector *collector, const struct strings *ids, size_t *next)
{
	struct sacct_query query = collector->query;
	struct strbuf list = { 0 };

	while (*next < ids->count && list.length < LONGEST_ID_LIST) {
		strbuf_separate(&list, ",");
		strbuf_add(&list, ids->items[(*next)++]);
	}
	query.jobs = list.length > 0 ? strbuf_finish(&list) : NULL;
	return sacct_call(&collector->gathering->session->slurm, &query, &collector->reader);
}

static void
finish_call(struct collector *collector, struct process *call)
{
	slurm_run(&collector->gathering->session->slurm, call);
	const char *error = sacct_finish(call, &collector->reader);

	if (call->not_found)
		fail(STATUS_NO_SLURM, "there is no Slurm here (%s); --from reads its saved output",
		    error);
	/* sacct checks the names of users itself. */
	if (error != NULL)
		fail(strstr(error, "Invalid user") != NULL ? STATUS_BAD_INPUT : STATUS_NO_SLURM,
		    "%s", error);
}

static void
ask_for_rest(struct collector *collector, const struct strings *ids, size_t next)
{
	while (next < ids->count)
		finish_call(collector, next_call(collector, ids, &next));
}

/* The total that sstat gives is the present use; MaxRSS is the peak. */
static void
take_running_step(const char *job_id, const struct step *sample, void *context)
{
	struct collector *collector = context;
	struct step step = *sample;

	step.usage.mem_mb = NAN;
	FOR_EACH (struct run, run, &collector->held) {
		if (run_is(run, "RUNNING") &&
		    (text_equal(run->raw_id, job_id) || text_equal(run->id, job_id))) {
			run_add_step(run, &step);
			run->steps.running--;
		}
	}
}

static void
ignore_run(const struct run *run, void *context)
{
	(void)run;
	(void)context;
}

static const char *
ask_sstat(struct collector *collector)
{
	struct sacct_reader reader = {
		.on_run = ignore_run, .on_lone_step = take_running_step, .context = collector
	};
	struct strings ids = { 0 };

	FOR_EACH (const struct run, run, &collector->held)
		if (sstat_can_tell(collector, run) && run->steps.running > 0)
			strings_add(&ids, run->raw_id);
	if (ids.count == 0)
		return NULL;
	return sstat_read(&collector->gathering->session->slurm, joined(&ids), &reader);
}

static bool
has_caught_up(const struct collector *collector)
{
	FOR_EACH (const struct run, run, &collector->held)
		if (run->provisional || (sstat_can_tell(collector, run) && run->steps.running > 0))
			return false;
	return collector->held.count > 0 &&
	    !(collector->gathering->selection->own_job &&
		run_is(&collector->held.items[collector->held.count - 1], "PENDING"));
}

static void
complete_held_runs(struct collector *collector, const struct strings *ids)
{
	const char *error = ask_sstat(collector);

	for (int tries = 1; collector->waits && error == NULL && !has_caught_up(collector) &&
	     tries < CATCH_UP_TRIES;
	     tries++) {
		sleep(1);
		collector->held.count = 0;
		ask_for_rest(collector, ids, 0);
		error = ask_sstat(collector);
	}
	if (error != NULL)
		report(LEVEL_WARNING, "what running jobs use is not known (%s)", error);
	if (collector->unasked > 0)
		report(LEVEL_NOTE, "only %d of the running jobs were measured; name others by id",
		    MOST_RUNNING_JOBS);
	FOR_EACH (const struct run, run, &collector->held)
		deliver(collector, run);
}

static void
gather_live(struct collector *collector)
{
	const struct gathering *gathering = collector->gathering;
	const struct selection *selection = gathering->selection;
	const struct strings ids = ids_to_ask_for(selection);
	size_t next = 0;

	collector->reader.on_run = take_live_run;
	collector->query = query_for(selection);
	collector->waits = selection->own_job && selection->filters.since == NULL &&
	    selection->filters.until == NULL;
	struct process *call = next_call(collector, &ids, &next);

	/* The database works on it while the prices, which its first row needs, are read. */
	process_start(call);
	const struct filters *filters = &selection->filters;
	const struct live_query more = { .nodes = gathering->needs_nodes,
		.accounts = gathering->needs_nodes,
		.licenses = gathering->needs_nodes,
		.all_users = gathering->needs_nodes &&
		    (filters->all_users || filters->users.count > 0 ||
			filters->accounts.count > 0 || filters->partitions.count > 0) };
	const char *warning = tariffs_read(gathering->session, &more, gathering->pricing);

	finish_call(collector, call);
	ask_for_rest(collector, &ids, next);
	/* With no runs it matters only as the sign of a cluster that does not exist. */
	if (warning != NULL &&
	    (collector->delivered > 0 || collector->held.count > 0 ||
		collector->cut_jobs.count > 0 || gathering->session->slurm.cluster != NULL))
		report(LEVEL_WARNING, "%s", warning);
	if (collector->cut_jobs.count > 0) {
		collector->query =
		    (struct sacct_query){ .fields = REPORT_FIELDS, .every_run = true };
		collector->mending = true;
		ask_for_rest(collector, &collector->cut_jobs, 0);
		collector->mending = false;
	}
	complete_held_runs(collector, &ids);
}

void
gather(const struct gathering *gathering)
{
	struct collector collector = { .gathering = gathering, .reader.context = &collector };
	const char *saved = gathering->session->options->from;

	if (saved != NULL)
		gather_saved(&collector, saved);
	else
		gather_live(&collector);
}
