#include "core/placement/request.h"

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
refuse(struct findings *findings, enum finding_kind kind, const struct setting *cause,
    const char *format, ...)
{
	const char *text;

	FORMAT_ARGUMENTS(text, format);
	if (cause->variable != NULL)
		text = text_format("%s (%s comes from %s)", text, cause->spelling, cause->variable);
	findings_add(findings, kind, cause->place, "%s", text);
	return false;
}
