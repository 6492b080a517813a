/*
 * Why a job waits or would wait. The job check tells what would keep it from ever starting; this
 * adds what keeps it now, in the order in which Slurm looks: a hold, a dependency, a start time,
 * limits that other jobs fill, licences, and then nodes.
 */
#ifndef CORE_WAIT_WAIT_H
#define CORE_WAIT_WAIT_H

#include "core/estimate/check.h"
#include "core/wait/known_jobs.h"

/* So many of the jobs in the way are named. */
#define BLOCKER_LIMIT 20

/* The cluster at one moment. */
struct outlook {
	const struct cluster *cluster;
	const struct units *units;
	const struct known_jobs *jobs; /* NULL if the queue was not read */
	int64_t now;
	const struct node_index *nodes;
	struct map fates; /* of the dependencies of jobs in the queue */
};

/* A job that has been through job_check. */
struct waiter {
	const struct request *request;
	const struct estimate *estimate;
	const struct known_job *self; /* NULL unless it is in the queue, and the queue was read */
	const char *reason;           /* Slurm's, or NULL */
	const char *name;             /* or NULL */
	const char *dependency;       /* or NULL */
	int64_t begin;                /* or UNSET */
	bool is_held;
};

struct wait {
	const char *summary; /* one clause; NULL if nothing is in the job's way */
	enum cause cause;
	bool for_ever;
	bool is_explained;      /* else we only pass on what Slurm says, and can check no remedy */
	struct strings details; /* sentences */
	struct job_list blockers;
};

/* The cluster must have come from Slurm, with its nodes and reservations. */
struct outlook outlook_make(
    const struct cluster *, const struct units *, const struct known_jobs *, int64_t now);
struct wait wait_forecast(const struct outlook *, const struct waiter *);
/* Whether the job check and the present state leave no doubt that it would start, with time to
 * spare. */
bool starts_now(const struct outlook *, const struct estimate *, const struct known_job *self);

/* Its name in JSON: "nodes-down". */
const char *cause_name(enum cause);
/* " for a limit", to follow "waits". */
const char *cause_phrase(enum cause);

#endif
