/* A node as it stands: its state, and what jobs hold of it. */
#ifndef CORE_CLUSTER_NODE_H
#define CORE_CLUSTER_NODE_H

#include "core/values/gres.h"

struct node_state {
	const char *text;   /* Slurm's words, in lower case: "mixed+drain" */
	const char *outage; /* the word that keeps every job off it: "drain"; or NULL */
	bool reserved;      /* Slurm marks it so, even if it hides the reservation */
	bool planned;       /* it is idle, but promised to a job that waits */
	bool asleep;        /* it is switched on when a job wants it */
};

/* The one reader of Slurm's node states. */
struct node_state node_state_read(const char *);

struct node {
	const char *name;
	const struct node_kind *kind;
	const struct node_state *state;
	const char *reason;        /* the administrator's, for an outage; or NULL */
	const char *owner, *label; /* the user or security label that has it alone, or NULL */
	int64_t cpus_used, memory_used_mb;
	/* Each name and type once. A GPU that is shared out is not left. NULL if it is not known.
	 */
	const struct gres_list *gres_left;
};

struct nodes {
	VECTOR(struct node);
};

/* Why it starts no job, with the administrator's reason; or NULL. */
const char *node_outage(const struct node *);
/*
 * What is left of the first list, with each name and type once. What is taken with no type, or with
 * one that the list lacks, comes off the first types that have enough.
 */
struct gres_list gres_without(const struct gres_list *, const struct gres_list *taken);

#endif
