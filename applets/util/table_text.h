/* The aligned text of a table, for util/table.c alone. */
#ifndef UTIL_TABLE_TEXT_H
#define UTIL_TABLE_TEXT_H

#include "util/table.h"

/* Prints the rows that were kept: in full, or fitted to the table's screen. */
void table_print_text(struct table *);

#endif
