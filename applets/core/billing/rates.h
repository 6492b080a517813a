/* A partition's price list: what an hour of each thing costs, and the terms that go with it. */
#ifndef CORE_BILLING_RATES_H
#define CORE_BILLING_RATES_H

#include "core/cluster/cluster.h"

struct rate {
	const char *item; /* cpu, mem_gib, node, gpu, tmp_gib, or the name of another resource */
	const char *name; /* a GPU's type, or the first kind of node that it holds for; or NULL */
	const char *pool;
	double hourly; /* in billing × minutes, of that thing alone, under a QOS of factor 1 */
};

struct rates {
	VECTOR(struct rate);
};

struct units;

struct rates rates_of(const struct cluster *, const struct partition *);
/* How the rates add up to a bill, in words. */
struct strings rates_terms(const struct cluster *, const struct partition *, const struct units *);
/* The minimums of a rule, in words. */
struct strings rates_minimums(const struct charge_rule *, const char *pool, const struct units *);

#endif
