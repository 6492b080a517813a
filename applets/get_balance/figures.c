#include <math.h>

#include "get_balance/figures.h"
#include "slurm/client/timestamp.h"
#include "util/number.h"

bool
is_for_people(const struct session *session)
{
	return session->options->table.format == OUTPUT_TEXT && !session->options->table.no_header;
}

static const char *
format_amount(double amount, const struct unit *unit)
{
	struct strbuf text = { 0 };

	strbuf_add_fixed(&text, amount / unit->size, unit->size <= 1 ? 0 : 2);
	return strbuf_finish(&text);
}

const char *
amount_in_prose(double amount, const struct unit *unit)
{
	return terminal_number(format_amount(amount, unit));
}

struct cell
amount_cell(double amount, const struct unit *unit)
{
	return (struct cell){ .number = amount / unit->size,
		.text = isfinite(amount) ? format_amount(amount, unit) : NULL };
}

static const char *
start_of_timestamp(time_t time, const char *form)
{
	const char *text = time != 0 ? timestamp_format(time) : NULL;

	return text != NULL ? text_copy_bytes(text, strlen(form)) : NULL;
}

const char *
format_day(time_t time)
{
	return start_of_timestamp(time, "YYYY-MM-DD");
}

const char *
format_month(time_t time)
{
	return start_of_timestamp(time, "YYYY-MM");
}
