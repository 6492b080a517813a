#include <string.h>

#include "util/escape.h"
#include "util/text.h"

size_t
utf8_length(const char *text)
{
	const unsigned char *bytes = (const unsigned char *)text;
	const unsigned char lead = bytes[0];

	if (lead < 0x80)
		return 1;
	if (lead < 0xc2 || lead > 0xf4)
		return 0;
	const size_t length = (size_t)2 + (lead >= 0xe0) + (lead >= 0xf0);

	for (size_t i = 1; i < length; i++)
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
	/* Overlong forms, surrogates, and what lies past U+10FFFF. */
	if ((lead == 0xe0 && bytes[1] < 0xa0) || (lead == 0xed && bytes[1] > 0x9f) ||
	    (lead == 0xf0 && bytes[1] < 0x90) || (lead == 0xf4 && bytes[1] > 0x8f))
		return 0;
	return length;
}

uint32_t
utf8_code(const char *text)
{
	const size_t length = utf8_length(text);
	uint32_t code = (unsigned char)text[0] & (length == 1 ? 0x7fU : 0x7fU >> length);

	for (size_t i = 1; i < length; i++)
		code = code << 6 | ((unsigned char)text[i] & 0x3fU);
	return code;
}

size_t
utf8_width(const char *text)
{
	size_t width = 0;

	for (; *text != '\0'; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

/* Beside the C1 controls, those that turn the direction of text, and so can disguise a whole line.
 */
static bool
is_control(uint32_t code)
{
	return code < 0xa0 || code == 0x61c || code == 0x200e || code == 0x200f ||
	    (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

/* The length of the printable character beyond ASCII that the text begins with, or 0. */
static size_t
printable_length(const char *text)
{
	const size_t length = utf8_length(text);

	return length > 0 && !is_control(utf8_code(text)) ? length : 0;
}

/* Adds the text as far as it is printable and holds nothing special, and returns the rest. */
static const char *
add_plain_part(struct strbuf *buffer, const char *text, const char *special)
{
	const char one = special[0], other = special[one != '\0'];
	const char *end = text;

	for (size_t length = 1; length > 0; end += length) {
		while (*end >= ' ' && *end <= '~' && *end != one && *end != other)
			end++;
		length = (unsigned char)*end >= 0x80 ? printable_length(end) : 0;
	}
	strbuf_add_bytes(buffer, text, (size_t)(end - text));
	return end;
}

void
strbuf_add_visible(struct strbuf *buffer, const char *text, const char *also)
{
	while (*(text = add_plain_part(buffer, text, also)) != '\0')
		strbuf_format(buffer, "\\x%02x", (unsigned char)*text++);
}

const char *
escape_terminal(const char *text)
{
	struct strbuf buffer = { 0 };

	strbuf_add_visible(&buffer, text, "");
	return strbuf_finish(&buffer);
}

void
strbuf_add_json(struct strbuf *buffer, const char *text)
{
	strbuf_add_char(buffer, '"');
	while (*(text = add_plain_part(buffer, text, "\"\\")) != '\0') {
		const size_t length = utf8_length(text);

		if (*text == '"' || *text == '\\')
			strbuf_format(buffer, "\\%c", *text);
		else if (length == 0)
			strbuf_add(buffer, "\\ufffd");
		else
			strbuf_format(buffer, "\\u%04x", (unsigned)utf8_code(text));
		text += length == 0 ? 1 : length;
	}
	strbuf_add_char(buffer, '"');
}

/* A semicolon is quoted too, since it separates the fields where a comma is the decimal sign. */
void
strbuf_add_csv(struct strbuf *buffer, const char *text)
{
	const char first = text[strspn(text, " ")];
	const bool is_quoted = strpbrk(text, ",;\"") != NULL;

	if (is_quoted)
		strbuf_add_char(buffer, '"');
	if (first != '\0' && strchr("=+-@", first) != NULL)
		strbuf_add_char(buffer, '\'');
	for (; *(text = add_plain_part(buffer, text, "\"")) != '\0'; text++) {
		if (*text == '"')
			strbuf_add(buffer, "\"\"");
		else
			strbuf_format(buffer, "\\x%02x", (unsigned char)*text);
	}
	if (is_quoted)
		strbuf_add_char(buffer, '"');
}

const char *
escape_shell(const char *word)
{
	static const char safe[] =
	    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
	struct strbuf buffer = { 0 };

	if (*word != '\0' && word[strspn(word, safe)] == '\0')
		return word;
	strbuf_add_char(&buffer, '\'');
	for (; *word != '\0'; word++) {
		if (*word == '\'')
			strbuf_add(&buffer, "'\\''");
		else
			strbuf_add_char(&buffer, *word);
	}
	strbuf_add_char(&buffer, '\'');
	return strbuf_finish(&buffer);
}
