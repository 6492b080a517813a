#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/values/size.h"
#include "core/values/tariff.h"
#include "util/number.h"

/* Far above any real rate, and low enough that no price overflows. */
#define LARGEST_FRACTION 1e15

struct tariff
tariff_default(void)
{
	return (struct tariff){
		.round_rate = ROUND_DOWN, .node_share = NAN, .rule.factor = 1, .pool = DEFAULT_POOL
	};
}

bool
fraction_scan(const char **cursor, double *value)
{
	double divisor = 1;

	if (!real_scan(cursor, value))
		return false;
	if (**cursor == '/' && ((*cursor)++, !real_scan(cursor, &divisor) || divisor == 0))
		return false;
	*value /= divisor;
	return *value <= LARGEST_FRACTION;
}

const char *
fraction_format(double value)
{
	const char *text = text_format("%.15g", value);

	return strtod(text, NULL) == value ? text : text_format("%.17g", value);
}

const char *
tariff_check_resource(const char *name)
{
	static const char plain[] = "cpu,mem,node,energy,billing,vmem,pages,tmp";
	static const char families[] = "gres,license,bb,fs,ic";
	const size_t family = strcspn(name, "/");

	if (name[family] == '\0' ? text_list_has(plain, name)
				 : name[family + 1] != '\0' &&
		    text_list_has(families, text_copy_bytes(name, family)))
		return NULL;
	return text_format(
	    "'%s' is no resource; write cpu, mem, node, tmp, gres/NAME, gres/NAME:TYPE or "
	    "license/NAME",
	    name);
}

/* As in Slurm, a suffix that is no larger than what the resource is counted in changes nothing. */
static void
set_weight(struct tres *weights, const char *name, double weight, double per)
{
	tres_set(weights, name, weight / fmax(1, tres_is_size(name) ? per / MIB : per));
}

/* Slurm reads a weight with strtod, and only the first letter after it. */
const char *
weights_parse_slurm(const char *text, struct tres *weights)
{
	const struct strings items = text_split(text, ",");

	*weights = (struct tres){ 0 };
	for (size_t i = 0; i < items.count; i++) {
		const char *item = items.items[i], *equals = strchr(item, '=');
		char *end = NULL;
		const double weight = equals != NULL ? strtod(equals + 1, &end) : NAN;
		const char *suffix = end;

		if (end == NULL || !(fabs(weight) <= LARGEST_FRACTION) ||
		    (*end != '\0' && strchr("KMGTPkmgtp", *end) == NULL))
			return text_format("'%s' is not NAME=WEIGHT", item);
		set_weight(weights,
		    text_lower(text_trim(text_copy_bytes(item, (size_t)(equals - item)))), weight,
		    size_scan_suffix(&suffix));
	}
	return NULL;
}

const char *
weights_parse(const char *text, struct tres *weights)
{
	const struct strings items = text_split(text, ",");

	*weights = (struct tres){ 0 };
	for (size_t i = 0; i < items.count; i++) {
		const char *item = items.items[i], *equals = strchr(item, '=');

		if (equals == NULL)
			return text_format("'%s' is not NAME=WEIGHT%s", item,
			    strspn(item, "0123456789") > 0
				? "; write decimals with a point, not a comma"
				: "");
		const char *name =
		    text_lower(text_trim(text_copy_bytes(item, (size_t)(equals - item))));
		const char *value = equals + 1 + strspn(equals + 1, " \t+");
		const char *error = tariff_check_resource(name);
		double weight;

		if (error != NULL)
			return error;
		const bool is_number = fraction_scan(&value, &weight);
		const double per = size_scan_suffix(&value);

		if (!is_number || *value != '\0')
			return text_format("the weight in '%s' is not a number of 0 or more", item);
		set_weight(weights, name, weight, per);
	}
	return NULL;
}

const char *
weights_format(const struct tres *weights)
{
	struct strbuf text = { 0 };

	FOR_EACH (const struct tres_item, weight, weights) {
		const bool per_gib = tres_is_size(weight->name);

		strbuf_separate(&text, ", ");
		strbuf_format(&text, "%s=%s%s", weight->name,
		    fraction_format(weight->count * (per_gib ? KIB : 1)), per_gib ? "G" : "");
	}
	return strbuf_finish(&text);
}
