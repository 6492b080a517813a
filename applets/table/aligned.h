/* The aligned text of a table, for table/table.c alone. */
#ifndef TABLE_ALIGNED_H
#define TABLE_ALIGNED_H

#include "table/table.h"

/* Prints the rows that were kept: in full, or fitted to the table's screen. */
void table_print_aligned(struct table *);

#endif
