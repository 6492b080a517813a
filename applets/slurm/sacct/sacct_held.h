/* What a run held: by AllocTRES, and where that is silent by what the job asked for. */
#ifndef SLURM_SACCT_SACCT_HELD_H
#define SLURM_SACCT_SACCT_HELD_H

#include "slurm/sacct/sacct_fields.h"
#include "slurm/sacct/sacct_values.h"

void sacct_read_allocated(struct field_parser *, struct known_allocations *, struct run *);
/* The run's CPUs, nodes and submit line have been read. */
void sacct_read_requested(struct field_parser *, struct run *);

#endif
