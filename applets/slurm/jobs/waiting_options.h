/* What a record of `scontrol show job` asks for, as the sbatch options that would ask for it. */
#ifndef SLURM_JOBS_WAITING_OPTIONS_H
#define SLURM_JOBS_WAITING_OPTIONS_H

#include "slurm/client/record.h"
#include "util/text.h"

/* Each is one word, "--name=value" or "--name". --array is not among them. */
struct strings waiting_options(const struct record *);

#endif
