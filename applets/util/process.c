#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "util/process.h"

#define KEPT_OUTPUT_LIMIT ((size_t)256 << 20)
#define KEPT_ERRORS_LIMIT ((size_t)64 << 10)
#define STREAMS 3 /* stdin, stdout and stderr, by their numbers */

struct child {
	struct process *process;
	volatile pid_t pid;
	struct pollfd *streams;
	size_t input_sent;
	struct line_splitter lines;
	struct strbuf output, errors;
};

static const int fatal_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGPIPE };
static struct child *volatile running;
static volatile size_t running_count;
static struct child ahead; /* started by process_start, and not yet waited for */
static struct pollfd ahead_streams[STREAMS];

static void
kill_running(void)
{
	if (ahead.pid > 0)
		kill(ahead.pid, SIGKILL);
	for (size_t i = 0; i < running_count; i++)
		if (running[i].pid > 0)
			kill(running[i].pid, SIGKILL);
}

static void
die_of_signal(int number)
{
	kill_running();
	raise(number);
}

static void
end_children_with_us(void)
{
	static bool arranged;
	const struct sigaction action = { .sa_handler = die_of_signal,
		.sa_flags = (int)SA_RESETHAND };

	if (arranged)
		return;
	arranged = true;
	atexit(kill_running);
	/* A caller that ignores SIGCHLD would have the exit statuses thrown away. */
	signal(SIGCHLD, SIG_DFL);
	for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
		struct sigaction previous;

		if (sigaction(fatal_signals[i], NULL, &previous) == 0 &&
		    previous.sa_handler != SIG_IGN)
			sigaction(fatal_signals[i], &action, NULL);
	}
}

static bool
is_changed(const char *variable, const struct strings *changes)
{
	for (size_t i = 0; i < changes->count; i++) {
		const char *change = changes->items[i];
		const size_t length = strcspn(change, "=*");

		if (strncmp(variable, change, length) == 0 &&
		    (change[length] == '*' || variable[length] == '='))
			return true;
	}
	return false;
}

/* exec takes its lists without const, though it changes nothing. */
static char **
terminated(const struct strings *list)
{
	char **array = allocate(list->count + 1, sizeof(*array));

	return list->count == 0 ? array : memcpy(array, list->items, list->count * sizeof(*array));
}

static char **
environment_of(const struct process *process)
{
	struct strings variables = { 0 };

	for (char **variable = environ; *variable != NULL; variable++)
		if (!is_changed(*variable, &process->environment))
			strings_add(&variables, *variable);
	for (size_t i = 0; i < process->environment.count; i++)
		if (strchr(process->environment.items[i], '=') != NULL)
			strings_add(&variables, process->environment.items[i]);
	return terminated(&variables);
}

static void
close_stream(struct pollfd *stream)
{
	if (stream->fd >= 0)
		close(stream->fd);
	stream->fd = -1;
}

/* Stdin is a socket, since a write to one can be told not to raise SIGPIPE. */
static int
open_stream(int number, int ends[2])
{
	if ((number == STDIN_FILENO ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) : pipe(ends)) != 0)
		return errno;
	fcntl(ends[0], F_SETFD, FD_CLOEXEC);
	fcntl(ends[1], F_SETFD, FD_CLOEXEC);
	return 0;
}

/* Signals wait until the child's id is stored, or their handler would leave the child running. */
static int
spawn(struct child *child, const posix_spawn_file_actions_t *actions)
{
	char *const *argv = terminated(&child->process->argv);
	char *const *environment = environment_of(child->process);
	posix_spawnattr_t attributes;
	sigset_t all, usual;
	pid_t pid = 0;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &usual);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawnattr_setsigmask(&attributes, &usual);
	const int failure = posix_spawnp(&pid, argv[0], actions, &attributes, argv, environment);

	child->pid = failure == 0 ? pid : 0;
	posix_spawnattr_destroy(&attributes);
	sigprocmask(SIG_SETMASK, &usual, NULL);
	return failure;
}

static void
start(struct child *child)
{
	struct process *process = child->process;
	posix_spawn_file_actions_t actions;
	int ends[STREAMS][2], opened = 0, failure = 0;

	posix_spawn_file_actions_init(&actions);
	for (; opened < STREAMS && (failure = open_stream(opened, ends[opened])) == 0; opened++)
		posix_spawn_file_actions_adddup2(&actions, ends[opened][1], opened);
	if (failure == 0)
		failure = spawn(child, &actions);
	posix_spawn_file_actions_destroy(&actions);
	for (int i = 0; i < opened; i++) {
		close(ends[i][1]);
		child->streams[i] =
		    (struct pollfd){ ends[i][0], i == STDIN_FILENO ? POLLOUT : POLLIN, 0 };
		if (failure != 0)
			close_stream(&child->streams[i]);
	}
	process->not_found = failure == ENOENT;
	if (failure != 0)
		process->failure = process->not_found ? "not found in PATH" : strerror(failure);
}

static void
abandon(struct child *child, const char *reason)
{
	child->process->failure = reason;
	if (child->pid > 0)
		kill(child->pid, SIGKILL);
	for (int i = 0; i < STREAMS; i++)
		close_stream(&child->streams[i]);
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
		close_stream(&child->streams[STDIN_FILENO]);
}

static void
drain(struct child *child, int number)
{
	char chunk[64 * 1024];
	const ssize_t length = read(child->streams[number].fd, chunk, sizeof(chunk));
	const char *error = NULL;

	if (length <= 0) {
		close_stream(&child->streams[number]);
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

static const char *
silence(int patience)
{
	return text_format("no answer in %d second%s", patience, text_plural(patience));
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

	close_stream(&child->streams[STDIN_FILENO]);
	if (child->pid > 0 && !wait_for_exit(child->pid, &status, patience)) {
		abandon(child, silence(patience));
		waitpid(child->pid, &status, 0);
	}
	child->pid = 0;
	if (process->failure == NULL && WIFSIGNALED(status))
		process->failure = text_format("it was killed (%s)", strsignal(WTERMSIG(status)));
	process->status = process->failure == NULL ? WEXITSTATUS(status) : -1;
	/* The unfinished last line of a program that failed is not to be believed. */
	if (process->status == 0)
		lines_finish(&child->lines);
	strbuf_release(&child->lines.partial);
	process->output_length = child->output.length;
	process->output = strbuf_finish(&child->output);
	process->errors = strbuf_finish(&child->errors);
}

/* Waits for any stream and serves those that are ready. False once nothing more will come. */
static bool
serve(struct child *children, struct pollfd *streams, size_t count, int patience)
{
	bool talking = false;

	for (size_t i = 0; i < count; i++)
		talking |= is_talking(&children[i]);
	if (!talking)
		return false;
	const int ready = poll(streams, count * STREAMS, patience > 0 ? patience * 1000 : -1);

	if (ready < 0 && errno == EINTR)
		return true;
	for (struct child *child = children; child < children + count; child++) {
		if (ready <= 0 && is_talking(child))
			abandon(child, ready == 0 ? silence(patience) : strerror(errno));
		for (int number = 0; number < STREAMS; number++) {
			if (child->streams[number].fd < 0 || child->streams[number].revents == 0)
				continue;
			if (number == STDIN_FILENO)
				feed(child);
			else
				drain(child, number);
		}
	}
	return true;
}

void
process_start(struct process *process)
{
	if (ahead.process != NULL)
		return;
	for (int i = 0; i < STREAMS; i++)
		ahead_streams[i].fd = -1;
	end_children_with_us();
	process->failure = NULL;
	ahead = (struct child){ .process = process, .streams = ahead_streams };
	start(&ahead);
}

static void
start_or_adopt(struct child *child)
{
	if (child->process == ahead.process) {
		memcpy(child->streams, ahead_streams, sizeof(ahead_streams));
		child->pid = ahead.pid;
		ahead = (struct child){ 0 };
	} else {
		child->process->failure = NULL;
		start(child);
	}
}

void
processes_run(struct process *const *processes, size_t count, int patience)
{
	struct child *children = allocate(count, sizeof(*children));
	struct pollfd *streams = allocate(count * STREAMS, sizeof(*streams));

	for (size_t i = 0; i < count * STREAMS; i++)
		streams[i].fd = -1;
	end_children_with_us();
	running = children;
	running_count = count;
	for (size_t i = 0; i < count; i++) {
		children[i].process = processes[i];
		children[i].streams = &streams[i * STREAMS];
		children[i].lines.handler = processes[i]->on_line;
		children[i].lines.context = processes[i]->context;
		start_or_adopt(&children[i]);
	}
	while (serve(children, streams, count, patience))
		continue;
	for (size_t i = 0; i < count; i++)
		finish(&children[i], patience);
	running_count = 0;
}

const char *
process_exec(const struct process *process)
{
	char **argv = terminated(&process->argv);

	environ = environment_of(process);
	execvp(process->argv.items[0], argv);
	return text_format("%s: %s", process->argv.items[0], strerror(errno));
}
