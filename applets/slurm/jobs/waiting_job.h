/* Jobs that wait in the queue, as requests that can be priced and checked. */
#ifndef SLURM_JOBS_WAITING_JOB_H
#define SLURM_JOBS_WAITING_JOB_H

#include "core/cluster/cluster.h"
#include "core/placement/request.h"
#include "slurm/client/client.h"

/* A job with all its components, or those members of an array that share one of Slurm's records. */
struct waiting_job {
	const char *id;      /* as squeue shows it: 12, 12_3 or 12_[4-9%2]; of a component 12+1 */
	int64_t number;      /* Slurm's own; of the first component */
	int64_t array;       /* the number of its array, or UNSET */
	const char *indexes; /* in that array, or NULL */
	const char *name, *user, *account;
	const char *state, *reason; /* in Slurm's words; the reason is "None" if it gives none */
	const char *dependency;     /* NULL if it has none; so are the times */
	const char *submitted, *eligible, *start, *deadline; /* 2026-12-25T16:00:00 */
	int64_t priority;                                    /* 0 while it is held */
	bool sends_mail;
	/*
	 * The sbatch options that ask for it, but for --array; ":" parts components. Empty unless
	 * it waits. Single jobs that ask for the same share their items.
	 */
	struct strings options;
};

struct waiting_jobs {
	VECTOR(struct waiting_job);
};

/* A job must be in each list that is not empty. Only one chosen by id is kept once it has begun. */
struct waiting_query {
	struct strings ids; /* 12, 12_3 or 12+1; a lone one spares the controller a full listing */
	struct strings users, accounts;
};

/* One call to scontrol, whatever the query. Returns an error text if Slurm did not answer. */
const char *waiting_jobs_read(
    const struct slurm *, const struct waiting_query *, struct waiting_jobs *);
/* The same in two steps, for a call that runs beside others. */
struct process *waiting_jobs_call(const struct slurm *, const struct waiting_query *);
const char *waiting_jobs_finish(const struct process *call, struct waiting_jobs *);
/* The members of one array that wait, as one job. With no jobs, its state is NULL. */
struct waiting_job waiting_jobs_join(const struct waiting_jobs *);

/*
 * What the job asks for. `changes` are sbatch options that replace its own, or NULL. A NULL cluster
 * gives a first reading, which tells what to ask Slurm for, but is not fit to be priced. Returns
 * false if an option cannot be read, which is then among the findings.
 */
bool waiting_job_request(const struct waiting_job *, const struct strings *changes,
    const struct cluster *, struct request *, struct findings *);

#endif
