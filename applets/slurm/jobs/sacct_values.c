#include <ctype.h>

#include "core/values/size.h"
#include "slurm/jobs/sacct_values.h"
#include "util/number.h"
#include "util/text.h"

const char *
field_numeric(const struct field_parser *parser, enum sacct_field field)
{
	const char *text = parser->row->fields[field];

	return text == NULL || (!is_digit(*text) && isalpha((unsigned char)*text)) ? NULL : text;
}

double
field_scaled(struct field_parser *parser, enum sacct_field field, double bare, const char *endings)
{
	const char *text = field_numeric(parser, field);
	double value;

	if (text == NULL)
		return NAN;
	if (size_scan(&text, bare, &value) &&
	    (*text == '\0' || text[strspn(text, endings)] == '\0'))
		return value < LARGEST_MEASURE ? value : NAN;
	parser->bad = field;
	return NAN;
}

int64_t
field_count(struct field_parser *parser, enum sacct_field field)
{
	int64_t whole;

	if (parser->row->fields[field] == NULL)
		return UNSET;
	if (number_parse(parser->row->fields[field], LARGEST_COUNT, &whole))
		return whole;
	const double value = field_scaled(parser, field, 1, "");

	return value <= (double)LARGEST_COUNT ? llround(value) : UNSET;
}

int64_t
field_count_of_either(struct field_parser *parser, enum sacct_field field, enum sacct_field other)
{
	return field_count(parser, parser->row->fields[field] != NULL ? field : other);
}

bool
sacct_scan_clock(const char **cursor, double *seconds)
{
	int64_t days = 0, part;
	double total = 0;

	if (!number_scan(cursor, INT64_MAX, &part))
		return false;
	if (**cursor == '-') {
		days = part;
		++*cursor;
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
field_clock(struct field_parser *parser, enum sacct_field field)
{
	const char *text = field_numeric(parser, field);
	double seconds;

	if (text == NULL)
		return NAN;
	if (sacct_scan_clock(&text, &seconds) && *text == '\0')
		return seconds < LARGEST_MEASURE ? seconds : NAN;
	parser->bad = field;
	return NAN;
}

int64_t
field_seconds(struct field_parser *parser, enum sacct_field field)
{
	const double seconds = field_clock(parser, field);

	return seconds <= (double)LARGEST_COUNT ? (int64_t)seconds : UNSET;
}

const char *
field_fault(const struct field_parser *parser)
{
	if (parser->bad == SACCT_FIELD_COUNT)
		return NULL;
	return text_format("cannot understand '%.80s' as %s", parser->row->fields[parser->bad],
	    sacct_field_name(parser->bad));
}
