#include <stdlib.h>

#include "pbs/layout/row.h"
#include "util/escape.h"
#include "util/number.h"
#include "util/text.h"

static void
pad(struct strbuf *row, int64_t spaces)
{
	while (spaces-- > 0)
		strbuf_add_char(row, ' ');
}

const char *
row_format(const int *widths, const char *const *cells, size_t count)
{
	struct strbuf row = { 0 };
	int64_t column = 0, edge = -1;

	for (size_t i = 0; i < count; i++) {
		const char *blank = widths[i] > 0 ? "-- " : "--";
		const char *text = cells[i] != NULL ? cells[i] : blank;
		const int64_t width = (int64_t)utf8_width(text);
		const int64_t start = widths[i] > 0 ? edge + 1 + widths[i] - width : edge + 1;
		/* After a cell that is too wide, the next ones catch up where they have room. */
		const int64_t gap = most_of(i > 0, start - column);

		pad(&row, gap);
		strbuf_add(&row, text);
		column += gap + width;
		edge += 1 + abs(widths[i]);
	}
	pad(&row, edge - column);
	return strbuf_finish(&row);
}

const char *
row_word(const char *text)
{
	if (text == NULL || *text == '\0')
		return NULL;
	char *word = text_copy(escape_terminal(text));

	for (char *space = word; (space = strchr(space, ' ')) != NULL;)
		*space = '_';
	return word;
}

static const char *
skip_characters(const char *text, size_t count)
{
	while (count-- > 0 && *text != '\0')
		text += utf8_length(text);
	return text;
}

static bool
fits(const char *text, int width)
{
	return text == NULL || utf8_width(text) <= (size_t)abs(width);
}

const char *
row_cut(const char *text, int width, const char *mark)
{
	if (fits(text, width))
		return text;
	const char *end = skip_characters(text, (size_t)abs(width) - strlen(mark));

	return text_format("%.*s%s", (int)(end - text), text, mark);
}

const char *
row_cut_front(const char *text, int width)
{
	if (fits(text, width))
		return text;
	return text_format(
	    "...%s", skip_characters(text, utf8_width(text) + strlen("...") - (size_t)abs(width)));
}
