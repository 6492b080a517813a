/*
 * Every way in which Slurm's behaviour depends on its version. Versions are written as 2205 for
 * 22.05. Only the sbatch options that a version has are elsewhere: in the table of those options.
 */
#ifndef CORE_CLUSTER_QUIRKS_H
#define CORE_CLUSTER_QUIRKS_H

#include <stdbool.h>

enum quirk {
#define QUIRK(name, from, before) QUIRK_##name,
#include "core/cluster/quirks.def"
#undef QUIRK
};

/* A version of 0, from a site file that gives none, stands for the newest. */
bool has_quirk(int version, enum quirk);

#endif
