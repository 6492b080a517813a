/* Adds to the failed runs of a report what their logs tell. */
#ifndef SEFF_LITE_LOG_FINDER_H
#define SEFF_LITE_LOG_FINDER_H

#include "core/usage/run.h"
#include "slurm/client/client.h"

enum log_need { LOGS_UNUSED, LOGS_FOR_PATH, LOGS_FOR_CAUSE };

struct log_finder {
	enum log_need need;
	/* NULL to go by the records and the files alone. After the first few runs it does so
	 * anyway. */
	const struct slurm *slurm;
	int64_t looked_up;
};

/* The run itself, or a copy in the current arena with its log's path or an oom-kill added. */
const struct run *with_log(struct log_finder *, const struct run *);

#endif
