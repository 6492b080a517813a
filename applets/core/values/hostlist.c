#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/values/hostlist.h"
#include "util/number.h"

#define LONGEST_NAME 255
#define LARGEST_INDEX INT64_C(999999999999)
#define WIDEST_INDEX 20 /* digits, with the leading zeros */

static const char bad_range[] = "a range is written name[1-4,7]";

/* Adds every name that begins with `done` bytes of `name` and goes on as the pattern says. */
static const char *
expand(char *name, size_t done, const char *pattern, struct strings *names)
{
	const size_t plain = strcspn(pattern, "[]");

	if (done + plain > LONGEST_NAME)
		return text_format("a node's name has at most %d characters", LONGEST_NAME);
	memcpy(name + done, pattern, plain);
	done += plain;
	pattern += plain;
	if (*pattern == '\0') {
		if (names->count >= HOSTLIST_LIMIT)
			return text_format(
			    "it names more than the limit of %d nodes", HOSTLIST_LIMIT);
		strings_add(names, text_copy_bytes(name, done));
		return NULL;
	}
	const char *close = strchr(pattern, ']');

	if (*pattern == ']' || close == NULL)
		return bad_range;
	while (pattern++ < close) {
		const size_t width = strspn(pattern, "0123456789");
		int64_t first, last;

		if (width > WIDEST_INDEX)
			return text_format(
			    "a number in a range has at most %d digits", WIDEST_INDEX);
		if (!number_scan(&pattern, LARGEST_INDEX, &first))
			return bad_range;
		last = first;
		if (*pattern == '-' && (pattern++, !number_scan(&pattern, LARGEST_INDEX, &last)))
			return bad_range;
		if (last < first || (*pattern != ',' && pattern != close))
			return bad_range;
		for (int64_t index = first; index <= last; index++) {
			const int digits = snprintf(
			    name + done, WIDEST_INDEX + 1, "%0*" PRId64, (int)width, index);
			const char *error = expand(name, done + (size_t)digits, close + 1, names);

			if (error != NULL)
				return error;
		}
	}
	return NULL;
}

const char *
hostlist_expand(const char *text, struct strings *names)
{
	char name[LONGEST_NAME + 32];

	while (text != NULL && *(text += strspn(text, ", \t\n")) != '\0') {
		const char *end = text;

		for (bool inside = false;
		     *end != '\0' && (inside || strchr(", \t\n", *end) == NULL); end++)
			inside = *end == '[' || (inside && *end != ']');
		const char *error =
		    expand(name, 0, text_copy_bytes(text, (size_t)(end - text)), names);

		if (error != NULL)
			return error;
		text = end;
	}
	return NULL;
}

static size_t
stem_length(const char *name)
{
	size_t length = strlen(name);

	while (length > 0 && isdigit((unsigned char)name[length - 1]))
		length--;
	return length;
}

static bool
fits_in_range(const char *digits)
{
	int64_t index;

	return strlen(digits) <= WIDEST_INDEX && number_parse(digits, LARGEST_INDEX, &index);
}

static bool
share_stem(const char *one, const char *other)
{
	const size_t stem = stem_length(one);

	return stem == stem_length(other) && strncmp(one, other, stem) == 0 &&
	    fits_in_range(one + stem) && fits_in_range(other + stem);
}

static bool
is_next_number(const char *digits, const char *next)
{
	char expected[32];
	int64_t index = 0;

	number_parse(digits, LARGEST_INDEX, &index);
	snprintf(expected, sizeof(expected), "%0*" PRId64, (int)strlen(digits), index + 1);
	return text_equal(expected, next);
}

static void
add_ranges(struct strbuf *text, const char *const *names, size_t count)
{
	const size_t stem = stem_length(names[0]);

	strbuf_add_bytes(text, names[0], stem);
	for (size_t first = 0, last; first < count; first = last + 1) {
		for (last = first; last + 1 < count &&
		     is_next_number(names[last] + stem, names[last + 1] + stem);)
			last++;
		strbuf_format(text, "%c%s", first == 0 ? '[' : ',', names[first] + stem);
		if (last > first)
			strbuf_format(text, "-%s", names[last] + stem);
	}
	strbuf_add_char(text, ']');
}

const char *
hostlist_compress(const struct strings *names)
{
	struct strbuf text = { 0 };

	for (size_t first = 0, end; first < names->count; first = end) {
		for (end = first + 1;
		     end < names->count && share_stem(names->items[first], names->items[end]);)
			end++;
		strbuf_separate(&text, ",");
		if (end - first == 1)
			strbuf_add(&text, names->items[first]);
		else
			add_ranges(&text, &names->items[first], end - first);
	}
	return strbuf_finish(&text);
}

int64_t
index_list_count(const char *list)
{
	int64_t count = 0, first, last;

	while (number_scan(&list, INT32_MAX, &first)) {
		last = first;
		if (*list == '-' && (list++, !number_scan(&list, INT32_MAX, &last)))
			break;
		count = least_of(INT32_MAX, count + most_of(1, last - first + 1));
		list += *list == ',';
	}
	return count;
}
