/* The cluster's name, which stands for PBS's server in job ids and messages. */
#ifndef PBS_JOBS_SERVER_H
#define PBS_JOBS_SERVER_H

#include "slurm/client/client.h"

/* What Slurm's commands need, to reach their cluster. The list ends with NULL. */
extern const char *const pbs_routing_variables[];

/* The name that was kept, without a call to Slurm; or NULL. */
const char *pbs_server_kept(void);
/* Asking costs as much as submitting, so the answer is kept. NULL if Slurm does not tell. */
const char *pbs_server_name(const struct slurm *);

#endif
