/* What is open to the user: partitions and reservations, under any of their accounts. */
#ifndef CORE_CLUSTER_ACCESS_H
#define CORE_CLUSTER_ACCESS_H

#include "core/cluster/reservation.h"

/* What a job must name to be let in; NULL where its default will do. */
struct access {
	const char *account, *qos;
	const char *refusal; /* NULL if there is a way in */
};

/* Looks at who may use the partition, not at whether it is up. It prefers the user's defaults. */
struct access partition_access(const struct cluster *, const struct partition *);
struct access reservation_access(const struct cluster *, const struct reservation *);

#endif
