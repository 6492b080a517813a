/* What a job holds. A finished job is an allocation and a duration. */
#ifndef CORE_BILLING_ALLOCATION_H
#define CORE_BILLING_ALLOCATION_H

#include "core/cluster/cluster.h"

/* Nodes of one kind that each hold the same. */
struct node_use {
	const struct node_kind *kind; /* NULL if it is not known */
	int64_t count;
	struct tres total; /* over all of them, `node` included */
};

struct allocation {
	VECTOR(struct node_use);
	struct tres shared;  /* what is on no node: licences, and a recorded `billing` */
	bool billed_by_site; /* that `billing` comes from the site's own tariff */
};

struct tres allocation_total(const struct allocation *);
int64_t allocation_nodes(const struct allocation *);
/* From a job's AllocTRES. The kind may be NULL, unless the tariff charges for shares of nodes. */
struct allocation allocation_from_tres(const struct tres *, const struct node_kind *);

#endif
