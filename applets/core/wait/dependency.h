/* Follows a job's dependencies to the job at their root. */
#ifndef CORE_WAIT_DEPENDENCY_H
#define CORE_WAIT_DEPENDENCY_H

#include "core/wait/wait.h"

/* Fills in the outlook's fates. */
void dependencies_follow(struct outlook *);
/* Without the queue, it knows only what Slurm has marked in the dependency itself. */
struct wait wait_for_dependency(const struct outlook *, const struct waiter *);

#endif
