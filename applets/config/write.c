/* Writes a description as a site file. */
#include <string.h>

#include "config/describe.h"

/* With its key, a line must stay under iniparser's 1022 bytes. */
#define LONGEST_VALUE 900

/* How much of a list goes on one line: all of it, or up to the last item that fits. */
static size_t
line_length(const char *value)
{
	size_t length = strnlen(value, LONGEST_VALUE + 1);

	if (length <= LONGEST_VALUE)
		return length;
	while (length > 0 && text_after(value + length, ", ") == NULL)
		length--;
	return length > 0 ? length : strlen(value);
}

static void
add_setting(struct strbuf *text, const struct described_setting *setting)
{
	const char *rest = setting->value;

	for (int part = 1; part == 1 || *rest != '\0'; part++) {
		const char *value = text_copy_bytes(rest, line_length(rest));
		const char *quote = strpbrk(value, "#;") != NULL ? "\"" : "";

		strbuf_format(text, "%s%s =%s%s%s%s\n", setting->key,
		    part > 1 ? text_format(".%d", part) : "", *value != '\0' ? " " : "", quote,
		    value, quote);
		rest += strlen(value);
		rest += strspn(rest, ", ");
	}
}

const char *
description_format(const struct description *description)
{
	struct strbuf text = { 0 };

	FOR_EACH (const struct described_section, section, description) {
		strbuf_separate(&text, "\n");
		strbuf_format(&text, "[%s]\n", section->title);
		FOR_EACH (const struct described_setting, setting, section)
			if (!text_equal(setting->source, "default"))
				add_setting(&text, setting);
	}
	return strbuf_finish(&text);
}
