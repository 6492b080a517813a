/* Keeps other people's text as text, wherever it is written. */
#ifndef UTIL_ESCAPE_H
#define UTIL_ESCAPE_H

#include <stdint.h>

#include "util/strbuf.h"

/* The length of the valid UTF-8 character that the text begins with, or 0. */
size_t utf8_length(const char *);
/* The code point of that character, which must be valid. */
uint32_t utf8_code(const char *);
/* Characters, not bytes, in valid UTF-8. */
size_t utf8_width(const char *);

/* Control characters, invalid UTF-8 and up to two ASCII characters in `also` become \xNN. */
void strbuf_add_visible(struct strbuf *, const char *text, const char *also);
const char *escape_terminal(const char *);
/* A JSON string with its quotes. Invalid UTF-8 becomes U+FFFD. */
void strbuf_add_json(struct strbuf *, const char *text);
/* A field of CSV, escaped as for a terminal. What a spreadsheet would run gets a ' before it. */
void strbuf_add_csv(struct strbuf *, const char *text);
/* One word for a POSIX shell, quoted only if it needs to be. */
const char *escape_shell(const char *);

#endif
