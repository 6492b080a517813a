/* Hands a translated job to Slurm. */
#ifndef PBS_JOBS_SUBMIT_H
#define PBS_JOBS_SUBMIT_H

#include "pbs/translate/translate.h"
#include "slurm/client/client.h"

struct pbs_handover {
	const struct pbs_translation *translation;
	const char *server;     /* for the id; NULL leaves it a bare number */
	const char *dependency; /* in place of the script's; "" for none; NULL keeps it */
	bool holds;

	/* Results */
	int64_t number;
	const char *id; /* NULL if sbatch printed none */
	const struct process *sbatch;
};

/* What follows --NAME in the first of the job's options to begin so, or NULL. */
const char *pbs_slurm_option(const struct pbs_translation *, const char *name);
/*
 * From now on, a signal that ends this process first says on stderr that the job is, or may be,
 * queued. That lasts until pbs_id_is_told.
 */
void pbs_submit(const struct slurm *, struct pbs_handover *);
void pbs_id_is_told(void);
/* The call that allocates the nodes of an interactive job, and runs its shell on the first. */
struct process *pbs_interactive_call(
    const struct slurm *, const struct pbs_translation *, bool on_terminal);

#endif
