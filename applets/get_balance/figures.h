/* Amounts and dates, as every view of get_balance shows them. */
#ifndef GET_BALANCE_FIGURES_H
#define GET_BALANCE_FIGURES_H

#include <time.h>

#include "common.h"

/* Whether stdout gets a table with headings, and so sentences around it too. */
bool is_for_people(const struct session *);
/* In whole minutes, or hundredths of a larger unit. */
struct cell amount_cell(double amount, const struct unit *);
/* The same for a sentence. */
const char *amount_in_prose(double amount, const struct unit *);
/* 2026-12-25 and 2026-12, in local time. NULL for 0. */
const char *format_day(time_t);
const char *format_month(time_t);

#endif
