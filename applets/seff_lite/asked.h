/* Reads from a job's command line and script what makes a change to its request unsafe. */
#ifndef SEFF_LITE_ASKED_H
#define SEFF_LITE_ASKED_H

#include "core/usage/suggestion.h"
#include "slurm/jobs/origin.h"

/* Which sizes an srun names. */
struct sizes {
	bool cpus, memory;
};

/* From the command lines that the accounting has of its steps. */
void add_sizes_of_steps(struct sizes *, const struct run *);
/* The request is the origin's. The commands are the script's text, or NULL. */
struct asked asked_of(const struct run *, const struct origin *, const struct component *request,
    const char *commands, struct sizes of_steps);

/* The option that a word ends in, as -Hn4 does in -n; or NULL. Its name begins at *name. */
const struct sbatch_option *option_in_word(enum submitter, const char *word, size_t *name);

#endif
