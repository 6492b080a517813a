#include <math.h>
#include <string.h>

#include "config/value.h"
#include "core/values/duration.h"
#include "core/values/gres.h"
#include "core/values/hostlist.h"
#include "core/values/size.h"
#include "core/values/tariff.h"
#include "util/number.h"

/* Small enough that a timeout in milliseconds is an int. */
#define LARGEST_POSITIVE 2000000

static const char *
expected(bool is_right, const char *text, const char *what)
{
	if (is_right)
		return NULL;
	const char *comma = strchr(text, ',');
	const bool decimal_comma =
	    comma != NULL && comma > text && strspn(comma - 1, "0123456789,") > 2;

	return text_format("'%s' is not %s%s", text, what,
	    decimal_comma ? "; write decimals with a point, and no commas" : "");
}

static bool
parse_fraction(const char *text, double *value)
{
	return fraction_scan(&text, value) && *text == '\0';
}

static const char *
parse_choice(enum value_type type, const char *choices, const char *text, void *target)
{
	const struct strings words = text_split(choices, ",");

	for (size_t i = 0; i < words.count; i++) {
		if (!text_equal_nocase(words.items[i], text))
			continue;
		if (type == VALUE_WORD)
			*(const char **)target = words.items[i];
		else
			*(unsigned *)target = (unsigned)i;
		return NULL;
	}
	return text_format("'%s' is not one of %s", text, strings_join(&words, ", "));
}

static bool
parse_boolean(const char *text, bool *value)
{
	*value = text_list_has("yes,true,on,1", text);
	return *value || text_list_has("no,false,off,0", text);
}

static bool
parse_version(const char *text, int *version)
{
	int64_t year, month;

	if (!number_scan(&text, 99, &year) || *text++ != '.' || !number_scan(&text, 12, &month))
		return false;
	*version = (int)(year * 100 + month);
	return *text == '\0' || *text == '.';
}

static bool
parse_limit(const char *text, int64_t *limit)
{
	*limit = UNLIMITED;
	return text_equal_nocase(text, "unlimited") || number_parse(text, INT32_MAX, limit);
}

static bool
parse_size(const char *text, int64_t *mb)
{
	double bytes;

	if (!size_scan(&text, MIB, &bytes) || *text != '\0' || bytes > 1e18)
		return false;
	*mb = (int64_t)ceil(bytes / MIB);
	return true;
}

static bool
parse_minutes(const char *text, int64_t *minutes)
{
	int64_t seconds;

	if (!duration_parse_seconds(text, &seconds) || seconds == UNLIMITED)
		return false;
	*minutes = divide_up(seconds, 60);
	return true;
}

static const char *
parse_amount(const char *text, const struct units *units, double *amount)
{
	const char *rest = text;

	if (!fraction_scan(&rest, amount) || (*rest != '\0' && *rest != ' '))
		return expected(
		    false, text, "a number of 0 or more, with a unit if it is not " BASE_UNIT);
	const char *name = *rest == '\0' ? BASE_UNIT : text_trim(rest);
	const struct unit *unit = units_find(units, name);

	if (unit == NULL)
		return text_format("there is no unit '%s'", name);
	*amount *= unit->size;
	return NULL;
}

static bool
parse_share(const char *text, double *share)
{
	*share = text_equal_nocase(text, "whole") ? 1 : 0;
	if (text_equal_nocase(text, "none"))
		*share = NAN;
	return text_list_has("none,exact,whole", text) ||
	    (parse_fraction(text, share) && *share >= 1e-6 && *share <= 1);
}

static const char *
parse_steps(enum value_type type, const char *text, struct size_steps *steps)
{
	const struct strings items = text_split(text, ",");

	*steps = (struct size_steps){ 0 };
	for (size_t i = 0; i < items.count; i++) {
		const char *rest = items.items[i];
		struct size_step step = { 0 };
		int64_t minutes = 0;
		bool is_right = number_scan(&rest, INT32_MAX, &step.nodes) &&
		    *(rest += strspn(rest, " ")) == '=';

		if (is_right && type == VALUE_TIME_STEPS) {
			is_right = duration_parse_limit(text_trim(rest + 1), &minutes);
			step.value = minutes == UNLIMITED ? INFINITY : (double)minutes;
		} else if (is_right) {
			is_right = parse_fraction(text_trim(rest + 1), &step.value);
		}
		if (!is_right)
			return expected(false, text,
			    type == VALUE_TIME_STEPS ? "a list of NODES=TIME"
						     : "a list of NODES=FACTOR");
		if (i > 0 && step.nodes <= steps->items[i - 1].nodes)
			return text_format("the node counts in '%s' must rise", text);
		*PUSH(steps) = step;
	}
	return NULL;
}

/* The list is copied first, since Slurm's own tariff shares it. */
static const char *
change_weights(const char *text, struct tres *weights)
{
	struct tres changes, changed = { 0 };
	const char *error = weights_parse(text, &changes);

	if (weights->count == 0)
		tres_set(&changed, "cpu", 1);
	tres_add_all(&changed, weights, 1);
	FOR_EACH (const struct tres_item, change, &changes)
		tres_set(&changed, change->name, change->count);
	*weights = changed;
	return error;
}

/* A limit on a misspelt resource would never bind. */
static const char *
parse_limits(const char *text, struct tres *limits)
{
	*limits = (struct tres){ 0 };
	const char *error = tres_parse(text, limits);

	FOR_EACH (const struct tres_item, limit, limits)
		if (error == NULL)
			error = tariff_check_resource(limit->name);
	return error;
}

static const char *
parse_resources(const char *text, struct strings *names)
{
	const char *error = NULL;

	*names = text_split(text, ", \t");
	for (size_t i = 0; error == NULL && i < names->count; i++)
		error = tariff_check_resource(names->items[i]);
	return error;
}

bool
value_is_list(enum value_type type)
{
	return type >= VALUE_LIST;
}

const char *
value_parse(enum value_type type, const char *choices, const char *text, const struct units *units,
    void *target)
{
	static const char a_time[] = "a time such as 30, 12:00:00 or 2-0";

	switch (type) {
	case VALUE_TEXT:
		*(const char **)target = text;
		return *text == '\0' ? "the value is missing" : NULL;
	case VALUE_WORD:
	case VALUE_CHOICE:
		return parse_choice(type, choices, text, target);
	case VALUE_BOOLEAN:
		return expected(parse_boolean(text, target), text, "yes or no");
	case VALUE_VERSION:
		return expected(parse_version(text, target), text, "a version such as 24.05");
	case VALUE_POSITIVE:
		return expected(
		    number_parse(text, LARGEST_POSITIVE, target) && *(int64_t *)target > 0, text,
		    "a whole number from 1 to 2000000");
	case VALUE_LIMIT:
		return expected(parse_limit(text, target), text, "a whole number or 'unlimited'");
	case VALUE_SIZE:
		return expected(parse_size(text, target), text, "a size such as 4000M or 4G");
	case VALUE_TIME:
		return expected(parse_minutes(text, target), text, a_time);
	case VALUE_TIME_LIMIT:
		return expected(duration_parse_limit(text, target), text, a_time);
	case VALUE_REAL:
		return expected(parse_fraction(text, target), text, "a number of 0 or more");
	case VALUE_ABOVE_ZERO:
		return expected(parse_fraction(text, target) && *(double *)target >= 1e-12, text,
		    "a number above 0");
	case VALUE_AMOUNT:
		return parse_amount(text, units, target);
	case VALUE_SHARE:
		return expected(parse_share(text, target), text,
		    "none, exact, whole or a fraction such as 1/8");
	case VALUE_LIST:
		*(struct strings *)target = text_split(text, ", \t");
		return NULL;
	case VALUE_RESOURCES:
		return parse_resources(text, target);
	case VALUE_LIMITS:
		return parse_limits(text, target);
	case VALUE_HOSTS:
		*(struct strings *)target = (struct strings){ 0 };
		return hostlist_expand(text, target);
	case VALUE_GRES:
		*(struct gres_list *)target = (struct gres_list){ 0 };
		return gres_parse(text, target);
	case VALUE_TRES:
		*(struct tres *)target = (struct tres){ 0 };
		return tres_parse(text, target);
	case VALUE_WEIGHTS:
		return *text == '\0' ? "the value is missing; write cpu=0 for no charge"
				     : weights_parse(text, target);
	case VALUE_WEIGHT_CHANGES:
		return change_weights(text, target);
	case VALUE_TIME_STEPS:
	case VALUE_FACTOR_STEPS:
		break;
	}
	return parse_steps(type, text, target);
}
