/*
 * Each row of the balance gets the spending of the jobs that draw on it, from the account and
 * from those below it. One user's spending can be shown apart, but the forecast always rests on
 * everybody's, since they all use up the same balance.
 */
#include <math.h>
#include <string.h>

#include "get_balance/figures.h"
#include "get_balance/forecast.h"
#include "get_balance/history.h"
#include "get_balance/ledger.h"
#include "get_balance/report.h"
#include "util/prose.h"

struct spender {
	const char *user; /* NULL for all together */
	struct spending spending;
};

struct spenders {
	VECTOR(struct spender *);
};

struct series {
	struct balance row;
	struct spender all;
	struct spenders shown;
	struct map by_user;
	struct series *next; /* of the same account */
};

struct history {
	const struct session *session;
	const struct history_request *request;
	struct calendar calendar;
	struct arena arena; /* holds the spenders */
	struct {
		VECTOR(struct series *);
	} series;
	struct map by_account;
};

enum {
	ACCOUNT,
	USER,
	QOS,
	TRES,
	PERIOD,
	SPENT,
	PACE,
	UNIT,
	BAR,
	AVAILABLE,
	EXACT,
	RATE,
	RUNS_OUT,
	RESET,
	CLUSTER,
	COLUMNS
};

static struct column columns[COLUMNS] = {
	[ACCOUNT] = { "account", "ACCOUNT", .type = COLUMN_TEXT },
	[USER] = { "user", "USER", COLUMN_TEXT, .need = NEED_ALWAYS },
	[QOS] = { "qos", "QOS", COLUMN_TEXT, .need = NEED_HIGH },
	[TRES] = { "tres", "TRES", COLUMN_TEXT, .optional = true },
	[PERIOD] = { "period", "PERIOD", COLUMN_TEXT, .need = NEED_ALWAYS, .role = ROLE_ID },
	[SPENT] = { "spent", "SPENT", COLUMN_NUMBER, .need = NEED_ALWAYS, .role = ROLE_AMOUNT },
	[PACE] = { "even_pace", "EVEN_PACE", COLUMN_NUMBER, .need = NEED_LOW, .role = ROLE_AMOUNT },
	[UNIT] = { "unit", "UNIT", COLUMN_TEXT, .need = NEED_ALWAYS },
	[BAR] = { "bar", "", .type = COLUMN_BAR },
	[AVAILABLE] = { "available", "AVAILABLE", COLUMN_NUMBER, .optional = true, .decimals = 2 },
	[EXACT] = { "exact", "EXACT", COLUMN_BOOLEAN, .optional = true },
	[RATE] = { "rate_per_day", "RATE_PER_DAY", COLUMN_NUMBER, .optional = true, .decimals = 2 },
	[RUNS_OUT] = { "runs_out", "RUNS_OUT", COLUMN_TEXT, .optional = true },
	[RESET] = { "next_reset", "NEXT_RESET", COLUMN_TEXT, .optional = true },
	[CLUSTER] = { "cluster", "CLUSTER", COLUMN_TEXT, .optional = true },
};

static bool
draws_on(
    const struct cluster *cluster, const struct ledger_entry *entry, const struct budget *bound)
{
	const struct run *run = entry->run;
	const struct association *holder = bound->association;

	if (bound->qos != NULL)
		return ledger_draws_on(cluster, entry, bound->qos);
	return holder == NULL || holder->user == NULL ||
	    (text_equal_nocase(run->user, holder->user) &&
		text_equal_nocase(run->account, holder->account) &&
		(holder->partition == NULL ||
		    text_equal_nocase(run->partition, holder->partition)));
}

static struct spender *
spender_for(struct history *history, struct series *series, const char *user)
{
	struct spender *spender = map_get(&series->by_user, user);

	if (spender != NULL)
		return spender;
	struct arena *outer = arena_enter(&history->arena);

	spender = allocate(1, sizeof(*spender));
	spender->user = text_copy(user);
	map_put(&series->by_user, spender->user, spender);
	*PUSH(&series->shown) = spender;
	arena_enter(outer);
	return spender;
}

static void
add_entry(struct history *history, struct series *series, const struct ledger_entry *entry)
{
	const char *only = history->request->user, *user = entry->run->user;
	const double rate = usage_per_minute(&entry->run->allocated, entry->qos, series->row.tres);
	struct spender *own = NULL;

	if (only != NULL && text_equal_nocase(user, only))
		own = spender_for(history, series, only);
	else if (only == NULL && history->request->by_user)
		own = spender_for(history, series, user != NULL ? user : "");
	if (own != NULL)
		spending_add(&own->spending, &history->calendar, entry->billed, rate);
	spending_add(&series->all.spending, &history->calendar, entry->billed, rate);
}

static void
take_entry(const struct ledger_entry *entry, void *context)
{
	struct history *history = context;
	const struct cluster *cluster = &history->session->cluster;
	const struct strings lineage = account_lineage(&cluster->accounts, entry->run->account);

	for (size_t i = 0; i < lineage.count; i++)
		for (struct series *series = map_get(&history->by_account, lineage.items[i]);
		     series != NULL; series = series->next)
			if (draws_on(cluster, entry, &series->row.bound))
				add_entry(history, series, entry);
}

static double
sum_of(const struct spender *spender)
{
	double sum = 0;

	for (int i = 0; i < SPENDING_PERIODS; i++)
		sum += spender->spending.amounts[i];
	return sum;
}

static int
compare_spenders(const void *first, const void *second)
{
	const struct spender *one = *(const struct spender *const *)first;
	const struct spender *other = *(const struct spender *const *)second;

	if (sum_of(one) != sum_of(other))
		return sum_of(one) > sum_of(other) ? -1 : 1;
	return strcmp(one->user, other->user);
}

/* What an even pace allows in a period, of which the last is only partly over. NAN for no pace. */
static double
even_amount(const struct calendar *calendar, int period, double even_rate)
{
	return even_rate * difftime(calendar->edges[period + 1], calendar->edges[period]) /
	    SECONDS_PER_DAY;
}

static int
first_period(const struct spender *spender)
{
	int first = 0;

	while (first < SPENDING_PERIODS - 1 && spender->spending.amounts[first] == 0)
		first++;
	return first;
}

/* What fills a bar. All the bars of one balance share it. */
static double
bar_scale(const struct spenders *shown)
{
	double largest = 0;

	for (size_t i = 0; i < shown->count; i++)
		for (int period = 0; period < SPENDING_PERIODS; period++)
			largest = fmax(largest, shown->items[i]->spending.amounts[period]);
	return largest > 0 ? largest : 1;
}

static void
add_series(struct table *table, const struct history *history, const struct series *series,
    const struct forecast *forecast)
{
	const struct calendar *calendar = &history->calendar;
	const struct balance *row = &series->row;
	const struct unit unit = unit_for_pool(&history->session->config.units, row->tres);
	/* A pace is the whole account's, and says nothing of one member. */
	const double even_rate = series->shown.items[0]->user == NULL ? forecast->even_rate : NAN;
	const double scale = bar_scale(&series->shown);
	struct cell cells[COLUMNS] = {
		[ACCOUNT].text = row->account,
		[QOS].text = row->qos,
		[TRES].text = row->tres,
		[UNIT].text = unit.name,
		[AVAILABLE].number = isinf(row->available) ? NAN : row->available / unit.size,
		[EXACT].number = row->exact,
		[RUNS_OUT].text = format_day(forecast->runs_out),
		[RESET].text = format_day(forecast->cycle.end),
		[CLUSTER].text = history->session->cluster.name,
	};

	for (size_t i = 0; i < series->shown.count; i++) {
		const struct spender *spender = series->shown.items[i];

		cells[USER].text = spender->user;
		cells[RATE].number = spending_rate(&spender->spending, calendar) / unit.size;
		for (int period = first_period(spender); period < SPENDING_PERIODS; period++) {
			const double amount = spender->spending.amounts[period];
			const double even = even_amount(calendar, period, even_rate);

			cells[PERIOD].text = history->request->period == PERIOD_MONTH
			    ? format_month(calendar->edges[period])
			    : format_day(calendar->edges[period]);
			cells[SPENT] = amount_cell(amount, &unit);
			cells[PACE] = amount_cell(even, &unit);
			cells[BAR] = (struct cell){ .number = amount / scale,
				.colour = amount > even ? COLOUR_YELLOW : COLOUR_NONE };
			table_add(table, cells);
		}
	}
}

static void
add_row(struct history *history, const struct balance *row)
{
	struct series *series = allocate(1, sizeof(*series));

	*series = (struct series){ *row, .next = map_get(&history->by_account, row->account) };
	map_put(&history->by_account, row->account, series);
	*PUSH(&history->series) = series;
	if (history->request->user != NULL)
		spender_for(history, series, history->request->user);
}

void
history_print(const struct session *session, const struct selection *selection,
    const struct history_request *request)
{
	const time_t now = time(NULL);
	struct history history = { session, request, calendar_until(now, request->period),
		.arena = { 0 } };
	struct balance_report caveats = { .session = session };
	struct forecasts forecasts = { 0 };
	struct table table;

	for (size_t i = 0; i < selection->accounts.count; i++) {
		const struct balances rows =
		    selection_rows(selection, selection->accounts.items[i]);

		FOR_EACH (const struct balance, row, &rows) {
			add_row(&history, row);
			report_notice(&caveats, row);
		}
	}
	columns[USER].optional = !request->by_user;
	columns[PACE].optional = !is_for_people(session) || !terminal_has_bars(stdout) ||
	    request->by_user || request->user != NULL ||
	    session->cluster.accounts.reset_period == NULL;
	session_open_table(session, &table, columns, COLUMNS);
	ledger_read(session,
	    &(struct ledger_query){ .accounts = selection->accounts,
		.period = { history.calendar.edges[0], now },
		.on_entry = take_entry,
		.context = &history });
	for (size_t i = 0; i < history.series.count; i++) {
		struct series *series = history.series.items[i];
		struct forecast *forecast = PUSH(&forecasts);

		*forecast = forecast_of(&session->cluster.accounts, &series->row,
		    spending_rate(&series->all.spending, &history.calendar), now);
		SORT(&series->shown, compare_spenders);
		if (series->shown.count == 0)
			*PUSH(&series->shown) = &series->all;
		add_series(&table, &history, series, forecast);
	}
	if (request->user != NULL && is_for_people(session))
		prose_print("Spent by user %s:", request->user);
	table_finish(&table);
	if (is_for_people(session))
		forecasts_print(session, &forecasts, request->user != NULL);
	arena_release(&history.arena);
	report_caveats(&caveats, LEVEL_NOTE);
	ledger_warn_if_partial(session);
}
