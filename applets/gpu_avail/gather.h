/* Reads the cluster, live or from saved output, and counts its GPUs. Exits on a fault. */
#ifndef GPU_AVAIL_GATHER_H
#define GPU_AVAIL_GATHER_H

#include "common.h"
#include "core/gpu/gpu_queue.h"

struct gpu_facts {
	struct strings partitions; /* those to cover; empty for all that are open to the user */
	int64_t now;
	struct gpu_census census;
	struct gpu_queue backlog;
	bool queue_read, queue_whole; /* the second is false if other users' jobs are hidden */
};

void gather_gpu_facts(
    struct session *, const struct strings *partitions, bool with_queue, struct gpu_facts *);

#endif
