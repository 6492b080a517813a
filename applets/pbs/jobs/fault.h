/* What goes wrong, in the words and exit statuses of each dialect. */
#ifndef PBS_JOBS_FAULT_H
#define PBS_JOBS_FAULT_H

#include "pbs/syntax/dialect.h"

/* The subject is a job's id, unless another is named. */
enum pbs_fault {
	FAULT_SLURM,     /* Slurm's own words */
	FAULT_NO_SERVER, /* the server's name; the controller was not reached, so nothing was done
			  */
	FAULT_NO_ANSWER, /* likewise, but it may have got the request */
	FAULT_UNKNOWN_JOB,
	FAULT_UNKNOWN_MEMBER,
	FAULT_FINISHED,
	FAULT_FINISHED_MEMBER,
	FAULT_BAD_STATE,
	FAULT_NOT_ALLOWED,
	FAULT_UNKNOWN_SIGNAL,
	FAULT_UNKNOWN_QUEUE,       /* in qstat -Q, the queue */
	FAULT_NO_SUCH_DESTINATION, /* the queue */
	FAULT_BAD_DESTINATION,     /* the operand */
	FAULT_UNKNOWN_NODE,        /* the node */
	FAULT_QUEUE_CLOSED,
	FAULT_QUEUE_DENIED,
	FAULT_QUEUE_FULL,  /* Slurm's reason */
	FAULT_OVER_LIMITS, /* Slurm's reason */
	FAULT_BAD_ACCOUNT,
	FAULT_BAD_VALUE,        /* the attribute, such as Resource_List.walltime */
	FAULT_UNKNOWN_RESOURCE, /* likewise */
	FAULT_JOB_RUNS,         /* likewise */
	FAULT_BAD_DEPENDENCY,
	FAULT_BAD_ARRAY,
};

/* The command is qstat, qsub or one of their kin. */
int pbs_fault_status(enum pbs_fault, enum pbs_dialect, const char *command);
/* The lines for stderr, each with its newline. */
const char *pbs_fault_message(
    enum pbs_fault, enum pbs_dialect, const char *command, const char *subject);
/* What a message of Slurm's amounts to; FAULT_SLURM if PBS has no word for it. */
enum pbs_fault pbs_fault_of_slurm(const char *message);

#endif
