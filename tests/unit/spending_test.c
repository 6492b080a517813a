#include <math.h>
#include <stdlib.h>

#include "check.h"
#include "core/billing/spending.h"

/* In a zone with summer time, where not every day is as long as the next. */
static time_t
day(int year, int month, int day_of_month)
{
	struct tm local = {
		.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day_of_month, .tm_isdst = -1
	};

	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
	tzset();
	return mktime(&local);
}

TEST(periods_begin_on_the_first_and_on_monday)
{
	const time_t sunday = day(2026, 4, 5) + 3600;
	const struct calendar months = calendar_until(sunday, PERIOD_MONTH);
	const struct calendar weeks = calendar_until(sunday, PERIOD_WEEK);

	CHECK(months.edges[0] == day(2025, 5, 1));
	CHECK(months.edges[SPENDING_PERIODS - 1] == day(2026, 4, 1));
	CHECK(weeks.edges[SPENDING_PERIODS - 1] == day(2026, 3, 30));
	CHECK(weeks.edges[SPENDING_PERIODS - 2] == day(2026, 3, 23));
}

TEST(a_job_is_shared_between_the_months_that_it_ran_in)
{
	const struct calendar calendar = calendar_until(day(2026, 7, 11), PERIOD_MONTH);
	struct spending spending = { 0 };

	spending_add(&spending, &calendar, (struct stretch){ day(2026, 6, 30), day(2026, 7, 4) },
	    100.0 / 1440);
	CHECK_NUMBER(spending.amounts[SPENDING_PERIODS - 2], 100);
	CHECK_NUMBER(spending.amounts[SPENDING_PERIODS - 1], 300);
	CHECK_NUMBER(spending_rate(&spending, &calendar), 400.0 / 11);
	spending_add(&spending, &calendar, (struct stretch){ day(2026, 5, 1), day(2026, 5, 2) }, 9);
	CHECK_NUMBER(spending_rate(&spending, &calendar), 400.0 / 30);
}

TEST(decay_makes_a_balance_last)
{
	CHECK_NUMBER(days_until_spent(1000, 600, 20, 0), 30);
	CHECK_NUMBER(days_until_spent(1000, -5, 20, 0), 0);
	CHECK(isinf(days_until_spent(1000, 600, 0, 0)));
	CHECK(isinf(days_until_spent(1000, 600, 20, 7)));
	/* Usage that tends to 2000 is half way there after one half-life. */
	CHECK_NUMBER(days_until_spent(1000, 1000, 2000 * M_LN2 / 7, 7), 7);
}

TEST(resets_fall_where_slurm_puts_them)
{
	const time_t wednesday = day(2026, 7, 1) + 60;

	CHECK(reset_cycle("daily", wednesday).end == day(2026, 7, 2));
	CHECK(reset_cycle("weekly", wednesday).end == day(2026, 7, 5));
	CHECK(reset_cycle("monthly", wednesday).end == day(2026, 8, 1));
	CHECK(reset_cycle("quarterly", wednesday).end == day(2026, 10, 1));
	CHECK(reset_cycle("half-yearly", day(2026, 6, 30)).end == day(2026, 7, 1));
	CHECK(reset_cycle("yearly", wednesday).end == day(2027, 1, 1));
	CHECK(reset_cycle("daily", wednesday).start == day(2026, 7, 1));
	CHECK(reset_cycle("weekly", wednesday).start == day(2026, 6, 28));
	CHECK(reset_cycle("quarterly", day(2026, 6, 30)).start == day(2026, 4, 1));
	CHECK(reset_cycle("yearly", wednesday).start == day(2026, 1, 1));
	CHECK(reset_cycle("none", wednesday).end == 0);
	CHECK(reset_cycle(NULL, wednesday).end == 0);
}
