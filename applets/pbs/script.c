#include <string.h>

#include "pbs/script.h"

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

static const char *
take_line(struct cursor *cursor)
{
	const char *start = cursor->at, *end = strchrnul(start, '\n');

	cursor->at = *end == '\n' ? end + 1 : end;
	cursor->line++;
	return text_copy_bytes(start, (size_t)(end - start));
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

static bool
is_command(const char *line, const char *prefix)
{
	const char *start = line + strspn(line, BLANKS);

	if (*prefix != '\0' && text_after(start, prefix) != NULL)
		return false;
	return *line == '\0' || (*line != ':' && strchr("#\n", *start) == NULL);
}

static struct head_line
take_head_line(struct cursor *cursor, const char *prefix)
{
	struct head_line line = { .kind = HEAD_COMMENT, .number = cursor->line };

	line.text = take_line(cursor);
	const char *directive = text_after(line.text + strspn(line.text, BLANKS), prefix);

	if (*prefix != '\0' && directive != NULL) {
		line.kind = HEAD_DIRECTIVE;
		line.text = with_continuations(directive, cursor);
	} else if (text_after(line.text, SBATCH_PREFIX) != NULL) {
		line.kind = HEAD_SBATCH;
	} else if (line.text[0] == ':') {
		line.kind = HEAD_COLON;
	}
	return line;
}

void
pbs_script_read(const struct contents *contents, const char *prefix, struct pbs_script *script)
{
	struct cursor cursor = { cleaned(contents->bytes), 1 };
	size_t head_count = 0;

	*script = (struct pbs_script){ .was_cleaned = cursor.at != contents->bytes };
	if (text_after(cursor.at, "#!") != NULL)
		script->shebang = take_line(&cursor);
	struct cursor body = cursor;

	while (!is_command(cursor.at, prefix)) {
		const struct head_line line = take_head_line(&cursor, prefix);

		*PUSH(&script->head) = line;
		if (line.kind != HEAD_DIRECTIVE && line.kind != HEAD_SBATCH)
			continue;
		script->has_sbatch |= line.kind == HEAD_SBATCH;
		script->has_directives |= line.kind == HEAD_DIRECTIVE;
		script->directive_bytes += line.kind == HEAD_DIRECTIVE ? strlen(line.text) + 1 : 0;
		head_count = script->head.count;
		body = cursor;
	}
	script->head.count = head_count;
	script->body = body.at;
	script->body_line = body.line;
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
