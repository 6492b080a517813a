/* What a script tells mpirun or Cray's aprun about the ranks to start. */
#ifndef PBS_SYNTAX_LAUNCH_H
#define PBS_SYNTAX_LAUNCH_H

#include <stdbool.h>
#include <stdint.h>

/* A number is UNSET if its option is absent, and LAUNCH_COMPUTED if only the shell can tell it. */
#define LAUNCH_COMPUTED 0

struct launch {
	int line;
	int64_t ranks, ranks_per_node, cpus_per_rank;
	const char *unknown_option; /* of aprun: the first that srun has no form for */
};

/* Each takes the script's text from just after the launcher's name. */
struct launch launch_read_mpirun(const char *, int line);
struct launch launch_read_aprun(const char *, int line);

#endif
