/* The one place where a cost is worked out. */
#ifndef CORE_BILLING_PRICE_H
#define CORE_BILLING_PRICE_H

#include "core/billing/allocation.h"

struct price_term {
	const char *tres;
	double count, weight, value;
	bool counted; /* false if a larger term took its place */
};

/* What one pool is charged. */
struct charge {
	const char *pool;
	struct {
		VECTOR(struct price_term);
	} terms;
	double rate;    /* a minute, rounded but before factors: what Slurm calls billing */
	double factor;  /* the tariff's, its factor for the job's size, and the QOS's, together */
	double minutes; /* those charged, which a minimum may make more than those run */
	double amount;  /* in billing × minutes; NAN if it cannot be known */
	bool raised_to_minimum;
};

/* Pools do not convert, so a price is a list. The first charge is the headline. */
struct price {
	VECTOR(struct charge);
};

/*
 * The QOS may be NULL. A recorded billing in the allocation is the rate, unless the tariff has its
 * own. There is always at least one charge.
 */
struct price price(
    const struct tariff *, const struct qos *, const struct allocation *, double minutes);
/* Adds pool to pool. Terms are not kept. */
void price_add(struct price *sum, const struct price *, double times);
/* Over all pools: good for ranking, and for a price in one pool. */
double price_amount(const struct price *);
double price_rate(const struct price *);
/* Adds to each way of combining how far it is from the `billing` that Slurm gave those resources.
 */
void combine_weigh(
    double misfits[static COMBINE_COUNT], const struct tres *weights, const struct tres *billed);
/* Whether more of the resource ("cpu", "mem", "gres/gpu") can cost more under the tariff. */
bool tariff_charges_for(const struct tariff *, const char *tres);

#endif
