/* A node as pbsnodes shows it: the cluster's node, what else its record tells, and its jobs. */
#ifndef PBSNODES_HOST_H
#define PBSNODES_HOST_H

#include "pbs/layout/attribute.h"
#include "qcommon.h"

struct tenant {
	struct pbs_job_id id;
	int64_t cpus; /* 1 if it is not known how the job's CPUs are spread */
	bool is_suspended;
};

struct host {
	const struct node *node;
	const char *address, *system, *load, *partitions, *comment;
	int64_t all_cpus, free_memory_mb, last_used;
	struct {
		VECTOR(struct tenant);
	} tenants;
};

struct hosts {
	VECTOR(struct host *);
	struct map by_name;
};

/* Exits if Slurm does not answer. */
void hosts_read(struct q_session *, bool with_jobs, struct hosts *);

/* PBS's words, with commas between them: free, job-busy, down,offline. */
const char *host_state(const struct host *, enum pbs_dialect);
/* The administrator's, or NULL. */
const char *host_comment(const struct host *);
int64_t host_gpus(const struct host *);
/* UNSET if it is not known. */
int64_t host_free_gpus(const struct host *);

#endif
