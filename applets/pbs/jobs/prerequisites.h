/* The dependencies of a job that qsub must see to itself. */
#ifndef PBS_JOBS_PREREQUISITES_H
#define PBS_JOBS_PREREQUISITES_H

#include "slurm/client/client.h"

/*
 * Slurm takes a dependency on a job that it has forgotten as met, or refuses it, whatever became of
 * that job. PBS goes by how the job ended.
 */
struct pbs_prerequisites {
	const char *unmet; /* why the job can never run, or NULL */
	const char *open;  /* the dependency without what is met already; NULL if nothing is */
};

/* Takes a value of sbatch's --dependency, or NULL. Returns an error text if Slurm cannot tell. */
const char *pbs_check_prerequisites(
    const struct slurm *, const char *dependency, struct pbs_prerequisites *);
/*
 * For depend=before...: makes the jobs of a list such as "afterok:12:13" wait so for job `number`,
 * and releases each that now has as many such jobs as its on:N asked for. Returns an error text.
 */
const char *pbs_add_followers(const struct slurm *, const char *followers, int64_t number);

#endif
