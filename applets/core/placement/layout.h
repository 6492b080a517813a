/* Spreads a job over the nodes that were chosen for it. */
#ifndef CORE_PLACEMENT_LAYOUT_H
#define CORE_PLACEMENT_LAYOUT_H

#include "core/billing/allocation.h"
#include "core/placement/node_fit.h"

struct pick {
	const struct node_fit *fit;
	int64_t nodes;
};

struct picks {
	VECTOR(struct pick);
};

/* How to settle what the job leaves open: the type of a GPU, and how tasks fall on cores. */
enum leaning {
	LEAN_USUAL, /* the most expensive type; tasks as on an idle cluster */
	LEAN_CHEAP,
	LEAN_COSTLY,
};

/* The tasks that the nodes must have room for between them. */
int64_t layout_tasks_needed(const struct resolved_request *);
struct allocation layout_allocate(
    const struct resolved_request *, const struct picks *, enum leaning);

#endif
