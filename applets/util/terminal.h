/* Colour, bars and widths, for a terminal only. */
#ifndef UTIL_TERMINAL_H
#define UTIL_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

#include "util/strbuf.h"

enum colour { COLOUR_NONE, COLOUR_BOLD, COLOUR_DIM, COLOUR_RED, COLOUR_GREEN, COLOUR_YELLOW };

/* Takes the value of --color. False unless it is auto, always or never. */
bool terminal_set_colour(const char *when);
/* Whether the stream gets bars: it is a terminal, or colour is forced. */
bool terminal_has_bars(FILE *);
/* The text in colour, if the stream gets colour. */
const char *terminal_paint(FILE *, enum colour, const char *text);
void strbuf_add_painted(struct strbuf *, FILE *, enum colour, const char *text);
/* A bar of that many characters, filled to a fraction from 0 to 1. */
const char *terminal_bar(double fraction, int width);
const char *terminal_resize_bar(const char *bar, int width);

/* The width of the terminal that stdout or stderr is, or 0 if it is none. COLUMNS overrides it. */
size_t terminal_width(FILE *);
/* How wide that many bytes of escaped text are on a screen. Colours take no room. */
size_t terminal_columns(const char *text, size_t length);
/* The length of the change of colour that the text begins with, or 0. */
size_t terminal_colour_length(const char *text);
/* The text, with its middle left out if it is wider than that. */
const char *terminal_shorten(const char *text, size_t width);
/* "1997479820" as "1,997,479,820" if stdout is a terminal; else as it is. */
const char *terminal_number(const char *number);
/* Whether the user's locale shows UTF-8. */
bool terminal_has_utf8(void);

#endif
