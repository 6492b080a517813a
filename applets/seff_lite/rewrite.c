#include "seff_lite/rewrite.h"

struct line_starts
line_starts_of(const struct contents *script)
{
	struct line_starts starts = { 0 };

	for (size_t at = 0; at < script->length; at++)
		if (at == 0 || script->bytes[at - 1] == '\n')
			*PUSH(&starts) = at;
	*PUSH(&starts) = script->length;
	return starts;
}

void
edits_add_line(struct edits *edits, const struct contents *script, const struct line_starts *starts,
    int after, const char *text)
{
	const size_t at =
	    starts->items[(size_t)after < starts->count ? (size_t)after : starts->count - 1];
	const char *first_end = strchr(script->bytes, '\n');
	const char *line_end =
	    first_end != NULL && first_end > script->bytes && first_end[-1] == '\r' ? "\r\n" : "\n";
	const bool is_unended = at > 0 && script->bytes[at - 1] != '\n';

	*PUSH(edits) = (struct edit){ at, at,
		is_unended ? text_format("%s%s", line_end, text)
			   : text_format("%s%s", text, line_end) };
}

static int
by_start(const void *first, const void *second)
{
	const struct edit *one = first, *other = second;

	return (one->start > other->start) - (one->start < other->start);
}

struct contents
edits_apply(struct edits *edits, const struct contents *script)
{
	struct strbuf result = { 0 };
	size_t copied = 0;

	SORT(edits, by_start);
	FOR_EACH (const struct edit, edit, edits) {
		if (edit->start < copied)
			continue;
		strbuf_add_bytes(&result, script->bytes + copied, edit->start - copied);
		strbuf_add(&result, edit->text);
		copied = edit->end;
	}
	strbuf_add_bytes(&result, script->bytes + copied, script->length - copied);
	const size_t length = result.length;

	return (struct contents){ strbuf_finish(&result), length };
}

struct strings
edits_describe(const struct edits *edits, const struct contents *script)
{
	struct strings lines = { 0 };
	size_t counted = 0;
	int line = 1;

	FOR_EACH (const struct edit, edit, edits) {
		const char *old = text_trim(
		    text_copy_bytes(script->bytes + edit->start, edit->end - edit->start));
		const char *new = text_trim(edit->text);

		for (; counted < edit->start; counted++)
			line += script->bytes[counted] == '\n';
		if (*old == '\0')
			strings_add(&lines, text_format("added: %s", new));
		else if (*new == '\0')
			strings_add(&lines, text_format("line %d: removed: %s", line, old));
		else
			strings_add(&lines, text_format("line %d: %s becomes %s", line, old, new));
	}
	return lines;
}
