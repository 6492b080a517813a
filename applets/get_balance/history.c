#include <math.h>

#include "core/billing/price.h"
#include "get_balance/history.h"
#include "get_balance/report.h"
#include "slurm/jobs/sacct.h"
#include "util/escape.h"
#include "util/number.h"

/* With more, sacct is asked about all: the kernel limits the length of an argument. */
#define MOST_ACCOUNTS_NAMED 1000
#define FARTHEST_FORECAST_DAYS 36500

struct series {
	const struct balance *row;
	struct spending spending;
	struct series *next; /* of the same account */
};

struct history {
	const struct session *session;
	enum period period;
	struct calendar calendar;
	struct series *series;
	size_t count;
	struct map by_account;
};

struct forecast {
	double rate, days;      /* days is NAN where there is no balance to use up */
	time_t runs_out, reset; /* 0 for never */
};

enum { ACCOUNT, QOS, TRES, PERIOD, SPENT, UNIT, BAR, AVAILABLE, RATE, RUNS_OUT, RESET, COLUMNS };

static const struct column columns[COLUMNS] = {
	[ACCOUNT] = { .key = "account", .heading = "ACCOUNT" },
	[QOS] = { .key = "qos", .heading = "QOS" },
	[TRES] = { .key = "tres", .heading = "TRES", .optional = true },
	[PERIOD] = { .key = "period", .heading = "PERIOD" },
	[SPENT] = { .key = "spent", .heading = "SPENT", .type = COLUMN_NUMBER },
	[UNIT] = { .key = "unit", .heading = "UNIT" },
	[BAR] = { .key = "bar", .heading = "", .type = COLUMN_BAR },
	[AVAILABLE] = { "available", "AVAILABLE", COLUMN_NUMBER, .optional = true, .decimals = 2 },
	[RATE] = { "rate_per_day", "RATE_PER_DAY", COLUMN_NUMBER, .optional = true, .decimals = 2 },
	[RUNS_OUT] = { "runs_out", "RUNS_OUT", COLUMN_TEXT, .optional = true },
	[RESET] = { "next_reset", "NEXT_RESET", COLUMN_TEXT, .optional = true },
};

enum precision { TO_MONTH, TO_DAY, TO_SECOND };

/* NULL for 0. */
static const char *
format_time(time_t time, enum precision precision)
{
	static const size_t lengths[] = { sizeof("YYYY-MM") - 1, sizeof("YYYY-MM-DD") - 1,
		sizeof("YYYY-MM-DDTHH:MM:SS") - 1 };
	char text[64];
	struct tm local;

	if (time == 0 || localtime_r(&time, &local) == NULL ||
	    strftime(text, sizeof(text), "%FT%T", &local) < lengths[precision])
		return NULL;
	return text_copy_bytes(text, lengths[precision]);
}

static bool
draws_on(const struct cluster *cluster, const struct run *run, const struct budget *bound)
{
	if (bound->qos != NULL) {
		const struct partition *partition = cluster_find_partition(cluster, run->partition);

		return text_equal_nocase(run->qos, bound->qos->name) ||
		    (partition != NULL && text_equal_nocase(partition->qos, bound->qos->name));
	}
	const struct association *holder = bound->association;

	return holder == NULL || holder->user == NULL ||
	    (text_equal_nocase(run->user, holder->user) &&
		text_equal_nocase(run->account, holder->account) &&
		(holder->partition == NULL ||
		    text_equal_nocase(run->partition, holder->partition)));
}

/* As Slurm counts it against a limit, whatever rule the config has. */
static double
cost_of(const struct accounts *accounts, const struct run *run, const char *tres)
{
	const struct qos *known = accounts_find_qos(accounts, run->qos);
	const struct qos qos = { .rule.factor = known != NULL ? known->usage_factor : 1 };
	const struct allocation allocation = allocation_from_tres(&run->allocated, NULL);
	struct tariff tariff = tariff_default();

	if (!text_equal_nocase(tres, DEFAULT_POOL)) {
		tres_set(&tariff.weights, tres, 1);
		tariff.own_rate = true;
	}
	const struct price cost = price(&tariff, &qos, &allocation, (double)run->elapsed_s / 60);

	return price_amount(&cost);
}

/* The name of the account above, or NULL. */
static const char *
parent_of(const struct accounts *accounts, const char *account)
{
	const struct association *own = accounts_find_account(accounts, account);

	return own != NULL ? own->parent : NULL;
}

static void
take_run(const struct run *run, void *context)
{
	struct history *history = context;
	const struct cluster *cluster = &history->session->cluster;
	const time_t start = sacct_time(run->start);
	const char *account = run->account;
	struct arena scratch = { 0 };

	if (start <= 0 || run->elapsed_s <= 0 || run->allocated.count == 0)
		return;
	/* A job that still runs is counted up to the moment of asking. */
	const time_t end = least_of(
	    saturating_add(start, run->elapsed_s), history->calendar.edges[SPENDING_PERIODS]);
	struct arena *outer = arena_enter(&scratch);

	for (int depth = 0; account != NULL && depth < ACCOUNT_DEPTH_LIMIT; depth++) {
		for (struct series *series = map_get(&history->by_account, account); series != NULL;
		     series = series->next)
			if (draws_on(cluster, run, &series->row->bound))
				spending_add(&series->spending, &history->calendar, start, end,
				    cost_of(&cluster->accounts, run, series->row->tres));
		account = parent_of(&cluster->accounts, account);
	}
	arena_enter(outer);
	arena_release(&scratch);
}

static bool
is_within(const struct history *history, const char *account)
{
	for (int depth = 0; account != NULL && depth < ACCOUNT_DEPTH_LIMIT; depth++) {
		if (map_get(&history->by_account, account) != NULL)
			return true;
		account = parent_of(&history->session->cluster.accounts, account);
	}
	return false;
}

/* Those that are shown and all below them, since sacct takes no account to include others. */
static const char *
accounts_to_ask_about(const struct history *history)
{
	const struct accounts *accounts = &history->session->cluster.accounts;
	struct strings names = { 0 };

	for (size_t i = 0; i < accounts->associations.count; i++) {
		const struct association *association = accounts->associations.items[i];
		const bool stands_for_account =
		    association->user == NULL || association_parent(accounts, association) == NULL;

		if (stands_for_account && is_within(history, association->account))
			strings_add(&names, association->account);
		if (names.count > MOST_ACCOUNTS_NAMED)
			return NULL;
	}
	return strings_join(&names, ",");
}

static void
read_spending(struct history *history)
{
	struct sacct_reader reader = { .on_run = take_run, .context = history };
	const struct sacct_query query = { .fields = SACCT(USER) | SACCT(ACCOUNT) | SACCT(QOS) |
		    SACCT(PARTITION) | SACCT(START) | SACCT(ELAPSED) | SACCT(ALLOCATED),
		.accounts = accounts_to_ask_about(history),
		.since = format_time(history->calendar.edges[0], TO_SECOND),
		.all_users = true,
		.allocations_only = true,
		.every_run = true,
		.epoch_times = true };
	const char *error = sacct_read(&history->session->slurm, &query, &reader);

	if (error != NULL)
		fail(STATUS_NO_SLURM, "%s", error);
}

static struct forecast
forecast_for(const struct history *history, const struct series *series)
{
	const struct accounts *accounts = &history->session->cluster.accounts;
	const struct balance *row = series->row;
	const time_t now = history->calendar.edges[SPENDING_PERIODS];
	const bool forgets = usage_is_forgotten(row);
	struct forecast forecast = { .rate = spending_rate(&series->spending, &history->calendar),
		.days = NAN,
		.reset = forgets ? next_reset(accounts->reset_period, now) : 0 };

	if (row->bound.fund != NULL)
		forecast.days =
		    days_until_spent(row->bound.fund->limit, row->available, forecast.rate,
			forgets ? (double)accounts->half_life_minutes * 60 / SECONDS_PER_DAY : 0);
	if (forecast.days < FARTHEST_FORECAST_DAYS)
		forecast.runs_out = now + (time_t)(forecast.days * SECONDS_PER_DAY);
	return forecast;
}

static void
add_series(struct table *table, const struct history *history, const struct series *series)
{
	const struct balance *row = series->row;
	const struct unit unit = unit_for_pool(&history->session->config.units, row->tres);
	const struct forecast forecast = forecast_for(history, series);
	const double *amounts = series->spending.amounts;
	double largest = 0;
	int first = 0;

	while (first < SPENDING_PERIODS - 1 && amounts[first] == 0)
		first++;
	for (int i = first; i < SPENDING_PERIODS; i++)
		largest = fmax(largest, amounts[i]);
	for (int i = first; i < SPENDING_PERIODS; i++)
		table_add(table,
		    (struct cell[COLUMNS]){
			[ACCOUNT].text = row->account,
			[QOS].text = row->qos,
			[TRES].text = row->tres,
			[PERIOD].text = format_time(history->calendar.edges[i],
			    history->period == PERIOD_MONTH ? TO_MONTH : TO_DAY),
			[SPENT] = { .number = amounts[i] / unit.size,
			    .text = isnan(amounts[i]) ? NULL : format_amount(amounts[i], &unit) },
			[UNIT].text = unit.name,
			[BAR].number = largest > 0 ? amounts[i] / largest : 0,
			[AVAILABLE].number =
			    isinf(row->available) ? NAN : row->available / unit.size,
			[RATE].number = forecast.rate / unit.size,
			[RUNS_OUT].text = format_time(forecast.runs_out, TO_DAY),
			[RESET].text = format_time(forecast.reset, TO_DAY),
		    });
}

static const char *
pace(double rate, const struct unit *unit)
{
	if (isnan(rate))
		return "the recent rate is not known";
	if (rate == 0)
		return text_format("no %s spent in the last %d days", unit->name, RECENT_DAYS);
	return text_format("lately %s %s a day", format_amount(rate, unit), unit->name);
}

static const char *
outlook(const struct balance *row, const struct forecast *forecast, const struct unit *unit)
{
	if (row->bound.fund == NULL)
		return row->exact ? "there is no limit" : "the limit is hidden";
	if (row->available <= 0)
		return "nothing is left";
	const char *left = format_amount(row->available, unit);
	const bool is_shared = row->bound.qos != NULL ||
	    !text_equal_nocase(row->bound.association->account, row->account) || !row->exact;

	if (!(forecast->rate > 0))
		return text_format("%s left", left);
	if (forecast->runs_out == 0)
		return text_format("%s left, which at that rate will not run out", left);
	if (forecast->reset != 0 && forecast->reset < forecast->runs_out)
		return text_format("%s left, which at that rate lasts until the reset", left);
	return text_format("%s left, which at that rate runs out on %s%s", left,
	    format_time(forecast->runs_out, TO_DAY),
	    is_shared ? text_format(", or sooner if others draw on %s", budget_holder(&row->bound))
		      : "");
}

static void
print_forecasts(const struct history *history)
{
	const struct accounts *accounts = &history->session->cluster.accounts;
	time_t reset = 0;

	putchar('\n');
	for (size_t i = 0; i < history->count; i++) {
		const struct balance *row = history->series[i].row;
		const struct unit unit = unit_for_pool(&history->session->config.units, row->tres);
		const struct forecast forecast = forecast_for(history, &history->series[i]);
		const char *name = row->qos != NULL
		    ? text_format("%s, QOS %s", row->account, row->qos)
		    : row->account;

		puts(escape_terminal(text_format("%s: %s; %s", name, pace(forecast.rate, &unit),
		    outlook(row, &forecast, &unit))));
		reset = most_of(reset, forecast.reset);
	}
	if (reset != 0)
		printf("Usage is reset %s, next on %s.\n", escape_terminal(accounts->reset_period),
		    format_time(reset, TO_DAY));
}

void
history_print(const struct session *session, const struct balances *rows, enum period period)
{
	const struct table_style *style = &session->options->table;
	struct history history = { .session = session,
		.period = period,
		.calendar = calendar_until(time(NULL), period),
		.series = allocate(rows->count, sizeof(*history.series)) };
	struct balance_report caveats = { .session = session };
	struct table table;

	FOR_EACH (const struct balance, row, rows) {
		struct series *series = &history.series[history.count++];

		*series =
		    (struct series){ row, .next = map_get(&history.by_account, row->account) };
		map_put(&history.by_account, row->account, series);
		report_notice(&caveats, row);
	}
	read_spending(&history);
	session_open_table(session, &table, columns, COLUMNS);
	for (size_t i = 0; i < history.count; i++)
		add_series(&table, &history, &history.series[i]);
	table_finish(&table);
	if (style->format == OUTPUT_TEXT && !style->no_header)
		print_forecasts(&history);
	report_caveats(&caveats, LEVEL_NOTE);
	if (strings_have(&session->cluster.private_data, "jobs") && !session->cluster.user_is_root)
		report(LEVEL_WARNING,
		    "PrivateData hides other people's jobs from all but coordinators and "
		    "operators, so this may be only your own spending");
}
