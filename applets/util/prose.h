/*
 * Sentences for people. On a terminal they are wrapped to its width; anywhere else each stays on
 * one line. What a user may paste is never broken: a run of options, a command with its arguments,
 * and anything in `backquotes`. If it is wider than the screen, the terminal folds it and copies it
 * whole.
 */
#ifndef UTIL_PROSE_H
#define UTIL_PROSE_H

#include <stdio.h>

#include "util/text.h"

/*
 * One line on stdout, escaped, with its newline added. Further lines are indented two more than the
 * first, or begin with "# " if it does.
 */
PRINTF_LIKE(1, 2) void prose_print(const char *format, ...);
/* Likewise for a text that is escaped already, and so may hold colours. */
void prose_write(FILE *, const char *text);

/* The lines of an escaped text. The first may be `first` columns wide, and the others `width`. */
struct strings prose_wrap(const char *text, size_t first, size_t width);
/* The width of its widest part that cannot be broken. */
size_t prose_least_width(const char *text);

#endif
