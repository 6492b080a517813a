/* The report on one run: the lines of Slurm's seff, then ours. */
#ifndef SEFF_LITE_SINGLE_H
#define SEFF_LITE_SINGLE_H

#include "common.h"
#include "core/usage/run_cost.h"
#include "slurm/jobs/job_ending.h"

void single_print(
    const struct session *, const struct pricing *, const struct run *, enum log_quoting);

#endif
