/* A suggestion that has passed the job check, and what the job's runs would have cost with it. */
#ifndef SEFF_LITE_OUTCOME_H
#define SEFF_LITE_OUTCOME_H

#include "common.h"
#include "core/usage/run_cost.h"
#include "seff_lite/asked.h"

struct advised_job {
	const char *id; /* NULL for all the jobs of one name */
	struct run run; /* the one that held most, without its list of steps */
	struct evidence evidence;
	struct sizes of_steps;
	struct {
		VECTOR(int64_t);
	} lengths; /* the billed seconds of the runs that have ended */
	const char *pool;
	double cost;
	int64_t last_end;                /* of its latest run */
	bool is_open;                    /* more of its runs may come at any time */
	bool cpus_differ, prices_differ; /* among its runs; the second in ways that advice leaves */
};

/* A script to work the suggestion into, which is then what is checked. */
struct script_trial {
	const char *commands; /* its text as the user wrote it */
	/* Returns why the suggestion cannot be written into it, or NULL. */
	const char *(*request_with)(const struct suggestion *, struct request *, void *context);
	void *context;
};

struct outcome {
	struct suggestion suggestion;
	struct asked asked;
	struct strings options;
	double cost;          /* of the same runs with those options; NAN if it is not known */
	bool placed;          /* the cost is that of what Slurm would allocate for them */
	bool checked;         /* the cluster is known well enough for the job check */
	const char *obstacle; /* with a script: why even the result would not run, or NULL */
};

/* The trial may be NULL. */
struct outcome outcome_of(const struct session *, const struct pricing *,
    const struct advised_job *, const struct origin *, const struct script_trial *);

#endif
