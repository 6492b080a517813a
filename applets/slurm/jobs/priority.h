/* What a job's priority is made of, from sprio, and a user's fair share, from sshare. */
#ifndef SLURM_JOBS_PRIORITY_H
#define SLURM_JOBS_PRIORITY_H

#include <stdint.h>

#include "slurm/client/client.h"

/* A call to run beside others, for all jobs that wait. */
struct process *priority_factors_call(const struct slurm *);
/* Such as "age 120, fair share 4000". NULL if Slurm gives the job none, as under priority/basic. */
const char *priority_factors_of(const struct process *call, uint32_t number);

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
