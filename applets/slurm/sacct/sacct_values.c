#include "slurm/sacct/sacct_values.h"
#include "core/values/size.h"
#include "util/number.h"
#include "util/text.h"

double
sacct_scaled(struct field_parser *parser, enum sacct_field field, double bare, const char *endings)
{
	const char *text = parser->row->fields[field];
	double value;

	if (size_scan(&text, bare, &value) &&
	    (*text == '\0' || text[strspn(text, endings)] == '\0'))
		return value < LARGEST_MEASURE ? value : NAN;
	parser->bad = field;
	return NAN;
}

int64_t
sacct_count(struct field_parser *parser, enum sacct_field field)
{
	int64_t whole;

	if (number_parse(parser->row->fields[field], LARGEST_COUNT, &whole))
		return whole;
	const double value = field_scaled(parser, field, 1, "");

	return value <= (double)LARGEST_COUNT ? llround(value) : UNSET;
}

static inline bool
scan_two_digits(const char *text, unsigned *value)
{
	const unsigned tens = (unsigned char)text[0] - (unsigned)'0';

	if (tens > 9)
		return false;
	const unsigned ones = (unsigned char)text[1] - (unsigned)'0';

	*value = 10 * tens + ones;
	return ones <= 9;
}

/* HH:MM:SS, which nearly all times end in. */
static inline bool
scan_usual_clock(const char **cursor, double *seconds)
{
	const char *text = *cursor;
	unsigned hours, minutes, rest;

	if (!scan_two_digits(text, &hours) || text[2] != ':' ||
	    !scan_two_digits(text + 3, &minutes) || text[5] != ':' ||
	    !scan_two_digits(text + 6, &rest) || is_digit(text[8]) || text[8] == '.')
		return false;
	*seconds = 3600 * hours + 60 * minutes + rest;
	*cursor = text + 8;
	return true;
}

bool
sacct_scan_clock(const char **cursor, double *seconds)
{
	int64_t days = 0, part;
	double total = 0;

	if (scan_usual_clock(cursor, seconds))
		return true;
	if (!number_scan(cursor, INT64_MAX, &part))
		return false;
	if (**cursor == '-') {
		days = part;
		++*cursor;
		if (scan_usual_clock(cursor, seconds)) {
			*seconds += (double)days * 86400;
			return true;
		}
		if (!number_scan(cursor, LARGEST_COUNT, &part))
			return false;
	}
	for (int colons = 0; **cursor == ':' && colons < 2; colons++) {
		total = (total + (double)part) * 60;
		++*cursor;
		if (!number_scan(cursor, LARGEST_COUNT, &part))
			return false;
	}
	int64_t fraction = 0, scale = 1;

	if (**cursor == '.')
		for (++*cursor; is_digit(**cursor) && scale < LARGEST_COUNT; ++*cursor, scale *= 10)
			fraction = 10 * fraction + (**cursor - '0');
	*seconds = (double)days * 86400 + total + (double)part + (double)fraction / (double)scale;
	return true;
}

double
sacct_clock(struct field_parser *parser, enum sacct_field field)
{
	const char *text = parser->row->fields[field];
	double seconds;

	if (sacct_scan_clock(&text, &seconds) && *text == '\0')
		return seconds < LARGEST_MEASURE ? seconds : NAN;
	parser->bad = field;
	return NAN;
}

const char *
field_fault(const struct field_parser *parser)
{
	if (parser->bad == SACCT_FIELD_COUNT)
		return NULL;
	return text_format("cannot understand '%.80s' as %s", parser->row->fields[parser->bad],
	    sacct_field_name(parser->bad));
}
