#include <math.h>
#include <string.h>

#include "util/escape.h"
#include "util/json.h"
#include "util/number.h"
#include "util/table.h"

#define BAR_WIDTH 12
#define COLUMN_GAP 2

static const char *
show_named(struct table *table, size_t count, const char *name)
{
	struct strings keys = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct column *column = &table->columns[i];

		if (text_equal_nocase(name, column->key) ||
		    text_equal_nocase(name, column->heading)) {
			if (column->type != COLUMN_BAR || table->style.format != OUTPUT_JSON)
				*PUSH(&table->shown) = i;
			return NULL;
		}
		strings_add(&keys, column->key);
	}
	return text_format("no column '%s'%s; the columns are %s", name,
	    text_suggestion(name, &keys), strings_join(&keys, ", "));
}

static bool
is_shown_by_default(const struct column *column, const struct table_style *style)
{
	if (column->type == COLUMN_BAR)
		return !column->optional && style->format == OUTPUT_TEXT &&
		    terminal_has_bars(stdout);
	return style->format == OUTPUT_JSON || !column->optional;
}

static void
add_cell_text(
    struct strbuf *buffer, const struct column *column, const struct cell *cell, bool pipe)
{
	if (cell->text != NULL)
		strbuf_add_visible(buffer, cell->text, pipe ? "|" : "");
	else if (column->type == COLUMN_TEXT || isnan(cell->number))
		strbuf_add(buffer, column->type == COLUMN_BAR ? "" : "-");
	else if (column->type == COLUMN_BOOLEAN)
		strbuf_add(buffer, cell->number != 0 ? "yes" : "no");
	else if (column->type == COLUMN_BAR)
		strbuf_add(buffer, terminal_bar(cell->number, BAR_WIDTH));
	else if (column->show != NULL)
		strbuf_add(buffer, column->show(cell->number));
	else
		strbuf_add_fixed(buffer, cell->number, column->decimals);
}

static void
print_and_clear(struct strbuf *line)
{
	fwrite(line->text, 1, line->length, stdout);
	strbuf_truncate(line, 0);
}

/* Each key is escaped once, by table_init, and not for every row. */
static void
print_json_row(struct table *table, const struct cell *row)
{
	struct json json = { .buffer = table->kept };

	for (size_t i = 0; i < table->shown.count; i++) {
		const struct column *column = &table->columns[table->shown.items[i]];
		const struct cell *cell = &row[table->shown.items[i]];

		strbuf_add_bytes(&json.buffer, table->openings[i], table->widths[i]);
		json.needs_comma = false;
		if (column->type == COLUMN_TEXT)
			json_string(&json, NULL, cell->text);
		else if (column->type == COLUMN_BOOLEAN && !isnan(cell->number))
			json_boolean(&json, NULL, cell->number != 0);
		else
			json_real(&json, NULL, cell->number);
	}
	table->kept = json.buffer;
	strbuf_add(&table->kept, "}\n");
	print_and_clear(&table->kept);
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

static void
keep_row(struct table *table, const struct cell *row)
{
	for (size_t i = 0; i < table->shown.count; i++) {
		const size_t index = table->shown.items[i], start = table->kept.length + 1;

		strbuf_add_char(&table->kept, (char)row[index].colour);
		add_cell_text(&table->kept, &table->columns[index], &row[index], false);
		const size_t width = utf8_width(table->kept.text + start);

		if (width > table->widths[i])
			table->widths[i] = width;
		strbuf_add_char(&table->kept, '\0');
	}
}

void
table_add(struct table *table, const struct cell *row)
{
	if (table->style.format == OUTPUT_JSON)
		print_json_row(table, row);
	else if (table->style.format == OUTPUT_PIPE)
		print_piped_row(table, row);
	else
		keep_row(table, row);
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

	*table = (struct table){ .style = *style, .columns = columns };
	for (size_t i = 0; i < count; i++) {
		headings[i] = (struct cell){ .text = columns[i].heading, .colour = COLOUR_BOLD };
		if (adds && is_shown_by_default(&columns[i], style) &&
		    !strings_have(&names, columns[i].key))
			*PUSH(&table->shown) = i;
	}
	for (size_t i = 0; i < names.count; i++) {
		const char *error = show_named(table, count, names.items[i]);

		if (error != NULL)
			return error;
	}
	if (table->shown.count == 0)
		return "--columns names no column";
	table->widths = allocate(table->shown.count, sizeof(*table->widths));
	if (style->format == OUTPUT_JSON)
		prepare_json(table);
	else if (!style->no_header)
		table_add(table, headings);
	return NULL;
}

/* Returns where the next row begins. Blanks are held back so that no line ends in them. */
static const char *
print_kept_row(const struct table *table, const char *cell)
{
	size_t blanks = 0;

	for (size_t i = 0; i < table->shown.count; i++) {
		const bool right = table->columns[table->shown.items[i]].type == COLUMN_NUMBER;
		const char *text = cell + 1;
		const size_t padding = table->widths[i] - utf8_width(text);

		blanks += right ? padding : 0;
		if (*text != '\0') {
			printf("%*s%s", (int)blanks, "",
			    terminal_paint(stdout, (enum colour)cell[0], text));
			blanks = 0;
		}
		blanks += (right ? 0 : padding) + COLUMN_GAP;
		cell = text + strlen(text) + 1;
	}
	putchar('\n');
	return cell;
}

void
table_finish(struct table *table)
{
	for (size_t at = 0; at < table->kept.length;)
		at = (size_t)(print_kept_row(table, table->kept.text + at) - table->kept.text);
	strbuf_release(&table->kept);
}
