/* How to get one GPU of a type, and what an hour of it costs. */
#ifndef CORE_GPU_GPU_QUOTE_H
#define CORE_GPU_GPU_QUOTE_H

#include "core/gpu/gpu_count.h"

struct gpu_quote {
	const char *flags; /* for sbatch; NULL if no partition is open */
	const char *pool;  /* NULL if there is no price */
	double hourly; /* of such a job, in billing × minutes, with no minimum applied; or NAN */
};

/* In the cheapest partition of the node that has the most free. */
struct gpu_quote gpu_quote(const struct cluster *, const struct gpu_type *);

#endif
