/* A packed row is the cell to sort by, and then those that the table shows. */
#include <math.h>

#include "seff_lite/sorter.h"

/* In a packed cell's first byte, beside its colour. */
#define HAS_TEXT 0x40
#define HAS_NUMBER 0x20

const char *
sorter_init(struct sorter *sorter, const struct column *columns, size_t count, const char *order)
{
	*sorter = (struct sorter){ .is_wanted = order != NULL };
	if (order == NULL)
		return NULL;
	sorter->descends = *order == '-';
	return table_find_column(
	    columns, count, order + (*order == '-' || *order == '+'), &sorter->column);
}

static void
pack(struct strbuf *cells, const struct column *column, const struct cell *cell)
{
	const bool has_number =
	    column->type != COLUMN_TEXT && column->type != COLUMN_LIST && !isnan(cell->number);

	strbuf_add_char(cells,
	    (char)(cell->colour | (cell->text != NULL ? HAS_TEXT : 0) |
		(has_number ? HAS_NUMBER : 0)));
	if (has_number)
		strbuf_add_bytes(cells, (const char *)&cell->number, sizeof(cell->number));
	if (cell->text != NULL)
		strbuf_add_bytes(cells, cell->text, strlen(cell->text) + 1);
}

static struct cell
unpack(const char **cursor)
{
	const int flags = *(const unsigned char *)(*cursor)++;
	struct cell cell = { .number = NAN, .colour = (enum colour)(flags & (HAS_NUMBER - 1)) };

	if ((flags & HAS_NUMBER) != 0) {
		memcpy(&cell.number, *cursor, sizeof(cell.number));
		*cursor += sizeof(cell.number);
	}
	if ((flags & HAS_TEXT) != 0) {
		cell.text = *cursor;
		*cursor += strlen(cell.text) + 1;
	}
	return cell;
}

void
sorter_add(struct sorter *sorter, struct table *table, const struct cell *row)
{
	if (!sorter->is_wanted) {
		table_add(table, row);
		return;
	}
	pack(&sorter->cells, &table->columns[sorter->column], &row[sorter->column]);
	FOR_EACH (const size_t, index, &table->shown)
		pack(&sorter->cells, &table->columns[*index], &row[*index]);
	sorter->rows++;
}

/* A text in place of a number is UNLIMITED. Digits in a text count as numbers, as in job ids. */
static int
compare_rows(const void *left, const void *right, int direction)
{
	const char *one_row = *(const char *const *)left, *other_row = *(const char *const *)right;
	const struct cell one = unpack(&one_row), other = unpack(&other_row);
	const bool one_known = one.text != NULL || !isnan(one.number);
	const bool other_known = other.text != NULL || !isnan(other.number);

	if (!one_known || !other_known)
		return other_known - one_known;
	if (!isnan(one.number) && !isnan(other.number))
		return direction * ((one.number > other.number) - (one.number < other.number));
	if (one.text == NULL || other.text == NULL)
		return one.text != NULL ? direction : -direction;
	return direction * strverscmp(one.text, other.text);
}

static int
ascending(const void *left, const void *right)
{
	return compare_rows(left, right, 1);
}

static int
descending(const void *left, const void *right)
{
	return compare_rows(left, right, -1);
}

void
sorter_finish(struct sorter *sorter, struct table *table, size_t count)
{
	struct arena kept = { 0 }, scratch = { 0 }, *outer = arena_enter(&kept);
	const char **rows = allocate(sorter->rows, sizeof(*rows)), *cursor = sorter->cells.text;
	struct cell *row = allocate(count, sizeof(*row));

	for (size_t i = 0; i < sorter->rows; i++) {
		rows[i] = cursor;
		for (size_t cell = 0; cell <= table->shown.count; cell++)
			unpack(&cursor);
	}
	vector_sort(
	    (void *)rows, sorter->rows, sizeof(*rows), sorter->descends ? descending : ascending);
	arena_enter(&scratch);
	for (size_t i = 0; i < sorter->rows; i++) {
		unpack(&rows[i]);
		FOR_EACH (const size_t, index, &table->shown)
			row[*index] = unpack(&rows[i]);
		table_add(table, row);
		arena_release(&scratch);
	}
	arena_enter(outer);
	arena_release(&kept);
	sorter_release(sorter);
}

void
sorter_release(struct sorter *sorter)
{
	strbuf_release(&sorter->cells);
	sorter->rows = 0;
}
