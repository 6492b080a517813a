/* How to ask for GPUs of a type, what they cost, and whether such a job would start. */
#ifndef CORE_GPU_GPU_QUOTE_H
#define CORE_GPU_GPU_QUOTE_H

#include "core/gpu/gpu_count.h"
#include "core/wait/wait.h"

struct gpu_quote {
	const char *flags;   /* for sbatch; NULL if no such job would run */
	const char *refusal; /* why none would, if a partition is open */
	const char *pool;    /* NULL if there is no price */
	double hourly; /* of such a job, in billing × minutes, with no minimum applied; or NAN */
};

/* For one GPU, in the cheapest partition of the node that has the most free. */
struct gpu_quote gpu_quote(const struct cluster *, const struct units *, const struct gpu_type *);
/*
 * Why a job that asks for so many on one node, and for nothing else, would not start now; or NULL.
 * The type is NULL for any. Some node of the census must have that many free.
 */
const char *gpu_need_obstacle(
    const struct outlook *, const struct gpu_census *, const char *type, int64_t count);

#endif
