/* Asks Slurm all that an answer needs, with the same calls however many jobs there are. */
#ifndef JOB_WHY_GATHER_H
#define JOB_WHY_GATHER_H

#include "common.h"
#include "core/wait/known_jobs.h"
#include "slurm/jobs/waiting_job.h"

struct queue_facts {
	struct waiting_jobs asked; /* those named, in any state; or all of the user's that wait */
	struct known_jobs known;
	struct process *factors; /* for priority_factors_of */
	struct live_query query; /* its user is the one whose QOS and groups are known */
};

/* With no ids, the jobs of that user, or of the caller if it is NULL. Exits if Slurm does not
 * answer. */
struct queue_facts gather_queue_facts(
    struct session *, const struct strings *ids, const char *user);

#endif
