/* How a user makes a change to a job that waits, without losing its place in line. */
#ifndef SLURM_JOBS_JOB_UPDATE_H
#define SLURM_JOBS_JOB_UPDATE_H

#include "core/wait/remedy.h"

/* The settings for `scontrol update job`; NULL if it cannot be trusted to make that change. */
const char *job_update_settings(const struct remedy *);

#endif
