/* The account of how a run ended that seff-lite and job_why both give. */
#ifndef SLURM_JOBS_JOB_ENDING_H
#define SLURM_JOBS_JOB_ENDING_H

#include "core/usage/run.h"
#include "slurm/client/client.h"

enum log_quoting { LOG_NAMED, LOG_QUOTED };

struct job_ending {
	/* "Reason: ...", "Failed step: ...", "Log: ..." and the log's lines. Not escaped. */
	struct strings lines;
	const char *log;             /* NULL if it was not found, or nothing failed */
	struct strings failed_steps; /* their ids */
	bool out_of_memory;          /* by what Slurm wrote in the log */
};

/* Whether the run started, and it or one of its steps failed. Only then is its log looked for. */
bool job_log_matters(const struct run *);
/*
 * The run needs its steps, and is best read with NAME, USER, UID, RAW_ID, EXIT_CODE, START, END,
 * LIMIT and NODE_LIST. Slurm is NULL for saved output. A run that went well gives no lines, and
 * costs no call.
 */
struct job_ending job_ending(const struct slurm *, const struct run *, enum log_quoting);

#endif
