/* One list of columns behind aligned text, --pipe and --json. Only aligned text keeps its rows. */
#ifndef UTIL_TABLE_H
#define UTIL_TABLE_H

#include "util/options.h"
#include "util/terminal.h"
#include "util/text.h"

enum column_type {
	COLUMN_TEXT,
	COLUMN_NUMBER,
	COLUMN_BOOLEAN,
	COLUMN_BAR, /* a fraction from 0 to 1; only in aligned text on a terminal */
};

struct column {
	const char *key; /* in JSON and for --columns */
	const char *heading;
	enum column_type type;
	bool optional; /* in text only when --columns names it; JSON has it by default */
	int decimals;  /* in text */
	const char *(*show)(double); /* in text, in place of the plain number */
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
};

struct table {
	struct table_style style;
	const struct column *columns;
	struct {
		VECTOR(size_t);
	} shown;
	struct strbuf kept;    /* each cell as its colour, its text and a NUL */
	size_t *widths;        /* of the columns shown, or of their openings */
	const char **openings; /* in JSON, what comes before each value */
};

/* Returns an error text if the style names an unknown column. */
const char *table_init(
    struct table *, const struct column *columns, size_t count, const struct table_style *);
/* Takes a cell for every column, shown or not. It keeps nothing in the current arena. */
void table_add(struct table *, const struct cell *row);
/* Prints what was kept, and releases it. */
void table_finish(struct table *);

#endif
