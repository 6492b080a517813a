#include <string.h>

#include "util/lines.h"
#include "util/text.h"

static void
hand_on(struct line_splitter *splitter, char *line, size_t length)
{
	if (length > 0 && line[length - 1] == '\r')
		length--;
	line[length] = '\0';
	if (!splitter->started && text_after(line, UTF8_BOM) != NULL) {
		line += strlen(UTF8_BOM);
		length -= strlen(UTF8_BOM);
	}
	splitter->started = true;
	splitter->handler(line, length, splitter->context);
}

/* Only until the first LF, since a CR inside a later line is part of its text. */
static bool
is_parted_by_cr(const struct line_splitter *splitter)
{
	const struct strbuf *partial = &splitter->partial;

	return !splitter->started && partial->length > 1 &&
	    memchr(partial->text, '\r', partial->length - 1) != NULL;
}

const char *
lines_feed(struct line_splitter *splitter, char *bytes, size_t length)
{
	struct strbuf *partial = &splitter->partial;
	const char *end = bytes + length;

	if (memchr(bytes, '\0', length) != NULL)
		return "it holds NUL bytes, so it is binary or UTF-16; save it as UTF-8 text";
	for (char *newline; (newline = memchr(bytes, '\n', (size_t)(end - bytes))) != NULL;
	     bytes = newline + 1) {
		if (partial->length == 0) {
			hand_on(splitter, bytes, (size_t)(newline - bytes));
			continue;
		}
		strbuf_add_bytes(partial, bytes, (size_t)(newline - bytes));
		hand_on(splitter, partial->text, partial->length);
		partial->length = 0;
	}
	strbuf_add_bytes(partial, bytes, (size_t)(end - bytes));
	if (is_parted_by_cr(splitter))
		return "its lines end in CR alone; convert it with: tr '\\r' '\\n'";
	if (partial->length > (size_t)LINE_LIMIT_MIB << 20)
		return text_format("a line is longer than the limit of %d MiB", LINE_LIMIT_MIB);
	return NULL;
}

void
lines_finish(struct line_splitter *splitter)
{
	if (splitter->partial.length > 0)
		hand_on(splitter, splitter->partial.text, splitter->partial.length);
	strbuf_release(&splitter->partial);
}

const char *
lines_of_text(const char *text, size_t length, line_handler *handler, void *context)
{
	struct line_splitter splitter = { .handler = handler, .context = context };
	const char *error = lines_feed(&splitter, text_copy_bytes(text, length), length);

	lines_finish(&splitter);
	return error;
}
