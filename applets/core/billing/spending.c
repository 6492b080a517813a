#include <math.h>

#include "core/billing/spending.h"
#include "core/billing/unit.h"
#include "util/number.h"

#define DAYS_PER_WEEK 7

static struct tm
local_day(time_t time)
{
	struct tm day = { 0 };

	localtime_r(&time, &day);
	return (struct tm){ .tm_year = day.tm_year,
		.tm_mon = day.tm_mon,
		.tm_mday = day.tm_mday,
		.tm_wday = day.tm_wday,
		.tm_isdst = -1 };
}

static time_t
start_of_day(struct tm day, int days_on)
{
	day.tm_mday += days_on;
	return mktime(&day);
}

static time_t
start_of_month(struct tm day, int months_on)
{
	day.tm_mday = 1;
	day.tm_mon += months_on;
	return mktime(&day);
}

struct calendar
calendar_until(time_t now, enum period period)
{
	const struct tm today = local_day(now);
	const int since_monday = (today.tm_wday + DAYS_PER_WEEK - 1) % DAYS_PER_WEEK;
	struct calendar calendar = { .edges[SPENDING_PERIODS] = now };

	for (int back = 0; back < SPENDING_PERIODS; back++)
		calendar.edges[SPENDING_PERIODS - 1 - back] = period == PERIOD_MONTH
		    ? start_of_month(today, -back)
		    : start_of_day(today, -since_monday - back * DAYS_PER_WEEK);
	return calendar;
}

struct stretch
stretch_overlap(struct stretch one, struct stretch other)
{
	const time_t start = most_of(one.start, other.start);

	return (struct stretch){ start, most_of(start, least_of(one.end, other.end)) };
}

double
stretch_seconds(struct stretch stretch)
{
	return difftime(stretch.end, stretch.start);
}

struct stretch
month_around(time_t time)
{
	const struct tm day = local_day(time);

	return (struct stretch){ start_of_month(day, 0), start_of_month(day, 1) };
}

/* A record leaves out what counts 0, billing too. A QOS that is gone is taken to have counted 1. */
double
usage_per_minute(const struct tres *held, const struct qos *qos, const char *tres)
{
	const double count = text_equal(tres, WALL_POOL) ? 1 : tres_count(held, tres);

	return count * (qos != NULL ? qos->usage_factor : 1);
}

static double
part_within(struct stretch held, double per_minute, struct stretch period)
{
	const double seconds = stretch_seconds(stretch_overlap(held, period));

	return seconds > 0 ? per_minute * seconds / 60 : 0;
}

void
spending_add(struct spending *spending, const struct calendar *calendar, struct stretch held,
    double per_minute)
{
	const time_t *edges = calendar->edges, now = edges[SPENDING_PERIODS];
	const struct stretch recent = { now - (time_t)RECENT_DAYS * SECONDS_PER_DAY, now };

	if (held.end <= held.start)
		return;
	for (int i = 0; i < SPENDING_PERIODS; i++)
		spending->amounts[i] +=
		    part_within(held, per_minute, (struct stretch){ edges[i], edges[i + 1] });
	spending->recent += part_within(held, per_minute, recent);
	if (spending->first == 0 || held.start < spending->first)
		spending->first = held.start;
}

double
spending_rate(const struct spending *spending, const struct calendar *calendar)
{
	const double days =
	    difftime(calendar->edges[SPENDING_PERIODS], spending->first) / SECONDS_PER_DAY;

	return spending->recent / fmax(1, fmin(RECENT_DAYS, days));
}

double
days_until_spent(double limit, double available, double rate, double half_life_days)
{
	if (available <= 0)
		return 0;
	if (half_life_days <= 0)
		return rate == 0 ? INFINITY : available / rate;
	/* Usage tends to the level at which decay takes away as much as jobs add. */
	const double decay = M_LN2 / half_life_days, excess = rate / decay - limit;

	return excess <= 0 ? INFINITY : log1p(available / excess) / decay;
}

struct stretch
reset_cycle(const char *period, time_t now)
{
	static const struct {
		const char *name;
		int months;
	} by_months[] = { { "monthly", 1 }, { "quarterly", 3 }, { "half-yearly", 6 },
		{ "yearly", 12 } };
	const struct tm today = local_day(now);

	if (text_equal_nocase(period, "daily"))
		return (struct stretch){ start_of_day(today, 0), start_of_day(today, 1) };
	/* Slurm's week begins on Sunday. */
	if (text_equal_nocase(period, "weekly"))
		return (struct stretch){ start_of_day(today, -today.tm_wday),
			start_of_day(today, DAYS_PER_WEEK - today.tm_wday) };
	for (size_t i = 0; i < COUNT_OF(by_months); i++) {
		const int months = by_months[i].months, gone = today.tm_mon % months;

		if (text_equal_nocase(period, by_months[i].name))
			return (struct stretch){ start_of_month(today, -gone),
				start_of_month(today, months - gone) };
	}
	return (struct stretch){ 0 };
}
