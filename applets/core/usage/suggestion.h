/* What to ask for next time. It is yet to be held against the cluster's limits. */
#ifndef CORE_USAGE_SUGGESTION_H
#define CORE_USAGE_SUGGESTION_H

#include "core/usage/evidence.h"

enum memory_form { MEMORY_FORM_UNKNOWN, MEMORY_BY_NODE, MEMORY_BY_CPU };

/* What a job's script and command line tell, and its record does not. Zeroed, it tells nothing. */
struct asked {
	bool was_sought;     /* the record has a SubmitLine, so what is not known was looked for */
	int64_t tasks;       /* 0 if it is not known; UNLIMITED if it depends on the nodes */
	int64_t array_tasks; /* 0 if it is not known to be an array */
	int64_t signal_lead_s; /* how long before its limit --signal may come; 0 without one */
	enum memory_form memory_form;
	bool layout_is_fixed; /* each node gets the same number of tasks */
	bool whole_nodes;     /* by --exclusive, or by its partition */
	bool counts_tasks;    /* its commands, or its number of GPUs, go by its number of tasks */
	bool starts_mpi, reads_memory_by_cpu;    /* the script's commands do */
	bool srun_fixes_cpus, srun_fixes_memory; /* with numbers of its own */
};

/* Numbers are UNSET where there is no advice, and then the note says why. */
struct suggestion {
	int64_t nodes, tasks, cpus_per_task, node_mem_mb, minutes;
	int64_t tasks_per_node; /* where --mem is right only if the tasks are spread evenly */
	int64_t cpu_mem_mb;     /* node_mem_mb as --mem-per-cpu, where --mem would not do */
	/* For what is raised: the least that is worth asking for. */
	int64_t least_mem_mb, least_minutes;
	bool keeps_memory; /* node_mem_mb is what it held, lest that shrink with the CPUs */
	const char *cpu_note, *mem_note, *time_note;
	const char *refusal; /* why there is no advice at all, or NULL */
};

/* The run is one of those in the evidence, and shows what they held. */
struct suggestion suggest(const struct evidence *, const struct run *, const struct asked *);
/* Works out tasks_per_node and cpu_mem_mb anew, after the memory or the CPUs were changed. */
void suggestion_fit_memory(
    struct suggestion *, const struct evidence *, const struct run *, const struct asked *);
/* The CPUs of the next run. */
int64_t suggestion_cpus(const struct suggestion *, const struct run *);

#endif
