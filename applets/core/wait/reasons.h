/* Slurm's reasons for a job's wait, in plain words. */
#ifndef CORE_WAIT_REASONS_H
#define CORE_WAIT_REASONS_H

#include "core/estimate/obstacle.h"

struct reason {
	enum cause cause;
	const char *meaning; /* a clause; for a reason that is not known, it quotes Slurm */
	bool is_vague;       /* Slurm gives it for several causes, so our own finding is better */
};

/* Takes squeue's spelling, and scontrol's, which has underscores for blanks. */
struct reason reason_read(const char *);

#endif
