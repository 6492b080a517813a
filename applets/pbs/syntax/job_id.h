/* PBS's job ids: 123, 123.server, 123[], 123[4].server@host, and Slurm's 123_4. */
#ifndef PBS_SYNTAX_JOB_ID_H
#define PBS_SYNTAX_JOB_ID_H

#include <stdbool.h>
#include <stdint.h>

struct pbs_job_id {
	int64_t number;
	bool is_array; /* the whole array, or one member */
	int64_t index; /* of a member, else UNSET */
};

bool pbs_job_id_parse(const char *, struct pbs_job_id *);
/* 123 or 123_4 */
const char *pbs_job_id_for_slurm(const struct pbs_job_id *);
/* 123.server, 123[].server or 123[4].server; a NULL server is left out. */
const char *pbs_job_id_format(const struct pbs_job_id *, const char *server);

#endif
