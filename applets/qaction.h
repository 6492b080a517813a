/* The course that qdel, qhold, qrls and qsig share: find the jobs, then change them in one call. */
#ifndef QACTION_H
#define QACTION_H

#include "qcommon.h"

struct q_action {
	const char *indexes; /* Torque's -t: only these members of each array; or NULL */
	/* Whether it is for that job, which has not ended. An id must name one such. */
	bool (*applies)(const struct queued_job *);
	bool takes_whole_array; /* the client copes with members that have ended */
	struct process *call;   /* gets the jobs as arguments; NULL only checks the ids */
};

/* Returns the exit status. Each id is tried, whatever becomes of the others. */
int q_act(struct q_session *, const struct q_action *, const struct strings *ids);
/* Runs a call that changes jobs, and complains as PBS would of what it refuses. */
void q_run_change(struct q_session *, struct process *call);

#endif
