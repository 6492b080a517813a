#include <inttypes.h>

#include "core/duration.h"
#include "util/number.h"
#include "util/text.h"

#define LONGEST_SECONDS INT32_MAX

bool
duration_parse_seconds(const char *text, int64_t *seconds)
{
	static const int64_t scale[] = { 3600, 60, 1 };
	int64_t fields[3], total = 0;
	size_t count = 1;

	if (text_same(text, "UNLIMITED") || text_same(text, "INFINITE") || text_equal(text, "-1")) {
		*seconds = UNLIMITED;
		return true;
	}
	if (text == NULL || !number_scan(&text, LONGEST_SECONDS, &fields[0]))
		return false;
	const bool has_days = *text == '-';

	if (has_days) {
		total = fields[0] * 86400;
		fields[0] = 0;
		/* Slurm takes "2-" for two days. */
		if (*++text != '\0' && !number_scan(&text, LONGEST_SECONDS, &fields[0]))
			return false;
	}
	for (; *text == ':' && count < COUNT_OF(fields); count++) {
		text++;
		if (!number_scan(&text, LONGEST_SECONDS, &fields[count]))
			return false;
	}
	for (size_t i = 0; i < count; i++)
		total += fields[i] * scale[has_days || count == 3 ? i : i + 1];
	if (*text != '\0' || total > LONGEST_SECONDS)
		return false;
	*seconds = total;
	return true;
}

bool
duration_parse_limit(const char *text, int64_t *minutes)
{
	int64_t seconds;

	if (!duration_parse_seconds(text, &seconds))
		return false;
	*minutes = seconds == 0 || seconds == UNLIMITED ? UNLIMITED : divide_up(seconds, 60);
	return true;
}

const char *
duration_format_seconds(int64_t seconds)
{
	if (seconds == UNLIMITED)
		return "UNLIMITED";
	const char *clock = text_format("%02" PRId64 ":%02" PRId64 ":%02" PRId64,
	    seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);

	return seconds < 86400 ? clock : text_format("%" PRId64 "-%s", seconds / 86400, clock);
}

const char *
duration_format_minutes(int64_t minutes)
{
	return duration_format_seconds(saturating_multiply(minutes, 60));
}
