/* Finds jobs in the controller and in the accounting, and puts the members of arrays together. */
#ifndef PBS_JOBS_LOOKUP_H
#define PBS_JOBS_LOOKUP_H

#include "pbs/jobs/queued.h"
#include "util/map.h"

/* How long PBS Pro keeps finished jobs by default. */
#define PBS_HISTORY_DAYS 14
/* So that a list of them fits in one argument. */
#define PBS_MOST_NUMBERS_A_CALL 8000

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
	bool has_no_history;  /* the cluster keeps no accounts */
};

/* The jobs with the query's numbers, into a lookup that is zeroed. Each read returns an error text.
 */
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

/* These three add by hand, and pbs_lookup_settle must follow. The first makes a copy. */
void pbs_lookup_add_job(struct pbs_lookup *, const struct queued_job *);
void pbs_lookup_add_queued(struct pbs_lookup *, const struct pbs_queued *);
/* A record of the accounting's. If the controller has the job too, it only adds to what is known.
 */
void pbs_lookup_add_past(struct pbs_lookup *, struct pbs_record *);
void pbs_lookup_settle(struct pbs_lookup *);

bool pbs_lookup_find(const struct pbs_lookup *, const struct pbs_target *, struct pbs_queued *);
/* The job or the whole array with that number, or NULL. */
const struct pbs_queued *pbs_lookup_get(const struct pbs_lookup *, int64_t number);
bool pbs_lookup_is_unsettled(const struct pbs_lookup *, const struct pbs_target *);
/* The cluster's name, or NULL if no job was found. */
const char *pbs_lookup_server(const struct pbs_lookup *);

/* A record with a copy of the job. */
struct pbs_record *pbs_record_of(const struct queued_job *);
/* The number in its PBS id: that of its array, or of the heterogeneous job that it is a part of. */
int64_t pbs_number_of(const struct queued_job *);
const char *pbs_key_of(int64_t number);

#endif
