/* What the fields of one row of sacct or sstat mean. */
#ifndef SLURM_SACCT_SACCT_FIELDS_H
#define SLURM_SACCT_SACCT_FIELDS_H

#include "core/usage/run.h"
#include "slurm/sacct/sacct_rows.h"
#include "util/map.h"

/* Many jobs have the same AllocTRES, so each is read once. Their runs point into the arena. */
struct known_allocations {
	struct map by_text;
	struct arena arena;
};

/* Each returns an error text that names a field that it cannot understand. Texts are the row's. */
const char *sacct_parse_run(const struct sacct_row *, struct known_allocations *, struct run *);
/* The name is what follows the dot in the step's id. */
const char *sacct_parse_step(const struct sacct_row *, const char *name, struct step *);

#endif
