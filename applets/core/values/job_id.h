/* Slurm's job ids: 12, the array task 12_3, the tasks 12_[4-99:5%2], the component 12+1. */
#ifndef CORE_VALUES_JOB_ID_H
#define CORE_VALUES_JOB_ID_H

#include <stdbool.h>
#include <stdint.h>

struct job_id {
	int64_t job;
	int64_t task, component; /* UNSET if it names none */
	const char *indices;     /* what follows the bracket, in the parsed text; or NULL */
};

/* A step's suffix, as in 12.batch or 12_3.0, is passed over. */
bool job_id_parse(const char *, struct job_id *);
/* The id in a log's name, such as logs/slurm-12_3.out or train.o12; or NULL. */
const char *job_id_in_file_name(const char *);
bool job_id_is_array(const struct job_id *);
/* Whether the two name something in common. A bare job holds all its tasks and components. */
bool job_id_covers(const struct job_id *wanted, const struct job_id *);

struct index_range {
	int64_t first, last, stride;
};

/* Takes the next range of a job_id's indices. False after the last. */
bool index_range_next(const char **cursor, struct index_range *);

#endif
