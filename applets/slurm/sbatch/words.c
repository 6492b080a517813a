#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "slurm/sbatch/value.h"
#include "slurm/sbatch/words.h"

/* What one word says. */
struct reading {
	const struct sbatch_option *option; /* NULL if it is unknown */
	const char *name;                   /* as written, with its dashes */
	const char *value;                  /* in the same word */
	const char *more_letters;           /* the rest of -vH */
	struct strings rivals;
};

/* Word processors and web pages turn "--" and "-" into these. Each is three bytes. */
static size_t
fancy_dash_length(const char *text)
{
	static const char *const dashes[] = { "\u2010", "\u2011", "\u2012", "\u2013", "\u2014",
		"\u2212" };

	for (size_t i = 0; i < COUNT_OF(dashes); i++)
		if (text_after(text, dashes[i]) != NULL)
			return strlen(dashes[i]);
	return 0;
}

/* The word with plain dashes, or NULL if it has no others. */
static const char *
with_plain_dashes(enum submitter submitter, const char *word)
{
	const char *name = word;
	struct strings rivals;

	while (*name == '-' || fancy_dash_length(name) > 0)
		name += *name == '-' ? 1 : fancy_dash_length(name);
	if ((size_t)(name - word) == strspn(word, "-") || *name == '\0')
		return NULL;
	const size_t length = strcspn(name, "=");
	const bool is_long = length > 1 &&
	    sbatch_option_by_name(submitter, text_copy_bytes(name, length), &rivals) != NULL;

	return text_format("%s%s", is_long ? "--" : "-", name);
}

static bool
is_option(const char *word)
{
	return word[0] == '-' && word[1] != '\0' && !text_equal(word, "--");
}

static struct reading
read_word(enum submitter submitter, const char *word)
{
	struct reading reading = { 0 };

	if (word[1] == '-') {
		const size_t length = strcspn(word, "=");

		reading.name = text_copy_bytes(word, length);
		reading.value = word[length] == '=' ? word + length + 1 : NULL;
		reading.option =
		    sbatch_option_by_name(submitter, reading.name + 2, &reading.rivals);
		return reading;
	}
	reading.name = text_copy_bytes(word, 2);
	reading.option = sbatch_option_by_letter(submitter, word[1]);
	if (word[2] != '\0' && reading.option != NULL && reading.option->argument == ARGUMENT_NONE)
		reading.more_letters = word + 2;
	else if (word[2] != '\0')
		reading.value = word + 2;
	return reading;
}

/* The last option in a word: -vHt has t. Those before it are stored, if there is a reader. */
static struct reading
read_last_option(enum submitter submitter, const struct word *word, struct option_reader *reader)
{
	char *text = text_copy(word->text);
	struct reading reading = read_word(submitter, text);

	for (; reading.more_letters != NULL; reading = read_word(submitter, text)) {
		if (reader != NULL)
			sbatch_store(reader->component, reading.option, NULL,
			    &(struct setting){ .place = word->place }, reader->findings);
		*++text = '-';
	}
	return reading;
}

static bool
needs_next_word(const struct reading *reading)
{
	return reading->value == NULL && reading->option != NULL &&
	    reading->option->argument == ARGUMENT_REQUIRED;
}

size_t
sbatch_option_length(enum submitter submitter, const char *const *words, size_t count)
{
	const char *repaired = with_plain_dashes(submitter, words[0]);
	const struct word word = { .text = repaired != NULL ? repaired : words[0] };

	if (!is_option(word.text))
		return 0;
	const struct reading reading = read_last_option(submitter, &word, NULL);

	if (count < 2 || reading.value != NULL)
		return 1;
	/* Whether a plug-in's option takes a value is not known, but a script is a file. */
	if (reading.option == NULL)
		return words[1][0] != '-' && access(words[1], F_OK) != 0 ? 2 : 1;
	return needs_next_word(&reading) ? 2 : 1;
}

static void
report_unknown(struct option_reader *reader, const struct reading *reading, struct place place)
{
	const struct strings names = sbatch_option_names(reader->submitter);
	const char *program = submitter_name(reader->submitter);

	if (reading->rivals.count > 1) {
		findings_add(reader->findings, FINDING_AMBIGUOUS_OPTION, place,
		    "'%s' may be %s; %s needs more of the name", reading->name,
		    strings_join(&reading->rivals, " or "), program);
		reader->plain = false;
	} else if (reading->name[1] != '-') {
		/* Plug-ins add long options only. */
		findings_add(reader->findings, FINDING_UNKNOWN_OPTION, place, "%s has no option %s",
		    program, reading->name);
		reader->plain = false;
	} else {
		findings_add(reader->findings, FINDING_UNKNOWN_OPTION, place,
		    "unknown option '%s'%s; unless a site plug-in adds it, %s will refuse the job",
		    reading->name,
		    text_equal(reading->name, "--workdir") ? " (it is now --chdir)"
							   : text_suggestion(reading->name, &names),
		    program)
		    ->level = LEVEL_WARNING;
	}
}

static bool
on_same_line(const struct words *words, size_t one, size_t other)
{
	return other < words->count &&
	    words->items[one].place.line == words->items[other].place.line;
}

/* sbatch stops at a spare word. The rest of its line is most likely a remark. */
static size_t
skip_spare_words(struct option_reader *reader, const struct words *words, size_t first)
{
	const struct word *word = &words->items[first];
	const bool is_remark = text_after(word->text, "//") != NULL;
	size_t end = first;

	findings_add(reader->findings, FINDING_SPARE_WORD, word->place,
	    "'%s' is no option, so %s refuses the job%s", word->text,
	    submitter_name(reader->submitter),
	    is_remark ? "; a comment in a directive begins with #" : "");
	for (; on_same_line(words, first, end); end++)
		reader->plain &= is_remark ||
		    (strchr(words->items[end].text, '=') == NULL &&
			!is_option(words->items[end].text));
	reader->plain &= is_remark || strspn(word->text, "0123456789") == 0;
	return end;
}

static void
note_dates(struct option_reader *reader, const struct sbatch_option *option, struct place place)
{
	if (option->first_version > 0 || option->last_version > 0)
		*PUSH(&reader->request->dated_options) =
		    (struct dated_option){ option->name, place, option->first_version,
			    option->last_version > 0 ? option->last_version : INT_MAX };
}

/* Returns the index of the next option. */
static size_t
read_option(struct option_reader *reader, const struct words *words, size_t index)
{
	struct word word = words->items[index];
	const char *repaired = with_plain_dashes(reader->submitter, word.text);
	const struct setting origin = { .place = word.place };
	size_t next = index + 1;

	if (repaired != NULL) {
		refuse(reader->findings, FINDING_FANCY_DASH, &origin,
		    "'%s' begins with an en dash or its like, not a hyphen; write %s", word.text,
		    repaired);
		word.text = repaired;
	}
	if (!is_option(word.text))
		return skip_spare_words(reader, words, index);
	struct reading reading = read_last_option(reader->submitter, &word, reader);

	if (reading.option == NULL) {
		report_unknown(reader, &reading, word.place);
		return next +
		    (reading.value == NULL && on_same_line(words, index, next) &&
			!is_option(words->items[next].text));
	}
	if (needs_next_word(&reading) && next == words->count) {
		refuse(
		    reader->findings, FINDING_BAD_VALUE, &origin, "%s needs a value", reading.name);
		reader->plain &=
		    reading.option->form == FORM_IGNORED || field_names_log(reading.option->field);
		return next;
	}
	if (needs_next_word(&reading) && !on_same_line(words, index, next))
		findings_add(reader->findings, FINDING_SWALLOWED_DIRECTIVE, word.place,
		    "%s has no value, so sbatch takes '%s' from the next directive for one",
		    reading.name, words->items[next].text);
	if (needs_next_word(&reading))
		reading.value = words->items[next++].text;
	else if (reading.value != NULL && reading.option->argument == ARGUMENT_NONE)
		refuse(reader->findings, FINDING_BAD_VALUE, &origin, "%s takes no value",
		    reading.name);
	note_dates(reader, reading.option, word.place);
	reader->plain &= sbatch_store(
	    reader->component, reading.option, reading.value, &origin, reader->findings);
	return next;
}

void
sbatch_read_words(struct option_reader *reader, const struct words *words)
{
	for (size_t index = 0; index < words->count;)
		index = read_option(reader, words, index);
}
