/* Each node with what lays claim to it: reservations, running jobs, and promises to waiting ones.
 */
#ifndef CORE_WAIT_NODE_INDEX_H
#define CORE_WAIT_NODE_INDEX_H

#include "core/wait/wait.h"

/* The backfill scheduler keeps whole nodes for a waiting job, from its expected start. */
struct promise {
	const struct known_job *job;
	const struct promise *next;
};

struct node_entry {
	const struct node *node;
	const struct node_claim *claims;
	const struct promise *promises;
	struct strings partitions; /* of the jobs that are seen to run on it */
};

struct node_entries {
	VECTOR(struct node_entry *);
};

struct node_index {
	struct map by_name, by_kind; /* to a node_entry, and to node_entries */
	size_t *first_host;          /* where in `hosts` those of each running job begin */
	struct {
		VECTOR(uint32_t);
	} hosts; /* by their place in the cluster's nodes */
};

/* Takes an outlook that has all but its nodes. */
struct node_index *node_index_make(const struct outlook *);

#endif
