/* What a component says of nodes by name, feature and reservation. */
#ifndef CORE_PLACEMENT_NODE_FILTER_H
#define CORE_PLACEMENT_NODE_FILTER_H

#include "core/cluster/access.h"
#include "core/placement/resolved_request.h"
#include "core/values/constraint.h"

struct node_filter {
	struct constraint constraint;
	const struct reservation *reservation; /* NULL if it names none, or they are not known */
	struct map listed, excluded, reserved; /* by host name */
	int64_t required_nodes;                /* 0 if the list is only one to choose from */
};

/* False, with an error, if a name or a feature is wrong. */
bool filter_read(
    const struct cluster *, const struct component *, struct node_filter *, struct findings *);

#endif
