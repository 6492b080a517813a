/* What the runs of one job, one array or one name show of its needs: the worst of each. */
#ifndef CORE_USAGE_EVIDENCE_H
#define CORE_USAGE_EVIDENCE_H

#include "core/usage/efficiency.h"

/* Slurm samples every 30 seconds unless it is told otherwise. */
#define SHORTEST_MEASURABLE_S 60

/* It starts zeroed. Memory is that of one node. */
struct evidence {
	int64_t runs, unfinished, too_short;
	int64_t telling; /* long enough, and ended well or at the time limit */
	int64_t longest_s, longest_unfinished_s;
	int64_t interrupted_s; /* of the runs that were requeued, added up */
	int64_t timed_out_limit_s;
	double starved_mem_mb; /* held by a run that ran out of it */
	double node_mem_mb, beside_mem_mb, busy_cpus;
	int64_t tasks, nodes;

	bool timed_out, out_of_memory, killed, cut_short, step_failed, resized;
	bool over_memory; /* a peak was above what the run held, so it was not file cache */
	bool no_memory_sample, memory_unknown, no_cpu_sample, first_node_only;
	bool side_by_side, by_mpirun, names_unknown, tasks_unknown;
	bool uneven; /* a run's first node had more or fewer CPUs than its share */
	bool mixed;  /* the runs differ in their nodes or tasks */
};

void evidence_add(struct evidence *, const struct run *);
/* Why the use of a resource is not known, given whether it lacks a sample; or NULL. */
const char *why_unmeasured(const struct evidence *, bool no_sample);
/* Whether Slurm may have put it back in the queue, so that another run of its job can follow. */
bool run_was_interrupted(const struct run *);

#endif
