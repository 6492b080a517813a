#include <errno.h>
#include <iniparser.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/file.h"
#include "util/ini.h"
#include "util/text.h"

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

static void
add_line(char *line, size_t length, void *lines)
{
	strings_add(lines, text_copy_bytes(line, length));
}

/* iniparser takes only a path, so it is given the decoded text through one. */
static const char *
load(const char *path, const char *text, dictionary **loaded)
{
	const int copy = memfd_create("config", MFD_CLOEXEC);
	const char *error = NULL;

	first_complaint = NULL;
	iniparser_set_error_callback(keep_complaint);
	if (copy < 0 || dprintf(copy, "%s\n", text) < 0)
		error = text_format("%s: %s", path, strerror(errno));
	else if ((*loaded = iniparser_load(text_format("/proc/self/fd/%d", copy))) == NULL ||
	    first_complaint != NULL)
		error =
		    explain(path, first_complaint != NULL ? first_complaint : "it cannot be read");
	if (copy >= 0)
		close(copy);
	return error;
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
	for (int i = 0; error == NULL && loaded != NULL && i < loaded->n; i++) {
		char *section = text_copy(loaded->key[i]), *colon = strchr(section, ':');

		if (loaded->val[i] == NULL || colon == NULL) {
			*PUSH(entries) = (struct ini_entry){ .section = section };
			continue;
		}
		*colon = '\0';
		*PUSH(entries) =
		    (struct ini_entry){ section, colon + 1, text_copy(loaded->val[i]) };
	}
	iniparser_freedict(loaded);
	return error;
}
