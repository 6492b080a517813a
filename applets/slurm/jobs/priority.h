/* What a job's priority is made of, from sprio, and a user's fair share, from sshare. */
#ifndef SLURM_JOBS_PRIORITY_H
#define SLURM_JOBS_PRIORITY_H

#include "slurm/client/client.h"
#include "util/map.h"

/*
 * By job number, a text such as "age 120, fair share 4000". A job is missing if Slurm gives it no
 * factors, as under priority/basic; the answer is then whole without them.
 */
struct map priority_factors_read(const struct slurm *, const struct strings *numbers);

struct fair_share {
	const char *account, *partition; /* the second is NULL if it holds in all */
	double factor;                   /* from 0 to 1; NAN if Slurm does not compute it */
};

struct fair_shares {
	VECTOR(struct fair_share);
};

/* A call to run beside others, and then what it told. */
struct process *fair_share_call(const struct slurm *, const char *user);
struct fair_shares fair_shares_of(const struct process *call);

#endif
