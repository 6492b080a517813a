/* One answer for all waiting jobs that ask for the same and wait for the same reason. */
#ifndef JOB_WHY_ANSWER_H
#define JOB_WHY_ANSWER_H

#include "core/wait/remedy.h"
#include "job_why/gather.h"

/* So many different requests are searched for a change that would start them. */
#define REMEDY_LIMIT 100

struct fix {
	struct strings options; /* sbatch's */
	const char *settings;   /* for scontrol update, or NULL */
	const char *effect;     /* or NULL */
	const char *partition;  /* where it would then run */
};

struct answer {
	struct {
		VECTOR(const struct waiting_job *);
	} jobs;
	const char *reason; /* Slurm's */
	struct wait wait;
	struct {
		VECTOR(struct fix);
	} fixes;
	bool was_searched;   /* for fixes */
	bool passed_plugins; /* the fixes have, or there is none */
};

struct answers {
	VECTOR(struct answer *);
};

/* Leaves out the jobs that do not wait. */
struct answers answers_make(struct session *, const struct queue_facts *, int64_t now);
/* Whether some job would never start by what the cache says of accounts and QOS. */
bool answers_may_be_outdated(const struct session *, const struct answers *);

/* In plugins.c: drops the fixes that a plug-in refuses. */
void answers_try_plugins(const struct session *, const struct answers *);

#endif
