#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/values/size.h"
#include "pbs/syntax/values.h"
#include "util/number.h"

#define DIGITS "0123456789"
#define WORD_BYTES 8
#define LARGEST_SIZE 0x1p62
#define LEAP_YEAR 100 /* 2000, as struct tm counts */

bool
pbs_time_parse(const char *text, int64_t *seconds)
{
	static const int64_t units[] = { 1, 60, 3600, 86400 };
	int64_t fields[COUNT_OF(units)] = { 0 }, total = 0;
	size_t count = 0;

	if (strpbrk(text, DIGITS) == NULL)
		return false;
	for (;; text++) {
		if (count == COUNT_OF(fields))
			return false;
		if (strspn(text, DIGITS) > 0 && !number_scan(&text, INT32_MAX, &fields[count]))
			return false;
		count++;
		if (*text != ':')
			break;
	}
	if (*text == '.') {
		total = text[1] >= '5' && text[1] <= '9';
		text += 1 + strspn(text + 1, DIGITS);
	}
	for (size_t i = 0; i < count; i++)
		total += fields[count - 1 - i] * units[i];
	*seconds = total;
	return *text == '\0' && total <= INT32_MAX;
}

bool
pbs_size_parse(const char *text, bool octal, int64_t *bytes)
{
	static const char prefixes[] = "kmgtpe";
	const char *at = text_lower(text);
	const size_t digits = strspn(at, DIGITS);
	const bool is_octal =
	    octal && *at == '0' && strspn(at, "01234567") == digits && at[digits] != '.';
	double size;

	if (digits == 0 || !real_parse(text_copy_bytes(at, strspn(at, DIGITS ".")), &size))
		return false;
	if (is_octal)
		size = (double)strtoull(at, NULL, 8);
	at += strspn(at, DIGITS ".");
	const char *prefix = *at != '\0' ? strchr(prefixes, *at) : NULL;

	if (prefix != NULL) {
		size = ldexp(size, 10 * (int)(prefix - prefixes + 1));
		at += text_equal(at + 1, "ib") ? 2 : 1;
	}
	if (*at == 'w')
		size *= WORD_BYTES;
	at += *at == 'w' || *at == 'b';
	if (*at != '\0' || size > LARGEST_SIZE)
		return false;
	*bytes = (int64_t)ceil(size);
	return true;
}

int64_t
megabytes_in(int64_t bytes)
{
	return divide_up(bytes, (int64_t)MIB);
}

static int
two_digits(const char *text)
{
	return 10 * (text[0] - '0') + text[1] - '0';
}

static bool
is_on_calendar(struct tm date)
{
	const struct tm given = date;

	timegm(&date);
	return date.tm_mon == given.tm_mon && date.tm_mday == given.tm_mday &&
	    date.tm_hour == given.tm_hour && date.tm_min == given.tm_min;
}

/* Fills in the year, and the month if it is open, so that the date is the next such moment. */
static void
move_to_next(struct tm *date, bool has_month, time_t now)
{
	const int month = date->tm_mon;
	struct tm today, timestamp;

	localtime_r(&now, &today);
	for (int months = today.tm_mon;; months++) {
		date->tm_year = today.tm_year + months / 12;
		date->tm_mon = months % 12;
		timestamp = *date;
		timestamp.tm_isdst = -1;
		if ((!has_month || date->tm_mon == month) && is_on_calendar(*date) &&
		    mktime(&timestamp) >= now)
			return;
	}
}

static int
year_of(const char *text, size_t digits)
{
	if (digits == 12)
		return 100 * two_digits(text) + two_digits(text + 2) - 1900;
	if (digits == 10)
		return two_digits(text) + (two_digits(text) < 69 ? 100 : 0);
	return LEAP_YEAR;
}

enum date_result
pbs_date_parse(const char *text, const time_t *now, const char **begin)
{
	const size_t digits = strspn(text, DIGITS);
	const char *end = text + digits;
	const bool has_seconds = *end == '.' && strspn(end + 1, DIGITS) == 2;

	if (digits < 4 || digits > 12 || digits % 2 != 0 || end[has_seconds ? 3 : 0] != '\0')
		return DATE_INVALID;
	struct tm date = { .tm_sec = has_seconds ? two_digits(end + 1) : 0,
		.tm_min = two_digits(end - 2),
		.tm_hour = two_digits(end - 4),
		.tm_mday = digits >= 6 ? two_digits(end - 6) : 1,
		.tm_mon = digits >= 8 ? two_digits(end - 8) - 1 : 0,
		.tm_year = year_of(text, digits) };

	if (!is_on_calendar(date))
		return DATE_INVALID;
	if (digits == 6 || digits == 8) {
		if (now == NULL)
			return DATE_NEEDS_TODAY;
		move_to_next(&date, digits == 8, *now);
	}
	*begin = text_format("%02d:%02d:%02d", date.tm_hour, date.tm_min, date.tm_sec);
	if (digits > 4)
		*begin = text_format("%04d-%02d-%02dT%s", date.tm_year + 1900, date.tm_mon + 1,
		    date.tm_mday, *begin);
	return DATE_READ;
}

/* The quote that closes a value which begins with one, or NULL. */
static const char *
closing_quote(const char *value)
{
	const char *close = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;

	return close != NULL && (close[1] == ',' || close[1] == '\0') ? close : NULL;
}

/* Adds the text up to a comma that no backslash protects. Returns its end. */
static const char *
add_up_to_comma(struct strbuf *item, const char *text)
{
	for (; *text != '\0' && *text != ','; text++) {
		text += text[0] == '\\' && text[1] == ',';
		strbuf_add_char(item, *text);
	}
	return text;
}

struct strings
pbs_list_split(const char *text)
{
	struct strings items = { 0 };

	while (*(text += strspn(text, ", \t")) != '\0') {
		const char *equals = text + strcspn(text, ",=");
		const char *close = *equals == '=' ? closing_quote(equals + 1) : NULL;
		struct strbuf item = { 0 };

		if (close != NULL)
			strbuf_format(&item, "%.*s=%.*s", (int)(equals - text), text,
			    (int)(close - equals - 2), equals + 2);
		text = close != NULL ? close + 1 : add_up_to_comma(&item, text);
		strings_add(&items, strbuf_finish(&item));
	}
	return items;
}
