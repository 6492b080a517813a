/* Slurm's jobs as PBS shows them: its state letters and exit statuses, and an array as one job. */
#ifndef PBS_JOBS_QUEUED_H
#define PBS_JOBS_QUEUED_H

#include "pbs/syntax/dialect.h"
#include "pbs/syntax/job_id.h"
#include "slurm/jobs/queue.h"

#define PBS_NO_EXIT_STATUS INT64_MIN

/* A job, a member of an array, or all of its members that wait together. */
struct pbs_record {
	struct queued_job *job;
	double cpu_s, mem_mb; /* what it used, or NAN */
	bool is_archived;     /* only the accounting still has it */
};

/* What one qsub made, or the part of it that an id names. It has at least one record. */
struct pbs_queued {
	int64_t number;
	bool is_array;
	bool is_part; /* only some members of the array */
	struct {
		VECTOR(struct pbs_record *);
	} records;
};

/* One line of qstat. */
struct pbs_view {
	struct pbs_job_id id;
	char state;
	int64_t exit_status;
	const struct pbs_record *record; /* for a whole array, its most active one */
	const struct pbs_queued *array;  /* NULL unless the line stands for a whole array */
};

typedef void pbs_view_handler(const struct pbs_view *, void *context);

/*
 * Hands on the lines that PBS has for it: an array's own line, or with `members` one for each.
 * Whatever the handler allocates is released after each line.
 */
void pbs_queued_walk(
    const struct pbs_queued *, enum pbs_dialect, bool members, pbs_view_handler *, void *context);
/* The members that a list such as "1-9:2,12" names. False if there are none. */
bool pbs_queued_narrow(const struct pbs_queued *, const char *indexes, struct pbs_queued *part);
bool pbs_queued_has_ended(const struct pbs_queued *);
/* The controller has forgotten all of it. */
bool pbs_queued_is_archived(const struct pbs_queued *);

/* Q, H, W, R, S or E; once it has ended, Torque's C or Pro's F. */
char pbs_state_letter(const struct queued_job *, enum pbs_dialect);
/* u for the user's hold, o for an operator's, s for a dependency, or n. */
char pbs_hold_type(const struct queued_job *);
int64_t pbs_exit_status(const struct queued_job *, enum pbs_dialect);

#endif
