#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/number.h"
#include "util/text.h"

/* Below this, a double holds every whole number. */
#define EXACT_WHOLE_NUMBERS 9e15

bool
number_scan(const char **cursor, int64_t max, int64_t *result)
{
	const char *at = *cursor;
	int64_t value = 0;

	for (; *at >= '0' && *at <= '9'; at++)
		if (__builtin_mul_overflow(value, 10, &value) ||
		    __builtin_add_overflow(value, *at - '0', &value))
			return false;
	if (at == *cursor || value > max)
		return false;
	*cursor = at;
	*result = value;
	return true;
}

bool
number_parse(const char *text, int64_t max, int64_t *result)
{
	int64_t value;

	if (text == NULL || !number_scan(&text, max, &value) || *text != '\0')
		return false;
	*result = value;
	return true;
}

bool
real_scan(const char **cursor, double *result)
{
	const char *text = *cursor;
	const char *after_digits = text;
	int64_t whole;
	char *end;

	/* Most numbers are whole, and strtod is slow. */
	if (number_scan(&after_digits, (int64_t)EXACT_WHOLE_NUMBERS, &whole) &&
	    *after_digits != '.' && (*after_digits | 0x20) != 'e' &&
	    (*after_digits | 0x20) != 'x') {
		*cursor = after_digits;
		*result = (double)whole;
		return true;
	}
	/* strtod would also take a sign, "inf", "nan" and hexadecimal. */
	if (strspn(text, "0123456789.") == 0 || (text[0] == '0' && (text[1] | 0x20) == 'x'))
		return false;
	const double value = strtod(text, &end);

	if (end == text || !isfinite(value))
		return false;
	*cursor = end;
	*result = value;
	return true;
}

bool
real_parse(const char *text, double *result)
{
	double value;

	if (text == NULL || !real_scan(&text, &value) || *text != '\0')
		return false;
	*result = value;
	return true;
}

/* Writes backwards from `end`, and returns where the digits begin. */
static inline char *
put_digits(char *end, uint64_t number)
{
	do
		*--end = (char)('0' + number % 10);
	while ((number /= 10) > 0);
	return end;
}

/* printf's %f would take most of the time of a report on a million jobs. */
static bool
add_exactly(struct strbuf *buffer, double value, int decimals, bool keeps_zeros)
{
	static const double scales[] = { 1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
		1e12, 1e13, 1e14, 1e15 };
	char digits[32], *end = digits + sizeof(digits), *at = end;

	if ((size_t)decimals >= COUNT_OF(scales) ||
	    !(fabs(value) * scales[decimals] < EXACT_WHOLE_NUMBERS))
		return false;
	const double scaled = fabs(value) * scales[decimals];
	uint64_t rest = (uint64_t)(int64_t)scaled;

	rest += scaled - (double)(int64_t)rest >= 0.5;
	const bool negative = value < 0 && rest > 0;

	for (; !keeps_zeros && decimals > 0 && rest % 10 == 0; rest /= 10)
		decimals--;
	for (int place = 0; place < decimals; place++, rest /= 10)
		*--at = (char)('0' + rest % 10);
	if (decimals > 0)
		*--at = '.';
	at = put_digits(at, rest);
	if (negative)
		*--at = '-';
	strbuf_add_bytes(buffer, at, (size_t)(end - at));
	return true;
}

/* Most numbers in a report are counts. */
static inline bool
add_if_count(struct strbuf *buffer, double value)
{
	char digits[16], *end = digits + sizeof(digits);

	if (!(value >= 0 && value < UINT32_MAX && value == (double)(uint32_t)value))
		return false;
	const char *at = put_digits(end, (uint32_t)value);

	strbuf_add_bytes(buffer, at, (size_t)(end - at));
	return true;
}

void
strbuf_add_fixed(struct strbuf *buffer, double value, int decimals)
{
	if (decimals == 0 && add_if_count(buffer, value))
		return;
	if (!add_exactly(buffer, value, decimals, true))
		strbuf_format(buffer, "%.*f", decimals, value);
}

void
strbuf_add_real(struct strbuf *buffer, double value, int decimals)
{
	if (fabs(value) < EXACT_WHOLE_NUMBERS && value == (double)(int64_t)value)
		decimals = 0;
	if (add_exactly(buffer, value, decimals, false))
		return;
	strbuf_format(buffer, "%.*f", decimals, value);
	if (decimals == 0)
		return;
	size_t length = buffer->length;

	while (buffer->text[length - 1] == '0')
		length--;
	strbuf_truncate(buffer, buffer->text[length - 1] == '.' ? length - 1 : length);
}

/* Small amounts of a large unit keep their figures; large ones shed binary noise. */
void
strbuf_add_exact(struct strbuf *buffer, double value)
{
	if (add_if_count(buffer, value))
		return;
	if (fabs(value) < 1)
		strbuf_add_real(buffer, value, 12);
	else
		strbuf_add_real(buffer, value, fabs(value) < 1e9 ? 6 : 2);
}

void
strbuf_group_digits(struct strbuf *buffer, size_t start)
{
	start += strspn(buffer->text + start, "<=>~+-");
	const size_t digits = strspn(buffer->text + start, "0123456789");
	const char *rest = buffer->text + start + digits;

	if (rest[strspn(rest, ".0123456789")] != '\0')
		return;
	for (size_t at = start + digits; at > start + 3;) {
		at -= 3;
		strbuf_add_char(buffer, ',');
		memmove(buffer->text + at + 1, buffer->text + at, buffer->length - at - 1);
		buffer->text[at] = ',';
	}
}

void
strbuf_add_rounded(struct strbuf *buffer, double value)
{
	int decimals = 4;

	if (value != 0 && fabs(value) < 0.1)
		decimals = (int)fmin(15, 3 - floor(log10(fabs(value))));
	strbuf_add_real(buffer, value, decimals);
}

const char *
number_text(number_writer *write, double value)
{
	struct strbuf buffer = { 0 };

	write(&buffer, value);
	return strbuf_finish(&buffer);
}

const char *
real_format(double value)
{
	return number_text(strbuf_add_rounded, value);
}

int64_t
saturating_add(int64_t one, int64_t other)
{
	int64_t sum;

	return __builtin_add_overflow(one, other, &sum) ? UNLIMITED : sum;
}

int64_t
saturating_multiply(int64_t one, int64_t other)
{
	int64_t product;

	return __builtin_mul_overflow(one, other, &product) ? UNLIMITED : product;
}

int64_t
divide_up(int64_t dividend, int64_t divisor)
{
	return dividend / divisor + (dividend % divisor != 0);
}
