#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "util/escape.h"
#include "util/number.h"
#include "util/terminal.h"
#include "util/text.h"

#define USUAL_WIDTH 80
#define NARROWEST_SCREEN 20

static enum { WHEN_AUTO, WHEN_ALWAYS, WHEN_NEVER } colour_when;

bool
terminal_set_colour(const char *when)
{
	if (text_equal_nocase(when, "auto"))
		colour_when = WHEN_AUTO;
	else if (text_equal_nocase(when, "always") || *when == '\0')
		colour_when = WHEN_ALWAYS;
	else if (text_equal_nocase(when, "never"))
		colour_when = WHEN_NEVER;
	else
		return false;
	return true;
}

static size_t
measure_screen(int file)
{
	struct winsize size = { 0 };
	int64_t width = 0;

	if (!isatty(file))
		return 0;
	if (!number_parse(getenv("COLUMNS"), UINT16_MAX, &width) || width == 0)
		width = ioctl(file, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col
									       : USUAL_WIDTH;
	return (size_t)most_of(width, NARROWEST_SCREEN);
}

size_t
terminal_width(FILE *stream)
{
	static size_t of_stdout, of_stderr;
	static bool measured;

	if (!measured) {
		of_stdout = measure_screen(STDOUT_FILENO);
		of_stderr = measure_screen(STDERR_FILENO);
		measured = true;
	}
	return stream == stderr ? of_stderr : of_stdout;
}

bool
terminal_has_bars(FILE *stream)
{
	return colour_when == WHEN_ALWAYS || terminal_width(stream) > 0;
}

static bool
has_colour(FILE *stream)
{
	if (colour_when != WHEN_AUTO)
		return colour_when == WHEN_ALWAYS;
	if (terminal_width(stream) == 0)
		return false;
	const char *refusal = getenv("NO_COLOR");

	return (refusal == NULL || *refusal == '\0') && !text_equal(getenv("TERM"), "dumb");
}

void
strbuf_add_painted(struct strbuf *buffer, FILE *stream, enum colour colour, const char *text)
{
	static const int codes[] = { [COLOUR_BOLD] = 1,
		[COLOUR_DIM] = 2,
		[COLOUR_RED] = 31,
		[COLOUR_GREEN] = 32,
		[COLOUR_YELLOW] = 33 };

	if (colour == COLOUR_NONE || !has_colour(stream))
		strbuf_add(buffer, text);
	else
		strbuf_format(buffer, "\033[%dm%s\033[0m", codes[colour], text);
}

const char *
terminal_paint(FILE *stream, enum colour colour, const char *text)
{
	struct strbuf painted = { 0 };

	strbuf_add_painted(&painted, stream, colour, text);
	return strbuf_finish(&painted);
}

/* Read from the environment, since a static binary cannot load the locale itself. */
bool
terminal_has_utf8(void)
{
	static const char *const variables[] = { "LC_ALL", "LC_CTYPE", "LANG" };

	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		const char *locale = getenv(variables[i]);

		if (locale != NULL && *locale != '\0')
			return strstr(text_lower(locale), ".utf") != NULL;
	}
	return false;
}

static const char *
bar_part(bool filled)
{
	if (terminal_has_utf8())
		return filled ? "█" : "░";
	return filled ? "#" : ".";
}

const char *
terminal_bar(double fraction, int width)
{
	const long filled = lround(fmin(1, fmax(0, fraction)) * width);
	struct strbuf bar = { 0 };

	for (long i = 0; i < width; i++)
		strbuf_add(&bar, bar_part(i < filled));
	return strbuf_finish(&bar);
}

const char *
terminal_resize_bar(const char *bar, int width)
{
	double filled = 0;

	for (const char *rest = bar; (rest = text_after(rest, bar_part(true))) != NULL;)
		filled++;
	return terminal_bar(filled / (double)utf8_width(bar), width);
}

size_t
terminal_colour_length(const char *text)
{
	return text[0] == '\033' && text[1] == '[' ? 3 + strspn(text + 2, "0123456789") : 0;
}

/* wcwidth needs a locale, which a static binary cannot load. These are Unicode's large blocks. */
static size_t
character_columns(uint32_t code)
{
	static const struct {
		uint32_t first, last;
		size_t columns;
	} blocks[] = { { 0x300, 0x36f, 0 }, { 0x1100, 0x115f, 2 }, { 0x200b, 0x200d, 0 },
		{ 0x2e80, 0xa4cf, 2 }, { 0xac00, 0xd7a3, 2 }, { 0xf900, 0xfaff, 2 },
		{ 0xfe00, 0xfe0f, 0 }, { 0xfe30, 0xfe6f, 2 }, { 0xff01, 0xff60, 2 },
		{ 0xffe0, 0xffe6, 2 }, { 0x1f300, 0x1faff, 2 }, { 0x20000, 0x3fffd, 2 } };

	for (size_t i = 0; i < COUNT_OF(blocks) && code >= blocks[i].first; i++)
		if (code <= blocks[i].last)
			return blocks[i].columns;
	return 1;
}

/* Moves past a character or a change of colour, and returns its width. */
static size_t
step(const char **text)
{
	const size_t colour = terminal_colour_length(*text), length = utf8_length(*text);
	const size_t columns = length > 1 ? character_columns(utf8_code(*text)) : colour == 0;

	*text += colour > 0 ? colour : length + (length == 0);
	return columns;
}

size_t
terminal_columns(const char *text, size_t length)
{
	size_t columns = 0;

	for (const char *end = text + length; text < end;)
		columns += step(&text);
	return columns;
}

/* Names in a series differ at their ends, so a third of the room goes to the end. */
const char *
terminal_shorten(const char *text, size_t width)
{
	const char *mark = terminal_has_utf8() ? "…" : "~";
	size_t left = terminal_columns(text, strlen(text)), used = 0;
	const char *head = text, *tail = text;

	if (left <= width)
		return text;
	while (*tail != '\0' && left > width / 3) {
		const size_t columns = step(&tail);

		left -= columns;
		if ((used += columns) + width / 3 < width)
			head = tail;
	}
	return text_format("%.*s%s%s", (int)(head - text), text, mark, tail);
}

const char *
terminal_number(const char *number)
{
	struct strbuf text = { 0 };

	strbuf_add(&text, number);
	if (terminal_width(stdout) > 0)
		strbuf_group_digits(&text, 0);
	return strbuf_finish(&text);
}
