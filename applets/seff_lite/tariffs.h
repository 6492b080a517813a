/* Reads what past jobs are priced by, as far as Slurm tells it soon. */
#ifndef SEFF_LITE_TARIFFS_H
#define SEFF_LITE_TARIFFS_H

#include "common.h"
#include "core/usage/run_cost.h"

/* Returns a warning about what is missing, or NULL. The query names what else to read. */
const char *tariffs_read(struct session *, const struct live_query *more, struct pricing *);

/* It starts zeroed. */
struct qos_names {
	struct map by_number;
	bool asked_database;
};

/* NULL for no number. The controller has told the names, except those of deleted ones. */
const char *qos_name(struct qos_names *, const struct session *, int64_t number);

#endif
