/* The controller's jobs, kept small: there may be 100,000, and most are only counted. */
#ifndef CORE_WAIT_KNOWN_JOBS_H
#define CORE_WAIT_KNOWN_JOBS_H

#include <stdint.h>

#include "core/values/tres.h"
#include "util/map.h"
#include "util/text.h"

enum job_stage { STAGE_WAITING, STAGE_STARTED, STAGE_ENDED };

/* What many jobs have alike. Texts are Slurm's, and NULL where it has none. */
struct job_traits {
	enum job_stage stage;
	const char *user, *account, *qos, *partitions, *licenses;
	const char *state, *reason;
};

struct known_job {
	uint32_t number, array; /* the second is 0 outside an array */
	uint32_t priority, members;
	const struct job_traits *traits;
	const char *name; /* never NULL */
	const char *indexes, *dependency;
	const char *nodes;       /* that it holds, or that are promised to it */
	const struct tres *tres; /* NULL unless it has started */
	int64_t start, end;      /* expected where they lie ahead; UNSET, UNLIMITED if not known */
};

struct job_list {
	VECTOR(const struct known_job *);
};

struct known_jobs {
	struct job_list all;      /* by number */
	struct job_list running;  /* by their end */
	struct map arrays, lines; /* job_lists: by an array's number, and by partition */
	struct map names;         /* likewise, for the names that singletons have */
};

/* Sorts `all`, and makes the rest from it. The name is that of a job to be submitted, or NULL. */
void known_jobs_index(struct known_jobs *, const char *new_name);
/* NULL if the controller does not show it. */
const struct known_job *known_jobs_find(const struct known_jobs *, int64_t number);
/* A job, or an array's members; with a task that is not UNSET, only that member. */
struct job_list known_jobs_named(const struct known_jobs *, int64_t number, int64_t task);
/* For a singleton: the oldest job of its user and name that has not ended, or NULL. */
const struct known_job *known_jobs_first_named(const struct known_jobs *, const struct known_job *);
/* Those in a partition that wait only for their turn or for room, the first in line first. */
const struct job_list *known_jobs_line(const struct known_jobs *, const char *partition);
/* A job that is not yet submitted is NULL, and comes after all. */
bool job_is_ahead(const struct known_job *, const struct known_job *other);
size_t job_list_count_ahead(const struct job_list *line, const struct known_job *);
/* As squeue shows it. */
const char *known_job_id(const struct known_job *);

#endif
