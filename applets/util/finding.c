#include <bsd/stdlib.h>
#include <stdio.h>

#include "util/escape.h"
#include "util/finding.h"
#include "util/number.h"
#include "util/prose.h"
#include "util/terminal.h"
#include "util/text.h"

static const struct {
	const char *name;
	enum colour colour;
} levels[] = {
	[LEVEL_NOTE] = { "note", COLOUR_BOLD },
	[LEVEL_ADVICE] = { "advice", COLOUR_GREEN },
	[LEVEL_WARNING] = { "warning", COLOUR_YELLOW },
	[LEVEL_ERROR] = { "error", COLOUR_RED },
};

static const struct {
	const char *id;
	enum level level;
} kinds[] = {
#define FINDING(name, id, level, meaning) { id, LEVEL_##level },
#include "util/findings.def"
#undef FINDING
};

struct finding *
findings_add(
    struct findings *findings, enum finding_kind kind, struct place place, const char *format, ...)
{
	struct finding *finding = PUSH(findings);

	*finding = (struct finding){ .kind = kind, .level = kinds[kind].level, .place = place };
	FORMAT_ARGUMENTS(finding->text, format);
	return finding;
}

const char *
finding_id(enum finding_kind kind)
{
	return kinds[kind].id;
}

bool
findings_have(const struct findings *findings, enum finding_kind kind)
{
	FOR_EACH (const struct finding, finding, findings)
		if (finding->kind == kind)
			return true;
	return false;
}

size_t
findings_count(const struct findings *findings, enum level level)
{
	size_t count = 0;

	FOR_EACH (const struct finding, finding, findings)
		count += finding->level == level;
	return count;
}

const char *
level_name(enum level level)
{
	return levels[level].name;
}

static const char *
place_prefix(struct place place)
{
	if (place.file == NULL)
		return "";
	if (place.line == 0)
		return text_format("%s: ", place.file);
	return text_format("%s:%d: ", place.file, place.line);
}

const char *
finding_format(const struct finding *finding)
{
	return text_format(
	    "%s%s: %s", place_prefix(finding->place), level_name(finding->level), finding->text);
}

void
finding_add_json(struct json *json, const struct finding *finding)
{
	json_string(json, "id", finding_id(finding->kind));
	json_string(json, "level", level_name(finding->level));
	json_string(json, "file", finding->place.file);
	json_integer(json, "line", finding->place.line > 0 ? finding->place.line : UNSET);
	json_string(json, "text", finding->text);
}

void
finding_print(const struct finding *finding, bool with_id)
{
	const struct place place =
	    finding->place.file != NULL ? finding->place : (struct place){ getprogname(), 0 };

	/* Keeps the two streams in order when they go to one place. */
	fflush(stdout);
	prose_write(stderr,
	    text_format("%s%s: %s%s", escape_terminal(place_prefix(place)),
		terminal_paint(stderr, levels[finding->level].colour, level_name(finding->level)),
		escape_terminal(finding->text),
		with_id ? text_format(" [%s]", finding_id(finding->kind)) : ""));
}

void
report(enum level level, const char *format, ...)
{
	struct finding finding = { .level = level };

	FORMAT_ARGUMENTS(finding.text, format);
	finding_print(&finding, false);
}

void
fail(int status, const char *format, ...)
{
	struct finding finding = { .level = LEVEL_ERROR };

	FORMAT_ARGUMENTS(finding.text, format);
	finding_print(&finding, false);
	exit(status);
}
