/* What suggestion.c and suggestion_memory.c share. */
#ifndef CORE_USAGE_SUGGESTION_PARTS_H
#define CORE_USAGE_SUGGESTION_PARTS_H

#include "core/usage/suggestion.h"

#define GROWTH_AFTER_KILL 2

struct known_job {
	const struct evidence *evidence;
	const struct run *run;
	const struct asked *asked;
};

void suggest_memory(struct suggestion *, const struct known_job *);
/* Memory that goes by the CPU would shrink with the CPUs, so it is asked for again. */
void keep_memory_with_cpus(struct suggestion *, const struct run *);

#endif
