/* What the q-commands do alike: the dialect, job ids, and PBS's messages and exit statuses. */
#ifndef QCOMMON_H
#define QCOMMON_H

#include "common.h"
#include "pbs/jobs/lookup.h"

enum pbs_fault {
	FAULT_UNKNOWN_JOB,
	FAULT_FINISHED,
	FAULT_IN_HISTORY, /* qstat's form of it, with a way to see the job */
	FAULT_BAD_STATE,
	FAULT_NOT_ALLOWED,
	FAULT_UNKNOWN_QUEUE,
	FAULT_UNKNOWN_SIGNAL,
	FAULT_SLURM,
};

struct q_session {
	struct session base;
	enum pbs_dialect dialect;
	int status; /* to exit with */
};

/* Loads the config and chooses the dialect. Exits on a fault in either. */
void q_open(struct q_session *, enum pbs_dialect signs);
/* Prints PBS's message with the subject, and keeps its status. A failure of Slurm outranks all. */
void q_complain(struct q_session *, enum pbs_fault, const char *subject);
bool q_slurm_failed(const struct q_session *);
/* Exits if there is an error text of Slurm's. */
void q_require(struct q_session *, const char *error);
/* Adds the job id, or complains of it. */
void q_add_target(struct q_session *, const char *id, struct pbs_targets *);

/* Reads the cluster unless it has been read. Exits if Slurm does not answer. */
void q_read_cluster(struct q_session *, const struct live_query *);
/*
 * The partitions of a destination: queue, queue@server, or @server, which gives NULL for all.
 * Complains, and is false, if there is no such queue.
 */
bool q_find_queue(struct q_session *, const char *destination, const char **partitions);
/* Takes the hosts off a list of user[@host]. */
struct strings q_user_names(const struct strings *);

#endif
