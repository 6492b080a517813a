/* How the reports write sizes, amounts and the end of a job. */
#ifndef SEFF_LITE_FORMAT_H
#define SEFF_LITE_FORMAT_H

#include "core/billing/unit.h"
#include "core/usage/run.h"

/* As seff writes it: 4.66 MB. */
const char *show_memory(double mb);
/* For a table: 4.7M. */
const char *show_short_memory(double mb);
const char *show_seconds(double);
const char *show_amount(double);
/* "12.5 credits", from billing × minutes. */
const char *show_cost(const struct units *, const char *pool, double amount);
/* Why it did not complete, in a line; or NULL. The canceller's name may be NULL. */
const char *explain_end(const struct run *, const char *canceller);

#endif
