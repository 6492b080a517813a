/* What a job in the queue asks for, as the sbatch options that would ask for it. */
#ifndef SLURM_JOBS_WAITING_JOB_H
#define SLURM_JOBS_WAITING_JOB_H

#include "slurm/client/client.h"

struct waiting_job {
	const char *state; /* NULL if there is no such job */
	const char *user, *reason;
	const char *indexes;    /* of the members of an array that wait, or NULL */
	struct strings options; /* ":" parts components; empty unless the job waits */
};

/* Takes 12, 12_3 or 12+1. Returns an error text if Slurm did not answer. */
const char *waiting_job_read(const struct slurm *, const char *id, struct waiting_job *);

#endif
