/* A request held against the model of the cluster and, where it was asked, against Slurm itself. */
#ifndef JOB_ESTIMATE_TRIAL_H
#define JOB_ESTIMATE_TRIAL_H

#include "common.h"
#include "core/estimate/check.h"
#include "slurm/sbatch/test_only.h"

/* Stands in a setting, in place of a variable, as where it came from. */
#define FROM_PLUGIN "a site plug-in"

/* What an answer rests on. */
enum basis { BASIS_MODEL, BASIS_TEST_ONLY, BASIS_PROBE, BASIS_QUEUE };

/* Something that Slurm gives the job otherwise than its request alone would. */
struct change {
	const char *what;      /* partition, account, qos, minutes, nodes, cpus, mem_mb, gpus */
	const char *from, *to; /* the first is NULL if the request alone would be refused */
	const char *text;      /* "48 CPUs, not 1" */
};

struct changes {
	VECTOR(struct change);
};

struct trial {
	struct request request; /* as it is asked for; afterwards, as it is priced */

	bool runnable;
	struct estimate estimate;
	struct findings findings;
	enum basis basis;
	struct changes changes;
	const char *start; /* Slurm's guess, or NULL */
};

/* job_check, and then all that follows from Slurm's answer, unless that is NULL. */
void trial_judge(const struct session *, const struct test_only *, struct trial *);

/* The parts of that, which a probe needs too. */
void trial_check(const struct session *, struct trial *);
void trial_add_remarks(
    struct trial *, const char *program, const struct remarks *, bool is_refused);
void trial_add_changes(struct trial *, const struct estimate *unchanged);

struct inferred {
	bool is_changed;
	bool gives_cpus; /* false if the model counts other CPUs than Slurm, whatever is changed */
	int64_t nodes;   /* how many Slurm counted them on */
};

/* infer.c: changes the request until the model gives what Slurm reported. */
struct inferred infer_request(
    const struct cluster *, const struct test_only *, struct request *, struct findings *);
/* disproved.c: whether --test-only would have refused a job that has this fault. */
bool test_only_sees(const struct finding *, const struct estimate *);

const char *basis_name(enum basis);

#endif
