/* Strings and lists of them. New strings live in the current arena. */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "util/arena.h"
#include "util/strbuf.h"

#define UTF8_BOM "\xef\xbb\xbf"

struct strings {
	VECTOR(const char *);
};

/* In a function whose last named parameter is `format`: sets result to the formatted text. */
#define FORMAT_ARGUMENTS(result, format) \
	do { \
		va_list arguments; \
		va_start(arguments, format); \
		(result) = text_vformat(format, arguments); \
		va_end(arguments); \
	} while (0)

char *text_copy(const char *);
char *text_copy_bytes(const char *, size_t length);
PRINTF_LIKE(1, 2) char *text_format(const char *format, ...);
PRINTF_LIKE(1, 0) char *text_vformat(const char *format, va_list);
char *text_lower(const char *);
/* A copy without white space at either end. */
char *text_trim(const char *);

bool text_ends_with(const char *text, const char *suffix);
/* Whether a comma-separated list holds the word, in any letter case. */
bool text_list_has(const char *list, const char *word);
/* "s" unless the count is one. */
const char *text_plural(double count);

/* Splits at any of the separators. Parts are trimmed; empty ones, and a NULL text, give nothing. */
struct strings text_split(const char *, const char *separators);
void strings_add(struct strings *, const char *);
void strings_add_unique(struct strings *, const char *);
/* Ignores letter case. */
bool strings_have(const struct strings *, const char *);
char *strings_join(const struct strings *, const char *separator);
void strings_sort(struct strings *);

/* The name that the word is most likely a slip for, or NULL. */
const char *text_nearest(const char *word, const struct strings *names);
/* " (did you mean 'NAME'?)", or "" when no name is near. */
const char *text_suggestion(const char *word, const struct strings *names);

/* The rest are inline, since most comparisons fail at the first letter and need no call. */

static inline char
text_lower_letter(char letter)
{
	return (char)(letter >= 'A' && letter <= 'Z' ? letter | 0x20 : letter);
}

/* NULL equals only NULL. */
static inline bool
text_equal(const char *one, const char *other)
{
	if (one == other || one == NULL || other == NULL)
		return one == other;
	return *one == *other && strcmp(one, other) == 0;
}

/* Likewise, in any letter case. */
static inline bool
text_equal_nocase(const char *one, const char *other)
{
	if (one == other || one == NULL || other == NULL)
		return one == other;
	return (*one | 0x20) == (*other | 0x20) && strcasecmp(one, other) == 0;
}

/* What follows the prefix, or NULL if the text does not begin with it. */
static inline const char *
text_after(const char *text, const char *prefix)
{
	const size_t length = strlen(prefix);

	return (length == 0 || *text == *prefix) && strncmp(text, prefix, length) == 0
	    ? text + length
	    : NULL;
}

#endif
