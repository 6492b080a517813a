/* Sets of small numbers as Slurm writes them: 0-3,8 or 2-16:2. */
#ifndef CORE_VALUES_RANGES_H
#define CORE_VALUES_RANGES_H

#include <stdbool.h>
#include <stdint.h>

#include "util/arena.h"

struct range {
	int64_t first, last, step; /* the last is in the set too */
};

struct ranges {
	VECTOR(struct range);
};

/* False if the text is not such a set, or is empty. */
bool ranges_parse(const char *, struct ranges *);
/* The nearest member that is no less, or UNLIMITED; the nearest that is no more, or 0. */
int64_t ranges_round_up(const struct ranges *, int64_t);
int64_t ranges_round_down(const struct ranges *, int64_t);

#endif
