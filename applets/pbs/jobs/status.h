/* What qstat -f tells of a job, under PBS's names. What Slurm does not know is left out. */
#ifndef PBS_JOBS_STATUS_H
#define PBS_JOBS_STATUS_H

#include "pbs/jobs/queued.h"

enum attribute_type {
	ATTRIBUTE_TEXT,
	ATTRIBUTE_NUMBER,
	ATTRIBUTE_TIMESTAMP, /* XML has its number, the other formats its text */
	ATTRIBUTE_VARIABLE,  /* JSON has it as a resource, the other formats as NAME=value */
};

struct pbs_attribute {
	const char *name;
	const char *resource; /* after the dot in Resource_List.mem, or NULL */
	enum attribute_type type;
	const char *text;
	int64_t number;
};

struct pbs_attributes {
	VECTOR(struct pbs_attribute);
};

/* A NULL text and an UNSET or UNLIMITED number add nothing. */
void pbs_add_text(struct pbs_attributes *, const char *name, const char *resource, const char *);
void pbs_add_number(struct pbs_attributes *, const char *name, const char *resource, int64_t);

struct pbs_attributes pbs_attributes_of(const struct pbs_view *, enum pbs_dialect);

/* Each is NULL where it is not known. */
const char *pbs_view_id(const struct pbs_view *);
const char *pbs_view_name(const struct pbs_view *, enum pbs_dialect);
const char *pbs_exec_host(const struct queued_job *, enum pbs_dialect);
const char *pbs_comment(const struct queued_job *);
/* HH:MM:SS, with as many hours as it takes. */
const char *pbs_format_time(int64_t seconds);
const char *pbs_format_memory(int64_t mb);

/* Each is UNSET where it is not known. */
int64_t pbs_memory_mb(const struct queued_job *);
int64_t pbs_gpus(const struct queued_job *);
int64_t pbs_elapsed_seconds(const struct pbs_view *);

#endif
