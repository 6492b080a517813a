#include <math.h>

#include "core/billing/spending.h"
#include "util/text.h"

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

static double
part_within(time_t start, time_t end, double cost, time_t from, time_t until)
{
	const double overlap = difftime(end < until ? end : until, start > from ? start : from);

	return overlap > 0 ? cost * overlap / difftime(end, start) : 0;
}

void
spending_add(struct spending *spending, const struct calendar *calendar, time_t start, time_t end,
    double cost)
{
	const time_t *edges = calendar->edges, now = edges[SPENDING_PERIODS];

	if (end <= start)
		return;
	for (int i = 0; i < SPENDING_PERIODS; i++)
		spending->amounts[i] += part_within(start, end, cost, edges[i], edges[i + 1]);
	spending->recent +=
	    part_within(start, end, cost, now - (time_t)RECENT_DAYS * SECONDS_PER_DAY, now);
	if (spending->first == 0 || start < spending->first)
		spending->first = start;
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

time_t
next_reset(const char *period, time_t now)
{
	static const struct {
		const char *name;
		int months;
	} by_months[] = { { "monthly", 1 }, { "quarterly", 3 }, { "half-yearly", 6 },
		{ "yearly", 12 } };
	const struct tm today = local_day(now);

	if (text_equal_nocase(period, "daily"))
		return start_of_day(today, 1);
	/* Slurm's week begins on Sunday. */
	if (text_equal_nocase(period, "weekly"))
		return start_of_day(today, DAYS_PER_WEEK - today.tm_wday);
	for (size_t i = 0; i < COUNT_OF(by_months); i++)
		if (text_equal_nocase(period, by_months[i].name))
			return start_of_month(
			    today, by_months[i].months - today.tm_mon % by_months[i].months);
	return 0;
}
