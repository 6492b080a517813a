/* --suggest: #SBATCH lines for each job or array, and what they would have saved. */
#ifndef SEFF_LITE_ADVICE_H
#define SEFF_LITE_ADVICE_H

#include "common.h"
#include "seff_lite/outcome.h"

struct advice {
	VECTOR(struct advised_job *);
	struct map by_id;
	struct arena kept;
};

/* It keeps nothing in the current arena. */
void advice_add(struct advice *, const struct pricing *, const struct run *);
/* Prints and releases it. */
void advice_finish(struct advice *, const struct session *, const struct pricing *);

#endif
