/* Asks sbatch --test-only what the controller would do with a job. Nothing is submitted. */
#ifndef SLURM_SBATCH_TEST_ONLY_H
#define SLURM_SBATCH_TEST_ONLY_H

#include "slurm/client/client.h"
#include "slurm/sbatch/sbatch.h"

struct test_only {
	const char *refusal; /* in Slurm's words, or NULL */
	const char *start;   /* 2026-12-25T16:00:00 */
	const char *partition;
	int64_t cpus;
};

/* Returns an error text if Slurm did not answer. */
const char *test_only_run(
    const struct slurm *, const struct submission *, const struct request *, struct test_only *);

#endif
