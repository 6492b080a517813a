/* What queued jobs hold or ask of GPUs. */
#ifndef SLURM_JOBS_GPU_JOBS_H
#define SLURM_JOBS_GPU_JOBS_H

#include "core/gpu/gpu_queue.h"
#include "slurm/jobs/queue.h"

/* The one count of a job's GPUs, over all its nodes. Returns an error text. */
const char *queued_job_gpus(const struct queued_job *, struct gres_list *);
/* By its time limit; UNLIMITED if it has none, or is suspended. */
int64_t queued_job_latest_end(const struct queued_job *);

struct gpu_jobs_reader {
	struct gpu_jobs jobs;
	struct map waiting; /* jobs that wait for the same are one, with more copies */
	const char *error;
};

/*
 * A queued_job_handler, whose context is such a reader. It leaves out jobs that are held, or that
 * wait for a time or another job and so not for a GPU.
 */
void gpu_jobs_add(const struct queued_job *, void *reader);

#endif
