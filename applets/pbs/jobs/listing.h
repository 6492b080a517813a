/* Goes through the whole queue with only one job, or one array, in memory at a time. */
#ifndef PBS_JOBS_LISTING_H
#define PBS_JOBS_LISTING_H

#include "pbs/jobs/lookup.h"

/* The job, and whatever the handler allocates, are gone after the call. */
typedef void pbs_queued_handler(const struct pbs_queued *, void *context);

struct pbs_listing {
	struct queue_query query;
	bool needs_members;            /* each with its own state */
	const struct pbs_lookup *past; /* jobs from the accounting, to go among them; or NULL */
	pbs_queued_handler *handler;
	void *context;
};

/* Hands on the jobs by number. Returns an error text, which may come after some of them. */
const char *pbs_list(const struct slurm *, const struct pbs_listing *);

#endif
