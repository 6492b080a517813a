/* qstat's tables of jobs. */
#ifndef QSTAT_ROWS_H
#define QSTAT_ROWS_H

#include "qstat/request.h"

void rows_print_heading(const struct qstat_request *, enum pbs_dialect, const char *server);
/* The job's row, and the lines that -n and -s add to it, without the last newline. */
const char *rows_of_job(const struct qstat_request *, enum pbs_dialect, const struct pbs_view *);

#endif
