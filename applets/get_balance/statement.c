/*
 * Each run is cut to the period, and for --group-by month to each month, and added to its group's
 * line. Sums are kept in whole seconds of a resource, so that adjoining periods add up exactly.
 * A job's own line is printed as soon as its last run is read: memory does not grow with the jobs.
 */
#include <math.h>
#include <string.h>

#include "get_balance/figures.h"
#include "get_balance/ledger.h"
#include "get_balance/statement.h"
#include "slurm/client/timestamp.h"
#include "util/number.h"
#include "util/prose.h"

#define SECONDS_PER_HOUR 3600.0
/* 2008, when slurmdbd was first released. */
#define BEFORE_ANY_RECORD 1199145600
#define MOST_ACCOUNTS_IN_TITLE 5

struct line {
	const char *key; /* NULL if the records do not tell it */
	double jobs, cpu_s, gpu_s, spent_s;
	const struct run *run; /* in a job's own line, its first run */
};

/* A job whose last run so far was requeued or resized, so that another may follow. */
struct unfinished {
	struct run last;
	bool goes_on;
	const struct line *counted_in;
	struct line own;
};

struct statement {
	const struct session *session;
	const struct balance_view *view;
	enum statement_group group;
	const char *tres;
	struct unit unit;
	struct table table;

	struct arena arena; /* holds all below */
	struct line total;
	struct {
		VECTOR(struct line *);
	} lines;
	struct map lines_by_key;
	struct {
		VECTOR(struct unfinished *);
	} unfinished;
	struct map unfinished_by_id;
};

enum {
	KEY,
	JOBS,
	CPU_HOURS,
	GPU_HOURS,
	SPENT,
	UNIT,
	TRES,
	CLUSTER,
	GROUP_COLUMNS,
	USER = GROUP_COLUMNS,
	ACCOUNT,
	PARTITION,
	START,
	NAME,
	JOB_COLUMNS
};

static struct column columns[JOB_COLUMNS] = {
	[JOBS] = { "jobs", "JOBS", .type = COLUMN_NUMBER },
	[CPU_HOURS] = { "cpu_hours", "CPU_HOURS", COLUMN_NUMBER, .decimals = 2 },
	[GPU_HOURS] = { "gpu_hours", "GPU_HOURS", COLUMN_NUMBER, .decimals = 2 },
	[SPENT] = { "spent", "SPENT", COLUMN_NUMBER, .need = NEED_ALWAYS, .role = ROLE_AMOUNT },
	[UNIT] = { "unit", "UNIT", COLUMN_TEXT, .need = NEED_ALWAYS },
	[TRES] = { "tres", "TRES", COLUMN_TEXT, .optional = true },
	[CLUSTER] = { "cluster", "CLUSTER", COLUMN_TEXT, .optional = true },
	[USER] = { "user", "USER", .type = COLUMN_TEXT },
	[ACCOUNT] = { "account", "ACCOUNT", COLUMN_TEXT, .optional = true },
	[PARTITION] = { "partition", "PARTITION", COLUMN_TEXT, .optional = true },
	[START] = { "start", "START", COLUMN_TEXT, .optional = true, .role = ROLE_ID },
	[NAME] = { "name", "NAME", COLUMN_TEXT, .role = ROLE_NAME },
};

static const struct column key_columns[] = {
	[BY_USER] = { "user", "USER", .type = COLUMN_TEXT },
	[BY_ACCOUNT] = { "account", "ACCOUNT", .type = COLUMN_TEXT },
	[BY_PARTITION] = { "partition", "PARTITION", .type = COLUMN_TEXT },
	[BY_MONTH] = { "month", "MONTH", COLUMN_TEXT, .role = ROLE_ID },
	[BY_JOB] = { "job", "JOB", COLUMN_TEXT, .role = ROLE_ID },
};

bool
statement_group_parse(const char *word, enum statement_group *group)
{
	for (*group = BY_USER; *group <= BY_JOB; ++*group)
		if (text_equal_nocase(word, key_columns[*group].key))
			return true;
	return false;
}

static void
print_line(struct statement *statement, const struct line *line)
{
	const enum colour colour = line == &statement->total ? COLOUR_BOLD : COLOUR_NONE;
	struct cell cells[JOB_COLUMNS] = {
		[KEY] = { .text = line->key, .colour = colour },
		[JOBS].number = line->jobs,
		[CPU_HOURS].number = line->cpu_s / SECONDS_PER_HOUR,
		[GPU_HOURS].number = line->gpu_s / SECONDS_PER_HOUR,
		[SPENT] = amount_cell(line->spent_s / 60, &statement->unit),
		[UNIT].text = statement->unit.name,
		[TRES].text = statement->tres,
		[CLUSTER].text = statement->session->cluster.name,
	};

	for (size_t i = GROUP_COLUMNS; i < JOB_COLUMNS; i++)
		cells[i].text = "";
	if (line->run != NULL) {
		cells[USER].text = line->run->user;
		cells[ACCOUNT].text = line->run->account;
		cells[PARTITION].text = line->run->partition;
		cells[START].text = timestamp_format(line->run->started);
		cells[NAME].text = line->run->name;
	}
	table_add(&statement->table, cells);
}

static void
add_to_line(struct line *line, const struct statement *statement, const struct ledger_entry *entry,
    struct stretch part)
{
	const struct run *run = entry->run;
	const double seconds = stretch_seconds(part);

	line->cpu_s += tres_count(&run->allocated, "cpu") * seconds;
	line->gpu_s += (double)most_of(0, run->gpus) * seconds;
	line->spent_s += usage_per_minute(&run->allocated, entry->qos, statement->tres) * seconds;
}

static struct line *
line_for(struct statement *statement, const char *key)
{
	struct line *line = map_get(&statement->lines_by_key, key != NULL ? key : "");

	if (line != NULL)
		return line;
	struct arena *outer = arena_enter(&statement->arena);

	line = allocate(1, sizeof(*line));
	line->key = key != NULL ? text_copy(key) : NULL;
	map_put(&statement->lines_by_key, key != NULL ? line->key : "", line);
	*PUSH(&statement->lines) = line;
	arena_enter(outer);
	return line;
}

static const char *
key_of(enum statement_group group, const struct run *run, time_t time)
{
	switch (group) {
	case BY_ACCOUNT:
		return run->account;
	case BY_PARTITION:
		return run->partition;
	case BY_MONTH:
		return format_month(time);
	default:
		return run->user;
	}
}

/* Returns the last line that it added to. The job is counted once in each line. */
static const struct line *
add_to_groups(
    struct statement *statement, const struct ledger_entry *entry, const struct line *counted_in)
{
	struct stretch rest = entry->billed;

	do {
		const struct stretch part = statement->group == BY_MONTH
		    ? stretch_overlap(rest, month_around(rest.start))
		    : rest;
		struct line *line =
		    line_for(statement, key_of(statement->group, entry->run, part.start));

		add_to_line(line, statement, entry, part);
		line->jobs += line != counted_in;
		counted_in = line;
		rest.start = most_of(part.end, rest.start + 1);
	} while (rest.start < rest.end);
	return counted_in;
}

static bool
may_run_again(const struct run *run)
{
	return run_is(run, "REQUEUED") || run_is(run, "RESIZING") || run_is(run, "PREEMPTED") ||
	    run_is(run, "NODE_FAIL") || run_is(run, "BOOT_FAIL");
}

static const char *
number_of(const struct run *run)
{
	return run->raw_id != NULL ? run->raw_id : run->id;
}

/* Keeps what is known of a job, for its next run. */
static void
keep_unfinished(
    struct statement *statement, const struct run *run, struct unfinished *job, bool is_new)
{
	struct arena *outer = arena_enter(&statement->arena);

	if (is_new) {
		struct run *first = allocate(1, sizeof(*first));

		*first = run_copy(run);
		job = memcpy(allocate(1, sizeof(*job)), job, sizeof(*job));
		job->own.run = first;
		job->own.key = first->id;
		*PUSH(&statement->unfinished) = job;
		map_put(&statement->unfinished_by_id, number_of(first), job);
	}
	job->last = run_copy(run);
	arena_enter(outer);
}

static void
take_entry(const struct ledger_entry *entry, void *context)
{
	struct statement *statement = context;
	const struct balance_view *view = statement->view;
	const struct run *run = entry->run;

	if (view->qos != NULL && !ledger_draws_on(view->cluster, entry, view->qos))
		return;
	struct unfinished *job = map_get(&statement->unfinished_by_id, number_of(run));
	struct unfinished fresh = { .own = { .key = run->id, .jobs = 1, .run = run } };
	const bool is_new = job == NULL || !job->goes_on || run_is_other_job(&job->last, run);

	if (is_new)
		job = &fresh;
	statement->total.jobs += is_new;
	add_to_line(&statement->total, statement, entry, entry->billed);
	if (statement->group == BY_JOB)
		add_to_line(&job->own, statement, entry, entry->billed);
	else
		job->counted_in = add_to_groups(statement, entry, job->counted_in);
	job->goes_on = may_run_again(run);
	if (job->goes_on)
		keep_unfinished(statement, run, job, is_new);
	else if (statement->group == BY_JOB)
		print_line(statement, &job->own);
}

static int
compare_keys(const void *first, const void *second)
{
	const struct line *one = *(const struct line *const *)first;
	const struct line *other = *(const struct line *const *)second;

	return strcmp(one->key != NULL ? one->key : "", other->key != NULL ? other->key : "");
}

static int
compare_spending(const void *first, const void *second)
{
	const struct line *one = *(const struct line *const *)first;
	const struct line *other = *(const struct line *const *)second;

	return (other->spent_s > one->spent_s) - (other->spent_s < one->spent_s);
}

static void
print_other_lines(struct statement *statement)
{
	SORT(&statement->lines, compare_keys);
	if (statement->group != BY_MONTH)
		SORT(&statement->lines, compare_spending);
	for (size_t i = 0; i < statement->lines.count; i++)
		print_line(statement, statement->lines.items[i]);
	for (size_t i = 0; statement->group == BY_JOB && i < statement->unfinished.count; i++)
		if (statement->unfinished.items[i]->goes_on)
			print_line(statement, &statement->unfinished.items[i]->own);
}

static struct stretch
period_of(const struct accounts *accounts, const struct statement_request *request)
{
	const time_t now = time(NULL);
	const time_t end = request->until != UNSET ? least_of(request->until, now) : now;
	const time_t start = request->since != UNSET
	    ? request->since
	    : reset_cycle(accounts->reset_period, end - 1).start;

	return (
	    struct stretch){ most_of(start, BEFORE_ANY_RECORD), most_of(end, BEFORE_ANY_RECORD) };
}

/* That of the grant: the one resource that every account is limited in, else billing. */
static const char *
resource_of(const struct session *session, const struct selection *selection)
{
	const char *tres = NULL;

	for (size_t i = 0; i < selection->accounts.count; i++) {
		const struct balances rows = selection_main_rows(
		    selection, &session->config.units, selection->accounts.items[i]);

		FOR_EACH (const struct balance, row, &rows) {
			if (tres != NULL && !text_equal(tres, row->tres))
				return DEFAULT_POOL;
			tres = row->tres;
		}
	}
	return tres != NULL ? tres : DEFAULT_POOL;
}

static const char *
title(const struct ledger_query *query, const struct balance_view *view)
{
	struct strbuf text = { 0 };

	if (query->accounts.count > MOST_ACCOUNTS_IN_TITLE)
		strbuf_format(&text, "Spent by %zu accounts", query->accounts.count);
	else
		strbuf_format(&text, "Spent by %s", strings_join(&query->accounts, ", "));
	if (query->user != NULL)
		strbuf_format(&text, ", user %s", query->user);
	if (query->partition != NULL)
		strbuf_format(&text, ", in partition %s", query->partition);
	if (view->qos != NULL)
		strbuf_format(&text, ", under QOS %s", view->qos->name);
	if (query->period.start > BEFORE_ANY_RECORD)
		strbuf_format(&text, ", from %s", timestamp_format(query->period.start));
	strbuf_format(&text, " until %s", timestamp_format(query->period.end));
	return strbuf_finish(&text);
}

void
statement_print(const struct session *session, const struct selection *selection,
    const struct statement_request *request)
{
	const struct balance_view *view = selection->view;
	const struct accounts *accounts = &session->cluster.accounts;
	struct statement statement = { .session = session,
		.view = view,
		.group = request->group,
		.tres = resource_of(session, selection),
		.total.key = "Total" };
	const struct ledger_query query = { .accounts = selection->accounts,
		.user = request->user,
		.partition = view->partition != NULL ? view->partition->name : NULL,
		.period = period_of(accounts, request),
		.names = request->group == BY_JOB,
		.on_entry = take_entry,
		.context = &statement };

	if (accounts->database_error != NULL)
		fail(STATUS_NO_SLURM, "a statement needs the accounting database (%s)",
		    accounts->database_error);
	statement.unit = unit_for_pool(&session->config.units, statement.tres);
	columns[KEY] = key_columns[request->group];
	columns[JOBS].optional = request->group == BY_JOB;
	session_open_table(session, &statement.table, columns,
	    request->group == BY_JOB ? JOB_COLUMNS : GROUP_COLUMNS);
	ledger_read(session, &query);
	print_other_lines(&statement);
	if (is_for_people(session)) {
		prose_print("%s", title(&query, view));
		print_line(&statement, &statement.total);
	}
	table_finish(&statement.table);
	arena_release(&statement.arena);
	fflush(stdout);
	if (request->since == UNSET && accounts->half_life_minutes > 0)
		report(LEVEL_NOTE,
		    "usage decays here, so the USED of get_balance is less than what was spent");
	ledger_warn_if_partial(session);
}
