#include "table/aligned.h"
#include "table/layout.h"
#include "util/escape.h"
#include "util/prose.h"

#define BELOW_INDENT "    "

struct printer {
	struct table_layout layout;
	struct cell *row;
	struct strbuf line;
	size_t blanks; /* held back, so that no line ends in them */
	bool at_header;
};

/* Reads a row that table_add kept, and returns where the next begins. */
static const char *
read_row(struct printer *printer, const char *at)
{
	for (size_t i = 0; i < printer->layout.count; i++) {
		printer->row[i].colour = (enum colour)at[0];
		printer->row[i].text = at + 1;
		at += strlen(at + 1) + 2;
	}
	return at;
}

static void
add_cell(struct printer *printer, const struct table_field *field, struct cell cell, size_t width)
{
	const bool right = field->column->type == COLUMN_NUMBER;
	const size_t padding = field->width > width ? field->width - width : 0;

	printer->blanks += right ? padding : 0;
	if (*cell.text != '\0') {
		strbuf_repeat(&printer->line, ' ', printer->blanks);
		strbuf_add_painted(&printer->line, stdout, cell.colour, cell.text);
		printer->blanks = 0;
	}
	printer->blanks += (right ? 0 : padding) + COLUMN_GAP;
}

static void
end_line(struct printer *printer)
{
	strbuf_add_char(&printer->line, '\n');
	fwrite(printer->line.text, 1, printer->line.length, stdout);
	strbuf_truncate(&printer->line, 0);
	printer->blanks = 0;
}

static void
print_in_full(void *context, const char *rows, size_t length)
{
	struct printer *printer = context;

	for (const char *at = rows; at < rows + length;) {
		at = read_row(printer, at);
		for (size_t i = 0; i < printer->layout.count; i++)
			add_cell(printer, &printer->layout.items[i], printer->row[i],
			    utf8_width(printer->row[i].text));
		end_line(printer);
	}
}

static void
measure(void *context, const char *rows, size_t length)
{
	struct printer *printer = context;

	for (const char *at = rows; at < rows + length; printer->at_header = false) {
		at = read_row(printer, at);
		printer->layout.rows += !printer->at_header;
		for (size_t i = 0; i < printer->layout.count; i++) {
			if (printer->at_header)
				printer->layout.items[i].heading_width =
				    utf8_width(printer->row[i].text);
			else
				table_field_measure(
				    &printer->layout.items[i], printer->row[i].text);
		}
	}
}

static struct strings
lines_of(const struct table_field *field, const char *text)
{
	struct strings lines = { 0 };

	if (terminal_columns(text, strlen(text)) <= field->width)
		strings_add(&lines, text);
	else if (field->column->type == COLUMN_BAR)
		strings_add(&lines, terminal_resize_bar(text, (int)field->width));
	else if (field->role == ROLE_PROSE)
		lines = prose_wrap(text, field->width, field->width);
	else
		strings_add(&lines, terminal_shorten(text, field->width));
	return lines;
}

static void
print_in_row(struct printer *printer)
{
	const struct table_layout *layout = &printer->layout;
	struct strings *lines = allocate(layout->count, sizeof(*lines));
	size_t height = 1;

	for (size_t i = 0; i < layout->count; i++) {
		if (layout->items[i].place == PLACE_IN_ROW)
			lines[i] = lines_of(&layout->items[i], printer->row[i].text);
		height = lines[i].count > height ? lines[i].count : height;
	}
	for (size_t line = 0; line < height; line++) {
		for (size_t i = 0; i < layout->count; i++) {
			const char *text = line < lines[i].count ? lines[i].items[line] : "";

			if (layout->items[i].place == PLACE_IN_ROW)
				add_cell(printer, &layout->items[i],
				    (struct cell){ .text = text, .colour = printer->row[i].colour },
				    terminal_columns(text, strlen(text)));
		}
		end_line(printer);
	}
}

/* Prose and flags speak for themselves, and have a line each. Other cells need their headings. */
static void
print_below_row(const struct printer *printer)
{
	struct strings labelled = { 0 };

	for (size_t i = 0; i < printer->layout.count; i++) {
		const struct table_field *field = &printer->layout.items[i];
		const struct cell *cell = &printer->row[i];
		const char *heading = field->column->heading;

		if (field->place != PLACE_BELOW || *cell->text == '\0' ||
		    text_equal(cell->text, "-"))
			continue;
		const char *text = terminal_paint(stdout, cell->colour, cell->text);

		if (field->role == ROLE_PASTED)
			printf(BELOW_INDENT "%s\n", text);
		else if (field->role == ROLE_PROSE || heading == NULL || *heading == '\0')
			prose_write(stdout, text_format(BELOW_INDENT "%s", text));
		else
			strings_add(&labelled, text_format("%s=%s", heading, text));
	}
	if (labelled.count > 0)
		prose_write(stdout, text_format(BELOW_INDENT "%s", strings_join(&labelled, "  ")));
}

static void
print_fitted(void *context, const char *rows, size_t length)
{
	struct printer *printer = context;
	struct arena scratch = { 0 }, *outer = arena_enter(&scratch);

	for (const char *at = rows; at < rows + length; printer->at_header = false) {
		at = read_row(printer, at);
		print_in_row(printer);
		if (!printer->at_header)
			print_below_row(printer);
		arena_release(&scratch);
	}
	arena_enter(outer);
}

static void
name_unit(const struct table_layout *layout)
{
	struct strings amounts = { 0 };
	const char *unit = NULL;

	FOR_EACH (const struct table_field, field, layout) {
		if (field->place == PLACE_FOOTNOTE)
			unit = field->common;
		else if (field->role == ROLE_AMOUNT && field->place != PLACE_DROPPED)
			strings_add(&amounts, field->column->heading);
	}
	if (unit == NULL)
		return;
	if (amounts.count == 1)
		prose_print("%s is in %s.", amounts.items[0], unit);
	else if (amounts.count == 2)
		prose_print("%s are in %s.", strings_join(&amounts, " and "), unit);
	else
		prose_print("Amounts are in %s.", unit);
}

/* A column with nothing in it, and a bar, which repeats a number, are not missed. */
static void
name_dropped(const struct table *table, const struct table_layout *layout)
{
	struct strings headings = { 0 }, keys = text_split(table->style.columns, ",+");

	FOR_EACH (const struct table_field, field, layout) {
		const struct column *column = field->column;

		if (field->place == PLACE_DROPPED && field->filled > 0 &&
		    column->type != COLUMN_BAR) {
			strings_add(
			    &headings, column->heading != NULL ? column->heading : column->key);
			strings_add(&keys, column->key);
		}
	}
	if (headings.count == 0)
		return;
	const char *option = table->style.takes_columns
	    ? text_format("--columns +%s, or ", strings_join(&keys, ","))
	    : "";

	if (strlen(option) + 2 > layout->screen)
		option = "";
	prose_write(stdout,
	    terminal_paint(stdout, COLOUR_DIM,
		text_format(
		    "No room for %s: add %s| less -S", strings_join(&headings, ", "), option)));
}

void
table_print_aligned(struct table *table)
{
	struct arena scratch = { 0 }, *outer = arena_enter(&scratch);
	const bool has_header = !table->style.no_header;
	struct printer printer = { .layout = { .screen = table->screen, .has_header = has_header },
		.row = allocate(table->shown.count, sizeof(struct cell)),
		.at_header = has_header };

	for (size_t i = 0; i < table->shown.count; i++)
		*PUSH(&printer.layout) =
		    (struct table_field){ .column = &table->columns[table->shown.items[i]],
			    .is_named = i >= table->first_named,
			    .width = table->widths[i] };
	if (table->screen == 0) {
		spool_read(&table->rows, print_in_full, &printer);
	} else {
		spool_read(&table->rows, measure, &printer);
		table_layout_fit(&printer.layout);
		printer.at_header = has_header;
		spool_read(&table->rows, print_fitted, &printer);
		name_unit(&printer.layout);
		name_dropped(table, &printer.layout);
	}
	strbuf_release(&printer.line);
	arena_enter(outer);
	arena_release(&scratch);
}
