/*
 * A period is read in windows of time, so that neither slurmdbd nor sacct holds more than some
 * thousand jobs at once. Each window's length follows from how many runs the last one had.
 *
 * sacct lists a run in every window that it overlaps, so a run counts only in the one in which it
 * ended, or else in the last. It also leaves out the steps that lie outside the window, so a run
 * that crosses an edge is asked for again by its id.
 */
#include <inttypes.h>
#include <time.h>

#include "slurm/client/timestamp.h"
#include "slurm/sacct/sacct_ask.h"
#include "util/clock.h"
#include "util/number.h"
#include "util/progress.h"

#define HOUR INT64_C(3600)
#define DAY (24 * HOUR)
#define WEEK_AND_A_DAY (8 * DAY)
#define FIRST_WINDOW (6 * HOUR)
/* Also keeps the last edge well before now, since the database hears of an end a little late. */
#define SHORTEST_WINDOW (HOUR / 4)
#define MOST_GROWTH 8
/* slurmdbd looks up each job's steps by a query of their own, which takes most of its time. */
#define RUNS_A_WINDOW 8000
#define RUNS_A_WINDOW_WITHOUT_STEPS 20000
/* sacct refuses an earlier time in seconds. */
#define EARLIEST 1000000

struct period {
	const struct slurm *slurm;
	struct sacct_query query;
	struct sacct_reader *reader;
	void (*on_run)(const struct run *, void *context); /* the reader's own */
	void *context;

	int64_t since, until;
	bool ends_now;
	int64_t from, to; /* the present window */
	int64_t longest;  /* that MaxQueryTimeRange is not known to refuse */
	int64_t runs, runs_before;

	/* The runs of this window that lack steps. */
	struct strbuf cut_ids;
	struct map cut_jobs, cut_runs;
	size_t awaited;
	struct arena arena;
};

static bool
belongs_to_window(const struct period *period, const struct run *run)
{
	if (run->ended != UNSET && run->ended < period->from && period->from > period->since)
		return false;
	return period->to == period->until || (run->ended != UNSET && run->ended < period->to);
}

static bool
may_lack_steps(const struct period *period, const struct run *run)
{
	if (period->query.allocations_only || run->started == UNSET)
		return false;
	return run->started < period->from ||
	    (period->to == period->until && !period->ends_now &&
		(run->ended == UNSET || run->ended > period->to));
}

static const char *
key_of(const struct run *run)
{
	return text_format("%s %" PRId64, run->id, run->submitted);
}

/* A job's later runs wait for one that is asked for again, so that they stay in their order. */
static void
take_from_window(const struct run *run, void *context)
{
	struct period *period = context;

	if (!belongs_to_window(period, run))
		return;
	period->runs++;
	const bool job_waits = period->awaited > 0 && map_get(&period->cut_jobs, run->id) != NULL;

	if (!job_waits && !may_lack_steps(period, run)) {
		period->on_run(run, period->context);
		return;
	}
	struct arena *was = arena_enter(&period->arena);

	period->awaited++;
	map_put(&period->cut_runs, key_of(run), period);
	if (!job_waits) {
		map_put(&period->cut_jobs, text_copy(run->id), period);
		strbuf_separate(&period->cut_ids, ",");
		strbuf_add(&period->cut_ids, run->id);
	}
	arena_enter(was);
}

/* An id brings the job's other runs too. */
static void
take_whole_run(const struct run *run, void *context)
{
	struct period *period = context;
	struct arena *was = arena_enter(&period->arena);
	const char *key = key_of(run);
	const bool is_awaited = map_get(&period->cut_runs, key) != NULL;

	if (is_awaited)
		map_put(&period->cut_runs, key, NULL);
	arena_enter(was);
	if (is_awaited) {
		period->awaited--;
		period->on_run(run, period->context);
	}
}

static const char *
complete_cut_runs(struct period *period)
{
	const struct sacct_query query = { .fields = period->query.fields,
		.jobs = period->cut_ids.text,
		.every_run = true,
		.epoch_times = period->query.epoch_times };

	period->reader->on_run = take_whole_run;
	const char *error = sacct_ask_for_jobs(period->slurm, &query, period->reader);

	if (error == NULL && period->awaited > 0)
		return text_format(
		    "sacct: %zu of the runs that it listed were gone a moment later; try again",
		    period->awaited);
	return error;
}

static struct sacct_answer
read_window(struct period *period)
{
	struct sacct_query query = period->query;

	query.since = text_format("uts%" PRId64, period->from);
	query.until = period->to == period->until && period->ends_now
	    ? "now"
	    : text_format("uts%" PRId64, period->to);
	period->reader->on_run = take_from_window;
	period->runs_before = period->runs;
	progress_show("reading the accounting: %" PRId64 " runs, up to %.10s", period->runs,
	    timestamp_format(period->from));
	struct sacct_answer answer =
	    sacct_ask(period->slurm, &query, period->reader, period->to - period->from > DAY);

	if (answer.error == NULL && period->awaited > 0)
		answer.error = complete_cut_runs(period);
	strbuf_release(&period->cut_ids);
	period->cut_jobs = period->cut_runs = (struct map){ 0 };
	arena_release(&period->arena);
	return answer;
}

/* Empty years may come before the jobs, so a long window does not take all the time that is left.
 */
static int64_t
end_of_window(const struct period *period, int64_t length)
{
	const int64_t left = period->until - period->from;

	length = least_of(length, period->longest);
	if (left > WEEK_AND_A_DAY)
		length = least_of(length, left / 4 * 3);
	if (left <= length + SHORTEST_WINDOW && left <= period->longest)
		return period->until;
	return period->from + least_of(length, most_of(left / 2, left - SHORTEST_WINDOW));
}

/* It grows less after a slow answer, but does grow: every answer may be slow, whatever its size. */
static int64_t
next_length(const struct period *period, int64_t length, double seconds)
{
	const int64_t wanted =
	    period->query.allocations_only ? RUNS_A_WINDOW_WITHOUT_STEPS : RUNS_A_WINDOW;
	const int64_t had = most_of(period->runs - period->runs_before, wanted / MOST_GROWTH);
	const double growth =
	    fmin((double)wanted / (double)had, fmax(2, period->slurm->patience / (2 * seconds)));

	return most_of(SHORTEST_WINDOW, (int64_t)((double)length * growth));
}

static const char *
read_windows(struct period *period)
{
	/* A week of a few users' jobs is the usual question, and usually small. */
	int64_t length = period->query.users != NULL ? WEEK_AND_A_DAY : FIRST_WINDOW;

	for (;;) {
		period->to = end_of_window(period, length);
		length = period->to - period->from;
		const double begun = clock_seconds();
		const struct sacct_answer answer = read_window(period);

		if (answer.too_wide && length > 1) {
			period->longest = length / 2;
		} else if (answer.too_large && length > 2 * SHORTEST_WINDOW) {
			length = most_of(SHORTEST_WINDOW, least_of(DAY, length / MOST_GROWTH));
		} else if (answer.error != NULL || period->to == period->until) {
			return answer.error;
		} else {
			period->from = period->to;
			length = next_length(period, length, clock_seconds() - begun);
		}
	}
}

static const char *
read_period(const struct slurm *slurm, const struct sacct_query *query, struct sacct_reader *reader)
{
	const time_t now = time(NULL);
	const int64_t until =
	    query->until != NULL ? timestamp_seconds(timestamp_parse(query->until, now)) : now;
	struct period period = { .slurm = slurm,
		.query = *query,
		.reader = reader,
		.on_run = reader->on_run,
		.context = reader->context,
		.since = most_of(EARLIEST, timestamp_seconds(timestamp_parse(query->since, now))),
		.until = most_of(EARLIEST, least_of(until, now)),
		.ends_now = until >= now,
		.longest = UNLIMITED };

	/* A period that lies ahead has the jobs that have yet to end. */
	period.since = least_of(period.since, period.until);
	period.from = period.since;
	period.query.fields |= SACCT_BILLED_TIME;
	reader->context = &period;
	const char *error = read_windows(&period);

	progress_end();
	reader->on_run = period.on_run;
	reader->context = period.context;
	return error;
}

const char *
sacct_read(const struct slurm *slurm, const struct sacct_query *query, struct sacct_reader *reader)
{
	if (query->jobs != NULL)
		return sacct_ask_for_jobs(slurm, query, reader);
	if (query->since != NULL)
		return read_period(slurm, query, reader);
	return sacct_ask(slurm, query, reader, false).error;
}
