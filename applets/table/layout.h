/*
 * Fits a table to a screen. It gives way in this order, and stops as soon as it fits:
 *
 *   1. Bars shrink, long names are shortened and prose is wrapped.
 *   2. Columns of low need are dropped, and those that say nothing or the same in every row.
 *   3. Prose and text to be pasted go below their row.
 *   4. Other columns are dropped, the least needed first.
 *   5. What must stay and still has no room goes below its row.
 */
#ifndef TABLE_LAYOUT_H
#define TABLE_LAYOUT_H

#include "table/table.h"

#define COLUMN_GAP 2

enum field_place { PLACE_IN_ROW, PLACE_BELOW, PLACE_DROPPED, PLACE_FOOTNOTE };

/* A column that is shown, with what its cells were found to hold. */
struct table_field {
	const struct column *column;
	size_t heading_width, widest, widest_piece;
	size_t filled;      /* cells that are neither empty nor unknown */
	const char *common; /* what all of those hold, or NULL */
	bool has_blanks, has_unknown, is_named;

	/* Results */
	enum column_role role;
	enum field_place place;
	size_t width;
};

struct table_layout {
	VECTOR(struct table_field);
	size_t rows, screen;
	bool has_header;
};

/* Notes one cell of the field. What it keeps goes into the current arena. */
void table_field_measure(struct table_field *, const char *text);
void table_layout_fit(struct table_layout *);

#endif
