/* Hands a user's job to the real sbatch or srun, with some options left out and others put in. */
#ifndef SLURM_SBATCH_HANDOVER_H
#define SLURM_SBATCH_HANDOVER_H

#include "slurm/client/client.h"
#include "slurm/sbatch/sbatch.h"

/* Set in the environment of these calls, so that slurmbox's own submit hook keeps out of them. */
#define HOOK_VARIABLE "SLURMBOX_HOOK"

struct handover {
	enum submitter program;  /* sbatch or srun */
	struct strings own;      /* options that lead each component */
	const char *without;     /* the long names of options to leave out, with commas; or NULL */
	const char *interpreter; /* in place of the script's first line; or NULL */
};

/*
 * `asked` is what was read from the submission. `wanted` is the same, or a request of one component
 * with some settings changed or taken out.
 */
struct process *handover_call(const struct handover *, const struct submission *,
    const struct request *asked, const struct request *wanted);
/* Is the same for two submissions that differ only in their names, their logs and their commands.
 */
const char *handover_key(const struct submission *, const struct request *wanted);

/* What the program said beside its answer: the words of the site's plug-ins, and its own warnings.
 */
struct remarks {
	struct strings lines;
	const char *refusal; /* Slurm's own reason, or NULL if it gave none */
};

/* Lines for which `is_answer` holds are left out; it may be NULL. */
struct remarks handover_remarks(const struct process *, bool (*is_answer)(const char *line));
/* An error text if the call failed through no fault of the job; else NULL. */
const char *handover_failure(const struct process *);

#endif
