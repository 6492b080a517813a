/*
 * Which GPUs a short job of the user's could have now, and what keeps it from the others.
 *
 * For each node, find the partitions that lead to it and are open to the user. Take off what jobs
 * and other people's reservations hold. Count how many of the smallest jobs fit in what is left: no
 * more GPUs than that can be had. Idle GPUs beyond it are stranded.
 *
 * Example: a node has 4 GPUs and 32 CPUs, and a job holds 1 GPU and 30 CPUs. Two jobs of one CPU
 * fit, so 1 GPU is used, 2 are free and 1 is stranded. If the node were drained, 3 would be
 * unavailable.
 */
#ifndef CORE_GPU_GPU_COUNT_H
#define CORE_GPU_GPU_COUNT_H

#include "core/cluster/access.h"

#define UNTYPED_GPU "gpu"
/* A reservation that begins within this time already keeps a short job off its nodes. */
#define SHORT_JOB_SECONDS 300

/* The first is the sum of the others. */
struct gpu_counts {
	int64_t total, used, unavailable, stranded, free;
};

/* A partition, as the user can get into it. */
struct gpu_route {
	const struct partition *partition;
	struct access access;
};

struct gpu_routes {
	VECTOR(const struct gpu_route *);
};

/* What is left on a node for the user, whatever the type of GPU. */
struct gpu_room {
	const struct node *node;
	struct gpu_routes covered;
	struct gpu_routes routes; /* those open to the user by which the most can be had */
	const struct reservation *reservation; /* the user's own that holds the node, or NULL */
	const struct gres_list *reserved_gpus; /* for others, or NULL */
	const char *closed;                    /* why nothing can be had there, or NULL */
	const char *partly_closed;             /* why some of it cannot, or NULL */
	const char *shortage;                  /* what would run out first */
	int64_t cpus, memory_mb;
	int64_t open_cpus;             /* those of the CPUs that others have not reserved */
	int64_t jobs, jobs_unreserved; /* of the least size; the second, if no core were reserved */
	int64_t free;                  /* of all types together */
	struct strings used_types, stranded_types;
};

/* The GPUs of one type on one node. */
struct gpu_stock {
	const struct gpu_room *room;
	struct gpu_counts counts;
	const char *hindrance; /* why some are unavailable or stranded, or NULL */
};

struct gpu_type {
	const char *name;
	struct gpu_counts counts;
	int64_t free_by_reservation; /* those of the free that a job gets only by naming one */
	struct strings reservations; /* that those are in */
	struct {
		VECTOR(struct gpu_stock);
	} stocks;    /* in the order of the nodes */
	size_t best; /* the stock with the most free */
};

struct gpu_census {
	VECTOR(struct gpu_type *); /* by name */
	struct map types;          /* by lower-case name */
	struct map rooms;          /* by node name */
};

/* With no partitions named, it covers all that are open to the user. */
struct gpu_census gpu_count(const struct cluster *, const struct strings *partitions, int64_t now);
/* How many of the wanted type, or with NULL of all types, are free on the node of that stock. */
int64_t gpu_stock_free(const struct gpu_type *, const struct gpu_stock *, const char *wanted);
/* In any letter case. */
struct gpu_type *gpu_find_type(const struct gpu_census *, const char *name);

#endif
