/* The summaries of the arrays in a report. */
#ifndef SEFF_LITE_ARRAYS_H
#define SEFF_LITE_ARRAYS_H

#include "core/usage/array_summary.h"
#include "util/map.h"

struct named_array {
	int64_t job;
	const char *name;
	struct array_rows rows;
};

struct arrays {
	VECTOR(struct named_array *);
	struct map by_job;
};

/* Passes over a run that is in no array. What it keeps is in the current arena. */
void arrays_add(struct arrays *, const struct run *, const struct efficiency *);
void arrays_print(const struct arrays *);

#endif
