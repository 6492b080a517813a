/* The columns of the tables, and what goes in their cells. */
#ifndef SEFF_LITE_COLUMNS_H
#define SEFF_LITE_COLUMNS_H

#include "core/billing/unit.h"
#include "core/usage/totals.h"
#include "table/table.h"

/* With one unit for all, a line below the table can name it in place of a column. */
struct column *run_columns(bool names_unit, size_t *count);
const struct cell *run_row(const struct pricing *, const struct run *, const struct efficiency *,
    const struct run_cost *, const struct unit *);
const struct cell *run_total_row(const struct totals *, const struct unit *);

/* The key is that of the first column: "user". */
struct column *group_columns(
    const char *key, const char *heading, bool names_unit, bool is_aligned, size_t *count);
const struct cell *group_row(const char *name, const struct totals *, const struct unit *);

#endif
