/* Finds a script's directives, and what sbatch would refuse or overlook in it. */
#ifndef SLURM_SBATCH_SCRIPT_H
#define SLURM_SBATCH_SCRIPT_H

#include "slurm/sbatch/words.h"
#include "util/file.h"

#define DIRECTIVE_WORD_LIMIT 10000
#define COMPONENT_LIMIT 128

struct directives {
	VECTOR(struct words);           /* of each component; there is always a first */
	struct words pbs, bsub;         /* other schedulers' lines, which sbatch reads too */
	struct findings foreign_faults; /* in those lines; they count only if sbatch reads them */
	bool plain;                     /* false if they could not all be read */
};

struct directives sbatch_scan_script(const char *name, const struct contents *, struct findings *);
/* The sbatch options that sbatch makes, rightly or not, of #BSUB lines, or else of #PBS lines. */
struct words sbatch_foreign_options(const struct directives *);

#endif
