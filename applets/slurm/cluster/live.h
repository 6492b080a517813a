/* Reads the running cluster, with a fixed number of calls that start together. */
#ifndef SLURM_CLUSTER_LIVE_H
#define SLURM_CLUSTER_LIVE_H

#include "core/cluster/cluster.h"
#include "slurm/client/client.h"
#include "slurm/client/record.h"

struct calls {
	VECTOR(struct process *);
};

/* The cluster's settings are always read. */
struct live_query {
	bool partitions, nodes, licenses, reservations;
	bool accounts;         /* the user's associations and every QOS, with limits and usage */
	bool qos_factors;      /* only each QOS's factor and flags; accounts includes it */
	bool all_users;        /* with accounts: everybody's associations */
	const char *user;      /* NULL for the caller */
	const char *kept_tres; /* its usage is kept even where it has no limit; or NULL */
	int patience; /* with the controller, for a caller that can do without it; 0 is the usual */

	/* Is shown each node as it is read, for what only its record tells. */
	void (*on_node)(const struct record *, const struct node *, void *context);
	void *context;
	struct calls also; /* the caller's own, to run side by side; it checks their results */
};

/*
 * Returns an error text if the controller gave no usable answer. What only the accounts lack is no
 * error: it is told in their usage_error and database_error.
 */
const char *live_read(
    const struct slurm *, const struct live_query *, struct cluster *, bool *no_slurm);

#endif
