/*
 * sbatch has no way to take back --quiet, --wait or --exclusive, or (before 23.02) --mail-type. So
 * such options are cut out where they stand: from the command line, from the environment, and from
 * a copy of the script. All else reaches Slurm as written, since a plug-in may look at any of it.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "slurm/sbatch/handover.h"
#include "slurm/sbatch/script.h"

/* These change what the program prints, or keep it from returning. */
#define NEVER_PASSED "help,usage,version,quiet,verbose,wait,parsable,test-only,immediate,pty"
#define MOST_REMARKS 20

struct filter {
	enum submitter submitter, program;
	const char *without;
	bool drops[FIELD_COUNT];
};

static bool
is_dropped(const struct filter *filter, const struct sbatch_option *option)
{
	struct strings rivals;

	return text_list_has(NEVER_PASSED, option->name) ||
	    text_list_has(filter->without, option->name) ||
	    (option->form != FORM_IGNORED && option->form != FORM_MAIL_TYPE &&
		option->form != FORM_NO_VARIABLE && filter->drops[option->field]) ||
	    (filter->program != filter->submitter &&
		sbatch_option_by_name(filter->program, option->name, &rivals) == NULL);
}

/* What stays of a word such as --wait or -vWt5: perhaps "". Tells whether its value stays too. */
static const char *
kept_of_word(const struct filter *filter, const char *word, bool *keeps_value)
{
	const struct sbatch_option *option;
	struct strbuf kept = { 0 };
	struct strings rivals;

	*keeps_value = true;
	if (word[1] == '-') {
		option = sbatch_option_by_name(
		    filter->submitter, text_copy_bytes(word + 2, strcspn(word + 2, "=")), &rivals);
		*keeps_value = option == NULL || !is_dropped(filter, option);
		return *keeps_value ? word : "";
	}
	for (const char *letter = word + 1; *letter != '\0'; letter++) {
		option = sbatch_option_by_letter(filter->submitter, *letter);
		const bool is_last = option == NULL || option->argument != ARGUMENT_NONE;

		*keeps_value = option == NULL || !is_dropped(filter, option);
		if (*keeps_value)
			strbuf_add_bytes(&kept, letter, is_last ? strlen(letter) : 1);
		if (is_last)
			break;
	}
	const char *letters = strbuf_finish(&kept);

	return *letters == '\0' ? "" : text_format("-%s", letters);
}

/* Word for word, with "" for those that go. */
static struct strings
filter_words(const struct filter *filter, const struct strings *words)
{
	struct strings kept = { 0 };

	for (size_t i = 0, length; i < words->count; i += length) {
		bool keeps_value = true;

		length = words->items[i][0] == '-'
		    ? sbatch_option_length(filter->submitter, words->items + i, words->count - i)
		    : 0;
		strings_add(&kept,
		    length > 0 ? kept_of_word(filter, words->items[i], &keeps_value)
			       : words->items[i]);
		if (length == 2)
			strings_add(&kept, keeps_value ? words->items[i + 1] : "");
		length += length == 0;
	}
	return kept;
}

static struct strings
texts_of(const struct words *words)
{
	struct strings texts = { 0 };

	FOR_EACH (const struct word, word, words)
		strings_add(&texts, word->text);
	return texts;
}

static struct directives
directives_of(const struct submission *submission)
{
	return submission->script != NULL ? sbatch_scan_script(submission->script_name,
						submission->script, &(struct findings){ 0 })
					  : (struct directives){ 0 };
}

/* What goes is written over with blanks, so that every other word stays in its place. */
static char *
filter_script(const struct filter *filter, const struct submission *submission)
{
	const struct directives directives = directives_of(submission);
	char *script = text_copy(submission->script->bytes), *line = script;
	int line_number = 1;

	FOR_EACH (const struct words, words, &directives) {
		const struct strings texts = texts_of(words), kept = filter_words(filter, &texts);

		for (size_t i = 0; i < kept.count; i++) {
			const struct word *word = &words->items[i];

			if (text_equal(kept.items[i], word->text))
				continue;
			for (; line_number < word->place.line; line_number++)
				line = strchr(line, '\n') + 1;
			memset(line + word->start, ' ', word->end - word->start);
			memcpy(line + word->start, kept.items[i], strlen(kept.items[i]));
		}
	}
	return script;
}

static void
add_script(struct process *call, const struct filter *filter, const struct submission *submission,
    const char *interpreter)
{
	const char *script =
	    submission->script != NULL ? filter_script(filter, submission) : "#!/bin/sh\n";

	call->input = interpreter != NULL
	    ? text_format("#!%s%s", interpreter, script + strcspn(script, "\n"))
	    : script;
	call->input_length = strlen(call->input);
}

/* srun would take a job's variables for its own options, and step into that job. */
static void
clear_environment(struct process *call, enum submitter program)
{
	static const char *const unset[] = { "SBATCH_DEBUG", "SBATCH_WAIT", "SLURM_TIME_FORMAT",
		"SLURM_EXIT_ERROR", "SLURM_DEBUG_FLAGS" };
	static const char *const kept[] = { "SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JWT" };

	strings_add(&call->environment, HOOK_VARIABLE "=off");
	for (size_t i = 0; i < COUNT_OF(unset); i++)
		strings_add(&call->environment, unset[i]);
	if (program != SUBMITTER_SRUN)
		return;
	strings_add(&call->environment, "SLURM_*");
	strings_add(&call->environment, "SRUN_*");
	for (size_t i = 0; i < COUNT_OF(kept); i++)
		if (getenv(kept[i]) != NULL)
			strings_add(
			    &call->environment, text_format("%s=%s", kept[i], getenv(kept[i])));
}

/* The options that the call adds: changes, and what only salloc's or srun's variables gave. */
static struct strings
note_changes(struct filter *filter, const struct component *asked, const struct component *wanted,
    struct process *call)
{
	struct strings added = { 0 };

	for (enum field field = 0; field < FIELD_COUNT; field++) {
		const struct setting *old = &asked->settings[field],
				     *new = &wanted->settings[field];

		filter->drops[field] = !text_equal(old->spelling, new->spelling);
		if (filter->drops[field] && old->variable != NULL)
			strings_add(&call->environment, old->variable);
		if (new->spelling != NULL &&
		    (filter->drops[field] ||
			(new->variable != NULL && filter->submitter != SUBMITTER_SBATCH)))
			strings_add_unique(&added, new->spelling);
	}
	return added;
}

static void
add_words(struct strings *to, const struct strings *words)
{
	for (size_t i = 0; i < words->count; i++)
		strings_add(to, words->items[i]);
}

struct process *
handover_call(const struct handover *handover, const struct submission *submission,
    const struct request *asked, const struct request *wanted)
{
	/* -M is among the job's own options. */
	struct process *call =
	    slurm_call(&(struct slurm){ 0 }, submitter_name(handover->program), NULL);
	struct filter filter = { submission->submitter, handover->program, handover->without,
		{ 0 } };
	struct strings leading = handover->own;
	const struct strings changes = note_changes(&filter, asked->items, wanted->items, call);
	const struct strings kept = filter_words(&filter, &submission->options);

	add_words(&leading, &changes);
	/* Ours come first, where no other option can take one for its value. */
	add_words(&call->argv, &leading);
	for (size_t i = 0; i < kept.count; i++) {
		if (text_equal(kept.items[i], ":") && handover->program == SUBMITTER_SRUN)
			strings_add(&call->argv, "true");
		if (*kept.items[i] != '\0' ||
		    (*submission->options.items[i] == '\0' && i > 0 && *kept.items[i - 1] != '\0'))
			strings_add(&call->argv, kept.items[i]);
		if (text_equal(kept.items[i], ":"))
			add_words(&call->argv, &leading);
	}
	if (handover->program == SUBMITTER_SRUN)
		strings_add(&call->argv, "true");
	else
		add_script(call, &filter, submission, handover->interpreter);
	clear_environment(call, handover->program);
	return call;
}

const char *
handover_key(const struct submission *submission, const struct request *wanted)
{
	const struct filter filter = { submission->submitter, submission->submitter,
		"job-name,output,error", { 0 } };
	const struct directives directives = directives_of(submission);
	struct strings key = { 0 };

	FOR_EACH (const struct words, words, &directives) {
		const struct strings texts = texts_of(words), kept = filter_words(&filter, &texts);

		add_words(&key, &kept);
	}
	FOR_EACH (const struct component, component, wanted)
		for (enum field field = 0; field < FIELD_COUNT; field++)
			strings_add(&key,
			    is_given(component, field) && !field_names_log(field)
				? component->settings[field].spelling
				: "");
	return strings_join(&key, "\n");
}

static const char *
without_prefix(const char *line, const char *prefix)
{
	return text_after(line, prefix) != NULL ? text_after(line, prefix) : line;
}

/* A plug-in may frame its message with rules of dashes or stars. */
static bool
has_words(const char *line)
{
	for (; *line != '\0'; line++)
		if (isalnum((unsigned char)*line) || (unsigned char)*line > 127)
			return true;
	return false;
}

struct remarks
handover_remarks(const struct process *call, bool (*is_answer)(const char *line))
{
	static const char *const refusals[] = { "allocation failure: ",
		"Batch job submission failed: " };
	const struct strings lines =
	    text_split(text_format("%s\n%s", call->output, call->errors), "\n");
	const char *program = text_format("%s: ", call->argv.items[0]);
	struct remarks remarks = { 0 };

	for (size_t i = 0; i < lines.count; i++) {
		const char *line =
		    without_prefix(without_prefix(lines.items[i], program), "error:");
		const char *reason = NULL;

		line = without_prefix(text_trim(line), "lua: ");
		for (size_t j = 0; j < COUNT_OF(refusals) && reason == NULL; j++)
			reason = text_after(line, refusals[j]);
		if (reason != NULL)
			remarks.refusal = text_equal(reason, "Unspecified error") ? NULL : reason;
		else if (has_words(line) &&
		    !text_equal(lines.items[i], text_format("%serror:", program)) &&
		    (is_answer == NULL || !is_answer(line)) && remarks.lines.count < MOST_REMARKS)
			strings_add_unique(&remarks.lines, line);
	}
	return remarks;
}

/* Where Slurm gives a reason, only that is looked at: a plug-in's own words may be anything. */
const char *
handover_failure(const struct process *call)
{
	static const char *const troubles[] = { "Unable to contact slurm controller",
		"Socket timed out", "Zero Bytes were transmitted",
		"Resource temporarily unavailable", "Unable to create job record", "RPC rate",
		"Protocol authentication error", "Communication connection failure",
		"Unexpected message received", "Problem talking to the database", "fatal: " };

	if (call->failure != NULL)
		return slurm_error(call);
	const char *reason = handover_remarks(call, NULL).refusal;
	const char *said = reason != NULL ? reason : call->errors;

	/* sbatch also ends in "fatal" for options that exclude each other. */
	for (size_t i = 0; call->status != 0 && i < COUNT_OF(troubles); i++)
		if (strstr(said, troubles[i]) != NULL && strstr(said, "fatal: --") == NULL)
			return slurm_error(call);
	return NULL;
}
