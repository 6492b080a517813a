/* From the sbatch options of a translated change to the settings of `scontrol update`. */
#ifndef QALTER_SETTINGS_H
#define QALTER_SETTINGS_H

#include "slurm/jobs/queue.h"

struct update {
	struct strings list;     /* TimeLimit=01:00:00 */
	bool changes_shape;      /* its nodes or CPUs */
	bool needs_operator;     /* it changes the tasks for each node */
	const char *unsupported; /* an option that Slurm cannot change, or NULL */
};

/*
 * Each option is --name or --name=value. Unless the change states the job's shape, its memory is
 * for the whole job, which the translation has taken to be on one node.
 */
struct update settings_of(
    const struct strings *options, bool states_shape, const struct queued_job *);
/* Adds what goes with new dependencies. The parents are those that must run, and not only end. */
void replace_parents(struct update *, const struct strings *parents, const struct queued_job *);

#endif
