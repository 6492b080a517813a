/* job_estimate's command line: its own options, in full, among those of sbatch, salloc or srun. */
#ifndef JOB_ESTIMATE_COMMAND_LINE_H
#define JOB_ESTIMATE_COMMAND_LINE_H

#include "common.h"
#include "slurm/sbatch/sbatch.h"

struct command_line {
	struct common_options common;
	bool explain, each, compare, start, probe, no_test_only, no_advice;
	const char *max_cost, *queued, *sort;

	struct submission submission; /* without a script */
	struct strings scripts;
};

/* Exits on bad usage. */
struct command_line command_line_read(const struct command *, int argc, char **argv);

#endif
