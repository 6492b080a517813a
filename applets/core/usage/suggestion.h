/* What to ask for next time, from the runs of one job or of one array. */
#ifndef CORE_USAGE_SUGGESTION_H
#define CORE_USAGE_SUGGESTION_H

#include "core/usage/efficiency.h"

/* Slurm samples every 30 seconds unless it is told otherwise. */
#define SHORTEST_MEASURABLE_S 60

/* The worst of the runs. It starts zeroed. */
struct evidence {
	int64_t runs, unfinished, too_short;
	int64_t telling; /* long enough, and ended by completing or by the time limit */
	int64_t longest_s;
	int64_t timed_out_limit_s;
	double starved_mem_mb; /* on a node, of a run that ran out of it */
	double node_mem_mb, beside_mem_mb, busy_cpus;
	int64_t tasks;
	bool timed_out, out_of_memory, killed, cut_short;
	bool no_memory_sample, no_cpu_sample, first_node_only, steps_overlap;
};

void evidence_add(struct evidence *, const struct run *);

/* What the cluster allows; UNLIMITED where it is not known. */
struct ceilings {
	int64_t minutes, node_mem_mb;
};

/* Numbers are UNSET where there is no advice, and then the note says why. */
struct suggestion {
	int64_t nodes, tasks, cpus_per_task, node_mem_mb, minutes;
	const char *cpu_note, *mem_note, *time_note;
	const char *refusal; /* why there is no advice at all, or NULL */
};

/* The run is one of those in the evidence, and shows what they asked for. */
struct suggestion suggest(const struct evidence *, const struct run *, const struct ceilings *);

#endif
