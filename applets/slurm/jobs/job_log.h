/* Finds a run's logs, and reads their ends. */
#ifndef SLURM_JOBS_JOB_LOG_H
#define SLURM_JOBS_JOB_LOG_H

#include "core/usage/run.h"
#include "slurm/client/client.h"

struct job_logs {
	const char *output; /* NULL if it was not found */
	const char *errors; /* NULL unless they have a file of their own */
	const char *why_none;
};

/* Without Slurm, which may be NULL, it goes by the record and the files alone. */
struct job_logs job_logs_find(const struct slurm *, const struct run *);
/* The one that tells why it failed: the errors' file, if it has any. May be NULL. */
const char *job_logs_main(const struct job_logs *);

struct log_end {
	struct strings lines; /* of its last 64 KiB, without blank ones; not escaped */
	const char *fault;    /* why it was not read, or NULL */
	bool written_later;   /* well after the run's end, so perhaps by another job */
};

/* With of_this_machine, the run's user id is held against the owner of the file. */
struct log_end job_log_read(const char *path, const struct run *, bool of_this_machine);

#endif
