/*
 * sacct pads each value to its column's width in bytes. It cuts a longer text short and ends it
 * with '+', but prints a longer number or time whole, which moves the rest of the line. A state or
 * a step's id that was cut is completed here; a name is kept as it is; any other value is unknown.
 */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "core/usage/state.h"
#include "slurm/sacct/sacct_table.h"
#include "util/text.h"

/* No line holds it. */
#define DELIMITER '\n'

struct value {
	const char *text;
	size_t length; /* without the '+' */
	bool is_cut;
};

bool
sacct_table_is_rule(const char *line)
{
	return line[strspn(line, "- \t")] == '\0' && strchr(line, '-') != NULL;
}

/* False if the line does not keep to the columns. */
static bool
cut_values(const struct sacct_table *table, const char *line, struct value *values)
{
	const size_t length = strlen(line);
	size_t moved = 0, end = 0;

	for (size_t i = 0; i < table->count; i++) {
		const size_t width = table->spans[i].width;
		size_t start = table->spans[i].start + moved;

		start = start < length ? start : length;
		end = start + width < length ? start + width : length;
		for (; end < length && line[end] != ' ' && isdigit((unsigned char)line[start]);
		     end++)
			moved++;
		if (end < length && line[end] != ' ')
			return false;
		struct value value = { line + start, end - start, false };

		for (; value.length > 0 && *value.text == ' '; value.length--)
			value.text++;
		while (value.length > 0 && value.text[value.length - 1] == ' ')
			value.length--;
		value.is_cut = value.length == width && value.text[width - 1] == '+';
		value.length -= value.is_cut;
		values[i] = value;
	}
	return line[end + strspn(line + end, " \t")] == '\0';
}

const char *
sacct_table_begin(struct sacct_table *table, const char *heading, const char *rule)
{
	struct value names[COUNT_OF(table->spans)] = { 0 };
	struct strbuf header = { 0 };

	*table = (struct sacct_table){ .cut_short = table->cut_short };
	for (const char *dashes = rule;
	     table->count < COUNT_OF(table->spans) && (dashes = strchr(dashes, '-')) != NULL;
	     dashes += strspn(dashes, "-"))
		table->spans[table->count++] =
		    (struct table_span){ (size_t)(dashes - rule), strspn(dashes, "-") };
	if (!cut_values(table, heading, names)) {
		table->count = 0;
		return heading;
	}
	/* The column of no use at the end gives a table of one column a delimiter too. */
	for (size_t i = 0; i < table->count; i++)
		strbuf_format(&header, "%.*s%c", (int)names[i].length, names[i].text, DELIMITER);
	strbuf_add(&header, "Rest");
	return strbuf_finish(&header);
}

/* The number of columns if there is none. */
static size_t
column_of(
    const struct sacct_table *table, const struct sacct_header *header, enum sacct_field field)
{
	size_t column = 0;

	while (column < table->count && header->fields[column] != field)
		column++;
	return column;
}

static size_t
id_column(const struct sacct_table *table, const struct sacct_header *header)
{
	return column_of(table, header, sacct_id_field(header));
}

bool
sacct_table_has_id(
    const struct sacct_table *table, const struct sacct_header *header, const char *line)
{
	const size_t column = id_column(table, header);
	struct value values[COUNT_OF(table->spans)];

	if (column < table->count && cut_values(table, line, values))
		return values[column].length > 0 && isdigit((unsigned char)*values[column].text);
	line += strspn(line, " \t");
	return isdigit((unsigned char)*line) && line[strspn(line, "0123456789")] != ':';
}

static bool
is_named(const struct value *value, const char *word)
{
	return value->length == strlen(word) && strncmp(value->text, word, value->length) == 0;
}

/* Where the id is cut before its dot, a step is told by the columns that only a job fills. */
static const char *
tell_step(const struct sacct_table *table, const struct sacct_header *header,
    const struct value *values, const struct value *id, bool *is_step)
{
	static const enum sacct_field of_jobs[] = { SACCT_PARTITION, SACCT_USER, SACCT_LIMIT,
		SACCT_QOS, SACCT_GROUP, SACCT_LIMIT_RAW };

	*is_step = memchr(id->text, '.', id->length) != NULL;
	if (*is_step || !id->is_cut || strncmp(table->job, id->text, id->length) != 0 ||
	    memchr(id->text, '[', id->length) != NULL)
		return NULL;
	for (size_t i = 0; i < COUNT_OF(of_jobs); i++) {
		if ((header->present & SACCT_BIT(of_jobs[i])) != 0) {
			*is_step = values[column_of(table, header, of_jobs[i])].length == 0;
			return NULL;
		}
	}
	return "its ids are cut too short to tell steps from jobs; save it with sacct -P";
}

static void
add_step_id(struct sacct_table *table, const struct sacct_header *header,
    const struct value *values, struct strbuf *row)
{
	static const char *const kinds[] = { "batch", "extern", "interactive" };
	const struct value *id = &values[id_column(table, header)];
	const char *dot = memchr(id->text, '.', id->length);
	const bool has_letter = dot != NULL && dot + 1 < id->text + id->length;

	if (dot != NULL)
		strbuf_add_bytes(row, id->text, (size_t)(dot - id->text));
	else
		strbuf_add(row, table->job);
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		if (has_letter ? dot[1] == *kinds[i]
			       : (header->present & SACCT(NAME)) != 0 &&
			    is_named(&values[column_of(table, header, SACCT_NAME)], kinds[i])) {
			strbuf_format(row, ".%s", kinds[i]);
			return;
		}
	}
	strbuf_format(row, ".%" PRId64, table->steps++);
}

static void
add_value(struct sacct_table *table, enum sacct_field field, const struct value *value,
    bool is_step, struct strbuf *row)
{
	if (!value->is_cut) {
		strbuf_add_bytes(row, value->text, value->length);
		return;
	}
	const char *state =
	    field == SACCT_STATE ? state_beginning(value->text, value->length) : NULL;

	if (state != NULL) {
		strbuf_add(row, state);
		return;
	}
	if (field <= SACCT_QOS && field != SACCT_UID && field != SACCT_RAW_ID)
		strbuf_add_bytes(row, value->text, value->length + 1);
	if (field < SACCT_FIELD_COUNT && !(is_step && field <= SACCT_QOS))
		table->cut_short |= SACCT_BIT(field);
}

const char *
sacct_table_rewrite(struct sacct_table *table, const struct sacct_header *header, const char *line,
    struct strbuf *row)
{
	const size_t id = id_column(table, header);
	struct value values[COUNT_OF(table->spans)];
	bool is_step;

	if (id >= table->count || !cut_values(table, line, values))
		return "this row does not keep to the columns that the line of dashes marks; save "
		       "it "
		       "with sacct -P";
	const char *error = tell_step(table, header, values, &values[id], &is_step);

	if (error != NULL)
		return error;
	if (!is_step) {
		snprintf(table->job, sizeof(table->job), "%.*s",
		    (int)(values[id].length + values[id].is_cut), values[id].text);
		table->steps = 0;
	}
	for (size_t i = 0; i < table->count; i++) {
		if (i == id && is_step && values[i].is_cut)
			add_step_id(table, header, values, row);
		else
			add_value(table, i == id ? SACCT_ID : header->fields[i], &values[i],
			    is_step, row);
		strbuf_add_char(row, DELIMITER);
	}
	return NULL;
}
