/* Who holds the GPUs, who waits for them, and when the next comes free. */
#ifndef CORE_GPU_GPU_QUEUE_H
#define CORE_GPU_GPU_QUEUE_H

#include "core/gpu/gpu_count.h"

struct gpu_job {
	const char *user;
	struct gres_list gpus; /* over all its nodes; a job with none may still strand some */
	bool waiting;
	struct strings partitions; /* that it waits in */
	int64_t copies;            /* the tasks of an array that wait as one */
	struct strings hosts;      /* that it runs on */
	int64_t end;               /* by its time limit, in seconds since the epoch; or UNLIMITED */
};

struct gpu_jobs {
	VECTOR(struct gpu_job);
};

struct type_queue {
	int64_t waiting;     /* GPUs asked for that can only be of this type */
	int64_t waiting_any; /* those that can be of this type or of another */
	int64_t next_free;   /* seconds since the epoch, or UNLIMITED */
};

struct gpu_holder {
	const char *user; /* NULL for what is in use by no job that can be seen */
	const char *type; /* NULL where it may be any of several */
	int64_t used, jobs, waiting;
};

struct gpu_queue {
	struct map types; /* a type_demand for the name of each type in the census */
	struct {
		VECTOR(struct gpu_holder *);
	} holders; /* who has most comes first */
};

/* Leaves out what runs or waits outside the nodes and partitions of the census. */
struct gpu_queue gpu_queue(const struct gpu_census *, const struct gpu_jobs *);

#endif
