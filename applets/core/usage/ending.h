/* How a run ended, in words: by its record, by its steps, and by what Slurm wrote in its log. */
#ifndef CORE_USAGE_ENDING_H
#define CORE_USAGE_ENDING_H

#include "core/usage/run.h"
#include "util/text.h"

/* Why it did not complete, in a line; or NULL. The canceller's name may be NULL. */
const char *explain_end(const struct run *, const char *canceller);
/* For a TIMEOUT: it was not its own limit that stopped it. */
bool run_was_stopped_early(const struct run *);
/* In full: 12.0, 12_3.1. */
struct strings failed_step_ids(const struct run *);
/* For a step that failed: "12.0 (solver): exit code 3". */
const char *explain_step(const struct run *, const struct step *);

struct log_sign {
	const char *mark, *meaning;
	bool out_of_memory;
};

/* The most telling of Slurm's own messages about the run among the lines, or NULL. */
const struct log_sign *log_sign_in(const struct strings *lines, const struct run *);

#endif
