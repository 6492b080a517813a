/* Runs other programs: from an argument list, never through a shell, several side by side. */
#ifndef UTIL_PROCESS_H
#define UTIL_PROCESS_H

#include "util/lines.h"
#include "util/text.h"

struct process {
	struct strings argv;
	/* Changes to the environment: "NAME=value" sets, "NAME" unsets, "PREFIX*" unsets many. */
	struct strings environment;
	const char *input; /* its stdin; NULL for none */
	size_t input_length;
	line_handler *on_line; /* takes stdout as it comes; without one it is kept in `output` */
	void *context;
	/* Its stdout is a pseudo-terminal if there is one to be had, so that it holds no line back.
	 */
	bool line_by_line;
	/* For on_line to set: all that is needed has come. It may then linger or fail without harm.
	 */
	bool answered;
	double time_limit; /* in seconds, however much it writes; 0 for none */
	/* Is asked each time that the patience runs out; true grants as much again. It may run
	 * programs. */
	bool (*keeps_waiting)(void *context);
	void *waiting_context;

	/* Results */
	int status;          /* its exit status, or -1 if there is a failure */
	const char *failure; /* why it has none: not started, killed, silent for too long */
	bool not_found, timed_out;
	bool has_written; /* to stdout */
	const char *output, *errors;
	size_t output_length;

	struct child *child; /* while it runs */
};

/*
 * Starts them all and waits for them all. When none has written anything for `patience` seconds
 * those still running are killed; 0 waits for ever. A signal that ends us ends them too.
 */
void processes_run(struct process *const *, size_t count, int patience);
/* Gives a process a head start. Its output waits until processes_run is given it. */
void process_start(struct process *);
/* Replaces this process, using only argv and environment. Returns an error text if it cannot. */
const char *process_exec(const struct process *);

#endif
