/* Numbers in text: always decimal, with a point, whatever the locale. */
#ifndef UTIL_NUMBER_H
#define UTIL_NUMBER_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/strbuf.h"

/* A whole number that was not given, and one with no bound. Reals use NAN and INFINITY. */
#define UNSET INT64_C(-1)
#define UNLIMITED INT64_MAX

/* The whole text as digits, at most max. The result is left alone on failure. */
bool number_parse(const char *, int64_t max, int64_t *result);
/* The digits at *cursor, at most max; moves the cursor past them. */
bool number_scan(const char **cursor, int64_t max, int64_t *result);
/* Likewise for a finite real that is not negative: 2, 0.5, .5, 1e6. */
bool real_parse(const char *, double *result);
bool real_scan(const char **cursor, double *result);

void strbuf_add_fixed(struct strbuf *, double, int decimals);
/* With at most that many decimals, and no zeros at the end. */
void strbuf_add_real(struct strbuf *, double, int decimals);
/* For programs: a finite number, with all the figures that mean something. */
void strbuf_add_exact(struct strbuf *, double);
/* If the text from `start` on is a number, perhaps after a sign such as "<=", puts commas in it. */
void strbuf_group_digits(struct strbuf *, size_t start);
/* For messages: at most four decimals, or four figures of a smaller number. */
void strbuf_add_rounded(struct strbuf *, double);
const char *real_format(double);

typedef void number_writer(struct strbuf *, double);
/* What the writer makes of the number, in the current arena. */
const char *number_text(number_writer *, double);

/* Arithmetic on numbers that are not negative; what would overflow is UNLIMITED. */
int64_t saturating_add(int64_t, int64_t);
int64_t saturating_multiply(int64_t, int64_t);
int64_t divide_up(int64_t dividend, int64_t divisor);

/* NAN for UNSET and UNLIMITED. */
static inline double
real_or_nan(int64_t number)
{
	return number == UNSET || number == UNLIMITED ? NAN : (double)number;
}

static inline int64_t
least_of(int64_t one, int64_t other)
{
	return one < other ? one : other;
}

static inline int64_t
most_of(int64_t one, int64_t other)
{
	return one > other ? one : other;
}

#endif
