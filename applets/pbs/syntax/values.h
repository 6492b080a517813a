/* Times, sizes, dates and lists, as PBS writes them. */
#ifndef PBS_SYNTAX_VALUES_H
#define PBS_SYNTAX_VALUES_H

#include <stdint.h>
#include <time.h>

#include "util/text.h"

/* The most nodes, chunks, CPUs or GPUs that one number may ask for. */
#define PBS_COUNT_LIMIT 10000000

/* [[[DD:]HH:]MM:]SS[.fraction], up to 68 years. A field may be empty, or exceed 59. */
bool pbs_time_parse(const char *, int64_t *seconds);
/* A number of bytes or words with k, m, g, t, p or e. Torque reads a leading 0 as octal. */
bool pbs_size_parse(const char *, bool octal, int64_t *bytes);
/* Rounded up. */
int64_t megabytes_in(int64_t bytes);

enum date_result { DATE_READ, DATE_INVALID, DATE_NEEDS_TODAY };
/* From [[[[CC]YY]MM]DD]hhmm[.SS] to a value for --begin. `now` is NULL if it is not known. */
enum date_result pbs_date_parse(const char *, const time_t *now, const char **begin);

/* Splits NAME=value,... at commas. A backslash, or quotes around a whole value, protect a comma. */
struct strings pbs_list_split(const char *);

#endif
