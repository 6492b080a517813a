#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

#include "util/child.h"

static const int fatal_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGPIPE };
static struct child *volatile children;

static void
kill_running(void)
{
	for (const struct child *child = children; child != NULL; child = child->next)
		if (child->pid > 0)
			kill(child->pid, SIGKILL);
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

void
child_close_stream(struct child *child, int number)
{
	if (child->streams[number].fd >= 0)
		close(child->streams[number].fd);
	child->streams[number].fd = -1;
}

/* It is raw, so that the bytes come through as they would through a pipe. */
static bool
open_terminal(int ends[2])
{
	struct termios mode;

	if ((ends[0] = posix_openpt(O_RDWR | O_NOCTTY)) < 0)
		return false;
	const char *name = unlockpt(ends[0]) == 0 ? ptsname(ends[0]) : NULL;

	if (name == NULL || (ends[1] = open(name, O_RDWR | O_NOCTTY)) < 0) {
		close(ends[0]);
		return false;
	}
	tcgetattr(ends[1], &mode);
	cfmakeraw(&mode);
	tcsetattr(ends[1], TCSANOW, &mode);
	return true;
}

/* Stdin is a socket, since a write to one can be told not to raise SIGPIPE. */
static bool
open_ends(const struct process *process, int number, int ends[2])
{
	if (number == STDIN_FILENO)
		return socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0;
	return (number == STDOUT_FILENO && process->line_by_line && open_terminal(ends)) ||
	    pipe(ends) == 0;
}

static int
open_stream(const struct process *process, int number, int ends[2])
{
	if (!open_ends(process, number, ends))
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
	for (; opened < STREAMS && (failure = open_stream(process, opened, ends[opened])) == 0;
	     opened++)
		posix_spawn_file_actions_adddup2(&actions, ends[opened][1], opened);
	if (failure == 0)
		failure = spawn(child, &actions);
	posix_spawn_file_actions_destroy(&actions);
	for (int i = 0; i < opened; i++) {
		close(ends[i][1]);
		child->streams[i] =
		    (struct pollfd){ ends[i][0], i == STDIN_FILENO ? POLLOUT : POLLIN, 0 };
		if (failure != 0)
			child_close_stream(child, i);
	}
	process->not_found = failure == ENOENT;
	if (failure != 0)
		process->failure = process->not_found ? "not found in PATH" : strerror(failure);
}

struct child *
child_start(struct process *process)
{
	struct child *child = calloc(1, sizeof(*child));

	if (child == NULL)
		out_of_memory();
	child->process = process;
	for (int i = 0; i < STREAMS; i++)
		child->streams[i].fd = -1;
	end_children_with_us();
	child->next = children;
	children = child;
	start(child);
	return child;
}

void
child_kill(struct child *child)
{
	if (child->pid > 0)
		kill(child->pid, SIGKILL);
	for (int i = 0; i < STREAMS; i++)
		child_close_stream(child, i);
}

void
child_free(struct child *child)
{
	struct child *volatile *link = &children;

	while (*link != child)
		link = &(*link)->next;
	*link = child->next;
	free(child);
}

const char *
process_exec(const struct process *process)
{
	char **argv = terminated(&process->argv);

	environ = environment_of(process);
	execvp(process->argv.items[0], argv);
	return text_format("%s: %s", process->argv.items[0], strerror(errno));
}
