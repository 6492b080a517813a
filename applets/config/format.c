/* Writes values so that value_parse reads them back as they were. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "config/value.h"
#include "core/values/duration.h"
#include "core/values/gres.h"
#include "core/values/hostlist.h"
#include "core/values/size.h"
#include "core/values/tariff.h"
#include "util/number.h"

/* A list can go on in another line only between its items. */
#define LONGEST_HOST_RANGE 400

static const char *
format_hosts(const char **names, size_t count)
{
	const char *text = hostlist_compress(&(struct strings){ .items = names, .count = count });

	if (count <= 1 || strlen(text) <= LONGEST_HOST_RANGE)
		return text;
	return text_format("%s, %s", format_hosts(names, count / 2),
	    format_hosts(names + count / 2, count - count / 2));
}

static const char *
format_time(int64_t minutes)
{
	return minutes == UNLIMITED ? "unlimited" : duration_format_minutes(minutes);
}

static const char *
format_whole(enum value_type type, int64_t value)
{
	if (value == UNSET || (value == 0 && type == VALUE_POSITIVE))
		return NULL;
	if (type == VALUE_TIME || type == VALUE_TIME_LIMIT)
		return format_time(value);
	if (value == UNLIMITED || (type == VALUE_LIMIT && value > INT32_MAX))
		return type == VALUE_LIMIT ? "unlimited" : NULL;
	return type == VALUE_SIZE ? size_format_mb(value) : text_format("%" PRId64, value);
}

static const char *
format_share(double share)
{
	if (isnan(share))
		return "none";
	if (share == 0 || share == 1)
		return share == 0 ? "exact" : "whole";
	return 1 / round(1 / share) == share ? text_format("1/%.0f", 1 / share)
					     : fraction_format(share);
}

static const char *
format_steps(enum value_type type, const struct size_steps *steps)
{
	struct strings items = { 0 };

	FOR_EACH (const struct size_step, step, steps) {
		const char *value;

		if (type == VALUE_FACTOR_STEPS)
			value = fraction_format(step->value);
		else
			value = format_time(isinf(step->value) ? UNLIMITED : llround(step->value));
		strings_add(&items, text_format("%" PRId64 "=%s", step->nodes, value));
	}
	return strings_join(&items, ", ");
}

static const char *
spaced(const char *list)
{
	const struct strings items = text_split(list, ",");

	return strings_join(&items, ", ");
}

const char *
value_format(enum value_type type, const char *choices, const void *source)
{
	const struct strings *list = source;

	switch (type) {
	case VALUE_TEXT:
	case VALUE_WORD:
		return *(const char *const *)source;
	case VALUE_CHOICE:
		return text_split(choices, ",").items[*(const unsigned *)source];
	case VALUE_BOOLEAN:
		return *(const bool *)source ? "yes" : "no";
	case VALUE_VERSION:
		return *(const int *)source == 0
		    ? NULL
		    : text_format(
			  "%d.%02d", *(const int *)source / 100, *(const int *)source % 100);
	case VALUE_POSITIVE:
	case VALUE_LIMIT:
	case VALUE_SIZE:
	case VALUE_TIME:
	case VALUE_TIME_LIMIT:
		return format_whole(type, *(const int64_t *)source);
	case VALUE_REAL:
	case VALUE_AMOUNT:
	case VALUE_ABOVE_ZERO:
		return isnan(*(const double *)source) ? NULL
						      : fraction_format(*(const double *)source);
	case VALUE_SHARE:
		return format_share(*(const double *)source);
	case VALUE_LIST:
	case VALUE_RESOURCES:
		return strings_join(list, ", ");
	case VALUE_HOSTS:
		return format_hosts(list->items, list->count);
	case VALUE_GRES:
		return spaced(gres_format(source));
	case VALUE_TRES:
	case VALUE_LIMITS:
		return spaced(tres_format(source));
	case VALUE_WEIGHTS:
		return ((const struct tres *)source)->count > 0 ? weights_format(source) : NULL;
	case VALUE_TIME_STEPS:
	case VALUE_FACTOR_STEPS:
		return format_steps(type, source);
	case VALUE_WEIGHT_CHANGES:
		break;
	}
	return NULL;
}
