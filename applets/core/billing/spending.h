/* Spending over calendar periods, in local time, and when it will have used up a balance. */
#ifndef CORE_BILLING_SPENDING_H
#define CORE_BILLING_SPENDING_H

#include <stdbool.h>
#include <time.h>

#define SPENDING_PERIODS 12
#define RECENT_DAYS 30
#define SECONDS_PER_DAY 86400

enum period { PERIOD_MONTH, PERIOD_WEEK };

/* The starts of the last periods, the present one among them; then now. Weeks begin on Monday. */
struct calendar {
	time_t edges[SPENDING_PERIODS + 1];
};

/* It starts zeroed. An amount is NAN once a job of unknown cost has been added to it. */
struct spending {
	double amounts[SPENDING_PERIODS];
	double recent;
	time_t first; /* when the earliest job began; 0 while there is none */
};

struct calendar calendar_until(time_t now, enum period);
/* Spreads a job's cost evenly over the time that it ran. */
void spending_add(
    struct spending *, const struct calendar *, time_t start, time_t end, double cost);
/* A day's spending over the last RECENT_DAYS, or since the first job if that is later. */
double spending_rate(const struct spending *, const struct calendar *);

/* INFINITY if it never will. Usage that decays (a half-life above 0) gives some of a limit back. */
double days_until_spent(double limit, double available, double rate, double half_life_days);
/* When usage is next set to zero, for a period such as "monthly". 0 if it is not. */
time_t next_reset(const char *period, time_t now);

#endif
