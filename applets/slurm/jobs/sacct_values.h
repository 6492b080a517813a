/* The numbers, sizes and times in a row of sacct. One that is not there is UNSET or NAN. */
#ifndef SLURM_JOBS_SACCT_VALUES_H
#define SLURM_JOBS_SACCT_VALUES_H

#include "slurm/jobs/sacct_rows.h"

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

/* NULL also for a word in place of a number: Unknown, None, INVALID, Partition_Limit. */
const char *field_numeric(const struct field_parser *, enum sacct_field);
/* A number with a suffix, and then one of the endings. Slurm writes 2048 nodes as 2K. */
double field_scaled(struct field_parser *, enum sacct_field, double bare, const char *endings);
int64_t field_count(struct field_parser *, enum sacct_field);
int64_t field_count_of_either(struct field_parser *, enum sacct_field, enum sacct_field other);
double field_clock(struct field_parser *, enum sacct_field);
int64_t field_seconds(struct field_parser *, enum sacct_field);
/* An error text that names a field which could not be understood, or NULL. */
const char *field_fault(const struct field_parser *);

/* [D-][HH:]MM:SS[.mmm]. The CPU time of a large job is far beyond any time limit. */
bool sacct_scan_clock(const char **cursor, double *seconds);

#endif
