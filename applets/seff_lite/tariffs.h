/* Reads what past jobs are priced by, as far as Slurm tells it soon. */
#ifndef SEFF_LITE_TARIFFS_H
#define SEFF_LITE_TARIFFS_H

#include "common.h"
#include "core/usage/run_cost.h"

/* Returns a warning about what is missing, or NULL. The query names what else to read. */
const char *tariffs_read(struct session *, const struct live_query *more, struct pricing *);

#endif
