/* The jobs that wait. Unless it is given ids, sacct lists only those that could start now. */
#ifndef SEFF_LITE_WAITING_H
#define SEFF_LITE_WAITING_H

#include "slurm/sacct/sacct.h"

/* Asks the controller, and hands each to the reader's on_run. No users means all. */
const char *waiting_read(
    const struct slurm *, const struct strings *users, const struct sacct_reader *);

#endif
