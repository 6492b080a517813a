/* One job on its way through job_estimate, and the steps that it takes. Each step has its file. */
#ifndef JOB_ESTIMATE_JOB_H
#define JOB_ESTIMATE_JOB_H

#include "common.h"
#include "core/estimate/variation.h"
#include "core/wait/wait.h"
#include "job_estimate/trial.h"
#include "pbs/translate/translate.h"
#include "slurm/jobs/waiting_job.h"
#include "slurm/sbatch/sbatch.h"

/* How far one run of job_estimate may go in asking Slurm about jobs, and how far it has gone. */
struct inquiry {
	bool asks_unbidden, wants_start, probes;
	struct map calls; /* of --test-only, by what the job asks for */
	bool has_noted;
	struct outlook outlook;
	const struct node *outlook_nodes; /* tells whether the cluster has been read anew since */
};

struct job {
	struct inquiry *inquiry;
	struct submission submission;
	const struct pbs_translation *translation; /* NULL unless it is a PBS script */
	const char *user;                          /* NULL for the caller */
	const char *queued_id;                     /* NULL unless it waits in the queue */
	const struct waiting_job *waiting; /* likewise; the options are then changes to it */

	struct request asked;   /* as it was read from the submission */
	struct request request; /* as it is priced: with what is known of a plug-in's changes */
	enum basis basis;
	struct changes changes;
	bool plain; /* the request can be priced */
	struct estimate estimate;
	struct findings findings;
	size_t findings_of_reading; /* how many, of the first, need no cluster */
	bool runnable;
	const char *expected_start;         /* NULL unless Slurm was asked */
	const char *wait_cause, *wait_text; /* NULL unless it would wait */
};

/* source.c: each fills in the submission. The first returns an error text; the second exits. */
const char *job_from_script(const struct session *, const char *path, struct job *);
void job_from_queue(const struct session *, const char *id, struct job *);
/* Points what came from a translated script back at the user's own lines. */
void job_restore_lines(struct job *, size_t first_finding);

/* assess.c: reads the request and, unless the last job's will do, the cluster; then judges. */
void job_assess(struct session *, struct job *);
/* The second half of that. Only one of several clusters may fail to answer, with an error text. */
const char *job_assess_on(
    struct session *, const char *cluster, bool is_one_of_several, struct job *);

/* clusters.c. The session is left with the cluster that the answer is for. */
struct strings clusters_named(const struct session *, const char *list);
void job_assess_on_each(struct session *, const struct strings *clusters, struct job *);

/*
 * plugins.c. Judges requests, each job->asked or a changed copy of it, as the job itself is judged:
 * by job_check and, where the site has a plug-in or --start is given, by --test-only. The calls run
 * side by side, in the order given until a run's limit is reached; a trial's basis tells.
 */
void job_try(const struct session *, const struct job *, struct trial *, size_t count);
/* Adds the call that job_try is likely to need, so that it runs beside those for the cluster. */
void job_ask_early(
    const struct session *, const struct job *, const struct request *, struct calls *beside);
bool job_can_be_probed(const struct session *, const struct job *);
/* probed.c: like job_try, but by a job that is submitted. It exits if Slurm does not answer. */
void job_probe(const struct session *, const struct job *, struct trial *);

/* guard.c: the id of a finding by which the price is only a guess, or NULL. */
const char *job_price_doubt(const struct session *, const struct job *);
/* The status that --max-cost calls for, which may be NULL. */
enum status job_guard_cost(const struct session *, const char *max_cost, struct job *);

/* total.c */
struct total {
	struct price price;
	size_t unpriced;
	struct {
		VECTOR(struct joint_claim);
	} claims;
};

void total_add(struct total *, const struct session *, const struct job *);
/* Warns of a budget that is too small for all, and prints the sum. */
void total_finish(struct total *, const struct session *);

/* forecast.c. The outlook is NULL for a site file. A name is for a job that is a singleton. */
const struct outlook *job_outlook(const struct session *, const struct job *, const char *new_name);
/* Why that form of the job would wait, given Slurm's guess at its start, which may be NULL. */
struct wait job_wait(const struct session *, const struct job *, const struct request *,
    const struct estimate *, const char *slurms_start, struct waiter *);
bool is_present(const struct outlook *, const char *start);
/* Whether the site's plug-ins leave a changed copy of job->asked as the model has it. */
bool job_passes_with(const struct session *, const struct job *, const struct request *changed,
    const struct estimate *expected);

/* These add findings. */
void job_forecast(const struct session *, struct job *, bool advises);
void job_add_caveats(const struct session *, struct job *);
void job_advise(const struct session *, struct job *);
void job_note_plugins(const struct session *, struct job *);

/* These print. The comparison returns whether the job can run anywhere. */
void print_costs(const struct units *, const char *lead, const struct price *, const char *tail);
void job_print_json(const struct session *, const struct job *);
void job_explain(const struct session *, const struct job *);
bool job_compare(const struct session *, const struct job *, bool sorts_by_start);

#endif
