/* Reads what `scontrol -d show` says of the present state of GPU nodes. */
#ifndef SLURM_CLUSTER_GPU_SNAPSHOT_H
#define SLURM_CLUSTER_GPU_SNAPSHOT_H

#include "core/gpu/gpu_count.h"
#include "slurm/client/record.h"

struct snapshot_reader {
	struct gpu_snapshot *snapshot;
	struct map uses;   /* most nodes have the same GresUsed as some other */
	const char *error; /* the first thing that could not be understood */
};

/* Suits live_query.on_node. It passes over a node that has no GPU. */
void snapshot_add_node(const struct record *, const struct node_kind *, void *reader);

#endif
