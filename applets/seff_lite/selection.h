/* Which runs a report is about. */
#ifndef SEFF_LITE_SELECTION_H
#define SEFF_LITE_SELECTION_H

#include "core/values/job_id.h"
#include "slurm/sacct/sacct.h"
#include "util/map.h"

struct filters {
	struct strings jobs, users, accounts, partitions, states, names;
	const char *since, *until;
	bool all_users;
};

struct wanted {
	const char *text;
	struct job_id id;
	bool found;
	struct wanted *same_job; /* the next that names a part of the same job */
};

struct selection {
	struct filters filters; /* states are in full, and times as sacct prints them */
	struct {
		VECTOR(struct wanted *);
	} wanted;
	struct map by_text, by_job;
	bool names_jobs; /* even if an empty stdin named none */
	bool is_live, has_own_period;
	int64_t since, until; /* in seconds, or UNSET */
	bool own_job;         /* it is the job that we run in */
};

/* Operands are ids, logs' names, or "-" for stdin. Exits on one that is none of them. */
struct selection selection_read(const struct filters *, const struct strings *operands, bool saved);
/* Whether the run is among the jobs named, if any are; it marks those as found. */
bool selection_names(struct selection *, const struct run *);
bool selection_found_any(const struct selection *);
/* Whether it passes the other filters. */
bool selection_passes(const struct selection *, const struct run *);
/* Whether any filter may leave out some of a job's runs or of an array's tasks. */
bool selection_has_filters(const struct selection *);
/* Why the filters cannot be applied to a run of saved output with those fields, or NULL. */
const char *selection_obstacle(const struct selection *, uint64_t present, const struct run *);

#endif
