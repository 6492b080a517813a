#include <inttypes.h>
#include <limits.h>
#include <math.h>

#include "core/values/size.h"
#include "util/number.h"
#include "util/text.h"

/* Counts up to here stay exact in a double. */
#define LARGEST_COUNT 9e15

double
size_scan_suffix(const char **cursor)
{
	static const unsigned char bits_of[UCHAR_MAX + 1] = {
		['k'] = 10, ['m'] = 20, ['g'] = 30, ['t'] = 40, ['p'] = 50
	};
	const char *text = *cursor;
	const int bits = bits_of[(unsigned char)text_lower_letter(*text++)];

	if (bits == 0)
		return 0;
	if (text_lower_letter(text[0]) == 'i' && text_lower_letter(text[1]) == 'b')
		text++;
	*cursor = text + (text_lower_letter(*text) == 'b');
	return (double)(INT64_C(1) << bits);
}

bool
size_scan(const char **cursor, double bare, double *bytes)
{
	double number;

	if (!real_scan(cursor, &number) || number > 1e20)
		return false;
	const double scale = size_scan_suffix(cursor);

	*bytes = number * (scale > 0 ? scale : bare);
	return true;
}

static bool
parse_whole(const char *text, double unit, int64_t *result)
{
	int64_t number;

	if (text == NULL || !number_scan(&text, INT64_MAX, &number))
		return false;
	const double scale = size_scan_suffix(&text);
	const double value = ceil((double)number * (scale > 0 ? scale / unit : 1));

	if (*text != '\0' || value > LARGEST_COUNT)
		return false;
	*result = (int64_t)value;
	return true;
}

bool
size_parse_mb(const char *text, int64_t *mb)
{
	return parse_whole(text, MIB, mb);
}

bool
size_parse_count(const char *text, int64_t *count)
{
	return parse_whole(text, 1, count);
}

const char *
size_format_mb(int64_t mb)
{
	const char *suffix = "MGT";

	for (; mb > 0 && mb % 1024 == 0 && suffix[1] != '\0'; suffix++)
		mb /= 1024;
	return mb == 0 ? "0" : text_format("%" PRId64 "%c", mb, *suffix);
}
