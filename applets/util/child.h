/* Starting one program and its three streams, for util/process.c alone. It dies when we do. */
#ifndef UTIL_CHILD_H
#define UTIL_CHILD_H

#include <poll.h>
#include <sys/types.h>

#include "util/process.h"

#define STREAMS 3 /* stdin, stdout and stderr, by their numbers */

struct child {
	struct process *process;
	volatile pid_t pid; /* 0 if it did not start, or has been waited for */
	struct pollfd streams[STREAMS];
	size_t input_sent;
	struct line_splitter lines;
	struct strbuf output, errors;
	struct child *volatile next;
};

/* If it cannot be started, the process has a failure and the streams are closed. */
struct child *child_start(struct process *);
void child_close_stream(struct child *, int number);
/* Kills it and closes its streams. It must still be waited for. */
void child_kill(struct child *);
void child_free(struct child *);

#endif
