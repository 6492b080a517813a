/* --queued: prices the jobs that wait, each as job_estimate --queued would. */
#ifndef GET_BALANCE_QUEUED_H
#define GET_BALANCE_QUEUED_H

#include "common.h"
#include "core/billing/backlog.h"

/*
 * One call, for every job that waits. The session's cluster must have its nodes. Exits if Slurm
 * does not answer.
 */
const struct backlog *backlog_read(const struct session *);

#endif
