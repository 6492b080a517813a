#include "core/values/ranges.h"
#include "util/number.h"
#include "util/text.h"

static bool
scan_after(const char **cursor, char mark, int64_t *number)
{
	return **cursor != mark || ((*cursor)++, number_scan(cursor, INT32_MAX, number));
}

bool
ranges_parse(const char *text, struct ranges *ranges)
{
	const struct strings items = text_split(text, ", ");

	*ranges = (struct ranges){ 0 };
	for (size_t i = 0; i < items.count; i++) {
		const char *rest = items.items[i];
		struct range range = { .step = 1 };

		if (!number_scan(&rest, INT32_MAX, &range.first))
			return false;
		range.last = range.first;
		if (!scan_after(&rest, '-', &range.last) || !scan_after(&rest, ':', &range.step) ||
		    *rest != '\0' || range.last < range.first || range.step == 0)
			return false;
		range.last -= (range.last - range.first) % range.step;
		*PUSH(ranges) = range;
	}
	return ranges->count > 0;
}

int64_t
ranges_round_up(const struct ranges *ranges, int64_t number)
{
	int64_t nearest = UNLIMITED;

	FOR_EACH (const struct range, range, ranges)
		if (number <= range->last)
			nearest = least_of(nearest,
			    range->last -
				(range->last - most_of(number, range->first)) / range->step *
				    range->step);
	return nearest;
}

int64_t
ranges_round_down(const struct ranges *ranges, int64_t number)
{
	int64_t nearest = 0;

	FOR_EACH (const struct range, range, ranges)
		if (number >= range->first)
			nearest = most_of(nearest,
			    range->first +
				(least_of(number, range->last) - range->first) / range->step *
				    range->step);
	return nearest;
}
