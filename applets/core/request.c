#include "core/request.h"

const struct setting *
first_given(const struct component *component, const enum field *fields)
{
	static const struct setting none = { .spelling = "the job" };

	for (; *fields != FIELD_COUNT; fields++)
		if (is_given(component, *fields))
			return &component->settings[*fields];
	return &none;
}

bool
refuse(
    struct findings *findings, const char *id, const struct setting *cause, const char *format, ...)
{
	struct strbuf text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	strbuf_vformat(&text, format, arguments);
	va_end(arguments);
	if (cause->variable != NULL)
		strbuf_format(&text, " (%s comes from %s)", cause->spelling, cause->variable);
	findings_add(findings, LEVEL_ERROR, id, cause->place, "%s", strbuf_finish(&text));
	return false;
}
