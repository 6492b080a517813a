/* Spending over calendar periods, in local time, and when it will have used up a balance. */
#ifndef CORE_BILLING_SPENDING_H
#define CORE_BILLING_SPENDING_H

#include <stdbool.h>
#include <time.h>

#include "core/cluster/account.h"

#define SPENDING_PERIODS 12
#define RECENT_DAYS 30
#define SECONDS_PER_DAY 86400

enum period { PERIOD_MONTH, PERIOD_WEEK };

/* The start belongs to it and the end does not, so that adjoining ones share no second. */
struct stretch {
	time_t start, end;
};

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

/* What both have. It is 0 seconds long if they do not meet. */
struct stretch stretch_overlap(struct stretch, struct stretch);
double stretch_seconds(struct stretch);
struct stretch month_around(time_t);

/*
 * What the controller adds each minute to its count of a resource, for a job that holds that much
 * under that QOS. The config's own rules play no part. NAN if the QOS's factor could not be read.
 */
double usage_per_minute(const struct tres *held, const struct qos *, const char *tres);

struct calendar calendar_until(time_t now, enum period);
void spending_add(struct spending *, const struct calendar *, struct stretch, double per_minute);
/* A day's spending over the last RECENT_DAYS, or since the first job if that is later. */
double spending_rate(const struct spending *, const struct calendar *);

/* INFINITY if it never will. Usage that decays (a half-life above 0) gives some of a limit back. */
double days_until_spent(double limit, double available, double rate, double half_life_days);
/* From the last reset of usage to the next, for a period such as "monthly". Both 0 for none. */
struct stretch reset_cycle(const char *period, time_t now);

#endif
