/* Colour and bars, for a terminal only. */
#ifndef UTIL_TERMINAL_H
#define UTIL_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

enum colour { COLOUR_NONE, COLOUR_BOLD, COLOUR_DIM, COLOUR_RED, COLOUR_GREEN, COLOUR_YELLOW };

/* Takes the value of --color. False unless it is auto, always or never. */
bool terminal_set_colour(const char *when);
/* Whether the stream gets bars: it is a terminal, or colour is forced. */
bool terminal_has_bars(FILE *);
/* The text in colour, if the stream gets colour. */
const char *terminal_paint(FILE *, enum colour, const char *text);
/* A bar of that many characters, filled to a fraction from 0 to 1. */
const char *terminal_bar(double fraction, int width);
/* Whether the user's locale shows UTF-8. */
bool terminal_has_utf8(void);

#endif
