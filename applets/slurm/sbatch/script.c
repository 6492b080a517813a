#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "slurm/sbatch/script.h"

#define BLANKS " \t\r\v\f"
#define NO_BREAK_SPACE "\u00a0"
/* sbatch looks for #PBS lines until it has passed this many that are not comments. */
#define FOREIGN_LINE_REACH 100
/* A script that writes other scripts can hold any number of idle directives. */
#define MOST_IDLE_WARNINGS 10

struct scanner {
	struct directives directives;
	struct findings *findings;
	struct place place;
	const char *line;
	int first_command, plain_lines, idle_directives;
	size_t words;
	const char *here_document_end; /* while inside one */
};

static const char *
skip_blanks(struct scanner *scanner, const char *text)
{
	for (const char *rest;
	     (rest = text_after(text += strspn(text, BLANKS), NO_BREAK_SPACE)) != NULL; text = rest)
		if (scanner->findings->count == 0 ||
		    scanner->findings->items[scanner->findings->count - 1].place.line !=
			scanner->place.line)
			findings_add(scanner->findings, FINDING_NO_BREAK_SPACE, scanner->place,
			    "this line has a no-break space, which sbatch does not take for a "
			    "space");
	return text;
}

/* Quotes group, a backslash protects anything but a bare blank, and a bare # ends the line. */
static void
split_words(struct scanner *scanner, const char *text, struct words *words)
{
	while (*(text = skip_blanks(scanner, text)) != '\0' && *text != '#' &&
	    scanner->words++ < DIRECTIVE_WORD_LIMIT) {
		const size_t start = (size_t)(text - scanner->line);
		struct strbuf word = { 0 };
		char quote = '\0';

		for (; *text != '\0' &&
		     (quote != '\0' ||
			 (strchr(BLANKS "#", *text) == NULL &&
			     text_after(text, NO_BREAK_SPACE) == NULL));
		     text++) {
			if (*text == '\\' && text[1] != '\0' &&
			    (quote != '\0' || strchr(BLANKS, text[1]) == NULL))
				strbuf_add_char(&word, *++text);
			else if (*text == quote)
				quote = '\0';
			else if (quote == '\0' && (*text == '"' || *text == '\''))
				quote = *text;
			else if (*text != '\\')
				strbuf_add_char(&word, *text);
		}
		if (quote != '\0')
			findings_add(scanner->findings, FINDING_OPEN_QUOTE, scanner->place,
			    "a %c is never closed", quote);
		/* An empty word ends the line for sbatch. */
		if (word.length == 0)
			return;
		*PUSH(words) = (struct word){ strbuf_finish(&word), scanner->place, start,
			(size_t)(text - scanner->line) };
	}
}

static void
read_directive(struct scanner *scanner, const char *text)
{
	struct directives *directives = &scanner->directives;
	const char *first = text + strspn(text, BLANKS);
	const size_t length = strcspn(first, BLANKS);

	if (length > 0 && text_list_has("hetjob,packjob", text_copy_bytes(first, length))) {
		text = first + length;
		if (directives->count <= COMPONENT_LIMIT)
			*PUSH(directives) = (struct words){ 0 };
	}
	split_words(scanner, text, &directives->items[directives->count - 1]);
}

static void
read_foreign_line(struct scanner *scanner, const char *text, struct words *words)
{
	struct findings *findings = scanner->findings;

	scanner->findings = &scanner->directives.foreign_faults;
	split_words(scanner, text, words);
	scanner->findings = findings;
}

static void
warn_idle(struct scanner *scanner, const char *reason)
{
	if (scanner->idle_directives++ < MOST_IDLE_WARNINGS)
		findings_add(scanner->findings, FINDING_IGNORED_DIRECTIVE, scanner->place,
		    "sbatch ignores this directive, because %s", reason);
}

/* Directives in a here-document are another script's, and rightly idle here. */
static void
follow_here_documents(struct scanner *scanner, const char *text)
{
	const char *opening = strstr(text, "<<");

	if (scanner->here_document_end != NULL) {
		if (text_equal(text, scanner->here_document_end))
			scanner->here_document_end = NULL;
	} else if (opening != NULL && *text != '#') {
		const char *word = opening + 2 + strspn(opening + 2, "-'\"\\ \t");

		if (opening[2] != '<' && (isalpha((unsigned char)*word) || *word == '_'))
			scanner->here_document_end =
			    text_copy_bytes(word, strcspn(word, BLANKS "'\"<>|;&)"));
	}
}

static void
read_line(char *line, size_t length, void *context)
{
	struct scanner *scanner = context;
	const char *text = line + strspn(line, BLANKS), *rest;
	const bool looks_like_directive =
	    strncasecmp(text, "#SBATCH", 7) == 0 && text[7 + strspn(text + 7, BLANKS)] == '-';

	scanner->line = line;
	scanner->place.line++;
	scanner->plain_lines += length > 0 && *line != '#';
	if (scanner->plain_lines <= FOREIGN_LINE_REACH && (rest = text_after(line, "#PBS")) != NULL)
		read_foreign_line(scanner, rest, &scanner->directives.pbs);
	else if (scanner->plain_lines <= FOREIGN_LINE_REACH &&
	    (rest = text_after(line, "#BSUB")) != NULL)
		read_foreign_line(scanner, rest, &scanner->directives.bsub);
	else if (scanner->first_command == 0 &&
	    ((rest = text_after(line, "#SBATCH")) != NULL ||
		(rest = text_after(line, "#SLURM")) != NULL))
		read_directive(scanner, rest);
	else if (looks_like_directive && scanner->first_command == 0)
		warn_idle(scanner, text != line ? "it is indented" : "#SBATCH must be in capitals");
	else if (looks_like_directive && scanner->here_document_end == NULL)
		warn_idle(scanner,
		    text_format(
			"it comes after the first command, on line %d", scanner->first_command));
	else if (scanner->first_command == 0 && *text != '\0' && *text != '#')
		scanner->first_command = scanner->place.line;
	follow_here_documents(scanner, text);
}

static void
check_form(const char *name, const struct contents *script, struct findings *findings)
{
	const char *after_mark = text_after(script->bytes, UTF8_BOM),
		   *carriage_return = strstr(script->bytes, "\r\n");
	struct place place = { name, 1 };

	if (after_mark != NULL)
		findings_add(findings, FINDING_BYTE_ORDER_MARK, place,
		    "the script begins with a byte order mark (BOM), which sbatch refuses; save it "
		    "as UTF-8 without one");
	if (text_after(after_mark != NULL ? after_mark : script->bytes, "#!") == NULL)
		findings_add(findings, FINDING_NO_INTERPRETER, place,
		    "sbatch needs a first line that begins with #!, such as #!/bin/bash");
	if (carriage_return == NULL)
		return;
	for (const char *at = script->bytes; at < carriage_return; at++)
		place.line += *at == '\n';
	findings_add(findings, FINDING_DOS_LINE_ENDS, place,
	    "the script has DOS line ends (CRLF), which sbatch refuses; dos2unix mends that");
}

static const char *
unreadable(const struct contents *script)
{
	if (script->bytes[strspn(script->bytes, BLANKS "\n")] == '\0' &&
	    strlen(script->bytes) == script->length)
		return "it is empty";
	if (strchr(script->bytes, '\r') != NULL && strchr(script->bytes, '\n') == NULL &&
	    strlen(script->bytes) == script->length)
		return "its lines end in CR alone; save it with Unix line ends";
	return NULL;
}

struct directives
sbatch_scan_script(const char *name, const struct contents *script, struct findings *findings)
{
	struct scanner scanner = { .findings = findings, .place.file = name };
	const char *error = unreadable(script);

	*PUSH(&scanner.directives) = (struct words){ 0 };
	if (error == NULL && strlen(script->bytes) == script->length)
		check_form(name, script, findings);
	if (error == NULL)
		error = lines_of_text(script->bytes, script->length, read_line, &scanner);
	if (scanner.words > DIRECTIVE_WORD_LIMIT || scanner.directives.count > COMPONENT_LIMIT)
		error =
		    text_format("its directives are over the limit of %d words or %d components",
			DIRECTIVE_WORD_LIMIT, COMPONENT_LIMIT);
	if (error != NULL)
		findings_add(findings, FINDING_NOT_A_SCRIPT, (struct place){ name, 0 },
		    "this is no job script: %s", error);
	scanner.directives.plain = error == NULL;
	return scanner.directives;
}
