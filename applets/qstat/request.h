/* What a call of qstat asks for. */
#ifndef QSTAT_REQUEST_H
#define QSTAT_REQUEST_H

#include "pbs/layout/full.h"
#include "qcommon.h"

struct qstat_request {
	struct strings operands, users;
	const char *format_name, *delimiter;
	bool full, one_line, wide, x;
	bool all, running, idle, finished, hide_finished, members, only_arrays;
	bool nodes, comments, in_gb, in_words, execution_queues;
	bool estimates, percents, disks, sorts_ids, long_ids;
	bool queue_limits, queues, servers;

	/* Worked out from the above and the dialect */
	bool history;       /* a job that is named is shown, however long ago it ended */
	bool lists_history; /* and a listing has the finished jobs of the last days */
	enum full_format format;
};

void qstat_jobs(struct q_session *, const struct qstat_request *);
void qstat_queues(struct q_session *, const struct qstat_request *);

#endif
