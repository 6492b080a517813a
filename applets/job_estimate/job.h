/* One job on its way through job_estimate, and the steps that it takes. Each step has its file. */
#ifndef JOB_ESTIMATE_JOB_H
#define JOB_ESTIMATE_JOB_H

#include "common.h"
#include "core/estimate/check.h"
#include "pbs/translate/translate.h"
#include "slurm/jobs/waiting_job.h"
#include "slurm/sbatch/sbatch.h"

struct job {
	struct submission submission;
	const struct pbs_translation *translation; /* NULL unless it is a PBS script */
	const char *user;                          /* NULL for the caller */
	const char *queued_id;                     /* NULL unless it waits in the queue */
	const struct waiting_job *waiting; /* likewise; the options are then changes to it */

	struct request request;
	bool plain; /* the request can be priced */
	struct estimate estimate;
	struct findings findings;
	size_t findings_of_reading; /* how many, of the first, need no cluster */
	bool runnable;
	const char *expected_start; /* NULL unless Slurm was asked */
};

/* source.c: each fills in the submission. The first returns an error text; the second exits. */
const char *job_from_script(const struct session *, const char *path, struct job *);
void job_from_queue(const struct session *, const char *id, struct job *);
/* Points what came from a translated script back at the user's own lines. */
void job_restore_lines(struct job *, size_t first_finding);

/* assess.c: reads the request and, unless the last job's will do, the cluster; then judges. */
void job_assess(struct session *, struct job *);

/* These add findings. */
void job_add_caveats(const struct session *, struct job *);
void job_advise(const struct session *, struct job *);
void job_ask_start(const struct session *, struct job *);

/* These print. The comparison returns whether the job can run anywhere. */
void print_costs(const struct units *, const char *lead, const struct price *, const char *tail);
void job_print_json(const struct session *, const struct job *);
void job_explain(const struct session *, const struct job *);
bool job_compare(const struct session *, const struct job *);

/* The options that ask for the component's GPUs, with another type. */
struct strings options_for_gpu_type(const struct component *, const char *type);
/* The GPU types in an allocation, joined by "+"; "" if it has none. */
const char *gpu_types_of(const struct allocation *);

#endif
