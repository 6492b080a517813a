#include <string.h>

#include "slurm/client/timestamp.h"
#include "util/number.h"
#include "util/text.h"

/* Keeps the arithmetic far from overflow, even in weeks. */
#define LARGEST_OFFSET INT32_MAX

static bool
parse_relative(const char *text, time_t now, struct tm *timestamp)
{
	static const struct {
		const char *name;
		int64_t seconds;
	} units[] = { { "seconds", 1 }, { "minutes", 60 }, { "hours", 3600 }, { "days", 86400 },
		{ "weeks", 604800 } };
	const int64_t sign = *text == '-' ? -1 : 1;
	int64_t count = 0;

	if (*text != '\0' &&
	    (strchr("+-", *text++) == NULL || !number_scan(&text, LARGEST_OFFSET, &count)))
		return false;
	for (size_t i = 0; i < COUNT_OF(units); i++) {
		const time_t then = now + sign * count * units[i].seconds;

		if (text_after(units[i].name, text) != NULL)
			return localtime_r(&then, timestamp) != NULL;
	}
	return false;
}

static bool
parse_word(const char *text, struct tm *timestamp)
{
	static const struct {
		const char *word;
		int hour;
	} words[] = { { "today", 0 }, { "midnight", 0 }, { "elevenses", 11 }, { "noon", 12 },
		{ "fika", 15 }, { "teatime", 16 }, { "tomorrow", 24 } };

	for (size_t i = 0; i < COUNT_OF(words); i++) {
		if (text_equal(text, words[i].word)) {
			timestamp->tm_hour = words[i].hour;
			return true;
		}
	}
	return false;
}

static bool
parse_written(const char *text, struct tm *timestamp)
{
	static const char *const forms[] = { "%Y-%m-%dt%H:%M:%S", "%Y-%m-%dt%H:%M", "%Y-%m-%d",
		"%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "%m/%d/%y-%H:%M:%S",
		"%m/%d/%y-%H:%M", "%m/%d-%H:%M:%S", "%m/%d-%H:%M", "%m/%d/%y", "%m/%d", "%m.%d.%y",
		"%m.%d", "%m%d%y", "%m%d" };

	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		struct tm read = *timestamp;
		const char *rest = strptime(text, forms[i], &read);

		if (rest == NULL || *rest != '\0')
			continue;
		/* A day with no year is the last such day. */
		if (strpbrk(forms[i], "yY") == NULL &&
		    read.tm_mon * 32 + read.tm_mday > timestamp->tm_mon * 32 + timestamp->tm_mday)
			read.tm_year--;
		*timestamp = read;
		return true;
	}
	return false;
}

/* mktime would make 2 March of 30 February. */
static bool
normalize(struct tm *timestamp)
{
	const int day = timestamp->tm_mday + timestamp->tm_hour / 24;
	const bool rolls_over = timestamp->tm_hour >= 24;

	timestamp->tm_isdst = -1;
	return mktime(timestamp) != -1 && (rolls_over || timestamp->tm_mday == day);
}

const char *
timestamp_parse(const char *written, time_t now)
{
	const char *text = text_lower(text_trim(written)), *offset = text_after(text, "now");
	char printed[sizeof("2026-12-25T14:30:00")];
	struct tm timestamp;

	localtime_r(&now, &timestamp);
	timestamp.tm_hour = timestamp.tm_min = timestamp.tm_sec = 0;
	if (offset != NULL ? !parse_relative(offset, now, &timestamp)
			   : !((parse_word(text, &timestamp) || parse_written(text, &timestamp)) &&
				 normalize(&timestamp)))
		return NULL;
	if (timestamp.tm_year < 70 ||
	    strftime(printed, sizeof(printed), "%Y-%m-%dT%H:%M:%S", &timestamp) == 0)
		return NULL;
	return text_copy(printed);
}
