/* Reads the reservations that the user may see, with one call to scontrol. */
#ifndef SLURM_CLUSTER_RESERVATION_H
#define SLURM_CLUSTER_RESERVATION_H

#include "core/cluster/access.h"
#include "slurm/client/client.h"
#include "slurm/client/record.h"

struct reservation_reader {
	struct reservations reservations;
	struct record_reader records;
	const char *error; /* the first thing that could not be understood */
};

/* A call to run beside others, and then its error text. The reader must not move in between. */
struct process *reservation_call(const struct slurm *, struct reservation_reader *);
const char *reservation_finish(struct reservation_reader *, const struct process *call);
/* The call's record_handler. Times must be in seconds, as SLURM_TIME_FORMAT=%s gives them. */
void reservation_add(const struct record *, void *reader);

#endif
