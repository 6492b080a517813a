/* Finds jobs in the controller and in the accounting, and puts the members of arrays together. */
#ifndef PBS_JOBS_LOOKUP_H
#define PBS_JOBS_LOOKUP_H

#include "pbs/jobs/queued.h"
#include "util/map.h"

/* How long PBS Pro keeps finished jobs by default. */
#define PBS_HISTORY_DAYS 14

/* A job id as the user gave it. */
struct pbs_target {
	const char *text;
	struct pbs_job_id id;
	const char *indexes; /* the members that it names, or NULL */
};

struct pbs_targets {
	VECTOR(struct pbs_target);
};

/* Takes every PBS job id, and a range of members such as 12[1-9:2].server. */
bool pbs_target_parse(const char *, struct pbs_target *);

struct pbs_lookup {
	struct {
		VECTOR(struct pbs_queued *);
	} jobs; /* by number */
	struct map jobs_by_number, records_by_number;
	struct map unsettled; /* alive in the accounting, but not in the controller */
};

/* Each read adds to a lookup that starts zeroed, and returns an error text. */
const char *pbs_lookup_read_queue(const struct slurm *, struct queue_query, struct pbs_lookup *);
/* The numbers to ask Slurm for, each once. */
struct strings pbs_targets_numbers(const struct pbs_targets *);
/*
 * Adds those jobs from the accounting. With `usage` it also gives ended jobs what they used. A
 * cluster that keeps no accounts has no history, which is no error.
 */
const char *pbs_lookup_read_history(
    const struct slurm *, const struct strings *numbers, bool usage, struct pbs_lookup *);
/* Likewise for recent jobs in the query's partitions, of its users or else of the caller. */
const char *pbs_lookup_read_recent(
    const struct slurm *, const struct queue_query *, bool usage, struct pbs_lookup *);
/* What a running job has used so far. It stays unknown if the nodes do not tell. */
void pbs_record_read_usage(const struct slurm *, struct pbs_record *);

void pbs_lookup_add_queue(struct pbs_lookup *, struct queue *);
bool pbs_lookup_find(const struct pbs_lookup *, const struct pbs_target *, struct pbs_queued *);
bool pbs_lookup_is_unsettled(const struct pbs_lookup *, const struct pbs_target *);

#endif
