/* Cuts the output of sacct or sstat -P or -p into rows, by its header. */
#ifndef SLURM_JOBS_SACCT_ROWS_H
#define SLURM_JOBS_SACCT_ROWS_H

#include <stdbool.h>
#include <stdint.h>

#include "util/arena.h"
#include "util/strbuf.h"

#define SACCT_COLUMN_LIMIT 256

/* Each of these is in every sacct since 20.11. */
enum sacct_field {
	SACCT_ID,
	SACCT_RAW_ID,
	SACCT_NAME,
	SACCT_USER,
	SACCT_UID,
	SACCT_GROUP,
	SACCT_ACCOUNT,
	SACCT_CLUSTER,
	SACCT_PARTITION,
	SACCT_QOS,
	SACCT_STATE,
	SACCT_EXIT_CODE,
	SACCT_SUBMIT,
	SACCT_START,
	SACCT_END,
	SACCT_ELAPSED,
	SACCT_LIMIT,
	SACCT_CPUS,
	SACCT_REQUESTED_CPUS,
	SACCT_NODES,
	SACCT_TASKS,
	SACCT_NODE_LIST,
	SACCT_ALLOCATED,
	SACCT_REQUESTED_MEM,
	SACCT_CPU_TIME,
	SACCT_MAX_RSS,
	SACCT_USAGE,
	SACCT_ENERGY,
	SACCT_WORK_DIRECTORY,
	SACCT_SUSPENDED,
	/* Newer ones: SubmitLine came with 21.08, and the logs with 24.05. */
	SACCT_SUBMIT_LINE,
	SACCT_LOG_OUT,
	SACCT_LOG_ERROR,
	/* Other spellings of the above, which saved output may have. */
	SACCT_ELAPSED_RAW,
	SACCT_LIMIT_RAW,
	SACCT_NCPUS,
	SACCT_ALLOCATED_NODES,
	SACCT_ENERGY_ROUNDED,
	SACCT_FIELD_COUNT
};

/* A field is NULL if it is empty or has no column. The texts are gone after the handler's call. */
struct sacct_row {
	const char *fields[SACCT_FIELD_COUNT + 1]; /* the last takes the columns of no use */
	const char *text;                          /* that they lie in */
	size_t length;
};

/* Moves the texts into the current arena. */
void sacct_row_keep(struct sacct_row *);

/* Returns an error text, which ends the reading. */
typedef const char *sacct_row_handler(struct sacct_row *, void *context);

struct sacct_rows {
	sacct_row_handler *handler;
	void *context;
	const char *error; /* the first one */
	int64_t line;      /* where the last row began, or the error is */

	/* From the header */
	const char *delimiter;
	size_t delimiter_length, column_count;
	bool closed; /* a delimiter ends each row, as with -p */
	enum sacct_field fields[SACCT_COLUMN_LIMIT];
	bool free_text[SACCT_COLUMN_LIMIT];
	bool has[SACCT_FIELD_COUNT];

	int64_t lines_read;
	const char *why_no_header;
	struct strbuf pending; /* a row that may go on in the next line */
	size_t pending_delimiters;
	struct sacct_row row;
	uint32_t *cuts; /* the offsets of a row's delimiters */
	size_t cut_capacity;
};

/* As sacct spells it. */
const char *sacct_field_name(enum sacct_field);
/* A line_handler, whose context is a sacct_rows. */
void sacct_rows_line(char *line, size_t length, void *rows);
/* Hands on the last row and releases the reader. No output at all is no error here. */
void sacct_rows_finish(struct sacct_rows *);

#endif
