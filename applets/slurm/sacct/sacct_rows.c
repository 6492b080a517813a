/*
 * sacct quotes nothing, so a name may hold the delimiter or a newline. Spare delimiters are given
 * to the columns of free text in the way that makes the other columns look right, and a row that
 * ends too early in such a column goes on in the next line. What a person saved with the output is
 * passed over: indentation, and lines such as prompts before a header or after the last row.
 */
#include <bsd/stdlib.h>
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "slurm/client/saved_output.h"
#include "slurm/sacct/byte_search.h"
#include "slurm/sacct/sacct_rows.h"
#include "util/lines.h"
#include "util/text.h"

/* Room for a pasted prompt, or for warnings that were saved with the output. */
#define LINES_BEFORE_HEADER 20
#define MOST_SHARED_SPARES 32

/* Notes where the delimiters are, and returns how many. */
static size_t
find_delimiters(struct sacct_rows *rows, const char *text, size_t length)
{
	size_t count = 0;

	if (length >= rows->cut_capacity) {
		rows->cut_capacity = 2 * length + 1;
		if ((rows->cuts = reallocarray(
			 rows->cuts, rows->cut_capacity, sizeof(*rows->cuts))) == NULL)
			out_of_memory();
	}
	uint32_t *cuts = rows->cuts;
	const size_t found = find_bytes(text, length, rows->header.delimiter[0], cuts);

	if (rows->header.delimiter_length == 1)
		return found;
	for (size_t i = 0, free_from = 0; i < found; i++) {
		if (cuts[i] >= free_from &&
		    strncmp(text + cuts[i], rows->header.delimiter,
			rows->header.delimiter_length) == 0) {
			free_from = cuts[i] + rows->header.delimiter_length;
			cuts[count++] = cuts[i];
		}
	}
	return count;
}

static size_t
delimiters_in_a_row(const struct sacct_rows *rows)
{
	return rows->header.column_count - !rows->header.closed;
}

static bool
can_begin(enum sacct_field field, char first)
{
	switch (field) {
	case SACCT_ID:
	case SACCT_RAW_ID:
	case SACCT_EXIT_CODE:
	case SACCT_ELAPSED:
	case SACCT_CPUS:
	case SACCT_NCPUS:
	case SACCT_NODES:
	case SACCT_CPU_TIME:
		return isdigit((unsigned char)first);
	case SACCT_STATE:
		return isupper((unsigned char)first);
	default:
		return true;
	}
}

/* Which texts hold the delimiters that a row has too many. A name is in SubmitLine too. */
struct spares {
	size_t columns[2], counts[2];
};

/* The offset of the delimiter that ends a column. */
static size_t
end_of(const struct sacct_rows *rows, size_t column, const struct spares *spares)
{
	return rows->cuts[column + (column >= spares->columns[0] ? spares->counts[0] : 0) +
	    (column >= spares->columns[1] ? spares->counts[1] : 0)];
}

static size_t
start_of(const struct sacct_rows *rows, size_t column, const struct spares *spares)
{
	return column == 0 ? 0 : end_of(rows, column - 1, spares) + rows->header.delimiter_length;
}

/* Whether the columns then look right. */
static bool
fits(const struct sacct_rows *rows, const char *text, const struct spares *spares)
{
	for (size_t column = 0; column < rows->header.column_count; column++)
		if (!can_begin(rows->header.fields[column], text[start_of(rows, column, spares)]))
			return false;
	return true;
}

/* Tries them all in one text first, and then shared between two. */
static bool
place_spares(const struct sacct_rows *rows, const char *text, size_t count, struct spares *spares)
{
	for (size_t moved = 0; moved < count && moved <= MOST_SHARED_SPARES; moved++) {
		for (size_t one = 0; one < rows->header.column_count; one++) {
			const size_t last = moved == 0 ? one : rows->header.column_count - 1;

			for (size_t other = one; rows->header.free_text[one] && other <= last;
			     other++) {
				*spares =
				    (struct spares){ { one, other }, { count - moved, moved } };
				if (rows->header.free_text[other] && fits(rows, text, spares))
					return true;
			}
		}
	}
	return false;
}

static const char *
wrong_count(const struct sacct_rows *rows, size_t delimiters)
{
	const size_t count = delimiters + !rows->header.closed;

	return text_format("this row has %zu field%s, but the header has %zu%s", count,
	    text_plural((double)count), rows->header.column_count,
	    count < rows->header.column_count ? "; was it cut short?" : "");
}

/* Leaves only the delimiters that end columns. False if the others fit in no text. */
static bool
drop_spares(struct sacct_rows *rows, const char *text, size_t count)
{
	struct spares spares;

	if (!place_spares(rows, text, count, &spares))
		return false;
	for (size_t column = 0; column < delimiters_in_a_row(rows); column++)
		rows->cuts[column] = (uint32_t)end_of(rows, column, &spares);
	return true;
}

/* The text is the one whose delimiters were found last. */
static const char *
hand_on(struct sacct_rows *rows, char *text, size_t length, size_t delimiters)
{
	const size_t wanted = delimiters_in_a_row(rows), gap = rows->header.delimiter_length,
		     columns = rows->header.column_count;
	struct sacct_row *row = &rows->row;
	uint32_t *cuts = rows->cuts;

	if (delimiters < wanted ||
	    (delimiters > wanted && !drop_spares(rows, text, delimiters - wanted)))
		return wrong_count(rows, delimiters);
	cuts[wanted] = (uint32_t)length;
	row->text = text;
	row->length = length;
	for (size_t column = 0, start = 0; column < columns; column++) {
		const size_t end = cuts[column];

		text[end] = '\0';
		row->fields[rows->header.fields[column]] = end > start ? text + start : NULL;
		start = end + gap;
	}
	return rows->handler(row, rows->context);
}

void
sacct_rows_keep(struct sacct_rows *rows)
{
	struct sacct_row *row = &rows->row;
	const char *copy = text_copy_bytes(row->text, row->length);

	for (size_t column = 0, start = 0; column < rows->header.column_count; column++) {
		row->fields[rows->header.fields[column]] =
		    rows->cuts[column] > start ? copy + start : NULL;
		start = rows->cuts[column] + rows->header.delimiter_length;
	}
	row->text = copy;
}

static void
flush(struct sacct_rows *rows)
{
	if (rows->pending.length > 0 && rows->error == NULL)
		rows->error = hand_on(rows, rows->pending.text, rows->pending.length,
		    find_delimiters(rows, rows->pending.text, rows->pending.length));
	rows->pending.length = 0;
	rows->pending_delimiters = 0;
}

/* Whether a line that ends after so many delimiters can have ended in free text. */
static bool
may_go_on(const struct sacct_rows *rows, size_t delimiters)
{
	if (delimiters >= delimiters_in_a_row(rows))
		return !rows->header.closed &&
		    rows->header.free_text[rows->header.column_count - 1];
	for (size_t column = 0; column <= delimiters; column++)
		if (rows->header.free_text[column])
			return true;
	return false;
}

static void
take_line(struct sacct_rows *rows, char *line, size_t length)
{
	const size_t delimiters = find_delimiters(rows, line, length);

	if (rows->pending.length == 0) {
		rows->line = rows->lines_read;
		if (!may_go_on(rows, delimiters)) {
			rows->error = hand_on(rows, line, length, delimiters);
			return;
		}
	}
	strbuf_separate(&rows->pending, "\n");
	strbuf_add_bytes(&rows->pending, line, length);
	rows->pending_delimiters += delimiters;
	if (rows->pending.length > (size_t)LINE_LIMIT_MIB << 20)
		rows->error =
		    text_format("a row is longer than the limit of %d MiB", LINE_LIMIT_MIB);
	else if (!may_go_on(rows, rows->pending_delimiters))
		flush(rows);
}

/* Whether it has one of the marks with which shells end their prompts, before any delimiter. */
static bool
is_prompt(const struct sacct_rows *rows, const char *line)
{
	const char *end = strstr(line, rows->header.delimiter);

	for (const char *mark = line; (mark = strpbrk(mark, "$#%>")) != NULL; mark++)
		if ((end == NULL || mark < end) && (mark[1] == ' ' || mark[1] == '\0'))
			return true;
	return false;
}

/* A line that has all the fields of a row is one, unless it completes a row by its first field. */
static bool
ends_pending(struct sacct_rows *rows, const char *line, size_t length)
{
	const size_t wanted = delimiters_in_a_row(rows),
		     found = find_delimiters(rows, line, length);

	if (rows->pending_delimiters >= wanted)
		return found > 0 || is_prompt(rows, line);
	return rows->pending_delimiters > 0 && found >= wanted &&
	    fits(rows, line, &(struct spares){ 0 });
}

static bool
is_blank(const char *line)
{
	while (*line == ' ' || *line == '\t')
		line++;
	return *line == '\0';
}

/* Both forms of header end here. The aligned one has been rewritten with delimiters. */
static const char *
take_header(struct sacct_rows *rows, const char *line)
{
	const char *fault = sacct_header_read(&rows->header, line);

	if (fault == NULL) {
		rows->row = (struct sacct_row){ 0 };
		rows->stray = NULL;
	}
	return fault;
}

/* Outputs that were joined with cat have a header each, and may differ in their form. */
static const char *
try_header(struct sacct_rows *rows, const char *line)
{
	const char *mark = text_after(line, UTF8_BOM), *fault;

	line = mark != NULL ? mark : line;
	if (rows->heading.length > 0 && sacct_table_is_rule(line)) {
		fault =
		    take_header(rows, sacct_table_begin(&rows->table, rows->heading.text, line));
	} else if ((fault = take_header(rows, line)) == NULL) {
		rows->table.count = 0;
	}
	strbuf_truncate(&rows->heading, 0);
	if (fault != NULL && strcasestr(line, "JobID") != NULL)
		strbuf_add(&rows->heading, line);
	return fault;
}

static void
look_for_header(struct sacct_rows *rows, const char *line)
{
	const char *other = saved_output_refusal(line, OUTPUT_OF_SACCT);
	const char *fault = other != NULL ? other : try_header(rows, line);

	if (fault == NULL)
		return;
	if (other != NULL && !rows->is_other_output) {
		rows->is_other_output = true;
		rows->why_no_header = other;
	}
	if (rows->why_no_header == NULL || (rows->heading.length > 0 && !rows->is_other_output))
		rows->why_no_header = fault;
	if (rows->lines_read > LINES_BEFORE_HEADER)
		rows->error = rows->why_no_header;
}

/* Outside a row, a line that cannot be the beginning of one, even of one that was cut short. */
static bool
is_stray(struct sacct_rows *rows, const char *line, size_t length)
{
	const struct sacct_header *header = &rows->header;

	if (rows->table.count > 0)
		return !sacct_table_has_id(&rows->table, header, line);
	if (isdigit((unsigned char)*line) && header->fields[0] == SACCT_ID &&
	    line[strspn(line, "0123456789")] != ':')
		return false;
	const size_t delimiters = find_delimiters(rows, line, length);

	if (delimiters >= delimiters_in_a_row(rows))
		return false;
	return is_prompt(rows, line) || (delimiters == 0 && !can_begin(header->fields[0], *line));
}

static bool
may_be_header(const struct sacct_rows *rows, const char *line)
{
	return rows->heading.length > 0 ||
	    (!isdigit((unsigned char)*line) && strpbrk(line, "0123456789") == NULL &&
		strcasestr(line, "JobID") != NULL);
}

/* A message of sacct's own among the rows says that they are not all there. */
static void
note_stray(struct sacct_rows *rows, const char *line)
{
	if (rows->stray == NULL) {
		rows->stray = text_format("'%.80s' is not a row of sacct's", text_trim(line));
		rows->stray_line = rows->lines_read;
	}
	if (text_after(line, "sacct: ") != NULL) {
		rows->error = text_format("sacct did not finish: %.200s", line);
		rows->line = rows->lines_read;
	}
}

static void
take_aligned_line(struct sacct_rows *rows, const char *line)
{
	rows->line = rows->lines_read;
	rows->error = sacct_table_rewrite(&rows->table, &rows->header, line, &rows->pending);
	flush(rows);
}

/* Blanks may be a part of a name, and then only as many go as stood before the header. */
static size_t
indent_of(const struct sacct_rows *rows, const char *line)
{
	if ((*line != ' ' && *line != '\t') || rows->table.count > 0)
		return 0;
	const size_t blanks = strspn(line, " \t");
	const bool in_text = rows->pending.length > 0 || rows->header.free_text[0];

	return in_text && blanks > rows->header.indent ? rows->header.indent : blanks;
}

static void
take_line_between_rows(struct sacct_rows *rows, char *line, size_t length)
{
	if (may_be_header(rows, line) && try_header(rows, line) == NULL)
		return;
	const size_t indent = indent_of(rows, line);

	if (is_stray(rows, line + indent, length - indent)) {
		note_stray(rows, line + indent);
	} else if (rows->stray != NULL) {
		rows->error = rows->stray;
		rows->line = rows->stray_line;
	} else if (rows->table.count > 0) {
		take_aligned_line(rows, line);
	} else {
		take_line(rows, line + indent, length - indent);
	}
}

void
sacct_rows_line(char *line, size_t length, void *context)
{
	struct sacct_rows *rows = context;

	rows->lines_read++;
	const size_t indent = indent_of(rows, line);

	if (rows->pending.length > 0 && ends_pending(rows, line + indent, length - indent))
		flush(rows);
	const bool inside_row =
	    rows->pending.length > 0 && rows->pending_delimiters < delimiters_in_a_row(rows);

	if (rows->error != NULL || (!inside_row && is_blank(line)))
		return;
	if (rows->header.delimiter == NULL)
		look_for_header(rows, line);
	else if (rows->pending.length > 0)
		take_line(rows, line + indent, length - indent);
	else
		take_line_between_rows(rows, line, length);
}

void
sacct_rows_finish(struct sacct_rows *rows)
{
	flush(rows);
	strbuf_release(&rows->pending);
	strbuf_release(&rows->heading);
	free(rows->cuts);
	rows->cuts = NULL;
	rows->cut_capacity = 0;
	if (rows->header.delimiter == NULL && rows->error == NULL)
		rows->error = rows->why_no_header;
}
