#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "util/text.h"

#define LONGEST_SUGGESTED_NAME 64

char *
text_copy_bytes(const char *bytes, size_t length)
{
	char *copy = allocate_bytes(length + 1);

	copy[length] = '\0';
	return memcpy(copy, bytes, length);
}

char *
text_copy(const char *text)
{
	const size_t size = strlen(text) + 1;

	return memcpy(allocate_bytes(size), text, size);
}

char *
text_vformat(const char *format, va_list arguments)
{
	struct strbuf buffer = { 0 };

	strbuf_vformat(&buffer, format, arguments);
	return strbuf_finish(&buffer);
}

char *
text_format(const char *format, ...)
{
	char *text;

	FORMAT_ARGUMENTS(text, format);
	return text;
}

char *
text_lower(const char *text)
{
	char *lower = text_copy(text);

	for (char *at = lower; *at != '\0'; at++)
		*at = (char)tolower((unsigned char)*at);
	return lower;
}

static char *
copy_trimmed(const char *start, const char *end)
{
	while (start < end && isspace((unsigned char)*start))
		start++;
	while (start < end && isspace((unsigned char)end[-1]))
		end--;
	return text_copy_bytes(start, (size_t)(end - start));
}

char *
text_trim(const char *text)
{
	return copy_trimmed(text, text + strlen(text));
}

bool
text_ends_with(const char *text, const char *suffix)
{
	const size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

bool
text_list_has(const char *list, const char *word)
{
	const size_t wanted = strlen(word);

	while (list != NULL && *list != '\0') {
		const size_t length = strcspn(list, ", ");

		if (length == wanted && strncasecmp(list, word, length) == 0)
			return true;
		list += length + strspn(list + length, ", ");
	}
	return false;
}

const char *
text_plural(double count)
{
	return count == 1 ? "" : "s";
}

struct strings
text_split(const char *text, const char *separators)
{
	struct strings parts = { 0 };

	while (text != NULL && *text != '\0') {
		const char *end = text + strcspn(text, separators);
		const char *part = copy_trimmed(text, end);

		if (*part != '\0')
			strings_add(&parts, part);
		text = end + strspn(end, separators);
	}
	return parts;
}

void
strings_add(struct strings *list, const char *text)
{
	*PUSH(list) = text;
}

void
strings_add_unique(struct strings *list, const char *text)
{
	if (!strings_have(list, text))
		strings_add(list, text);
}

bool
strings_have(const struct strings *list, const char *text)
{
	for (size_t i = 0; i < list->count; i++)
		if (text_equal_nocase(list->items[i], text))
			return true;
	return false;
}

char *
strings_join(const struct strings *list, const char *separator)
{
	struct strbuf buffer = { 0 };

	for (size_t i = 0; i < list->count; i++) {
		if (i > 0)
			strbuf_add(&buffer, separator);
		strbuf_add(&buffer, list->items[i]);
	}
	return strbuf_finish(&buffer);
}

static int
compare_strings(const void *one, const void *other)
{
	return strcmp(*(const char *const *)one, *(const char *const *)other);
}

void
strings_sort(struct strings *list)
{
	SORT(list, compare_strings);
}

static size_t
smaller(size_t one, size_t other)
{
	return one < other ? one : other;
}

/* Edits that turn one word into the other; swapping two neighbours is one edit. */
static size_t
edit_distance(const char *one, const char *other)
{
	const size_t rows = strlen(one), columns = strlen(other);
	size_t cost[3][LONGEST_SUGGESTED_NAME + 1] = { 0 };

	for (size_t i = 0; i <= rows; i++) {
		size_t *row = cost[i % 3];
		const size_t *above = cost[(i + 2) % 3], *two_above = cost[(i + 1) % 3];

		for (size_t j = 0; j <= columns; j++) {
			if (i == 0 || j == 0) {
				row[j] = i + j;
				continue;
			}
			row[j] = smaller(smaller(above[j], row[j - 1]) + 1,
			    above[j - 1] + (strncasecmp(&one[i - 1], &other[j - 1], 1) != 0));
			if (i > 1 && j > 1 && one[i - 1] == other[j - 2] &&
			    one[i - 2] == other[j - 1])
				row[j] = smaller(row[j], two_above[j - 2] + 1);
		}
	}
	return cost[rows % 3][columns];
}

const char *
text_nearest(const char *word, const struct strings *names)
{
	const char *nearest = NULL;
	size_t least = strlen(word) / 4 + 2;

	if (strlen(word) > LONGEST_SUGGESTED_NAME)
		return NULL;
	for (size_t i = 0; i < names->count; i++) {
		if (strlen(names->items[i]) > LONGEST_SUGGESTED_NAME)
			continue;
		const size_t distance = edit_distance(word, names->items[i]);

		if (distance < least) {
			least = distance;
			nearest = names->items[i];
		}
	}
	return nearest;
}

const char *
text_suggestion(const char *word, const struct strings *names)
{
	const char *nearest = text_nearest(word, names);

	return nearest == NULL ? "" : text_format(" (did you mean '%s'?)", nearest);
}
