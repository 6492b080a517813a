/* What queued jobs hold or ask of GPUs. */
#ifndef SLURM_JOBS_GPU_JOBS_H
#define SLURM_JOBS_GPU_JOBS_H

#include "core/gpu/gpu_queue.h"
#include "slurm/jobs/queue.h"

/* Leaves out jobs that are held, or that wait for a time or another job and so not for a GPU. */
const char *gpu_jobs_of_queue(const struct queue *, struct gpu_jobs *);
/* By its time limit; UNLIMITED if it has none, or is suspended. */
int64_t queued_job_latest_end(const struct queued_job *);

#endif
