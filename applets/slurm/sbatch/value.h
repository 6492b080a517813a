/* Stores one option's value in a component. */
#ifndef SLURM_SBATCH_VALUE_H
#define SLURM_SBATCH_VALUE_H

#include "slurm/sbatch/options.h"

/* The origin gives the place or variable. The value may be NULL. False on a bad one. */
bool sbatch_store(struct component *, const struct sbatch_option *, const char *value,
    const struct setting *origin, struct findings *);

#endif
