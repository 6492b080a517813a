/* The summaries of the arrays in a report. */
#ifndef SEFF_LITE_ARRAYS_H
#define SEFF_LITE_ARRAYS_H

#include "core/usage/array_summary.h"
#include "slurm/client/client.h"
#include "util/map.h"

struct named_array {
	int64_t job;
	struct run span; /* its first run's names and submission, with the latest end of any */
	struct array_rows rows;
};

struct arrays {
	VECTOR(struct named_array *);
	struct map by_job; /* the latest that has each id */

	bool are_named; /* so they come whole; of others there are summaries only if they are few */
	/* Where to ask for all the tasks of those that are not, or NULL for saved output. */
	const struct slurm *slurm;
	bool may_lack_tasks; /* saved output is filtered */
};

/* Passes over a run that is in no array. What it keeps is in the current arena. */
void arrays_add(struct arrays *, const struct run *);
void arrays_print(struct arrays *);

#endif
