/* The options to suggest for a job, and what its runs would have cost with them. */
#ifndef SEFF_LITE_OUTCOME_H
#define SEFF_LITE_OUTCOME_H

#include "core/usage/run_cost.h"
#include "core/usage/suggestion.h"

struct advised_job {
	const char *id;
	struct run run; /* the one that held most */
	struct evidence evidence;
	struct {
		VECTOR(int64_t);
	} lengths; /* of the runs that have ended, in seconds */
	struct run_cost cost;
};

struct outcome {
	struct suggestion suggestion;
	struct strings options;
	double cost; /* of the same runs with those options; NAN if it is not known */
	bool placed; /* the cost is that of what Slurm would allocate for them */
};

struct outcome outcome_of(const struct pricing *, const struct advised_job *);

#endif
