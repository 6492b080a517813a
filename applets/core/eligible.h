/* Which of a partition's nodes a job could use, by name, feature and size. */
#ifndef CORE_ELIGIBLE_H
#define CORE_ELIGIBLE_H

#include "core/access.h"
#include "core/constraint.h"
#include "core/offer.h"

/* What a component says of nodes by name, feature and reservation. */
struct node_filter {
	struct constraint constraint;
	const struct reservation *reservation; /* NULL if it names none, or they are not known */
	struct map listed, excluded, reserved; /* by host name */
	int64_t required_nodes;                /* 0 if the list is only one to choose from */
};

/* False, with an error, if a name or a feature is wrong. */
bool filter_read(
    const struct cluster *, const struct component *, struct node_filter *, struct findings *);
/* The kinds that can hold their part of the job. False, with the reason, if there is none. */
bool eligible_offers(
    const struct demand *, const struct node_filter *, struct offers *, struct findings *);

#endif
