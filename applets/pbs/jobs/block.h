/* qsub -W block=true: waits for a job's end, as PBS Pro does. */
#ifndef PBS_JOBS_BLOCK_H
#define PBS_JOBS_BLOCK_H

#include "slurm/client/client.h"

/* Takes the signals that end a wait. Call it before the id is printed, or one may come too soon. */
void pbs_block_prepare(void);
/* Returns the status to exit with. An interrupt deletes the job. */
int pbs_block(const struct slurm *, const char *id);
/* Returns an error text. */
const char *pbs_delete(const struct slurm *, const char *id);

#endif
