/* Slurm's jobs as PBS shows them: its state letters and exit statuses, and an array as one job. */
#ifndef PBS_JOBS_QUEUED_H
#define PBS_JOBS_QUEUED_H

#include "pbs/jobs/members.h"
#include "pbs/syntax/dialect.h"
#include "pbs/syntax/job_id.h"
#include "slurm/jobs/queue.h"

#define PBS_NO_EXIT_STATUS INT64_MIN

/* A job, a member of an array, or all of its members that wait together. */
struct pbs_record {
	struct queued_job *job;
	double cpu_s, mem_mb;               /* what it used, or NAN */
	const char *mail_types, *mail_user; /* in Slurm's words; NULL unless they were read */
	bool is_archived;                   /* only the accounting still has it */
};

/* What one qsub made, or the part of it that an id names. It has at least one record. */
struct pbs_queued {
	int64_t number;
	bool is_array;
	bool is_part; /* only some members of the array */
	struct {
		VECTOR(struct pbs_record *);
	} records;
	struct members members;

	/* These hold for the whole, even in a part. */
	int64_t offset; /* by which PBS's indexes are greater than Slurm's */
	bool is_alive;
	bool is_held; /* all of it that has not ended */
};

/* One line of qstat. */
struct pbs_view {
	struct pbs_job_id id;
	int64_t offset;
	char state;
	int64_t exit_status;
	const struct pbs_record *record; /* for a whole array, its most active one */
	const struct pbs_queued *array;  /* NULL unless the line stands for a whole array */
	bool knows_all_members;          /* the controller forgets them one by one */
};

typedef void pbs_view_handler(const struct pbs_view *, void *context);

enum pbs_lines {
	LINES_OF_JOBS,    /* an array is one line */
	LINES_OF_MEMBERS, /* each member is one */
	LINES_OF_BOTH,
};

/* Hands on the lines that PBS has for it. Whatever the handler allocates is released each time. */
void pbs_queued_walk(
    const struct pbs_queued *, enum pbs_dialect, enum pbs_lines, pbs_view_handler *, void *context);
/* Works out the rest, once all its records and members are added. */
void pbs_queued_settle(struct pbs_queued *);
/* The members that a list such as "1-9:2,12" names. False if there are none. */
bool pbs_queued_narrow(const struct pbs_queued *, const char *indexes, struct pbs_queued *part);
/* What qsub has noted in the job's comment, when it had to shift an array's indexes; else 0. */
int64_t pbs_index_offset(const struct queued_job *);
/* For depend=on:N: how many jobs have yet to name it in a `before`. */
int64_t pbs_awaited_count(const struct queued_job *);
bool pbs_queued_has_ended(const struct pbs_queued *);
/* The controller has forgotten all of it. */
bool pbs_queued_is_archived(const struct pbs_queued *);

/* Q, H, W, R, S or E; once it has ended, Torque's C or Pro's F. */
char pbs_state_letter(const struct queued_job *, enum pbs_dialect);
/* s for a dependency, then u for the user's hold or o for an operator's; or n. */
const char *pbs_hold_types(const struct queued_job *);
/* squeue has joined waiting members of which only some are held. */
bool pbs_mixes_holds(const struct queued_job *);
bool pbs_has_started(const struct queued_job *);
int64_t pbs_exit_status(const struct queued_job *, enum pbs_dialect);

#endif
