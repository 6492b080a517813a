/* What is open to the user: partitions and reservations, under any of their accounts. */
#ifndef CORE_CLUSTER_ACCESS_H
#define CORE_CLUSTER_ACCESS_H

#include "core/cluster/cluster.h"

/* What a job must name to be let in; NULL where its default will do. */
struct access {
	const char *account, *qos;
	const char *refusal; /* NULL if there is a way in */
};

struct reservation {
	const char *name;
	int64_t start, end;            /* seconds since the epoch */
	const char *nodes, *partition; /* a host list and a name; either may be NULL */
	struct map cores;      /* by host, an int64_t; a host that is not in it is reserved whole */
	struct gres_list gpus; /* on each host that is not reserved whole */
	struct access_list users, accounts, groups;
	bool magnetic; /* a job need not name it */
};

struct reservations {
	VECTOR(struct reservation);
};

/* Looks at who may use the partition, not at whether it is up. It prefers the user's defaults. */
struct access partition_access(const struct cluster *, const struct partition *);
struct access reservation_access(const struct cluster *, const struct reservation *);

#endif
