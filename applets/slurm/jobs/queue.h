/* The jobs that the controller holds, read with one call to squeue. */
#ifndef SLURM_JOBS_QUEUE_H
#define SLURM_JOBS_QUEUE_H

#include "core/values/tres.h"
#include "slurm/client/client.h"
#include "util/number.h"

enum job_phase {
	PHASE_WAITING,
	PHASE_RUNNING,
	PHASE_SUSPENDED,
	PHASE_ENDING, /* it is over, but still holds nodes */
	PHASE_ENDED,
};

/* What Slurm does not know is NULL or UNSET. Moments are seconds since 1970. */
struct queued_job {
	int64_t number;         /* Slurm's own, which differs for each member of an array */
	int64_t array;          /* the number of its array */
	int64_t het_leader;     /* the number of the heterogeneous job that it is a part of */
	const char *indexes;    /* in its array: one, or all that wait as one record: "3-9:2,12" */
	int64_t members;        /* how many jobs the record stands for; at least 1 */
	int64_t array_throttle; /* known only while members wait */

	const char *name, *user, *account, *qos, *cluster;
	const char *partition; /* a comma-separated list, if it waits in several */
	enum job_phase phase;
	const char *state, *reason; /* in Slurm's words: PENDING, Resources */
	const char *nodes;          /* a host list */
	struct tres tres;           /* in all: what it holds, or while it waits what it asks for */
	const char *tres_per_job, *tres_per_node, *tres_per_task; /* as asked: gres:gpu:a100:2 */
	int64_t node_count, cpus, tasks, tasks_per_node;
	int64_t limit_seconds; /* may be UNLIMITED */
	int64_t elapsed_seconds;
	int64_t submitted, eligible;
	int64_t start, end; /* expected, where they lie ahead */
	int64_t exit_code, exit_signal;
	const char *comment;

	/* From QUEUE_SCHEDULING on */
	int64_t priority; /* 0 while it is held */
	const char *reservation, *licenses, *dependency, *features;
	const char *required_nodes;  /* --nodelist */
	const char *scheduled_nodes; /* where the backfill scheduler plans to start it */
	const char *sharing;         /* OK, YES, NO (--exclusive), USER or MCS */

	/* Only with QUEUE_ALL */
	const char *group, *submit_host, *directory, *output, *errors;
	const char *nice; /* a number, which may be negative */
	int64_t restarts, requeue;
};

/* Each takes in those before it. More fields cost squeue more time. */
enum queue_fields {
	QUEUE_BASIC,
	QUEUE_SCHEDULING,
	QUEUE_ALL,
};

/*
 * The job and all that it points to are gone after the call; queued_job_copy keeps one. The
 * handler runs in the arena that was current when the reading began.
 */
typedef void queued_job_handler(const struct queued_job *, void *context);

/* An empty list chooses all. One job or one user spares the controller a listing of every job. */
struct queue_query {
	struct strings numbers; /* of jobs or of whole arrays */
	struct strings users, partitions;
	bool ended;    /* also those that have ended, for as long as the controller keeps them */
	bool on_nodes; /* only those that hold nodes */
	enum queue_fields fields;
	bool each_member; /* or squeue joins an array's waiting members, and their reasons too */
	queued_job_handler *on_job; /* takes the jobs as they come, and the queue stays empty */
	void *context;
};

struct queue {
	VECTOR(struct queued_job);

	const char *separator; /* follows each field */
	enum queue_fields fields;
	queued_job_handler *on_job;
	void *context;
	size_t records;
	struct strbuf pending;
	size_t pending_fields;
	const char *error;
};

/* Fills the queue by number, with an array's members together. Returns an error text. */
const char *queue_read(const struct slurm *, const struct queue_query *, struct queue *);
/* The same in two steps, for a call that runs beside others. The queue must not move. */
struct process *queue_call(const struct slurm *, const struct queue_query *, struct queue *);
const char *queue_finish(struct queue *, const struct process *call);
/* The call's line_handler, whose context is a queue. */
void queue_line(char *line, size_t length, void *queue);

/* A copy in the current arena, which shares nothing with the original. */
struct queued_job queued_job_copy(const struct queued_job *);
enum job_phase job_phase_of(const char *state);

/* How many indexes a list such as "3-9:2,12" has; 0 if it has a fault. */
int64_t index_count(const char *);

#endif
