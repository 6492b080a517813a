/* One question to sacct, for the files that ask it. Others call sacct_read. */
#ifndef SLURM_SACCT_SACCT_ASK_H
#define SLURM_SACCT_SACCT_ASK_H

#include "slurm/sacct/sacct.h"

struct sacct_answer {
	const char *error;
	bool too_wide;  /* the period is longer than MaxQueryTimeRange */
	bool too_large; /* the database works, but gave nothing: ask for less */
};

/* With `can_ask_less`, an answer that takes long is not waited for. */
struct sacct_answer sacct_ask(
    const struct slurm *, const struct sacct_query *, struct sacct_reader *, bool can_ask_less);
/* In as many calls as the query's list of jobs needs. */
const char *sacct_ask_for_jobs(
    const struct slurm *, const struct sacct_query *, struct sacct_reader *);

/* Makes the reader take a call's output, and afterwards tells how that went. */
void sacct_reader_attach(struct sacct_reader *, struct process *);
const char *sacct_reader_finish(struct sacct_reader *, const struct process *);

#endif
