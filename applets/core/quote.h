/* The price of an hour of the smallest job of a sort, for price lists. */
#ifndef CORE_QUOTE_H
#define CORE_QUOTE_H

#include "core/access.h"

/* The job gets the partition's defaults for all else. Each may be NULL but the partition. */
struct quote_request {
	const struct partition *partition;
	struct access access;
	const char *gres; /* as for --gres */
};

struct quote {
	const char *pool;    /* NULL if there is no price */
	double hourly;       /* in billing × minutes, with no minimum applied; or NAN */
	const char *refusal; /* why it would not run, or NULL */
};

struct quote quote_job(const struct cluster *, const struct quote_request *);
/* The options that make such a job. */
const char *quote_flags(const struct quote_request *);
/* The argument of --gres for one GPU. A NULL type is any. */
const char *quote_one_gpu(const char *type);

#endif
