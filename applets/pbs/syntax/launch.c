#include "pbs/syntax/launch.h"
#include "pbs/syntax/values.h"
#include "util/number.h"

/* A launcher's own options come first, so a long command need not be read to its end. */
#define BYTES_READ 512

/* The words up to the end of the command, over continued lines, without quotes. */
static struct strings
words_of(const char *text)
{
	char *command = text_copy_bytes(text, strnlen(text, BYTES_READ));

	for (char *at = command; (at = strstr(at, "\\\n")) != NULL;)
		memset(at, ' ', 2);
	command[strcspn(command, "\n;|&")] = '\0';
	return text_split(command, " \t\"'");
}

static int64_t
count_in(const char *word)
{
	int64_t count;

	return number_parse(word, PBS_COUNT_LIMIT, &count) ? count : LAUNCH_COMPUTED;
}

struct launch
launch_read_mpirun(const char *text, int line)
{
	const struct strings words = words_of(text);
	struct launch launch = { line, UNSET, UNSET, UNSET, NULL };

	/* Two words in a row that are no options: the second belongs to the program. */
	for (size_t i = 0; i + 1 < words.count && launch.ranks == UNSET; i++) {
		const char *word = words.items[i];

		if (*word != '-' && *word != '$' && (i == 0 || *words.items[i - 1] != '-') &&
		    (i < 2 || !text_list_has("-mca,--mca,-genv,-env", words.items[i - 2])))
			break;
		if (text_list_has("-np,--np", word) || text_equal(word, "-n") ||
		    text_equal(word, "--n"))
			launch.ranks = count_in(words.items[i + 1]);
	}
	return launch;
}

/* False if srun has no form for it. The options for binding only tune, and Slurm binds by itself.
 */
static bool
read_aprun_option(const struct strings *words, size_t *at, struct launch *launch)
{
	const char *word = words->items[*at];
	const size_t length = text_after(word, "-cc") != NULL ? 3 : 2;

	if (text_equal(word, "-B") || text_equal(word, "-b") || text_equal(word, "-q") ||
	    text_equal(word, "-ss"))
		return true;
	if (word[1] == '\0' || (length == 2 && strchr("nNdeSja", word[1]) == NULL) ||
	    (word[length] == '\0' && *at + 1 == words->count))
		return false;
	const char *value = word[length] != '\0' ? word + length : words->items[++*at];

	if (word[1] == 'n')
		launch->ranks = count_in(value);
	else if (word[1] == 'N')
		launch->ranks_per_node = count_in(value);
	else if (word[1] == 'd')
		launch->cpus_per_rank = count_in(value);
	return true;
}

struct launch
launch_read_aprun(const char *text, int line)
{
	const struct strings words = words_of(text);
	struct launch launch = { line, UNSET, UNSET, UNSET, NULL };

	for (size_t at = 0; at < words.count && *words.items[at] == '-'; at++) {
		const char *option = words.items[at];

		if (text_equal(option, "--"))
			break;
		if (!read_aprun_option(&words, &at, &launch) && launch.unknown_option == NULL)
			launch.unknown_option = option;
	}
	/* A colon joins several programs in one launch. */
	if (launch.unknown_option == NULL && strings_have(&words, ":"))
		launch.unknown_option = ":";
	/* Its options may be in a variable. */
	if (launch.ranks == UNSET && (words.count == 0 || *words.items[0] == '$'))
		launch.ranks = LAUNCH_COMPUTED;
	return launch;
}
