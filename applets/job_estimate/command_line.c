#include <string.h>

#include "job_estimate/command_line.h"
#include "slurm/sbatch/words.h"

#define PROBE_LIMIT 32

static bool
take_submitter(struct submission *submission, const char *word)
{
	for (enum submitter submitter = SUBMITTER_SBATCH; submitter <= SUBMITTER_SRUN;
	     submitter++) {
		if (text_equal(word, submitter_name(submitter))) {
			submission->submitter = submitter;
			return true;
		}
	}
	return false;
}

/* To sbatch, --unit is an unknown option, and the nearest of its own would be no help. */
static void
warn_if_shortened(const struct command *command, enum submitter submitter, const char *word)
{
	const char *name = text_after(word, "--");
	struct strings rivals;

	if (name == NULL || *name == '\0')
		return;
	name = text_copy_bytes(name, strcspn(name, "="));
	if (sbatch_option_by_name(submitter, name, &rivals) != NULL || rivals.count > 0)
		return;
	for (const struct option_spec *spec = command->options; spec->name != NULL; spec++)
		if (text_after(spec->name, name) != NULL)
			report(LEVEL_WARNING, "--%s counts only when it is written in full",
			    spec->name);
}

/* sbatch's other ways to ask for help or the version; NULL for any other word. */
static const char *
long_form_of(const char *word)
{
	if (text_equal(word, "-h") || text_equal(word, "--usage"))
		return "--help";
	return text_equal(word, "-V") ? "--version" : NULL;
}

/* Returns how many words the option has, or 0 if they begin with none. */
static size_t
take_option(const struct command *command, struct command_line *line, const char *const *words,
    size_t count)
{
	const char *const own_word = long_form_of(words[0]);
	size_t length = own_word != NULL ? options_take(command, line, &own_word, 1)
					 : options_take(command, line, words, count);

	if (length > 0)
		return length;
	warn_if_shortened(command, line->submission.submitter, words[0]);
	length = text_equal(words[0], ":")
	    ? 1
	    : sbatch_option_length(line->submission.submitter, words, count);
	for (size_t i = 0; i < length; i++)
		strings_add(&line->submission.options, words[i]);
	return length;
}

static bool
is_own_option(const struct command *command, const char *word)
{
	const char *name = text_after(word, "--");

	for (const struct option_spec *spec = command->options; name != NULL && spec->name != NULL;
	     spec++)
		if (text_equal(spec->name, text_copy_bytes(name, strcspn(name, "="))))
			return true;
	return false;
}

/* As for sbatch, what follows the script is the script's. That is easily forgotten. */
static void
hint_at_arguments(const struct command *command, const char *const *words, size_t count)
{
	static const char *const script_endings[] = { ".sh", ".slurm", ".sbatch", ".pbs", ".job",
		".sl", ".batch", ".sub" };
	struct strings rivals;

	for (size_t i = 0; i < count; i++) {
		const char *name = text_after(words[i], "--");

		for (size_t j = 0; j < COUNT_OF(script_endings); j++) {
			if (text_ends_with(words[i], script_endings[j])) {
				report(LEVEL_NOTE,
				    "'%s' is taken as the script's argument; --each prices several "
				    "scripts",
				    words[i]);
				return;
			}
		}
		if (is_own_option(command, words[i]) ||
		    (name != NULL && strchr(name, '=') != NULL &&
			sbatch_option_by_name(SUBMITTER_SBATCH,
			    text_copy_bytes(name, strcspn(name, "=")), &rivals) != NULL &&
			rivals.count == 0)) {
			report(LEVEL_NOTE,
			    "'%s' is taken as the script's argument; options go before the script",
			    words[i]);
			return;
		}
	}
}

static void
check_combination(const struct command *command, const struct command_line *line)
{
	if (line->each && line->scripts.count == 0)
		usage_error(command, "--each needs scripts");
	if (line->sort != NULL &&
	    (!line->compare ||
		!(text_equal(line->sort, "cost") || text_equal(line->sort, "start"))))
		usage_error(command, "--sort is for --compare, and takes cost or start");
	if (text_equal(line->sort, "start") && line->common.site != NULL)
		usage_error(command, "--sort start needs Slurm, and --site asks it nothing");
	if (line->each && line->compare)
		usage_error(command, "--compare takes one script, not --each");
	if (line->queued != NULL && (line->scripts.count > 0 || line->start))
		usage_error(command,
		    line->start ? "for a waiting job's start, use 'squeue --start'"
				: "--queued takes no script");
	if (line->probe && (line->queued != NULL || line->compare))
		usage_error(command, "%s",
		    line->compare ? "--probe prices one request, so it does not go with --compare"
				  : "--queued needs no --probe: the job has been through the "
				    "site's plug-ins");
	if (line->probe && line->scripts.count > PROBE_LIMIT)
		usage_error(command, "--probe takes at most %d scripts, since it submits each",
		    PROBE_LIMIT);
	if (line->common.site != NULL && line->probe)
		usage_error(command, "--probe needs Slurm, and --site asks it nothing");
	if (line->common.table.format == OUTPUT_CSV && !line->compare)
		usage_error(command, "--csv is for the table of --compare");
	if (line->common.site != NULL && (line->queued != NULL || line->start))
		usage_error(command, "%s needs Slurm, and --site asks it nothing",
		    line->start ? "--start" : "--queued");
}

struct command_line
command_line_read(const struct command *command, int argc, char **argv)
{
	struct command_line line = { .submission.reads_environment = true };
	struct strings words = { 0 };
	bool submitter_named = false, options_ended = false;

	for (int i = 1; i < argc; i++)
		strings_add(&words, argv[i]);
	for (size_t i = 0, length; i < words.count; i += length) {
		const char *word = words.items[i];

		if (!options_ended &&
		    (length = take_option(command, &line, words.items + i, words.count - i)) > 0)
			continue;
		length = 1;
		if (!options_ended && text_equal(word, "--")) {
			options_ended = true;
		} else if (!options_ended && !submitter_named && line.scripts.count == 0 &&
		    take_submitter(&line.submission, word)) {
			submitter_named = true;
		} else if (line.submission.submitter != SUBMITTER_SBATCH) {
			/* An interactive job's command runs up to the next component. */
			while (
			    i + length < words.count && !text_equal(words.items[i + length], ":"))
				length++;
		} else {
			strings_add(&line.scripts, word);
			if (line.each)
				continue;
			hint_at_arguments(command, words.items + i + 1, words.count - i - 1);
			break;
		}
	}
	check_combination(command, &line);
	return line;
}
