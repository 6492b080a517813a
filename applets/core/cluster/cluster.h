/* A cluster as placement and pricing see it, whether it was read from Slurm or from a site file. */
#ifndef CORE_CLUSTER_CLUSTER_H
#define CORE_CLUSTER_CLUSTER_H

#include "core/cluster/account.h"
#include "core/cluster/node.h"
#include "core/cluster/quirks.h"

/* Nodes that are alike in all of this are one kind, so that work does not grow with their count. */
struct node_kind {
	const char *name;
	int64_t count;
	int64_t out_of_service; /* how many of them are down or draining */
	int64_t cpus;           /* that jobs can have */
	int64_t sockets, threads_per_core;
	int64_t memory_mb, tmp_mb;
	struct strings features;
	struct gres_list gres;
	struct strings hosts; /* may be empty in a site file */
	const char *pool;     /* NULL for the partition's */
};

struct node_kinds {
	VECTOR(struct node_kind *);
};

/* Each is UNSET where it is not set. Memory is in MiB. */
struct job_defaults {
	int64_t mem_per_cpu, mem_per_node, mem_per_gpu, cpus_per_gpu;
	int64_t max_mem_per_cpu, max_mem_per_node;
};

/* The least that a job is given of a node. */
enum allocation_unit {
	ALLOCATE_INHERIT,
	ALLOCATE_CPU,
	ALLOCATE_CORE,
	ALLOCATE_SOCKET,
	ALLOCATE_NODE
};

struct access_list {
	struct strings allowed; /* empty allows all */
	struct strings denied;
};

struct partition {
	const char *name;
	struct node_kinds kinds;
	struct strings kind_names; /* as a site file gives them */
	int64_t stated_nodes;      /* Slurm's count, which includes those that it does not show */
	const char *state;         /* NULL when it is up */
	const char *alternate;     /* takes its jobs while it takes none; or NULL */
	const char *submit_hosts;  /* a host list of the only ones that may submit; or NULL */
	int64_t priority_tier;
	bool shares_cpus; /* several jobs run on each, so none waits for one */
	bool hidden, exclusive, root_only, needs_reservation;
	enum allocation_unit allocation_unit;
	struct access_list accounts, qos_access, groups;
	const char *qos; /* whose limits it takes, or NULL */

	int64_t default_minutes; /* UNSET, or UNLIMITED, or a time */
	int64_t max_minutes, min_nodes, max_nodes, max_running_jobs; /* UNLIMITED for none */
	int64_t max_cpus_per_node, max_cpus_per_socket, max_tasks_per_node;
	struct size_steps max_minutes_by_nodes; /* up to that many nodes; none beyond the last */
	struct job_defaults defaults;
	struct gres_list default_gres; /* on each node of a job that asks for no GPU */

	struct tariff tariff;       /* what the site charges */
	struct tariff slurm_tariff; /* what Slurm counts against its limits */
};

enum enforcement { ENFORCE_NO, ENFORCE_ANY, ENFORCE_ALL };

enum cluster_source { FROM_FILES, FROM_SLURM }; /* the files are a site's, or saved output */

struct cluster {
	const char *name;
	const char *controller; /* its address, which tells two clusters of one name apart */
	int version;            /* 2205 for 22.05; 0 if it is not known */
	enum cluster_source source;

	enum allocation_unit allocation_unit;
	bool allocates_memory, one_task_per_core;
	bool packs_sockets; /* CR_CORE_DEFAULT_DIST_BLOCK: tasks fill one socket before the next */
	bool shares_span_gpus; /* else a job's shards on a node all come from one GPU */
	bool allows_core_spec; /* else --core-spec and --thread-spec are ignored */
	enum combine combine;
	enum enforcement partition_limits; /* whether sbatch refuses a job that is over them */
	struct job_defaults defaults;
	int64_t max_array_size, max_array_tasks, max_tasks_per_node;
	struct strings tracked_tres;
	struct tres licenses, free_licenses;
	bool licenses_known;
	const struct reservations *reservations;  /* NULL unless they were read */
	const char *submit_plugins, *cli_filters; /* lists of names; NULL if there is none */
	struct strings private_data;
	bool backfills; /* a short job may pass those ahead of it */
	bool preempts;  /* some jobs may push others off their nodes */

	struct node_kinds kinds;
	struct nodes nodes;    /* none in a site file */
	const char *use_error; /* why what is in use of them is not known, or NULL */
	struct {
		VECTOR(struct partition);
	} partitions;
	const char *default_partition;
	struct accounts accounts;
	struct strings user_groups; /* read only if a partition or a reservation asks for them */
	const char *slurm_user;     /* SlurmUser, as "name(uid)": admitted wherever root is */
	bool user_is_root, caller_is_root; /* they differ when we ask about another user */
	const char *submit_host;           /* this machine's short name, or NULL */
};

static inline bool
cluster_is_from_slurm(const struct cluster *cluster)
{
	return cluster->source == FROM_SLURM;
}

/* What a complete description lacks does not exist. A file may just leave it out. */
static inline bool
cluster_is_complete(const struct cluster *cluster)
{
	return cluster_is_from_slurm(cluster);
}

/* Whether what jobs hold and have spent is known. */
static inline bool
cluster_knows_use(const struct cluster *cluster)
{
	return cluster_is_from_slurm(cluster);
}

/* Slurm minds the letter case of names, but those in a config have lost theirs. */
static inline bool
cluster_ignores_case(const struct cluster *cluster)
{
	return cluster->source == FROM_FILES;
}

/* A site file lists only the limits, and the rights to a QOS, that hold. */
static inline bool
cluster_enforces_limits(const struct cluster *cluster)
{
	return cluster->source == FROM_FILES || cluster->accounts.enforce_limits;
}

static inline bool
cluster_enforces_qos(const struct cluster *cluster)
{
	return cluster->source == FROM_FILES || cluster->accounts.enforce_qos;
}

void cluster_init(struct cluster *);
struct node_kind *cluster_add_kind(struct cluster *, const char *name);
/* The CPUs, memory and GPUs of one node, and the node itself. */
struct tres node_kind_tres(const struct node_kind *);
/* The address holds until the next partition is added. */
struct partition *cluster_add_partition(struct cluster *, const char *name);
/* Prefers the exact name, but takes any letter case, since a config's names have lost theirs. */
struct partition *cluster_find_partition(const struct cluster *, const char *name);
struct strings cluster_partition_names(const struct cluster *);
/* NULL if there is such a partition; else an error text that lists those there are. */
const char *cluster_check_partition(const struct cluster *, const char *name);
/* The kind that the named node is of, or NULL. It looks at every node. */
const struct node_kind *cluster_find_host(const struct cluster *, const char *host);

/* Whether Slurm hides that from the user: "jobs", "usage", "reservations", "nodes". */
bool cluster_hides(const struct cluster *, const char *what);
/* Whether another user, or a security label that is not the user's, has the node alone. */
bool node_is_kept_for_others(const struct cluster *, const struct node *);

/* How many nodes it is known to have. */
int64_t partition_node_count(const struct partition *);
/* The partition's defaults, with the cluster's where it has none. */
struct job_defaults partition_defaults(const struct cluster *, const struct partition *);
bool partition_gives_whole_nodes(const struct cluster *, const struct partition *);
/* Why the user may not submit there, or NULL. A NULL account or QOS is not checked. */
const char *partition_refusal(
    const struct cluster *, const struct partition *, const char *account, const char *qos);

#endif
