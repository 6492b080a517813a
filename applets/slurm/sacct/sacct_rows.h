/* Cuts the output of sacct or sstat into rows, by its header. */
#ifndef SLURM_SACCT_SACCT_ROWS_H
#define SLURM_SACCT_SACCT_ROWS_H

#include <stdbool.h>
#include <stdint.h>

#include "slurm/sacct/sacct_table.h"
#include "util/arena.h"
#include "util/strbuf.h"

/* A field is NULL if it is empty or has no column. The texts are gone after the handler's call. */
struct sacct_row {
	const char *fields[SACCT_FIELD_COUNT + 1]; /* the last takes the columns of no use */
	const char *text;                          /* that they lie in */
	size_t length;
};

/* Returns an error text, which ends the reading. */
typedef const char *sacct_row_handler(struct sacct_row *, void *context);

struct sacct_rows {
	sacct_row_handler *handler;
	void *context;
	const char *error; /* the first one */
	int64_t line;      /* where the last row began, or the error is */

	struct sacct_header header;
	struct sacct_table table; /* has columns if the output is aligned */

	int64_t lines_read;
	const char *why_no_header;
	bool is_other_output;  /* and why_no_header names it */
	struct strbuf heading; /* the last line, if a line of dashes would make a header of it */
	/* Why the first of the last lines that are no rows is none. A row after them is an error.
	 */
	const char *stray;
	int64_t stray_line;
	struct strbuf pending; /* a row that may go on in the next line */
	size_t pending_delimiters;
	struct sacct_row row;
	uint32_t *cuts; /* the offsets of a row's delimiters */
	size_t cut_capacity;
};

/* A line_handler, whose context is a sacct_rows. */
void sacct_rows_line(char *line, size_t length, void *rows);
/* For the handler: moves the texts of its row into the current arena. */
void sacct_rows_keep(struct sacct_rows *);
/* Hands on the last row and releases the reader. No output at all is no error here. */
void sacct_rows_finish(struct sacct_rows *);

#endif
