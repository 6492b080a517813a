#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/terminal.h"
#include "util/text.h"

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

bool
terminal_has_bars(FILE *stream)
{
	return colour_when == WHEN_ALWAYS || isatty(fileno(stream));
}

static bool
has_colour(FILE *stream)
{
	if (colour_when != WHEN_AUTO)
		return colour_when == WHEN_ALWAYS;
	const char *refusal = getenv("NO_COLOR");

	return (refusal == NULL || *refusal == '\0') && !text_equal(getenv("TERM"), "dumb") &&
	    isatty(fileno(stream));
}

const char *
terminal_paint(FILE *stream, enum colour colour, const char *text)
{
	static const int codes[] = { [COLOUR_BOLD] = 1,
		[COLOUR_DIM] = 2,
		[COLOUR_RED] = 31,
		[COLOUR_GREEN] = 32,
		[COLOUR_YELLOW] = 33 };

	if (colour == COLOUR_NONE || !has_colour(stream))
		return text;
	return text_format("\033[%dm%s\033[0m", codes[colour], text);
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

const char *
terminal_bar(double fraction, int width)
{
	const bool utf8 = terminal_has_utf8();
	const long filled = lround(fmin(1, fmax(0, fraction)) * width);
	struct strbuf bar = { 0 };

	for (long i = 0; i < width; i++)
		strbuf_add(&bar, i < filled ? (utf8 ? "█" : "#") : (utf8 ? "░" : "."));
	return strbuf_finish(&bar);
}
