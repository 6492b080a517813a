#include <inttypes.h>
#include <time.h>

#include "pbs/layout/attribute.h"

static bool
is_known(int64_t number)
{
	return number != UNSET && number != UNLIMITED;
}

static struct pbs_attribute *
add(struct pbs_attributes *list, const char *name, const char *resource, enum attribute_type type,
    const char *text)
{
	struct pbs_attribute *attribute = PUSH(list);

	*attribute = (struct pbs_attribute){ name, resource, type, .text = text };
	return attribute;
}

void
pbs_add_text(struct pbs_attributes *list, const char *name, const char *resource, const char *text)
{
	if (text != NULL)
		add(list, name, resource, ATTRIBUTE_TEXT, text);
}

void
pbs_add_number(struct pbs_attributes *list, const char *name, const char *resource, int64_t number)
{
	if (is_known(number))
		add(list, name, resource, ATTRIBUTE_NUMBER, pbs_format_number(number));
}

void
pbs_add_signed(struct pbs_attributes *list, const char *name, int64_t number)
{
	add(list, name, NULL, ATTRIBUTE_NUMBER, text_format("%" PRId64, number));
}

void
pbs_add_timestamp(
    struct pbs_attributes *list, const char *name, const char *resource, int64_t seconds)
{
	const char *text = pbs_format_date("%a %b %e %H:%M:%S %Y", seconds);

	if (text != NULL)
		add(list, name, resource, ATTRIBUTE_TIMESTAMP, text)->number = seconds;
}

void
pbs_add_variables(struct pbs_attributes *list, const char *name, const struct strings *variables)
{
	struct strbuf text = { 0 };

	for (size_t i = 0; i < variables->count; i++) {
		strbuf_separate(&text, ",");
		for (const char *at = variables->items[i]; *at != '\0'; at++) {
			if (*at == ',')
				strbuf_add_char(&text, '\\');
			strbuf_add_char(&text, *at);
		}
	}
	if (variables->count > 0)
		add(list, name, NULL, ATTRIBUTE_VARIABLES, strbuf_finish(&text))->items =
		    *variables;
}

const char *
pbs_format_number(int64_t number)
{
	return is_known(number) ? text_format("%" PRId64, number) : NULL;
}

const char *
pbs_format_time(int64_t seconds)
{
	if (!is_known(seconds))
		return NULL;
	return text_format("%02" PRId64 ":%02" PRId64 ":%02" PRId64, seconds / 3600,
	    seconds / 60 % 60, seconds % 60);
}

const char *
pbs_format_memory(int64_t mb)
{
	if (!is_known(mb))
		return NULL;
	if (mb == 0)
		return "0kb";
	return mb % 1024 == 0 ? text_format("%" PRId64 "gb", mb / 1024)
			      : text_format("%" PRId64 "mb", mb);
}

const char *
pbs_format_kb(int64_t mb)
{
	return is_known(mb) ? text_format("%" PRId64 "kb", saturating_multiply(mb, 1024)) : NULL;
}

/* The callers' patterns are checked instead. */
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
const char *
pbs_format_date(const char *pattern, int64_t seconds)
{
	const time_t timestamp = (time_t)seconds;
	struct tm local;
	char text[64];

	if (seconds <= 0 || localtime_r(&timestamp, &local) == NULL ||
	    strftime(text, sizeof(text), pattern, &local) == 0)
		return NULL;
	return text_copy(text);
}
