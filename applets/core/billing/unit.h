/* The units that costs and balances are shown in. */
#ifndef CORE_BILLING_UNIT_H
#define CORE_BILLING_UNIT_H

#include "util/text.h"

#define BASE_UNIT "slurm-billing-units"
/* The time that jobs run, whatever they hold. */
#define WALL_POOL "wall"

struct unit {
	const char *name;
	bool lost_capitals; /* as a section's name does; it is then shown as the user spells it */
	double size;      /* one of it, in billing × minutes (or minutes of its pool's resource) */
	const char *pool; /* the only pool that it expresses; NULL for all that count billing */
	/* The config may give the size as a price of another unit instead. A price has one pool. */
	double price;
	const char *per;
};

struct units {
	VECTOR(struct unit);
	const char *site_default; /* NULL for BASE_UNIT */
	const char *main_pool;    /* the one that [site] names, or NULL */
	const char *chosen;       /* by --units, or NULL */
};

/* The built-in ones. */
void units_init(struct units *);
struct unit *units_find(const struct units *, const char *name);
struct strings units_names(const struct units *);
/*
 * The unit to show a pool in: the chosen one if it can express the pool, else the pool's own. A
 * pool is a tariff's, or the name of a TRES that Slurm limits: "billing", "cpu", "gres/gpu".
 */
struct unit unit_for_pool(const struct units *, const char *pool);
/* "12.5 credits", for a message. */
const char *units_describe(const struct units *, const char *pool, double amount);

#endif
