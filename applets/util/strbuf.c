#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/arena.h"
#include "util/strbuf.h"

#define LARGEST_SPARE 1024

/* A report builds millions of short texts, so the last small buffer is kept for the next. */
static _Thread_local struct strbuf spare;

void
strbuf_reserve(struct strbuf *buffer, size_t more)
{
	if (buffer->text == NULL) {
		*buffer = spare;
		spare = (struct strbuf){ 0 };
	}
	if (buffer->length + more < buffer->capacity)
		return;
	buffer->capacity = (buffer->length + more) * 3 / 2 + 128;
	if ((buffer->text = realloc(buffer->text, buffer->capacity)) == NULL)
		out_of_memory();
}

void
strbuf_vformat(struct strbuf *buffer, const char *format, va_list arguments)
{
	size_t needed = 0;

	do {
		va_list copy;

		strbuf_reserve(buffer, needed);
		va_copy(copy, arguments);
		const int length = vsnprintf(
		    buffer->text + buffer->length, buffer->capacity - buffer->length, format, copy);
		va_end(copy);
		if (length < 0)
			out_of_memory();
		needed = (size_t)length;
	} while (buffer->length + needed >= buffer->capacity);
	buffer->length += needed;
}

void
strbuf_format(struct strbuf *buffer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	strbuf_vformat(buffer, format, arguments);
	va_end(arguments);
}

void
strbuf_repeat(struct strbuf *buffer, char character, size_t count)
{
	memset(strbuf_extend(buffer, count), character, count);
}

void
strbuf_separate(struct strbuf *buffer, const char *separator)
{
	if (buffer->length > 0)
		strbuf_add(buffer, separator);
}

void
strbuf_truncate(struct strbuf *buffer, size_t length)
{
	if (length < buffer->length)
		buffer->text[buffer->length = length] = '\0';
}

char *
strbuf_finish(struct strbuf *buffer)
{
	char *text = allocate(buffer->length + 1, 1);

	if (buffer->length > 0)
		memcpy(text, buffer->text, buffer->length);
	strbuf_release(buffer);
	return text;
}

void
strbuf_release(struct strbuf *buffer)
{
	if (spare.text == NULL && buffer->capacity <= LARGEST_SPARE)
		spare = (struct strbuf){ .text = buffer->text, .capacity = buffer->capacity };
	else
		free(buffer->text);
	*buffer = (struct strbuf){ 0 };
}

void
strbuf_free_spare(void)
{
	free(spare.text);
	spare = (struct strbuf){ 0 };
}
