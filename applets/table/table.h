/*
 * One list of columns behind aligned text, --pipe, --csv and --json. On a terminal the aligned text
 * is made to fit the screen, as each column's need and role allow: table/layout.h says how.
 */
#ifndef TABLE_TABLE_H
#define TABLE_TABLE_H

#include "util/number.h"
#include "util/options.h"
#include "util/spool.h"
#include "util/terminal.h"
#include "util/text.h"

enum column_type {
	COLUMN_TEXT,
	COLUMN_NUMBER,
	COLUMN_BOOLEAN,
	COLUMN_LIST, /* a text of words between commas, which is an array in JSON */
	COLUMN_BAR,  /* a fraction from 0 to 1; only in aligned text on a terminal */
};

/* The least needed is dropped first, and of equals the last. The first column always stays. */
enum column_need { NEED_LEAST = -2, NEED_LOW, NEED_USUAL, NEED_HIGH, NEED_ALWAYS };

/* What may be done to a column on a terminal. */
enum column_role {
	ROLE_USUAL,  /* by its key (unit, flags, cost, *_id); else prose if it has blanks, else a
			name */
	ROLE_ID,     /* never shortened, and its digits are not grouped */
	ROLE_NAME,   /* may be shortened in the middle */
	ROLE_PROSE,  /* may be wrapped, or go below its row */
	ROLE_PASTED, /* is never cut or dropped; may go below its row */
	ROLE_UNIT,   /* if all rows have the same, a line below the table names it instead */
	ROLE_AMOUNT, /* is named in that line, and its usual need is high */
};

struct column {
	const char *key; /* in JSON and CSV, and for --columns */
	const char *heading;
	enum column_type type;
	bool optional; /* in text only when --columns names it; JSON and CSV have it by default */
	int decimals;  /* in text */
	number_writer *show; /* in text, in place of the plain number */
	enum column_need need;
	enum column_role role;
};

/* Unknown is a NULL text in a text column, and a NAN in the others: "-" in text, null in JSON. */
struct cell {
	const char *text; /* beside a number, what text shows in its place: "unlimited" */
	double number;
	enum colour colour;
};

struct table_style {
	const char *columns; /* "key,key" or "+key", or NULL */
	enum output_format format;
	bool no_header;
	bool takes_columns; /* the user can give --columns, and so may be told to */
};

struct table {
	struct table_style style;
	const struct column *columns;
	struct {
		VECTOR(size_t);
	} shown;
	size_t first_named; /* those shown from here on were named by the user */
	size_t screen;      /* the width to fit, or 0 */
	struct spool rows; /* CSV as it is; text with each cell as its colour, its text and a NUL */
	bool beyond_ascii; /* in CSV */
	struct strbuf kept;    /* the row that is being made */
	size_t *widths;        /* of the columns shown, or of their openings */
	const char **openings; /* in JSON, what comes before each value */
};

/* Returns an error text if the style names an unknown column. */
const char *table_init(
    struct table *, const struct column *columns, size_t count, const struct table_style *);
/* By key or heading, as --columns does. Returns an error text if there is none. */
const char *table_find_column(const struct column *, size_t count, const char *name, size_t *index);
/* Takes a cell for every column, shown or not. It keeps nothing in the current arena. */
void table_add(struct table *, const struct cell *row);
/* Prints what was kept, and releases it. */
void table_finish(struct table *);
/* Releases what was kept without printing it. */
void table_release(struct table *);

#endif
