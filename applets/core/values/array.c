#include <string.h>

#include "core/values/array.h"
#include "core/values/job_id.h"
#include "util/number.h"
#include "util/text.h"

/* Ranges may overlap; this bounds the work on a list that names the same ones over and over. */
#define LISTED_LIMIT (INT64_C(4) * ARRAY_INDEX_LIMIT)

static bool
scan_index(const char **cursor, int64_t *index)
{
	if (!number_scan(cursor, INT64_MAX, index))
		return false;
	*cursor += **cursor == ']';
	return true;
}

static bool
parse_range(const char *text, struct index_range *range)
{
	text += *text == '[';
	if (!scan_index(&text, &range->first))
		return false;
	range->last = range->first;
	range->stride = 1;
	if (*text == '-') {
		text++;
		if (!scan_index(&text, &range->last))
			return false;
		if (*text == ':' && (text++, !scan_index(&text, &range->stride)))
			return false;
	}
	return (*text == '\0' || *text == '%') && range->first <= range->last &&
	    range->stride > 0 && range->stride <= ARRAY_INDEX_LIMIT;
}

const char *
array_parse(const char *text, struct array *array)
{
	const struct strings items = text_split(text, ",");
	struct index_range *ranges = allocate(items.count, sizeof(*ranges));
	const char *throttle = strchr(text, '%');
	int64_t listed = 0;

	*array = (struct array){ .at_once = UNLIMITED };
	for (size_t i = 0; i < items.count; i++) {
		if (!parse_range(items.items[i], &ranges[i]))
			return text_format(
			    "'%s' is not an index, FIRST-LAST or FIRST-LAST:STEP", items.items[i]);
		if (ranges[i].last > ARRAY_INDEX_LIMIT)
			return text_format("no Slurm takes an index above %d", ARRAY_INDEX_LIMIT);
		array->highest = most_of(array->highest, ranges[i].last);
		listed += (ranges[i].last - ranges[i].first) / ranges[i].stride + 1;
	}
	if (listed == 0 || listed > LISTED_LIMIT)
		return listed == 0 ? "it lists no index" : "it lists the same indexes too often";
	unsigned char *seen = allocate((size_t)array->highest / 8 + 1, 1);

	for (size_t i = 0; i < items.count; i++) {
		for (int64_t index = ranges[i].first; index <= ranges[i].last;
		     index += ranges[i].stride) {
			array->tasks += (seen[index / 8] >> index % 8 & 1) == 0;
			seen[index / 8] |= (unsigned char)(1U << index % 8);
		}
	}
	if (throttle == NULL)
		return NULL;
	throttle++;
	if (number_scan(&throttle, INT32_MAX, &array->at_once) && array->at_once == 0)
		array->at_once = UNLIMITED;
	return NULL;
}
