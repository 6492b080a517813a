/* Reservations: whom they let in, and what they hold of each node. */
#ifndef CORE_CLUSTER_RESERVATION_H
#define CORE_CLUSTER_RESERVATION_H

#include "core/cluster/cluster.h"

struct reservation {
	const char *name;
	int64_t start, end;            /* seconds since the epoch */
	const char *nodes, *partition; /* a host list and a name; either may be NULL */
	struct map cores;      /* by host, an int64_t; a host that is not in it is reserved whole */
	struct gres_list gpus; /* on each host that is not reserved whole */
	struct gres_list licenses; /* which Slurm lists in the same form */
	struct access_list users, accounts, groups, qos, partitions;
	bool magnetic;    /* a job need not name it */
	bool maintenance; /* it is flagged so */
	bool flexible;    /* its jobs may run before it, after it and on other nodes */
	bool floating;    /* its start moves with the clock, so no job can use it */
};

struct reservations {
	VECTOR(struct reservation);
};

/* The reservations that hold one node, as a list. */
struct node_claim {
	const struct reservation *reservation;
	const struct node_claim *next;
};

/* NULL if there is none of that name, or reservations were not read. */
const struct reservation *cluster_find_reservation(const struct cluster *, const char *name);
/* Why it is closed to such a job of the user's, or NULL. A NULL QOS or partition is not checked. */
const char *reservation_refusal(const struct cluster *, const struct reservation *,
    const char *account, const char *qos, const char *partition);
/* Whether it is in force at some time in the next so many seconds, which may be UNLIMITED. */
bool reservation_is_within(const struct reservation *, int64_t now, int64_t seconds);
int64_t reservation_cpus_on(const struct reservation *, const struct node *);
/* A node_claim for the name of each host that has one now or later. */
struct map node_claims(const struct cluster *, int64_t now);

#endif
