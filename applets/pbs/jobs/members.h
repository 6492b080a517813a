/* The members of an array, as runs of indexes, so that a million cost no more than ten. */
#ifndef PBS_JOBS_MEMBERS_H
#define PBS_JOBS_MEMBERS_H

#include "core/values/job_id.h"
#include "util/text.h"

struct pbs_record;

struct member_run {
	struct index_range range;
	struct pbs_record *record; /* that stands for them */
};

struct members {
	VECTOR(struct member_run);
};

/* Adds what a list such as "1-9:2,12" names. */
void members_add(struct members *, const char *indexes, struct pbs_record *);
/* Puts them in order, each index once. What follows needs that. */
void members_sort(struct members *);
/* Those of them that a list names, whose indexes are greater than Slurm's by the offset. */
struct members members_among(const struct members *, const char *indexes, int64_t offset);
int64_t member_run_count(const struct member_run *);

/* As PBS writes them: 1-4,7-13:2. NULL if there are none. */
const char *members_format(const struct members *, int64_t offset);
/* Adds them as Slurm's clients take them, each name short enough for an argument: 12_[1-4,7,9]. */
void members_add_slurm_names(const struct members *, int64_t array, struct strings *names);

#endif
