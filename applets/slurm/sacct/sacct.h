/*
 * Reads runs of jobs from sacct, one at a time and with their steps added up.
 *
 *	struct sacct_reader reader = { .on_run = take, .context = &mine };
 *	struct sacct_query query = { .fields = SACCT(NAME) | SACCT(STATE), .jobs = "12,13" };
 *	const char *error = sacct_read(&slurm, &query, &reader);
 */
#ifndef SLURM_SACCT_SACCT_H
#define SLURM_SACCT_SACCT_H

#include "core/usage/run.h"
#include "slurm/client/client.h"
#include "slurm/sacct/sacct_fields.h"
#include "util/map.h"
#include "util/status.h"

/* What a run's usage, and its CPUs, nodes, GPUs and memory, are worked out from. */
#define SACCT_RESOURCES (SACCT(ALLOCATED) | SACCT(CPUS) | SACCT(NODES) | SACCT(REQUESTED_MEM))
/* What run_billed_s() and the run's own start are worked out from. */
#define SACCT_BILLED_TIME \
	(SACCT(STATE) | SACCT(SUBMIT) | SACCT(START) | SACCT(END) | SACCT(ELAPSED) | \
	    SACCT(SUSPENDED))
#define SACCT_MEASURES \
	(SACCT(STATE) | SACCT(ELAPSED) | SACCT(NODES) | SACCT(TASKS) | SACCT(CPU_TIME) | \
	    SACCT(MAX_RSS) | SACCT(USAGE) | SACCT(ENERGY))

/*
 * Filters are sacct's own, as comma-separated lists or times; NULL leaves sacct's default. With
 * `since`, the states must be ones in which runs end.
 */
struct sacct_query {
	uint64_t fields; /* the id always comes; one that this sacct lacks is left out */
	const char *jobs, *users, *accounts, *partitions, *states, *since, *until;
	bool all_users;
	bool allocations_only; /* no steps, and so no usage: much lighter on the database */
	bool every_run;        /* of a requeued job, and of an id that was used again */
	bool epoch_times;      /* submit, start and end are seconds since 1970 */
};

struct sacct_reader {
	/* The run is gone after the call (see run_copy). The current arena is the caller's. */
	void (*on_run)(const struct run *, void *context);
	/* Optional: takes each step that does not follow its job, such as all of sstat's. */
	void (*on_lone_step)(const char *job_id, const struct step *, void *context);
	void *context;
	/* Optional: work to do while the database answers. It is done before the first run comes.
	 */
	void (*meanwhile)(void *context);
	void *meanwhile_context;

	/* Results */
	uint64_t columns;   /* the fields of the output that the run in hand comes from */
	int64_t lone_steps; /* how many there were */
	bool no_sacct;      /* the error is that there is no such program */

	uint64_t refused_fields; /* which this sacct is too old to have */
	struct sacct_rows rows;
	struct arena arena;
	struct run run;      /* whose steps are being read, if it has an id */
	size_t run_bytes;    /* of its rows */
	struct relay *relay; /* takes the runs in place of on_run, or NULL */
	struct map resizes;  /* by job id, for the run that follows */
	struct known_allocations allocations;
	bool writes_out_times;
};

/*
 * Asks sacct, for as long as the database shows that it works. A period is read in windows, with
 * progress on a terminal; each run comes once and whole, and a job's runs in their order. After an
 * error text, the runs that were handed on are not all that there are.
 */
const char *sacct_read(const struct slurm *, const struct sacct_query *, struct sacct_reader *);
/* Whether an error of sacct_read is that of the question or of Slurm. */
enum status sacct_error_status(const char *error);
/* Whether PrivateData keeps from the caller the jobs of others, or of accounts not coordinated. */
bool sacct_hides_jobs(const struct slurm *);

/* Saved output of sacct. An error text begins with the name and the line. A file's lone steps are
 * only counted. */
const char *sacct_read_file(const char *path, struct sacct_reader *);
const char *sacct_read_text(const char *name, const char *, size_t length, struct sacct_reader *);

/* Asks sstat for the running steps of jobs, by raw id. They go to on_lone_step. */
const char *sstat_read(const struct slurm *, const char *jobs, struct sacct_reader *);

/* A run's submit, start or end as seconds since 1970, or UNSET. */
int64_t sacct_time(const char *);

#endif
