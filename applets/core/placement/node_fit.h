/* What each kind of node can give to one job, and why a kind can give it nothing. */
#ifndef CORE_PLACEMENT_NODE_FIT_H
#define CORE_PLACEMENT_NODE_FIT_H

#include "core/placement/resolved_request.h"

struct node_fit {
	const struct node_kind *kind;
	int64_t available; /* nodes */
	int64_t working;   /* of those, at most so many are not down */
	int64_t required;  /* of those, the ones that --nodelist names */

	/* On one node */
	int64_t threads; /* of each core that the job uses */
	int64_t sockets; /* that it may run on */
	int64_t cpus;    /* that it can use, as far as memory reaches */
	int64_t tasks;
	int64_t gres[GRES_WANT_LIMIT];

	double rate; /* of one node with the least on it, for ranking */
};

struct node_fits {
	VECTOR(struct node_fit);
};

/* In the order in which they are tried, so that the highest tells best why a job does not fit. */
enum lack { LACK_NOTHING, LACK_DISK, LACK_GRES, LACK_LAYOUT, LACK_CPUS, LACK_MEMORY };

struct shortfall {
	enum lack lack;
	const struct setting *cause;
	const char *what; /* "CPUs", "gpu:a100" */
	int64_t needed, had;
};

/* Fills in what a node of the fit's kind can give, or says what it lacks. */
struct shortfall fit_measure(const struct resolved_request *, struct node_fit *);
const char *shortfall_describe(const struct resolved_request *, const struct shortfall *);

/* The least of a want that each of the job's nodes holds. */
int64_t want_on_each_node(const struct resolved_request *, const struct gres_want *);
/* Slurm leaves a job with GRES no more CPUs on a node than its tasks or its GPUs there need. */
int64_t fit_most_cpus(const struct resolved_request *, const struct node_fit *);
/* The CPUs that Slurm hands over, and bills, when the job uses that many on a node. */
int64_t fit_billed_cpus(const struct resolved_request *, const struct node_fit *, int64_t used);
int64_t fit_memory(
    const struct resolved_request *, const struct node_fit *, int64_t billed_cpus, int64_t gpus);

#endif
