/* How the reports write times and amounts. */
#ifndef SEFF_LITE_FORMAT_H
#define SEFF_LITE_FORMAT_H

#include "core/billing/unit.h"
#include "core/usage/ending.h"
#include "core/usage/memory_text.h"

const char *show_seconds(double);
void strbuf_add_amount(struct strbuf *, double);
const char *show_amount(double);
/* For a sentence: on a terminal its digits are grouped. */
const char *show_prose_amount(double);
/* "12.5 credits", from billing × minutes. */
const char *show_cost(const struct units *, const char *pool, double amount);

#endif
