/* Reads a job as sbatch does: directives, then SBATCH_* variables, then the command line. */
#ifndef SLURM_SBATCH_H
#define SLURM_SBATCH_H

#include "core/request.h"
#include "util/file.h"

enum submitter { SUBMITTER_SBATCH, SUBMITTER_SALLOC, SUBMITTER_SRUN };

struct submission {
	enum submitter submitter;
	struct strings options; /* the command line's, without the script; ":" parts components */
	const char *script_name;
	const struct contents *script; /* or NULL */
	bool reads_environment;
};

/*
 * An error among the findings means that sbatch would refuse the job. False means that what the
 * job asks for is not plain either, so that it cannot be priced.
 */
bool sbatch_read(const struct submission *, struct request *, struct findings *);

#endif
