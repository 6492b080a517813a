/*
 * One poll loop serves the streams of all the programs of a run. It wakes once a second to show
 * progress and to count the silence, so time that we spend stopped or busy is not held against
 * them.
 */
#include <errno.h>
#include <math.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/child.h"
#include "util/clock.h"
#include "util/progress.h"

#define KEPT_OUTPUT_LIMIT ((size_t)256 << 20)
#define KEPT_ERRORS_LIMIT ((size_t)64 << 10)
#define TICK_MS 1000
#define LINGER_MS 100 /* for a program that has answered */

struct run {
	struct process *const *processes;
	size_t count;
	struct pollfd *streams;
	double began;
	int patience;
	int64_t silent_ms, allowed_ms;
};

static void
abandon(struct child *child, const char *reason)
{
	child->process->failure = reason;
	child_kill(child);
}

static void
time_out(struct child *child, double seconds)
{
	child->process->timed_out = true;
	abandon(child, text_format("no answer in %g second%s", seconds, text_plural(seconds)));
}

static void
feed(struct child *child)
{
	const struct process *process = child->process;
	ssize_t sent = 0;

	if (child->input_sent < process->input_length)
		sent = send(child->streams[STDIN_FILENO].fd, process->input + child->input_sent,
		    process->input_length - child->input_sent, MSG_NOSIGNAL | MSG_DONTWAIT);
	if (sent > 0)
		child->input_sent += (size_t)sent;
	else if (sent == 0 || errno != EAGAIN)
		child_close_stream(child, STDIN_FILENO);
}

static void
drain(struct child *child, int number)
{
	char chunk[64 * 1024];
	const ssize_t length = read(child->streams[number].fd, chunk, sizeof(chunk));
	const char *error = NULL;

	child->process->has_written |= length > 0 && number == STDOUT_FILENO;
	if (length <= 0) {
		child_close_stream(child, number);
	} else if (number == STDERR_FILENO) {
		if (child->errors.length < KEPT_ERRORS_LIMIT)
			strbuf_add_bytes(&child->errors, chunk, (size_t)length);
	} else if (child->process->on_line != NULL) {
		error = lines_feed(&child->lines, chunk, (size_t)length);
	} else if (child->output.length < KEPT_OUTPUT_LIMIT) {
		strbuf_add_bytes(&child->output, chunk, (size_t)length);
	} else {
		error = "there is too much of it";
	}
	if (error != NULL)
		abandon(child, text_format("its output cannot be read: %s", error));
}

static bool
is_talking(const struct child *child)
{
	return child->streams[STDOUT_FILENO].fd >= 0 || child->streams[STDERR_FILENO].fd >= 0;
}

/* A child can close its streams and still hang, so this wait has a deadline too. */
static bool
wait_for_exit(pid_t pid, int *status, int patience)
{
	struct timespec pause = { .tv_nsec = 20000 };
	double waited = 0;

	while (waitpid(pid, status, patience > 0 ? WNOHANG : 0) == 0) {
		if (waited > patience)
			return false;
		nanosleep(&pause, NULL);
		waited += (double)pause.tv_nsec / 1e9;
		if (pause.tv_nsec < 50000000)
			pause.tv_nsec += pause.tv_nsec / 2;
	}
	return true;
}

static void
finish(struct child *child, int patience)
{
	struct process *process = child->process;
	int status = 0;

	child_close_stream(child, STDIN_FILENO);
	if (child->pid > 0 && !wait_for_exit(child->pid, &status, patience)) {
		time_out(child, patience);
		waitpid(child->pid, &status, 0);
	}
	child->pid = 0;
	if (process->failure == NULL && WIFSIGNALED(status) && !process->answered)
		process->failure = text_format("it was killed (%s)", strsignal(WTERMSIG(status)));
	if (process->failure != NULL)
		process->status = -1;
	else
		process->status = process->answered ? 0 : WEXITSTATUS(status);
	/* The unfinished last line of a program that failed is not to be believed. */
	if (process->failure == NULL && status == 0)
		lines_finish(&child->lines);
	strbuf_release(&child->lines.partial);
	process->output_length = child->output.length;
	process->output = strbuf_finish(&child->output);
	process->errors = strbuf_finish(&child->errors);
	process->child = NULL;
	child_free(child);
}

/* How long the next poll may wait, or -1 if nothing more will come. */
static int
next_wait_ms(const struct run *run)
{
	double wait = INFINITY;

	for (size_t i = 0; i < run->count; i++) {
		const struct process *process = run->processes[i];

		if (!is_talking(process->child))
			continue;
		wait = fmin(wait, process->answered ? LINGER_MS : TICK_MS);
		if (process->time_limit > 0)
			wait = fmin(wait,
			    fmax(0, 1000 * (run->began + process->time_limit - clock_seconds())));
	}
	if (isinf(wait))
		return -1;
	return (int)ceil(
	    run->patience > 0 ? fmin(wait, (double)(run->allowed_ms - run->silent_ms)) : wait);
}

static void
bear_silence(struct run *run, int waited_ms)
{
	const bool ran_out = (run->silent_ms += waited_ms) >= run->allowed_ms && run->patience > 0;
	const char *awaited = NULL;

	for (size_t i = 0; i < run->count; i++) {
		struct process *process = run->processes[i];

		if (!is_talking(process->child))
			continue;
		if (process->answered)
			child_kill(process->child);
		else if (ran_out &&
		    (process->keeps_waiting == NULL ||
			!process->keeps_waiting(process->waiting_context)))
			time_out(process->child, (double)run->allowed_ms / 1000);
		else
			awaited = process->argv.items[0];
	}
	if (ran_out)
		run->allowed_ms += (int64_t)run->patience * 1000;
	if (awaited != NULL && run->patience > 0)
		progress_wait(awaited, (int)lround(clock_seconds() - run->began));
}

static void
serve_child(struct child *child, const struct pollfd *polled)
{
	for (int number = 0; number < STREAMS; number++) {
		if (child->streams[number].fd < 0 || polled[number].revents == 0)
			continue;
		if (number == STDIN_FILENO)
			feed(child);
		else
			drain(child, number);
	}
}

static void
serve(struct run *run, int wait_ms)
{
	for (size_t i = 0; i < run->count; i++)
		memcpy(&run->streams[i * STREAMS], run->processes[i]->child->streams,
		    STREAMS * sizeof(*run->streams));
	const int ready = poll(run->streams, run->count * STREAMS, wait_ms), error = errno;

	if (ready == 0) {
		bear_silence(run, wait_ms);
	} else if (ready > 0) {
		progress_hide_wait();
		run->silent_ms = 0;
		run->allowed_ms = (int64_t)run->patience * 1000;
	}
	for (size_t i = 0; i < run->count; i++) {
		const struct process *process = run->processes[i];

		if (ready > 0)
			serve_child(process->child, &run->streams[i * STREAMS]);
		else if (ready < 0 && error != EINTR && is_talking(process->child))
			abandon(process->child, strerror(error));
		if (process->time_limit > 0 && is_talking(process->child) && !process->answered &&
		    clock_seconds() >= run->began + process->time_limit)
			time_out(process->child, process->time_limit);
	}
}

void
process_start(struct process *process)
{
	if (process->child != NULL)
		return;
	process->failure = NULL;
	process->timed_out = process->has_written = process->answered = false;
	process->child = child_start(process);
}

void
processes_run(struct process *const *processes, size_t count, int patience)
{
	struct run run = { .processes = processes,
		.count = count,
		.streams = allocate(count * STREAMS, sizeof(*run.streams)),
		.began = clock_seconds(),
		.patience = patience,
		.allowed_ms = (int64_t)patience * 1000 };

	for (size_t i = 0; i < count; i++) {
		process_start(processes[i]);
		processes[i]->child->lines.handler = processes[i]->on_line;
		processes[i]->child->lines.context = processes[i]->context;
	}
	for (int wait_ms; (wait_ms = next_wait_ms(&run)) >= 0;)
		serve(&run, wait_ms);
	progress_hide_wait();
	for (size_t i = 0; i < count; i++)
		finish(processes[i]->child, patience);
}
