/* Tells a script that was written for a scheduler other than Slurm and PBS. */
#ifndef UTIL_SCHEDULER_H
#define UTIL_SCHEDULER_H

#include <stdbool.h>

struct other_scheduler {
	const char *name;   /* "Grid Engine" or "LSF" */
	const char *prefix; /* of its directives */
	int line;           /* of the first */
};

/* True if the script has such directives, and none for Slurm or PBS. */
bool other_scheduler_find(const char *script, struct other_scheduler *);
/* "this is a script for LSF (#BSUB on line 2), which slurmbox does not translate" */
const char *other_scheduler_text(const struct other_scheduler *);

#endif
