/* Rows in the fixed layouts of PBS's tables. */
#ifndef QSTAT_ROWS_H
#define QSTAT_ROWS_H

#include "qstat/request.h"

/*
 * A negative width aligns to the left, and a NULL cell is "--". A cell is never cut, and always one
 * word, since callers count the words of a row. Ends without a newline.
 */
void row_print(const int *widths, const char *const *cells, size_t count);
/* NULL if it is UNSET or UNLIMITED. */
const char *row_number(int64_t);

void rows_print_heading(const struct qstat_request *, enum pbs_dialect, const char *server);
void rows_print_job(const struct qstat_request *, enum pbs_dialect, const struct pbs_view *);

#endif
