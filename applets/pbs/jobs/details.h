/* What takes a call of its own for each job, and so is asked only about one that is named alone. */
#ifndef PBS_JOBS_DETAILS_H
#define PBS_JOBS_DETAILS_H

#include "pbs/jobs/queued.h"

/* What a running job has used so far. It stays unknown if the nodes do not tell. */
void pbs_record_read_usage(const struct slurm *, struct pbs_record *);
/* When and where its mail goes, which squeue does not tell. It stays unknown on a failure. */
void pbs_queued_read_mail(const struct slurm *, const struct pbs_queued *);

#endif
