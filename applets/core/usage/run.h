/* One run of a job, as the accounting records it. A requeued job has several. */
#ifndef CORE_USAGE_RUN_H
#define CORE_USAGE_RUN_H

#include <stdint.h>

#include "core/values/tres.h"

/* Reals are NAN where nothing was measured. */
struct usage {
	double cpu_s;
	double mem_mb;      /* of all tasks together */
	double node_mem_mb; /* the most that one node can have needed */
	double gpu_busy;    /* a percentage, summed over the GPUs */
	double gpu_mem_mb;
	double energy_j;
};

enum step_type { STEP_BATCH, STEP_EXTERN, STEP_TASKS };

struct step {
	enum step_type type;
	bool running, out_of_memory;
	int64_t elapsed_s, nodes, tasks; /* each may be UNSET */
	double task_mem_mb;              /* of its largest task, or NAN */
	struct usage usage;              /* node_mem_mb is worked out, not read */
};

/* What is known of a run's steps beyond their usage. */
struct step_totals {
	int64_t count, running;
	int64_t most_nodes, most_tasks;
	int64_t tasks_s;      /* the lengths of srun's steps, added up */
	double cpu_s, gpu_s;  /* gpu_s is the seconds that GPUs were busy, or NAN */
	double busiest_cpus;  /* the most CPUs that a step kept busy on average */
	double batch_mem_mb;  /* the script's own, which is held beside srun's steps */
	double tasks_mem_mb;  /* the most that one of srun's steps needed on a node */
	double largest_share; /* in the step with most memory: its largest task over its mean */
	bool out_of_memory;
};

/* What is not known is NULL in a text, UNSET in a whole number and NAN in a real. */
struct run {
	const char *id;     /* 12, 12_3, 12_[4-99%5] or 12+1 */
	const char *raw_id; /* a task's or a component's own number */
	const char *name, *user, *group, *account, *cluster, *partition, *qos;
	const char *node_list, *work_directory;
	const char *submit, *start, *end;
	const char *state;        /* one word, in capitals */
	const char *cancelled_by; /* a user id */
	bool provisional; /* a stand-in, for the seconds until the database is told of the job */
	int64_t uid, exit_code, signal;
	int64_t elapsed_s, limit_s; /* the limit may be UNLIMITED */

	struct tres allocated; /* empty if it never started */
	int64_t cpus, nodes, gpus, requested_cpus;
	double mem_mb;
	bool mem_per_cpu; /* the record says that memory was asked for by the CPU */

	struct usage usage; /* CPU time is that of all steps; memory is the largest step's */
	struct step_totals steps;
};

struct usage usage_unknown(void);
struct run run_unknown(void);
/* A copy that shares nothing, in the current arena. */
struct run run_copy(const struct run *);
void run_add_step(struct run *, const struct step *);

bool run_is(const struct run *, const char *state);
/* It holds its resources now. */
bool run_is_active(const struct run *);
bool run_has_started(const struct run *);
/* It is over, and did not complete. */
bool run_has_failed(const struct run *);
bool run_ran_out_of_memory(const struct run *);

#endif
