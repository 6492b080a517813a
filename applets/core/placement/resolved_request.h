/* A component as the controller sees it: with defaults filled in and options reconciled. */
#ifndef CORE_PLACEMENT_RESOLVED_REQUEST_H
#define CORE_PLACEMENT_RESOLVED_REQUEST_H

#include "core/cluster/cluster.h"
#include "core/placement/request.h"
#include "core/values/ranges.h"

#define GRES_WANT_LIMIT 8

/* A value that the job was given because it named none, or that Slurm changes. */
struct assumption {
	const char *what, *value, *source;
};

struct assumptions {
	VECTOR(struct assumption);
};

/* Each count is 0 where it is not asked for. */
struct gres_want {
	const char *name, *type;
	int64_t per_node, per_task, per_job;
	const struct setting *cause;
};

/* Counts are 0 where they are not set, unless a comment says otherwise. */
struct resolved_request {
	const struct cluster *cluster;
	const struct partition *partition;
	const struct component *component;

	int64_t min_nodes, max_nodes; /* at least 1, and perhaps UNLIMITED */
	struct ranges node_counts;    /* the only ones allowed, if --nodes lists them */
	bool takes_most_nodes;
	int64_t tasks, tasks_per_node, tasks_per_socket, tasks_per_core;
	int64_t cpus_per_task; /* at least 1 */
	bool cpus_per_task_given;
	int64_t min_cpus, min_cpus_per_node, cpus_per_gpu;
	int64_t sockets_per_node, cores_per_socket, threads_per_core;

	/* In MiB. With none of the three, the job has all of each node's. Per GPU counts first. */
	int64_t mem_per_node, mem_per_cpu, mem_per_gpu;
	int64_t default_mem_per_gpu; /* it limits the GPUs on a node even when it is not used */

	enum allocation_unit allocation_unit;
	bool exclusive, overcommit, packs_sockets;
	bool binds_to_gpus; /* its CPUs must be on the sockets of its GPUs */
	bool cpus_added;    /* by MaxMemPerCPU */
	struct gres_want wants[GRES_WANT_LIMIT];
	size_t want_count;
	struct tres licenses;
	struct assumptions assumptions;
};

/*
 * Fills in a request whose first three members are set, given how many nodes --nodelist names and
 * how many --constraint counts. An error among the findings means that Slurm
 * would refuse the job; false, that it cannot be placed even so.
 */
bool resolve_request(
    struct resolved_request *, int64_t listed_nodes, int64_t counted_nodes, struct findings *);
void assume(struct assumptions *, const char *what, const char *value, const char *source);

/*
 * The time limit that --deadline leaves of that many minutes, which are open if nothing but a
 * maximum gave them. Adds an error if the job cannot end in time even if it starts at once.
 */
int64_t minutes_before_deadline(
    const struct component *, int64_t minutes, bool is_open, struct findings *);

/* The parts of resolve_request. */
void check_options(const struct resolved_request *, struct findings *);
bool check_min_cpus(const struct resolved_request *, struct findings *);
bool resolve_gres(struct resolved_request *, struct findings *);
bool resolve_memory(struct resolved_request *, struct findings *);
bool resolve_licenses(struct resolved_request *, struct findings *);

static inline bool
is_gpu(const struct gres_want *want)
{
	return text_equal_nocase(want->name, "gpu");
}

/* Shards and MPS are shares of a GPU. */
static inline bool
is_gpu_share(const char *gres)
{
	return text_list_has("shard,mps", gres);
}

bool asks_for_gpus(const struct resolved_request *);

#endif
