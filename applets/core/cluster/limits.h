/*
 * The limits that Slurm enforces on a job, other than funds, each with its owner and present use.
 *
 * For each rule and resource, the stronger QOS that sets it wins. If no QOS does, a limit on a
 * group (Grp*) binds at the user's association and at every account above it, and any other limit
 * (Max*) comes from the nearest association that has it.
 */
#ifndef CORE_CLUSTER_LIMITS_H
#define CORE_CLUSTER_LIMITS_H

#include "core/cluster/cluster.h"

enum limit_measure {
	MEASURE_TIME, /* minutes of wall time; for a group, a budget of them */
	MEASURE_RUNNING_JOBS,
	MEASURE_QUEUED_JOBS, /* running ones too */
	/* These hold for one resource each. */
	MEASURE_TRES,
	MEASURE_TRES_ON_NODE,
	MEASURE_TRES_MINUTES, /* up to the jobs' time limits */
	MEASURE_LEAST_TRES,
};

/* Whose jobs count together. */
enum limit_scope { SCOPE_JOB, SCOPE_USER, SCOPE_ACCOUNT, SCOPE_GROUP };

struct limit_rule {
	size_t offset; /* in struct limits */
	enum limit_measure measure;
	enum limit_scope scope;
	const char *name, *name_in_association; /* Slurm's; the second is NULL if it is the same */
};

struct limit {
	const struct limit_rule *rule;
	const struct qos *qos; /* its owner is one of these two */
	const struct association *association;
	const char *account; /* the job's */
	const char *tres;    /* NULL for time and counts of jobs */
	double value;
	double factor;      /* the LimitFactor that is in the value, or 0 */
	double used;        /* 0 for a limit on each job */
	bool is_use_hidden; /* more may be in use */
};

struct limit_list {
	VECTOR(struct limit);
};

struct limit_list limits_in_force(const struct cluster *, const struct job_account *);
/* A limit under which no job can be submitted or run at all, or NULL. */
const struct limit *limits_find_lock(const struct limit_list *);
/* An association's limits together with those that bind it from above. */
struct limits limits_inherited(const struct accounts *, const struct association *);

/* Slurm's name for it: "MaxTRESPerUser". */
const char *limit_name(const struct limit *);
/* "QOS normal", or "account physics (above astro)". */
const char *limit_owner(const struct limit *);
/* So much of what it limits: "20 CPUs", "3 jobs", "02:00:00". */
const char *limit_amount(const struct limit *, double amount);
/* "QOS normal lets you hold 20 CPUs" */
const char *limit_describe(const struct limit *);
/* "20 CPUs", "64G of memory", "1 a100 GPU" */
const char *tres_describe(const char *name, double count);

#endif
