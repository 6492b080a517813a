/* A string being built. It starts zeroed, owns heap memory, and ends in a finish or a release. */
#ifndef UTIL_STRBUF_H
#define UTIL_STRBUF_H

#include <stdarg.h>
#include <stddef.h>

#define PRINTF_LIKE(at, first) __attribute__((format(printf, at, first)))

struct strbuf {
	char *text; /* NULL until something is added, then always terminated */
	size_t length, capacity;
};

void strbuf_add_bytes(struct strbuf *, const char *bytes, size_t length);
void strbuf_add(struct strbuf *, const char *text);
void strbuf_add_char(struct strbuf *, char);
PRINTF_LIKE(2, 3) void strbuf_format(struct strbuf *, const char *format, ...);
PRINTF_LIKE(2, 0) void strbuf_vformat(struct strbuf *, const char *format, va_list);
/* Adds the separator unless the buffer is empty. */
void strbuf_separate(struct strbuf *, const char *separator);
void strbuf_truncate(struct strbuf *, size_t length);
/* Moves the text into the current arena, and leaves the buffer as new. */
__attribute__((returns_nonnull)) char *strbuf_finish(struct strbuf *);
void strbuf_release(struct strbuf *);

#endif
