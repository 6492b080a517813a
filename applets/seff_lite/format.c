#include <math.h>

#include "core/values/duration.h"
#include "seff_lite/format.h"
#include "util/number.h"
#include "util/terminal.h"

const char *
show_seconds(double seconds)
{
	return duration_format_seconds(llround(fmin(seconds, 1e18)));
}

const char *
show_amount(double amount)
{
	struct strbuf text = { 0 };

	if (amount > 0 && amount < 1)
		return real_format(amount);
	strbuf_add_fixed(&text, amount, 2);
	return strbuf_finish(&text);
}

const char *
show_prose_amount(double amount)
{
	return terminal_number(show_amount(amount));
}

const char *
show_cost(const struct units *units, const char *pool, double amount)
{
	const struct unit unit = unit_for_pool(units, pool);

	return text_format("%s %s", show_prose_amount(amount / unit.size), unit.name);
}
