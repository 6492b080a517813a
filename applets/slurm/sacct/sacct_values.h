/* The numbers, sizes and times in a row of sacct. One that is not there is UNSET or NAN. */
#ifndef SLURM_SACCT_SACCT_VALUES_H
#define SLURM_SACCT_SACCT_VALUES_H

#include <ctype.h>

#include "slurm/client/timestamp.h"
#include "slurm/sacct/sacct_rows.h"
#include "util/number.h"

#define LARGEST_COUNT INT64_C(0xffffffff)
/* Slurm writes its "no value" and underflows of a counter as numbers near 2^64. */
#define LARGEST_MEASURE 1e18

struct field_parser {
	const struct sacct_row *row;
	enum sacct_field bad; /* SACCT_FIELD_COUNT while all is well */
};

static inline bool
is_digit(char character)
{
	return character >= '0' && character <= '9';
}

static inline int64_t
whole_count(double value)
{
	return (int64_t)(value < (double)LARGEST_COUNT ? value : (double)LARGEST_COUNT);
}

/* For a field that is there. The inline functions below spare the call for the many that are not.
 */
double sacct_scaled(struct field_parser *, enum sacct_field, double bare, const char *endings);
int64_t sacct_count(struct field_parser *, enum sacct_field);
double sacct_clock(struct field_parser *, enum sacct_field);

/* NULL also for a word in place of a number: Unknown, None, INVALID, Partition_Limit. */
static inline const char *
field_numeric(const struct field_parser *parser, enum sacct_field field)
{
	const char *text = parser->row->fields[field];

	return text == NULL || (!is_digit(*text) && isalpha((unsigned char)*text)) ? NULL : text;
}

/* A number with a suffix, and then one of the endings. Slurm writes 2048 nodes as 2K. */
static inline double
field_scaled(struct field_parser *parser, enum sacct_field field, double bare, const char *endings)
{
	return field_numeric(parser, field) != NULL ? sacct_scaled(parser, field, bare, endings)
						    : NAN;
}

static inline int64_t
field_count(struct field_parser *parser, enum sacct_field field)
{
	return parser->row->fields[field] != NULL ? sacct_count(parser, field) : UNSET;
}

static inline int64_t
field_count_of_either(struct field_parser *parser, enum sacct_field field, enum sacct_field other)
{
	return field_count(parser, parser->row->fields[field] != NULL ? field : other);
}

static inline double
field_clock(struct field_parser *parser, enum sacct_field field)
{
	return field_numeric(parser, field) != NULL ? sacct_clock(parser, field) : NAN;
}

static inline int64_t
field_seconds(struct field_parser *parser, enum sacct_field field)
{
	const double seconds = field_clock(parser, field);

	return seconds <= (double)LARGEST_COUNT ? (int64_t)seconds : UNSET;
}

static inline int64_t
field_time(const struct field_parser *parser, enum sacct_field field)
{
	const char *text = parser->row->fields[field];

	return text != NULL ? timestamp_seconds(text) : UNSET;
}

/* An error text that names a field which could not be understood, or NULL. */
const char *field_fault(const struct field_parser *);

/* [D-][HH:]MM:SS[.mmm]. The CPU time of a large job is far beyond any time limit. */
bool sacct_scan_clock(const char **cursor, double *seconds);

#endif
