/* The aligned table that sacct prints without -P. Its rows are rewritten with delimiters. */
#ifndef SLURM_SACCT_SACCT_TABLE_H
#define SLURM_SACCT_SACCT_TABLE_H

#include <stdint.h>

#include "slurm/sacct/sacct_header.h"
#include "util/strbuf.h"

struct sacct_table {
	size_t count;
	struct table_span {
		size_t start, width;
	} spans[SACCT_COLUMN_LIMIT + 1];
	char job[64];  /* the id of the last job, as far as it was shown */
	int64_t steps; /* that have followed it */
	uint64_t
	    cut_short; /* a bit for each field of which something was lost to its column's width */
};

/* Whether it is the line of dashes that marks the columns. */
bool sacct_table_is_rule(const char *line);
/* Takes the columns from the rule, and returns the heading with delimiters. */
const char *sacct_table_begin(struct sacct_table *, const char *heading, const char *rule);
/* Whether a number begins in the column of the id. */
bool sacct_table_has_id(const struct sacct_table *, const struct sacct_header *, const char *line);
/* Adds the line to an empty buffer, with delimiters. Returns an error text. */
const char *sacct_table_rewrite(
    struct sacct_table *, const struct sacct_header *, const char *line, struct strbuf *row);

#endif
