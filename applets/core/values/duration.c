#include <math.h>

#include "core/values/duration.h"
#include "util/number.h"
#include "util/text.h"

#define LONGEST_SECONDS INT32_MAX

bool
duration_parse_seconds(const char *text, int64_t *seconds)
{
	static const int64_t scale[] = { 3600, 60, 1 };
	int64_t fields[3], total = 0;
	size_t count = 1;

	if (text_equal_nocase(text, "UNLIMITED") || text_equal_nocase(text, "INFINITE") ||
	    text_equal(text, "-1")) {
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

/* Not by printf, since a report may have millions of these. */
static void
add_clock(struct strbuf *text, int64_t seconds)
{
	const unsigned in_day = (unsigned)(seconds % 86400);
	const unsigned parts[] = { in_day / 3600, in_day / 60 % 60, in_day % 60 };

	if (seconds >= 86400) {
		strbuf_add_fixed(text, floor((double)seconds / 86400), 0);
		strbuf_add_char(text, '-');
	}
	char *at = strbuf_extend(text, strlen("HH:MM:SS"));

	at[2] = at[5] = ':';
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		at[3 * i] = (char)('0' + parts[i] / 10);
		at[3 * i + 1] = (char)('0' + parts[i] % 10);
	}
}

void
strbuf_add_duration(struct strbuf *text, double seconds)
{
	add_clock(text, (int64_t)(seconds < 1e18 ? seconds + 0.5 : 1e18));
}

const char *
duration_format_seconds(int64_t seconds)
{
	struct strbuf text = { 0 };

	if (seconds == UNLIMITED)
		return "UNLIMITED";
	add_clock(&text, seconds);
	return strbuf_finish(&text);
}

const char *
duration_format_minutes(int64_t minutes)
{
	return duration_format_seconds(saturating_multiply(minutes, 60));
}
