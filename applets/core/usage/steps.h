/* The steps of a run, and what they add up to. Slurm measures usage by step, and not by job. */
#ifndef CORE_USAGE_STEPS_H
#define CORE_USAGE_STEPS_H

#include <stdbool.h>
#include <stdint.h>

#include "util/arena.h"

/* A shell exits with this plus the number of the signal that ended its last command. */
#define SHELL_SIGNAL_BASE 128

struct run;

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
	const char *id;                  /* what follows the dot: 0, 0+1, batch */
	const char *submit_line;         /* of an srun, with its variables expanded; or NULL */
	const char *name, *state;        /* each may be NULL; the state is one word, in capitals */
	int64_t exit_code, signal, cpus; /* each may be UNSET */
	int64_t started, ended;          /* seconds since 1970, or UNSET */
};

/* In the order of sacct, which is that of their ids, after batch and extern. */
struct step_list {
	VECTOR(struct step);
};

/* What is known of a run's steps beyond their usage. */
struct step_totals {
	int64_t count, running;
	int64_t most_nodes, most_tasks;
	int64_t tasks_s;         /* the lengths of srun's steps, added up */
	double cpu_s, gpu_s;     /* gpu_s is the seconds that GPUs were busy, or NAN */
	double busiest_cpus;     /* the most CPUs that a step kept busy on average */
	double batch_mem_mb;     /* the script's own, which is held beside srun's steps */
	double tasks_mem_mb;     /* the most that one of srun's steps needed on a node */
	double largest_share;    /* in the step with most memory: its largest task over its mean */
	int64_t first_node_cpus; /* those of the batch step; 0 if they are not known */
	bool out_of_memory;
	bool side_by_side;   /* srun's steps overlapped */
	bool by_mpirun;      /* a step was mpirun's helper, whose tasks are nodes and not ranks */
	bool names_unknown;  /* a step with one task a node has no name, so it may be such a one */
	bool tasks_unknown;  /* one of srun's steps has no count of tasks */
	bool memory_unknown; /* something was measured, but it does not tell the total */
};

struct usage usage_unknown(void);
/* Works out the run's usage and step totals from its step list. It may be called again. */
void run_sum_steps(struct run *);
/* Adds to the usage and the totals a step that is not kept in the list. */
void run_add_step(struct run *, const struct step *);
/* The script's own steps count only where the run's state hides what became of them. */
bool step_has_failed(const struct run *, const struct step *);
/* By SIGKILL, which is how a lack of memory shows where Slurm does not notice it. */
bool was_killed(int64_t exit_code, int64_t signal);

#endif
