/* A string being built. It starts zeroed, owns heap memory, and ends in a finish or a release. */
#ifndef UTIL_STRBUF_H
#define UTIL_STRBUF_H

#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#define PRINTF_LIKE(at, first) __attribute__((format(printf, at, first)))

struct strbuf {
	char *text; /* NULL until something is added, then always terminated */
	size_t length, capacity;
};

/* Makes room for that many more bytes, and the terminator. */
void strbuf_reserve(struct strbuf *, size_t more);
PRINTF_LIKE(2, 3) void strbuf_format(struct strbuf *, const char *format, ...);
PRINTF_LIKE(2, 0) void strbuf_vformat(struct strbuf *, const char *format, va_list);
void strbuf_repeat(struct strbuf *, char, size_t count);
/* Adds the separator unless the buffer is empty. */
void strbuf_separate(struct strbuf *, const char *separator);
void strbuf_truncate(struct strbuf *, size_t length);
/* Moves the text into the current arena, and leaves the buffer as new. */
__attribute__((returns_nonnull)) char *strbuf_finish(struct strbuf *);
void strbuf_release(struct strbuf *);
/* For a thread that ends. */
void strbuf_free_spare(void);

/* The rest are inline, since a long report calls them a hundred times a row. */

/* Makes the text longer, and returns the new bytes for the caller to fill. */
static inline char *
strbuf_extend(struct strbuf *buffer, size_t length)
{
	if (buffer->length + length >= buffer->capacity)
		strbuf_reserve(buffer, length);
	char *added = buffer->text + buffer->length;

	buffer->length += length;
	added[length] = '\0';
	return added;
}

static inline void
strbuf_add_bytes(struct strbuf *buffer, const char *bytes, size_t length)
{
	char *added = strbuf_extend(buffer, length);

	if (length > 0)
		memcpy(added, bytes, length);
}

static inline void
strbuf_add(struct strbuf *buffer, const char *text)
{
	strbuf_add_bytes(buffer, text, strlen(text));
}

static inline void
strbuf_add_char(struct strbuf *buffer, char character)
{
	strbuf_add_bytes(buffer, &character, 1);
}

#endif
