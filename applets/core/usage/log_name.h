/* sbatch's patterns for the names of logs: slurm-%j.out, logs/%x-%A_%3a.err. */
#ifndef CORE_USAGE_LOG_NAME_H
#define CORE_USAGE_LOG_NAME_H

#include <stdbool.h>
#include <stdint.h>

/* What is not known is NULL or UNSET, and its symbol stays in the name. */
struct log_facts {
	const char *directory, *name, *user, *first_node;
	int64_t number;      /* the job's own, which differs for each task of an array */
	int64_t array, task; /* the array is UNSET for a job that is in none */
};

/* With as_glob it is a pattern for glob(3), in which what is not known matches anything. */
const char *log_name_expand(const char *pattern, const struct log_facts *, bool as_glob);

#endif
