/* One binary that becomes a command by the name it is called by, or else by its first argument. */
#include <bsd/stdlib.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "complete.h"
#include "hook.h"
#include "util/finding.h"
#include "util/prose.h"
#include "util/terminal.h"

static const struct command *const commands[] = {
	&job_estimate_command,
	&job_why_command,
	&get_balance_command,
	&gpu_avail_command,
	&seff_lite_command,
	&pbs2slurm_command,
	&qsub_command,
	&qstat_command,
	&qdel_command,
	&qhold_command,
	&qrls_command,
	&qsig_command,
	&qselect_command,
	&qalter_command,
	&qmove_command,
	&pbsnodes_command,
	&config_command,
	&rates_command,
	NULL,
};

static const struct {
	const char *name;
	const struct command *command;
} second_names[] = {
	{ "job-estimate", &job_estimate_command },
	{ "seff", &seff_lite_command },
};

/* A command that has no link of its own is named "slurmbox WORD". */
static const char *
word_of(const struct command *command)
{
	const char *word = text_after(command->name, "slurmbox ");

	return word != NULL ? word : command->name;
}

static const struct command *
find_command(const char *name)
{
	for (size_t i = 0; commands[i] != NULL; i++)
		if (text_equal(word_of(commands[i]), name))
			return commands[i];
	for (size_t i = 0; i < COUNT_OF(second_names); i++)
		if (text_equal(second_names[i].name, name))
			return second_names[i].command;
	return NULL;
}

static struct strings
command_words(void)
{
	struct strings words = { 0 };

	for (size_t i = 0; commands[i] != NULL; i++)
		strings_add(&words, word_of(commands[i]));
	return words;
}

static void
print_help(FILE *stream)
{
	fputs("Usage: slurmbox COMMAND [ARGUMENT...]\n"
	      "       slurmbox --list | --help | --version\n",
	    stream);
	prose_write(
	    stream, "Costs, balances, free GPUs, waste and PBS scripts on a Slurm cluster.");
	fputc('\n', stream);
	for (size_t i = 0; commands[i] != NULL; i++)
		options_print_entry(stream, word_of(commands[i]), 13, commands[i]->summary);
	fputs("\nA link with a command's name runs that command. Each takes --help.\n\n"
	      "Examples:\n"
	      "  job_estimate job.sh\n"
	      "  slurmbox rates --site roar\n",
	    stream);
}

static int
run_without_command(int argc, char **argv)
{
	const char *word = argv[1];
	const struct strings words = command_words();

	if (word == NULL) {
		print_help(stderr);
		return STATUS_BAD_INPUT;
	}
	if (text_list_has("--help,-h,help", word))
		print_help(stdout);
	else if (text_equal(word, "--version") || text_equal(word, "-V"))
		options_print_version();
	else if (text_equal(word, "--list"))
		puts(strings_join(&words, "\n"));
	else if (text_equal(word, "complete") && argc == 3)
		complete(argv[2], find_command, &words);
	else if (text_equal(word, "hook"))
		return hook_run(argc - 2, argv + 2);
	else
		fail(STATUS_BAD_INPUT, "there is no command '%s'%s; see 'slurmbox --help'", word,
		    text_suggestion(word, &words));
	return STATUS_YES;
}

/* An answer that did not reach its file must not look like a success. */
static void
check_output(void)
{
	const bool failed_earlier = ferror(stdout);

	if (fflush(stdout) != 0 || failed_earlier) {
		report(
		    LEVEL_ERROR, "cannot write the output: %s", strerror(errno != 0 ? errno : EIO));
		_exit(STATUS_BAD_INPUT);
	}
}

/*
 * A closed stream's number would go to the next file or pipe that we open, and our output with it.
 * Each gets a stand-in that is open the wrong way round, so that using it still fails.
 */
static bool
hold_closed_streams(void)
{
	for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
		if (fcntl(stream, F_GETFD) < 0 &&
		    open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) != stream)
			return false;
	return true;
}

/* A pipe's usual 4 KiB would cost a long report a hundred thousand writes. */
static void
widen_output_buffer(void)
{
	static char buffer[64 * 1024];

	if (terminal_width(stdout) == 0)
		setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
}

int
main(int argc, char **argv)
{
	if (argc < 1 || !hold_closed_streams())
		return STATUS_BAD_INPUT;
	setprogname(argv[0]);
	widen_output_buffer();
	atexit(check_output);
	const struct command *command = find_command(getprogname());

	if (command != NULL)
		return command->main(argc, argv);
	if (argc < 2 || (command = find_command(argv[1])) == NULL)
		return run_without_command(argc, argv);
	setprogname(command->name);
	return command->main(argc - 1, argv + 1);
}
