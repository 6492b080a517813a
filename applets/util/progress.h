/*
 * One line on stderr that says how far a long task is. It appears only on a terminal, and only once
 * the command has run for a second, so callers need no test of their own and may call it for every
 * item. Messages, tables, prose and JSON take it away before they print, and so does the exit.
 */
#ifndef UTIL_PROGRESS_H
#define UTIL_PROGRESS_H

#include "util/strbuf.h"

/* "reading jobs: 12 of 30 days". It takes nothing from the current arena. */
PRINTF_LIKE(1, 2) void progress_show(const char *format, ...);
/* While a program is silent: shows the last text again, or else its name, with the time waited. */
void progress_wait(const char *program, int seconds);
/* For before a printf of one's own. The next progress_show or progress_wait brings it back. */
void progress_hide(void);
/* Hides it only if it names a program, which has now spoken. */
void progress_hide_wait(void);
/* Hides it and forgets its text. */
void progress_end(void);

#endif
