#include <string.h>

#include "pbs/syntax/script.h"

#define BLANKS " \t\r\f\v"

struct cursor {
	const char *at;
	int line;
};

/* A CR by itself ends a line only in a file that has no LF; elsewhere it may be data. */
static const char *
with_unix_line_ends(const char *text, bool has_lf)
{
	char *clean = allocate(strlen(text) + 1, 1), *end = clean;

	for (; *text != '\0'; text++) {
		while (has_lf && *text == '\n' && end > clean && end[-1] == '\r')
			end--;
		*end++ = (char)(!has_lf && *text == '\r' ? '\n' : *text);
	}
	if (end > clean && end[-1] == '\r')
		end--;
	*end = '\0';
	return clean;
}

static const char *
cleaned(const char *text)
{
	const char *after_bom = text_after(text, UTF8_BOM);
	const bool has_lf = strchr(text, '\n') != NULL;

	text = after_bom != NULL ? after_bom : text;
	return strstr(text, has_lf ? "\r\n" : "\r") != NULL ? with_unix_line_ends(text, has_lf)
							    : text;
}

/* Returns the end of the line that it leaves. */
static const char *
skip_line(struct cursor *cursor)
{
	const char *end = strchrnul(cursor->at, '\n');

	cursor->at = *end == '\n' ? end + 1 : end;
	cursor->line++;
	return end;
}

static const char *
take_line(struct cursor *cursor)
{
	const char *start = cursor->at, *end = skip_line(cursor);

	return text_copy_bytes(start, (size_t)(end - start));
}

/* What follows the prefix, or NULL if the line is no directive. */
static const char *
directive_in(const char *line, const char *prefix)
{
	return *prefix != '\0' ? text_after(line + strspn(line, BLANKS), prefix) : NULL;
}

/* False for a command, and at the end of the text. */
static bool
classify(const char *line, const char *prefix, enum head_kind *kind)
{
	if (directive_in(line, prefix) != NULL)
		*kind = HEAD_DIRECTIVE;
	else if (text_after(line, SBATCH_PREFIX) != NULL)
		*kind = HEAD_SBATCH;
	else
		*kind = *line == ':' ? HEAD_COLON : HEAD_COMMENT;
	return *kind != HEAD_COMMENT ||
	    (*line != '\0' && strchr("#\n", line[strspn(line, BLANKS)]) != NULL);
}

/* Moves past the last directive. It keeps nothing, since the text may be far over the limits. */
static struct cursor
find_body(struct cursor cursor, const char *prefix, struct pbs_script *script)
{
	struct cursor body = cursor;
	size_t directive_bytes = 0;

	for (enum head_kind kind; classify(cursor.at, prefix, &kind);) {
		const char *start = cursor.at, *end = skip_line(&cursor);

		while (kind == HEAD_DIRECTIVE && end[-1] == '\\' && *end != '\0')
			end = skip_line(&cursor);
		directive_bytes += kind == HEAD_DIRECTIVE ? (size_t)(end - start) : 0;
		script->has_sbatch |= kind == HEAD_SBATCH;
		script->has_directives |= kind == HEAD_DIRECTIVE;
		if (kind == HEAD_DIRECTIVE || kind == HEAD_SBATCH)
			body = cursor;
	}
	if (directive_bytes > DIRECTIVES_LIMIT_KIB * 1024)
		script->error =
		    text_format("its directives exceed the limit of %d KiB", DIRECTIVES_LIMIT_KIB);
	else if (body.line > HEAD_LINE_LIMIT + 1)
		script->error =
		    text_format("it has a directive past the limit of %d lines", HEAD_LINE_LIMIT);
	return body;
}

static const char *
with_continuations(const char *text, struct cursor *cursor)
{
	struct strbuf joined = { 0 };

	if (!text_ends_with(text, "\\"))
		return text;
	for (; text_ends_with(text, "\\"); text = take_line(cursor))
		strbuf_add_bytes(&joined, text, strlen(text) - 1);
	strbuf_add(&joined, text);
	return strbuf_finish(&joined);
}

void
pbs_script_read(const struct contents *contents, const char *prefix, struct pbs_script *script)
{
	struct cursor cursor = { cleaned(contents->bytes), 1 };

	*script = (struct pbs_script){ .was_cleaned = cursor.at != contents->bytes };
	if (text_after(cursor.at, "#!") != NULL)
		script->shebang = take_line(&cursor);
	const struct cursor body = find_body(cursor, prefix, script);

	script->body = body.at;
	script->body_line = body.line;
	while (script->error == NULL && cursor.at < body.at) {
		struct head_line *line = PUSH(&script->head);

		classify(cursor.at, prefix, &line->kind);
		line->number = cursor.line;
		line->text = take_line(&cursor);
		const char *directive = directive_in(line->text, prefix);

		if (directive != NULL)
			line->text = with_continuations(directive, &cursor);
	}
}

bool
pbs_words_split(const char *at, struct strings *words, const char **comment)
{
	char *end = allocate(strlen(at) + 1, 1);

	while (*(at += strspn(at, BLANKS)) != '\0' && (*at != '#' || comment == NULL)) {
		char quote = '\0';

		strings_add(words, end);
		for (; *at != '\0' && (quote != '\0' || strchr(BLANKS, *at) == NULL); at++) {
			if (*at == quote)
				quote = '\0';
			else if (quote == '\0' && (*at == '"' || *at == '\''))
				quote = *at;
			else if (quote == '\0' && *at == '\\' && at[1] != '\0')
				*end++ = *++at;
			else
				*end++ = *at;
		}
		if (quote != '\0')
			return false;
		end++;
	}
	if (*at == '#' && comment != NULL)
		*comment = at;
	return true;
}
