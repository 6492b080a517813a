/* Asks sacctmgr, or the cache of its answers, for what the controller does not show. */
#ifndef SLURM_CLUSTER_DATABASE_H
#define SLURM_CLUSTER_DATABASE_H

#include "core/cluster/cluster.h"
#include "slurm/client/client.h"

/* Each includes those before it. */
enum database_scope {
	DATABASE_QOS,
	DATABASE_USER,     /* the user's associations */
	DATABASE_ACCOUNTS, /* every account's own */
};

/*
 * Completes the cluster's accounts, which the controller has been asked for already. A failure is
 * told in their database_error, and leaves the factors that it hides NAN.
 */
void database_read(const struct slurm *, enum database_scope, struct cluster *);

#endif
