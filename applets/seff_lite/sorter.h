/* --sort: holds the rows of a table back, and adds them to it in the order of one column. */
#ifndef SEFF_LITE_SORTER_H
#define SEFF_LITE_SORTER_H

#include "table/table.h"

struct sorter {
	bool is_wanted, descends;
	size_t column;
	struct strbuf cells; /* of the rows, packed one after the other */
	size_t rows;
};

/* The order is a column's name, after '-' for the largest first. Returns an error text. */
const char *sorter_init(struct sorter *, const struct column *, size_t count, const char *order);
/* With no order, the row goes straight to the table. */
void sorter_add(struct sorter *, struct table *, const struct cell *row);
/* Unknown values come last in either direction, and equal ones keep their order. */
void sorter_finish(struct sorter *, struct table *, size_t count);
void sorter_release(struct sorter *);

#endif
