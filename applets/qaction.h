/* The course that the commands which change jobs share: find the jobs, then change them. */
#ifndef QACTION_H
#define QACTION_H

#include "qcommon.h"

/* The part of a job that an action is for. */
struct q_chosen {
	const struct pbs_target *target;
	const struct pbs_queued *queued;
	struct strings names; /* for Slurm's clients */
};

struct q_action {
	const char *indexes; /* Torque's -t: only these members of each array; or NULL */
	/* Whether it is for that job, which has not ended. An id must name one such. */
	bool (*applies)(const struct queued_job *);
	bool takes_whole_array; /* the client copes with members that have ended */

	/* One of these, or neither to check only the ids. */
	const struct process *call; /* gets the jobs as arguments */
	void (*change)(struct q_session *, const struct q_chosen *, const void *context);
	const void *context;

	/* Is run first on waiting members that share a record, if they are few; or NULL. */
	const struct process *separation;
};

/* An action that complains of each job that exists, and changes none. */
struct q_action q_refusal(enum pbs_fault, const char *indexes);
/* Returns the exit status. Each id is tried, whatever becomes of the others. */
int q_act(struct q_session *, const struct q_action *, const struct strings *ids);
/* Complains as PBS would of what Slurm has refused to do to the job. */
void q_complain_of_change(struct q_session *, const char *error, const char *id);
/* Runs `scontrol update` with settings such as TimeLimit=60. False, after a complaint, if it fails.
 */
bool q_update(struct q_session *, const struct q_chosen *, const struct strings *settings);

/* Exits unless the value of -h is n, or letters from u, o and s. */
void q_check_hold_types(const struct command *, const char *types);
/* Only an operator may set o or s. Slurm would quietly set the user's own hold for anybody else. */
bool q_may_hold(struct q_session *, const char *types);
/* scontrol's word for setting them: uhold or hold, or release for n. */
const char *q_hold_verb(const char *types);
void q_set_hold(struct q_session *, const struct q_chosen *, const char *types);

#endif
