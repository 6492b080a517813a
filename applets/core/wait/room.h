/* Whether a job fits on the nodes as they are now, and if not, what is in the way on each. */
#ifndef CORE_WAIT_ROOM_H
#define CORE_WAIT_ROOM_H

#include "core/placement/node_fit.h"
#include "core/wait/wait.h"

/* What may keep a job off a node. Each can be left out, to learn whether it is the cause. */
enum hindrance {
	BY_OUTAGE = 1,
	BY_RESERVATION = 2,
	BY_USE = 4,
	BY_PROMISE = 8, /* the node is kept for a job ahead in line */
	BY_ANYTHING = 15,
};

struct room_query {
	const struct job_part *part;
	const struct known_job *self; /* or NULL */
	unsigned hindrances;
	/* For advice: the job is taken to start a little later, and behind every job that waits. */
	bool is_cautious;
	bool only_busy_nodes; /* for a job that may add no node to a limit's count */
};

/* A node that could take its part of the job if it were idle. */
struct node_room {
	const struct node *node;
	enum hindrance hindrance;              /* 0 if it can now */
	const struct reservation *reservation; /* NULL if Slurm hides it */
	bool is_kept; /* for BY_USE: another user or group has the node to itself */
	const struct known_job *promised_to; /* NULL if it is not known */
	struct shortfall shortfall; /* for BY_USE; without a lack, the job needs all of it */
};

struct node_rooms {
	VECTOR(struct node_room);
};

bool room_is_enough(const struct outlook *, const struct room_query *);
struct node_rooms room_survey(const struct outlook *, const struct room_query *);
/* The running jobs on those of the nodes that are in use, the first to end first. */
struct job_list room_holders(const struct outlook *, const struct node_rooms *);

#endif
