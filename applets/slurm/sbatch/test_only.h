/* Asks with --test-only what the controller would do with a job. Nothing is submitted. */
#ifndef SLURM_SBATCH_TEST_ONLY_H
#define SLURM_SBATCH_TEST_ONLY_H

#include "core/cluster/cluster.h"
#include "slurm/sbatch/handover.h"

/* Whether a plug-in of the site's may change or refuse a job, so that Slurm has to be asked. */
bool cluster_has_plugins(const struct cluster *);
/* A guess at that, which needs no answer from Slurm. */
bool plugins_are_expected(void);

struct test_only {
	const char *error; /* why Slurm gave no answer; if so, the rest is empty */
	const char *program;
	struct remarks remarks;
	bool is_refused;
	bool
	    lacks_nodes; /* refused as are both a job too large, and one whose nodes are all down */

	/* Of a job that is taken. The nodes are one choice of many, and may be more than it gets.
	 */
	const char *start;     /* 2026-12-25T16:00:00 */
	const char *partition; /* NULL for a heterogeneous job */
	const char *nodes;     /* a host list */
	int64_t cpus;          /* on those nodes; UNSET if it is not told */
};

/* The requests are as for handover_call. */
struct process *test_only_call(
    const struct submission *, const struct request *asked, const struct request *wanted);
struct test_only test_only_read(const struct process *call);

#endif
