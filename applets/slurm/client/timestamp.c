#include <string.h>

#include "slurm/client/timestamp.h"
#include "util/number.h"
#include "util/text.h"

/* Keeps the arithmetic far from overflow, even in weeks. */
#define LARGEST_OFFSET INT32_MAX
#define PRINTED_FORM "2026-12-25T14:30:00"
#define DATE_LENGTH (sizeof("2026-12-25") - 1)
#define HOUR_LENGTH (sizeof("2026-12-25T14") - 1)
#define REMEMBERED_HOURS 1024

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
	char printed[sizeof(PRINTED_FORM)];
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

const char *
timestamp_format(int64_t seconds)
{
	const time_t time = (time_t)seconds;
	char printed[sizeof(PRINTED_FORM)];
	struct tm local;

	if (seconds == UNSET || localtime_r(&time, &local) == NULL ||
	    strftime(printed, sizeof(printed), "%Y-%m-%dT%H:%M:%S", &local) == 0)
		return NULL;
	return text_copy(printed);
}

/* Negative unless they are two digits. */
static int
two_digits(const char *text)
{
	const unsigned tens = (unsigned)text[0] - '0', ones = (unsigned)text[1] - '0';

	return tens < 10 && ones < 10 ? (int)(10 * tens + ones) : -1;
}

/* mktime takes longer than all the rest of a row of sacct, so each hour is worked out once. */
static int64_t
start_of_hour(const char *text)
{
	static _Thread_local struct hour {
		char text[HOUR_LENGTH + 1];
		int64_t start;
	} hours[REMEMBERED_HOURS];
	const int place =
	    (two_digits(text + 5) * 31 + two_digits(text + 8)) * 24 + two_digits(text + 11);
	struct hour *hour = &hours[(unsigned)place % REMEMBERED_HOURS];

	if (memcmp(hour->text, text, HOUR_LENGTH) != 0) {
		struct tm local = { .tm_isdst = -1 };
		const char *form = text[DATE_LENGTH] == ' ' ? "%Y-%m-%d %H" : "%Y-%m-%dT%H";
		const char *rest = strptime(memcpy(hour->text, text, HOUR_LENGTH), form, &local);

		hour->start =
		    rest != NULL && *rest == '\0' ? most_of(UNSET, mktime(&local)) : UNSET;
	}
	return hour->start;
}

int64_t
timestamp_seconds(const char *text)
{
	int64_t seconds = UNSET;

	if (text == NULL)
		return UNSET;
	if (strlen(text) != strlen(PRINTED_FORM) || text[HOUR_LENGTH] != ':') {
		number_parse(text, UINT32_MAX, &seconds);
		return seconds;
	}
	const int64_t hour = start_of_hour(text), minute = two_digits(text + HOUR_LENGTH + 1);
	const int64_t second = two_digits(text + HOUR_LENGTH + 4);

	return hour == UNSET || minute < 0 || second < 0 ? UNSET : hour + 60 * minute + second;
}
