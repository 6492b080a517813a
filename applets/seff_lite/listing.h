/* The tables: a row for each run with totals, or a row for each group by its waste. */
#ifndef SEFF_LITE_LISTING_H
#define SEFF_LITE_LISTING_H

#include "common.h"
#include "core/usage/totals.h"
#include "seff_lite/sorter.h"

enum grouping { GROUP_NONE, GROUP_USER, GROUP_ACCOUNT, GROUP_NAME, GROUP_PARTITION };

/* Pools do not convert, so a group has one of these for each. */
struct group {
	const char *name, *pool;
	struct unit unit;
	struct totals totals;
	struct group *other_pool;
};

struct groups {
	VECTOR(struct group *);
	struct map by_name;
};

struct listing {
	const struct session *session;
	const struct pricing *pricing;
	enum grouping grouping;
	struct table table;
	size_t column_count;
	struct sorter sorter;
	bool open;
	struct groups groups, totals;
	struct arena kept;
};

/* Exits on an unknown column or grouping; the grouping and the order may be NULL. It prints nothing
 * yet. */
void listing_init(struct listing *, const struct session *, const struct pricing *,
    const char *group_by, const char *order);
/* It keeps nothing in the current arena. */
void listing_add(struct listing *, const struct run *, const struct efficiency *);
void listing_finish(struct listing *);
/* Drops the rows unprinted. */
void listing_release(struct listing *);

#endif
