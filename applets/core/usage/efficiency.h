/* How much of what a run held it used. */
#ifndef CORE_USAGE_EFFICIENCY_H
#define CORE_USAGE_EFFICIENCY_H

#include "core/usage/run.h"

enum resource { RESOURCE_CPU, RESOURCE_MEMORY, RESOURCE_GPU, RESOURCE_TIME, RESOURCE_COUNT };

/* Fractions, which may pass 1; NAN where they are not known. */
struct efficiency {
	struct usage usage; /* the run's, less what is only a part of the truth */
	double of[RESOURCE_COUNT];
	double held[RESOURCE_COUNT]; /* in CPU-, MiB- and GPU-seconds; for time, the limit */
	bool first_node_only;        /* it held several nodes, and no step ran on more than one */
};

struct efficiency efficiency_of(const struct run *);

#endif
