#include <errno.h>
#include <iniparser.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/file.h"
#include "util/ini.h"
#include "util/map.h"
#include "util/text.h"

/* It is added to each file, to tell a version of iniparser that cannot read such names. */
#define LAST_SECTION "end of file"

/* iniparser's callback has no context of its own. */
static const char *first_complaint;

static PRINTF_LIKE(1, 2) int keep_complaint(const char *format, ...)
{
	if (first_complaint == NULL)
		FORMAT_ARGUMENTS(first_complaint, format);
	return 0;
}

/* Rewords "... error in PATH (LINE):\n-> TEXT", which names our copy and not the user's file. */
static const char *
explain(const char *path, const char *complaint)
{
	const char *line = strchr(complaint, '('), *text = strstr(complaint, "-> ");

	if (line++ == NULL)
		return text_format("%s: %s", path, text_trim(complaint));
	return text_format("%s:%.*s: %s", path, (int)strcspn(line, ")"), line,
	    text == NULL
		? "the line is longer than 1022 bytes"
		: text_format("'%s' is neither [section] nor key = value", text_trim(text + 3)));
}

/* iniparser would join the next line to a comment that ends in a backslash, and so lose it. */
static void
add_line(char *line, size_t length, void *lines)
{
	char *kept = text_copy_bytes(line, length);
	const char *quote = strrchr(kept, '"');
	const bool is_comment = strchr("#;", kept[strspn(kept, " \t")]) != NULL;
	char *comment = strpbrk(is_comment || quote == NULL ? kept : quote, "#;");

	if (comment != NULL && text_ends_with(text_trim(comment), "\\") &&
	    (is_comment || quote == NULL || strchr(kept, '"') != quote))
		comment[1] = '\0';
	strings_add(lines, kept);
}

/* iniparser takes only a path, so it is given the decoded text through one. */
static const char *
load(const char *path, const char *text, dictionary **loaded)
{
	const int copy = memfd_create("config", MFD_CLOEXEC);
	const char *error = NULL;

	first_complaint = NULL;
	iniparser_set_error_callback(keep_complaint);
	if (copy < 0 || dprintf(copy, "%s\n\n[" LAST_SECTION "]\n", text) < 0)
		error = text_format("%s: %s", path, strerror(errno));
	else if ((*loaded = iniparser_load(text_format("/proc/self/fd/%d", copy))) == NULL ||
	    first_complaint != NULL)
		error =
		    explain(path, first_complaint != NULL ? first_complaint : "it cannot be read");
	if (copy >= 0)
		close(copy);
	return error;
}

/* iniparser joins section and key with a colon, and either may hold one too. */
static struct ini_entry
split_entry(const char *joined, const char *value, const struct map *sections)
{
	char *section = text_copy(joined), *colon = strrchr(section, ':');

	while (colon != strchr(section, ':') &&
	    map_get(sections, text_copy_bytes(section, (size_t)(colon - section))) == NULL)
		colon = memrchr(section, ':', (size_t)(colon - section));
	*colon = '\0';
	return (struct ini_entry){ section, colon + 1, text_copy(value) };
}

static const char *
list_entries(const char *path, const dictionary *loaded, struct ini_entries *entries)
{
	struct map sections = { 0 };

	for (int i = 0; i < (int)loaded->n; i++) {
		char *name = text_copy(loaded->key[i]);

		if (loaded->val[i] != NULL && strchr(name, ':') != NULL) {
			*PUSH(entries) = split_entry(name, loaded->val[i], &sections);
			continue;
		}
		map_put(&sections, name, name);
		if (!text_equal(name, LAST_SECTION))
			*PUSH(entries) = (struct ini_entry){ .section = name };
	}
	if (map_get(&sections, LAST_SECTION) != NULL)
		return NULL;
	return text_format("%s: the iniparser library cannot read the names of sections; that is a "
			   "fault of its version 4.2.0, so install another",
	    path);
}

const char *
ini_read(const char *path, struct ini_entries *entries)
{
	struct contents contents;
	struct strings lines = { 0 };
	dictionary *loaded = NULL;
	const char *error = file_read(path, INI_SIZE_LIMIT, &contents);

	if (error != NULL)
		return error;
	if ((error = lines_of_text(contents.bytes, contents.length, add_line, &lines)) != NULL)
		return text_format("%s: %s", path, error);
	/* iniparser's time grows with the square of this. */
	if (lines.count > INI_LINE_COUNT_LIMIT)
		return text_format(
		    "%s: it has more than the limit of %d lines", path, INI_LINE_COUNT_LIMIT);
	error = load(path, strings_join(&lines, "\n"), &loaded);
	if (error == NULL && loaded != NULL)
		error = list_entries(path, loaded, entries);
	iniparser_freedict(loaded);
	return error;
}
