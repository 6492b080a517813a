#include "seff_lite/format.h"
#include "core/values/duration.h"
#include "util/number.h"
#include "util/terminal.h"

const char *
show_seconds(double seconds)
{
	return number_text(strbuf_add_duration, seconds);
}

void
strbuf_add_amount(struct strbuf *text, double amount)
{
	if (amount > 0 && amount < 1)
		strbuf_add_rounded(text, amount);
	else
		strbuf_add_fixed(text, amount, 2);
}

const char *
show_amount(double amount)
{
	return number_text(strbuf_add_amount, amount);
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
