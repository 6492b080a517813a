/* Gets the selected runs, whole, from Slurm or from saved output. */
#ifndef SEFF_LITE_GATHER_H
#define SEFF_LITE_GATHER_H

#include "common.h"
#include "core/usage/run_cost.h"
#include "seff_lite/selection.h"

struct gathering {
	struct session *session;
	struct selection *selection;
	bool needs_nodes;        /* and the limits, to check a suggestion with */
	bool needs_logs;         /* the paths that the accounting has, from 24.05 */
	struct pricing *pricing; /* is filled before the first run is handed on */
	void (*on_run)(const struct run *, void *context);
	/* Optional: takes the runs of named jobs that a filter leaves out. */
	void (*on_left_out)(const struct run *, void *context);
	void *context;
};

/*
 * Exits if the runs cannot be had. What is missing only for their prices is a warning, and so is
 * whatever is known to be missing from the selection.
 */
void gather(const struct gathering *);
/* The half of it that asks Slurm. */
void gather_live(const struct gathering *);
/* Whether the run is selected. One that is named but left out goes to on_left_out. */
bool gather_selects(const struct gathering *, const struct run *);

#endif
