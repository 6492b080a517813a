/* Reads a job as sbatch does: directives, then SBATCH_* variables, then the command line. */
#ifndef SLURM_SBATCH_SBATCH_H
#define SLURM_SBATCH_SBATCH_H

#include "slurm/sbatch/options.h"
#include "util/file.h"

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

/* A copy of a request of one component, with options such as "--mem=4G" in place of its own. */
struct request sbatch_vary(const struct request *, const struct strings *options);

#endif
