/* Gets the selected runs, whole, from Slurm or from saved output. */
#ifndef SEFF_LITE_GATHER_H
#define SEFF_LITE_GATHER_H

#include "common.h"
#include "core/usage/run_cost.h"
#include "seff_lite/selection.h"

struct gathering {
	struct session *session;
	struct selection *selection;
	bool needs_nodes;
	struct pricing *pricing; /* is filled before the first run is handed on */
	void (*on_run)(const struct run *, void *context);
	void *context;
};

/* Exits if the runs cannot be had. What is missing only for their prices is a warning. */
void gather(const struct gathering *);

#endif
