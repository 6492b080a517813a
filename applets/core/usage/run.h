/* One run of a job, as the accounting records it. A requeued job has several. */
#ifndef CORE_USAGE_RUN_H
#define CORE_USAGE_RUN_H

#include <stdint.h>

#include "core/usage/steps.h"
#include "core/values/tres.h"

/* What is not known is NULL in a text, UNSET in a whole number and NAN in a real. */
struct run {
	const char *id;     /* 12, 12_3, 12_[4-99%5] or 12+1 */
	const char *raw_id; /* a task's or a component's own number */
	const char *name, *user, *group, *account, *cluster, *partition, *qos;
	const char *node_list, *work_directory;
	const char *submit_line;         /* the command that submitted it, without its quotes */
	const char *log_out, *log_error; /* as they were given, with %j and the like */
	const char *log;                 /* the path of its log, once that has been looked for */
	const char *submit, *start, *end;
	int64_t submitted, started, ended; /* the same, in seconds since 1970 */
	const char *state;                 /* one word, in capitals */
	const char *cancelled_by;          /* a user id */
	bool provisional; /* a stand-in, for the seconds until the database is told of the job */
	int64_t qos_number;
	int64_t uid, exit_code, signal;
	int64_t elapsed_s, limit_s; /* the limit may be UNLIMITED */
	int64_t suspended_s;        /* which elapsed_s leaves out */
	/* It goes on from a RESIZING run, and its start is the moment of the resize. */
	bool resized;

	struct tres allocated; /* empty if it never started */
	int64_t cpus, nodes, gpus, requested_cpus;
	double mem_mb;
	bool gpus_unrecorded; /* it asked for GPUs, and the accounting does not count them */
	bool holds_no_memory; /* the cluster does not allocate memory */
	bool mem_per_cpu;     /* the record says that memory was asked for by the CPU */

	struct usage usage; /* CPU time is that of all steps; memory is the largest step's */
	struct step_totals steps;
	struct step_list step_list;
};

struct run run_unknown(void);
/* A copy that shares nothing, in the current arena. */
struct run run_copy(const struct run *);

/* How long the controller billed it for: the time elapsed and the time suspended. May be UNSET. */
int64_t run_billed_s(const struct run *);
/* Whether two runs with one id are of two jobs. Ids come round again at MaxJobId. */
bool run_is_other_job(const struct run *earlier, const struct run *later);

bool run_is(const struct run *, const char *state);
/* It holds its resources now. */
bool run_is_active(const struct run *);
bool run_has_started(const struct run *);
/* It is over, and did not complete. */
bool run_has_failed(const struct run *);
bool run_ran_out_of_memory(const struct run *);

#endif
