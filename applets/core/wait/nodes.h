/* Why the nodes do not take a job now: outages, reservations, other jobs, or the jobs ahead. */
#ifndef CORE_WAIT_NODES_H
#define CORE_WAIT_NODES_H

#include "core/wait/wait.h"

/* `is_behind` says that Slurm has itself found other jobs to come first. */
struct wait wait_for_nodes(
    const struct outlook *, const struct job_part *, const struct known_job *self, bool is_behind);

#endif
