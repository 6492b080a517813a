/* Submits a job so that it cannot start, lets the caller look at it, and cancels it. */
#ifndef SLURM_SBATCH_PROBE_H
#define SLURM_SBATCH_PROBE_H

#include "slurm/sbatch/handover.h"

struct probe {
	struct remarks remarks;
	const char *id; /* NULL if the job was refused */
	/* What the user must be told if the job may still be in the queue; else NULL. */
	const char *leftover;
};

/* Is called while the job is queued. Returns an error text, and whether the job would send mail. */
typedef const char *probe_reader(
    const struct slurm *, const char *id, bool *sends_mail, void *context);

/* The requests are as for handover_call. Returns an error text if Slurm did not answer. */
const char *probe_run(const struct slurm *, const struct submission *, const struct request *asked,
    const struct request *wanted, probe_reader *, void *context, struct probe *);

#endif
