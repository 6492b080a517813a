#include <math.h>

#include "get_balance/figures.h"
#include "get_balance/forecast.h"
#include "get_balance/report.h"
#include "util/number.h"
#include "util/prose.h"

#define FARTHEST_FORECAST_DAYS 36500
#define GAUGE_WIDTH 30

/* Slurm resets the usage of a NoDecay QOS like any other. */
struct forecast
forecast_of(const struct accounts *accounts, const struct balance *row, double rate, time_t now)
{
	struct forecast forecast = { row, now, rate, 0, reset_cycle(accounts->reset_period, now),
		NAN };

	if (row->bound.fund == NULL || row->lock.rule != NULL)
		return forecast;
	const double half_life_days =
	    usage_decays(row) ? (double)accounts->half_life_minutes * 60 / SECONDS_PER_DAY : 0;
	const double days =
	    days_until_spent(row->bound.fund->limit, row->available, rate, half_life_days);

	if (days < FARTHEST_FORECAST_DAYS)
		forecast.runs_out = now + (time_t)(days * SECONDS_PER_DAY);
	/* Usage that decays is given back all the time, and so has no pace to keep to. */
	if (forecast.cycle.end != 0 && row->exact && half_life_days == 0)
		forecast.even_rate = (row->used + row->reserved + row->available) /
		    (stretch_seconds(forecast.cycle) / SECONDS_PER_DAY);
	if (!(forecast.even_rate > 0))
		forecast.even_rate = NAN;
	return forecast;
}

static const char *
describe_rate(double rate, const struct unit *unit, bool of_all)
{
	const char *whose = of_all ? " by all users together" : "";

	if (isnan(rate))
		return "the recent rate is not known";
	if (rate == 0)
		return text_format(
		    "no %s spent%s in the last %d days", unit->name, whose, RECENT_DAYS);
	return text_format("lately %s %s a day%s", amount_in_prose(rate, unit), unit->name, whose);
}

static const char *
outlook(const struct forecast *forecast, const struct unit *unit)
{
	const struct balance *row = forecast->row;

	if (row->lock.rule != NULL)
		return "it is locked";
	if (row->bound.fund == NULL)
		return row->exact ? "there is no limit" : "the limit is hidden";
	if (row->available <= 0)
		return "nothing is left";
	const char *left = text_format(
	    "%s%s left", row->exact ? "" : "at most ", amount_in_prose(row->available, unit));
	const bool is_shared = row->bound.qos != NULL ||
	    !text_equal_nocase(row->bound.association->account, row->account) || !row->exact;
	const char *holder = budget_holder(&row->bound);
	const char *unless = is_shared ? text_format(", unless others draw on %s", holder) : "";

	if (!(forecast->rate > 0))
		return left;
	if (forecast->runs_out == 0)
		return text_format("%s, which at that rate will not run out%s", left, unless);
	if (forecast->cycle.end != 0 && forecast->cycle.end < forecast->runs_out)
		return text_format("%s, which at that rate lasts until the reset%s", left, unless);
	return text_format("%s, which at that rate runs out on %s%s", left,
	    format_day(forecast->runs_out),
	    is_shared ? text_format(", or sooner if others draw on %s", holder) : "");
}

static void
print_gauge(const char *label, double fraction, enum colour colour, const char *remark)
{
	printf("  %-5s %s %3.0f%% %s\n", label,
	    terminal_paint(stdout, colour, terminal_bar(fraction, GAUGE_WIDTH)), 100 * fraction,
	    remark);
}

static void
print_pace(const struct forecast *forecast, const struct unit *unit)
{
	const struct balance *row = forecast->row;
	const double spent = row->used / (row->used + row->reserved + row->available);
	const double seconds_left = difftime(forecast->cycle.end, forecast->now);
	const double gone = 1 - seconds_left / stretch_seconds(forecast->cycle);

	print_gauge("spent", spent, spent > gone ? COLOUR_YELLOW : COLOUR_GREEN,
	    spent > gone ? "faster than an even pace" : "within an even pace");
	print_gauge("time", gone, COLOUR_DIM, "of the way to the reset");
	if (row->available > 0 && seconds_left > SECONDS_PER_DAY)
		prose_print("  %s a day would last until the reset.",
		    amount_in_prose(row->available * SECONDS_PER_DAY / seconds_left, unit));
}

void
forecasts_print(const struct session *session, const struct forecasts *forecasts, bool of_all)
{
	putchar('\n');
	FOR_EACH (const struct forecast, forecast, forecasts) {
		const struct balance *row = forecast->row;
		const struct unit unit = unit_for_pool(&session->config.units, row->tres);
		const char *name = row->qos != NULL
		    ? text_format("%s, QOS %s", row->account, row->qos)
		    : row->account;

		prose_print("%s: %s; %s", name, describe_rate(forecast->rate, &unit, of_all),
		    outlook(forecast, &unit));
		if (terminal_has_bars(stdout) && !isnan(forecast->even_rate))
			print_pace(forecast, &unit);
	}
	if (forecasts->count > 0 && forecasts->items[0].cycle.end != 0)
		prose_print("Usage is reset %s, next on %s.",
		    session->cluster.accounts.reset_period,
		    format_day(forecasts->items[0].cycle.end));
}
