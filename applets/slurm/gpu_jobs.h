/* What queued jobs hold or ask of GPUs. */
#ifndef SLURM_GPU_JOBS_H
#define SLURM_GPU_JOBS_H

#include "core/gpu_demand.h"
#include "slurm/queue.h"

/* Leaves out jobs that are held, or that wait for a time or another job and so not for a GPU. */
const char *gpu_jobs_of_queue(const struct queue *, struct gpu_jobs *);

#endif
