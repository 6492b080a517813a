/*
 * This reads text, and knows no shell's grammar. Each name in capitals is judged by the characters
 * around it: a read, a test, or an assignment. In doubt it counts as a read.
 */
#include "pbs/syntax/mentions.h"

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* One name, where it stands. */
struct occurrence {
	const char *line, *start, *end;
	bool is_in_arithmetic;
};

size_t
identifier_length(const char *text)
{
	size_t length = 0;

	while (is_identifier_character(text[length]))
		length++;
	return length;
}

static bool
follows(const char *line, const char *at, const char *text)
{
	const size_t length = strlen(text);

	return (size_t)(at - line) >= length && memcmp(at - length, text, length) == 0;
}

/* The list ends with NULL. */
static bool
follows_any(const struct occurrence *name, const char *const *texts)
{
	for (; *texts != NULL; texts++)
		if (follows(name->line, name->start, *texts))
			return true;
	return false;
}

#define FOLLOWS(name, ...) follows_any(name, (const char *const[]){ __VA_ARGS__, NULL })

/* The sign of ${NAME:-word} and its kin, or '\0'. */
static char
default_sign(const struct occurrence *name)
{
	const char *sign = name->end + (*name->end == ':');

	return (char)(FOLLOWS(name, "${") && strchr("-+=?", *sign) != NULL ? *sign : '\0');
}

/* [ -z "$NAME" ], [ -n ${NAME} ], ${NAME:=word}, ${NAME:?}, ${NAME+x}, and csh's $?NAME. */
static bool
is_test(const struct occurrence *name)
{
	const char sign = default_sign(name), *start = name->start;

	if (FOLLOWS(name, "$?", " -v ") || (sign != '\0' && sign != '-'))
		return true;
	while (start > name->line && strchr("${\"", start[-1]) != NULL)
		start--;
	return follows(name->line, start, " -z ") || follows(name->line, start, " -n ");
}

/* Not `echo NAME=$NAME`, which only looks like one. */
static bool
is_assignment(const struct occurrence *name)
{
	if (FOLLOWS(name, "setenv ", "set ", "for ", "foreach ", "read ", "read -r "))
		return true;
	return (*name->end == '=' || text_after(name->end, " = ") != NULL) &&
	    (name->start == name->line ||
		FOLLOWS(name, ";", "; ", "&& ", "|| ", "(", "{ ", ") ", "export ", "local ",
		    "readonly ", "declare ", "typeset ", " -x ", " -r ", "then ", "else ", "do "));
}

/* The value is expanded before it is assigned: NAME=$NAME/more. */
static const char *
end_of_assignment(const struct occurrence *name)
{
	const char *value = name->end + strspn(name->end, " =");

	return value + strcspn(value, " ;&(");
}

static void
note_read(struct mention *mention, const struct occurrence *name)
{
	const bool is_safe = mention->safe_from != NULL && name->start >= mention->safe_from;
	const bool is_expanded = name->is_in_arithmetic ||
	    (FOLLOWS(name, "$", "${", "${#") && !FOLLOWS(name, "\\$", "\\${"));

	mention->is_read = true;
	mention->is_read_first |= !(is_safe && mention->is_set);
	if (is_safe)
		return;
	if (is_test(name))
		mention->safe_from = name->start;
	else
		mention->is_needed |= is_expanded && default_sign(name) == '\0';
}

static void
add_occurrence(struct mentions *mentions, const struct occurrence *name, int number)
{
	const char *text = text_copy_bytes(name->start, (size_t)(name->end - name->start));
	struct mention *mention = map_get(&mentions->by_name, text);

	if (mention == NULL) {
		mention = allocate(1, sizeof(*mention));
		*mention = (struct mention){ .name = text, .line = number };
		map_put(&mentions->by_name, text, mention);
		strings_add(&mentions->names, text);
	}
	mention->is_assigned |= *name->end == '=' && !FOLLOWS(name, "$");
	if (is_assignment(name)) {
		if (!mention->is_set && mention->safe_from == NULL)
			mention->safe_from = end_of_assignment(name);
		mention->is_set = true;
	} else if (name->is_in_arithmetic || FOLLOWS(name, "$", "{", "'", "\"", "${#", "$?")) {
		note_read(mention, name);
	}
}

void
mentions_add_line(struct mentions *mentions, const char *line, int number)
{
	const char *opening = strstr(line, "$(("),
		   *closing = opening ? strstr(opening, "))") : NULL;

	for (const char *at = line; (at = strpbrk(at, CAPITALS)) != NULL;
	     at += identifier_length(at)) {
		const char *end = at + strspn(at, CAPITALS "0123456789_");
		const bool is_bare_number =
		    closing != NULL && at > opening && at < closing && !strchr("${", at[-1]);

		if (at > line && is_identifier_character(at[-1]))
			continue;
		mentions->has_pbs_names |= text_after(at, "PBS_") != NULL;
		if (!is_identifier_character(*end))
			add_occurrence(mentions,
			    &(struct occurrence){ line, at, end, is_bare_number }, number);
	}
}

const char *
mentions_rename(const char *text, const struct map *names)
{
	struct strbuf renamed = { 0 };

	for (size_t length; *text != '\0'; text += length) {
		const char *name = NULL;

		if ((length = identifier_length(text)) == 0)
			length = 1;
		else if (text_after(text, "PBS_") != NULL)
			name = map_get(names, text_copy_bytes(text, length));
		strbuf_add_bytes(&renamed, name ? name : text, name ? strlen(name) : length);
	}
	return strbuf_finish(&renamed);
}
