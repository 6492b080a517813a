#include <math.h>
#include <string.h>

#include "table/aligned.h"
#include "table/table.h"
#include "util/escape.h"
#include "util/number.h"
#include "util/progress.h"

#define BAR_WIDTH 12

/* These two hold the values themselves, with no column left out for the eye's sake. */
static bool
is_data(enum output_format format)
{
	return format == OUTPUT_JSON || format == OUTPUT_CSV;
}

const char *
table_find_column(const struct column *columns, size_t count, const char *name, size_t *index)
{
	struct strings keys = { 0 };

	for (*index = 0; *index < count; ++*index) {
		const struct column *column = &columns[*index];

		if (text_equal_nocase(name, column->key) ||
		    text_equal_nocase(name, column->heading))
			return NULL;
		strings_add(&keys, column->key);
	}
	return text_format("no column '%s'%s; the columns are %s", name,
	    text_suggestion(name, &keys), strings_join(&keys, ", "));
}

static bool
holds_text(enum column_type type)
{
	return type == COLUMN_TEXT || type == COLUMN_LIST;
}

static bool
is_shown_by_default(const struct column *column, const struct table_style *style)
{
	if (column->type == COLUMN_BAR)
		return !column->optional && style->format == OUTPUT_TEXT &&
		    terminal_has_bars(stdout);
	return is_data(style->format) || !column->optional;
}

static void
add_cell_text(
    struct strbuf *buffer, const struct column *column, const struct cell *cell, bool pipe)
{
	if (cell->text != NULL)
		strbuf_add_visible(buffer, cell->text, pipe ? "|" : "");
	else if (holds_text(column->type) || isnan(cell->number))
		strbuf_add(buffer, column->type == COLUMN_BAR ? "" : "-");
	else if (column->type == COLUMN_BOOLEAN)
		strbuf_add(buffer, cell->number != 0 ? "yes" : "no");
	else if (column->type == COLUMN_BAR)
		strbuf_add(buffer, terminal_bar(cell->number, BAR_WIDTH));
	else if (column->show != NULL)
		column->show(buffer, cell->number);
	else
		strbuf_add_fixed(buffer, cell->number, column->decimals);
}

static void
print_and_clear(struct strbuf *line)
{
	progress_hide();
	fwrite_unlocked(line->text, 1, line->length, stdout);
	strbuf_truncate(line, 0);
}

static void
add_json_list(struct strbuf *line, const char *list)
{
	struct strbuf word = { 0 };

	strbuf_add_char(line, '[');
	while (*list != '\0') {
		strbuf_truncate(&word, 0);
		strbuf_add_bytes(&word, list, strcspn(list, ","));
		strbuf_add_json(line, word.text);
		if (*(list += word.length) == ',' && *++list != '\0')
			strbuf_add_char(line, ',');
	}
	strbuf_add_char(line, ']');
	strbuf_release(&word);
}

/* Each key is escaped once, by table_init, and not for every row. */
static void
print_json_row(struct table *table, const struct cell *row)
{
	struct strbuf *line = &table->kept;

	for (size_t i = 0; i < table->shown.count; i++) {
		const enum column_type type = table->columns[table->shown.items[i]].type;
		const struct cell *cell = &row[table->shown.items[i]];

		strbuf_add_bytes(line, table->openings[i], table->widths[i]);
		if (holds_text(type) ? cell->text == NULL : !isfinite(cell->number))
			strbuf_add_bytes(line, "null", strlen("null"));
		else if (type == COLUMN_TEXT)
			strbuf_add_json(line, cell->text);
		else if (type == COLUMN_LIST)
			add_json_list(line, cell->text);
		else if (type == COLUMN_BOOLEAN)
			strbuf_add(line, cell->number != 0 ? "true" : "false");
		else
			strbuf_add_exact(line, cell->number);
	}
	strbuf_add(line, "}\n");
	print_and_clear(line);
}

static void
print_piped_row(struct table *table, const struct cell *row)
{
	FOR_EACH (const size_t, index, &table->shown) {
		add_cell_text(&table->kept, &table->columns[*index], &row[*index], true);
		strbuf_add_char(&table->kept, '|');
	}
	table->kept.text[table->kept.length - 1] = '\n';
	print_and_clear(&table->kept);
}

/* Unknown is an empty field, which a spreadsheet leaves out of its sums and means. */
static void
keep_csv_row(struct table *table, const struct cell *row)
{
	struct strbuf *line = &table->rows.tail;
	const size_t start = line->length;

	FOR_EACH (const size_t, index, &table->shown) {
		const enum column_type type = table->columns[*index].type;
		const struct cell *cell = &row[*index];

		if (holds_text(type) || isinf(cell->number))
			strbuf_add_csv(line, cell->text != NULL ? cell->text : "");
		else if (type == COLUMN_BOOLEAN && !isnan(cell->number))
			strbuf_add(line, cell->number != 0 ? "true" : "false");
		else if (!isnan(cell->number))
			strbuf_add_exact(line, cell->number);
		strbuf_add_char(line, ',');
	}
	line->text[line->length - 1] = '\n';
	table->beyond_ascii |= utf8_width(line->text + start) < line->length - start;
	spool_settle(&table->rows);
}

static void
keep_csv_header(struct table *table)
{
	FOR_EACH (const size_t, index, &table->shown) {
		strbuf_separate(&table->rows.tail, ",");
		strbuf_add_csv(&table->rows.tail, table->columns[*index].key);
	}
	strbuf_add_char(&table->rows.tail, '\n');
}

static void
keep_row(struct table *table, const struct cell *row)
{
	struct strbuf *kept = &table->rows.tail;

	for (size_t i = 0; i < table->shown.count; i++) {
		const size_t index = table->shown.items[i], start = kept->length + 1;
		const struct column *column = &table->columns[index];

		strbuf_add_char(kept, (char)row[index].colour);
		add_cell_text(kept, column, &row[index], false);
		if (table->screen > 0 && column->type == COLUMN_NUMBER && column->role != ROLE_ID &&
		    !text_ends_with(column->key, "_id"))
			strbuf_group_digits(kept, start);
		/* No text has more characters than bytes. */
		if (kept->length - start > table->widths[i] &&
		    utf8_width(kept->text + start) > table->widths[i])
			table->widths[i] = utf8_width(kept->text + start);
		strbuf_add_char(kept, '\0');
	}
	spool_settle(&table->rows);
}

void
table_add(struct table *table, const struct cell *row)
{
	switch (table->style.format) {
	case OUTPUT_TEXT:
		keep_row(table, row);
		break;
	case OUTPUT_PIPE:
		print_piped_row(table, row);
		break;
	case OUTPUT_CSV:
		keep_csv_row(table, row);
		break;
	case OUTPUT_JSON:
		print_json_row(table, row);
		break;
	}
}

static void
prepare_json(struct table *table)
{
	table->openings = allocate(table->shown.count, sizeof(*table->openings));
	for (size_t i = 0; i < table->shown.count; i++) {
		struct strbuf opening = { 0 };

		strbuf_add_char(&opening, i == 0 ? '{' : ',');
		strbuf_add_json(&opening, table->columns[table->shown.items[i]].key);
		strbuf_add_char(&opening, ':');
		table->widths[i] = opening.length;
		table->openings[i] = strbuf_finish(&opening);
	}
}

const char *
table_init(struct table *table, const struct column *columns, size_t count,
    const struct table_style *style)
{
	const bool adds = style->columns == NULL || style->columns[0] == '+';
	const struct strings names = text_split(style->columns, ",+");
	struct cell *headings = allocate(count, sizeof(*headings));

	*table =
	    (struct table){ .style = *style, .columns = columns, .screen = terminal_width(stdout) };
	for (size_t i = 0; i < count; i++) {
		headings[i] = (struct cell){ .text = columns[i].heading, .colour = COLOUR_BOLD };
		if (adds && is_shown_by_default(&columns[i], style) &&
		    !strings_have(&names, columns[i].key))
			*PUSH(&table->shown) = i;
	}
	table->first_named = table->shown.count;
	for (size_t i = 0; i < names.count; i++) {
		size_t index;
		const char *error = table_find_column(columns, count, names.items[i], &index);

		if (error != NULL)
			return error;
		if (columns[index].type != COLUMN_BAR || !is_data(style->format))
			*PUSH(&table->shown) = index;
	}
	if (table->shown.count == 0)
		return "--columns names no column";
	table->widths = allocate(table->shown.count, sizeof(*table->widths));
	if (style->format == OUTPUT_JSON)
		prepare_json(table);
	else if (style->format == OUTPUT_CSV && !style->no_header)
		keep_csv_header(table);
	else if (!style->no_header)
		table_add(table, headings);
	return NULL;
}

static void
print_bytes(void *context, const char *bytes, size_t length)
{
	(void)context;
	fwrite(bytes, 1, length, stdout);
}

/* Excel reads UTF-8 only after a byte order mark. Other programs trip on one, so ASCII has none. */
static void
print_csv(const struct table *table)
{
	if (table->beyond_ascii && !table->style.no_header && terminal_width(stdout) == 0)
		fputs(UTF8_BOM, stdout);
	spool_read(&table->rows, print_bytes, NULL);
}

void
table_finish(struct table *table)
{
	progress_end();
	if (table->style.format == OUTPUT_TEXT)
		table_print_aligned(table);
	else if (table->style.format == OUTPUT_CSV)
		print_csv(table);
	table_release(table);
}

void
table_release(struct table *table)
{
	spool_release(&table->rows);
	strbuf_release(&table->kept);
}
