/* Hands a translated job to Slurm. */
#ifndef PBS_JOBS_SUBMIT_H
#define PBS_JOBS_SUBMIT_H

#include "pbs/translate/translate.h"
#include "slurm/client/client.h"

struct pbs_receipt {
	/* Is given the job's id: once sbatch has ended or, if the job blocks, before the wait. */
	void (*on_id)(const char *id, const struct pbs_translation *);
	const char *id; /* NULL if sbatch printed none */
	const struct process *sbatch;
};

/* What follows --NAME in the first of the job's options to begin so, or NULL. */
const char *pbs_slurm_option(const struct pbs_translation *, const char *name);
void pbs_submit(const struct slurm *, const struct pbs_translation *, struct pbs_receipt *);
/* The call that allocates the nodes of an interactive job, and runs its shell on the first. */
struct process *pbs_interactive_call(
    const struct slurm *, const struct pbs_translation *, bool on_terminal);

#endif
