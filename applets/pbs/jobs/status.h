/* Single facts about a job, as PBS words them. */
#ifndef PBS_JOBS_STATUS_H
#define PBS_JOBS_STATUS_H

#include "pbs/jobs/queued.h"

/* Each is NULL where it is not known. */
const char *pbs_view_id(const struct pbs_view *);
const char *pbs_view_name(const struct pbs_view *, enum pbs_dialect);
const char *pbs_exec_host(const struct queued_job *, enum pbs_dialect);
/* The resources of one node, such as ncpus=4:mem=2gb. */
const char *pbs_chunk(const struct queued_job *);
const char *pbs_exec_vnode(const struct queued_job *);
const char *pbs_comment(const struct pbs_view *, enum pbs_dialect);
const char *pbs_dependencies(const struct queued_job *, enum pbs_dialect);
/* HOST:PATH, from sbatch's pattern for the name of a log. */
const char *pbs_log_path(const struct pbs_view *, const char *pattern, enum pbs_dialect);

/* Each is UNSET where it is not known. */
int64_t pbs_memory_mb(const struct queued_job *);
int64_t pbs_gpus(const struct queued_job *);
/* Known only if every node is sure to have the same number. */
int64_t pbs_cpus_per_node(const struct queued_job *);
int64_t pbs_elapsed_seconds(const struct pbs_view *);
/* When it started, is expected to start, or last changed its state. */
int64_t pbs_start_time(const struct queued_job *);
int64_t pbs_estimated_start(const struct queued_job *);
int64_t pbs_changed_time(const struct queued_job *);
/* The start time that was asked for, while it lies ahead. */
int64_t pbs_execution_time(const struct queued_job *);
/* A real number of Slurm's as a whole one. */
int64_t pbs_whole(double);

/* 0 if it is not known. A higher one runs sooner. */
int64_t pbs_priority(const struct queued_job *);
/* How many members of the array are in each phase. */
void pbs_count_phases(const struct pbs_queued *, int64_t counts[PHASE_ENDED + 1]);

#endif
