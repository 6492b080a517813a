#include <ctype.h>
#include <string.h>

#include "common.h"
#include "complete.h"
#include "util/escape.h"

/* Someone is waiting at a prompt. */
#define PATIENCE 2

/* The word under the cursor: `kept` stays as it is, and `begun` is what to complete. */
struct stem {
	const char *kept, *begun;
};

/* What the words before the cursor have said. */
struct context {
	struct common_options options;
	const struct option_spec *awaiting; /* whose value comes next, or NULL */
	bool options_ended;
};

static bool
is_spec(const struct option_spec *spec)
{
	return spec != NULL && (spec->name != NULL || spec->letter != 0);
}

static bool
needs_value(const struct option_spec *spec)
{
	return spec->argument != NULL && spec->type != OPTION_OPTIONAL;
}

/* The option that a word names, and in *value what the word holds of its value, or NULL. */
static const struct option_spec *
find_option(const struct command *command, const char *word, const char **value)
{
	for (const struct option_spec *spec = command->options; is_spec(spec); spec++) {
		const char *rest = NULL;

		if (spec->name != NULL)
			rest = text_after(word, text_format("--%s", spec->name));
		if (rest != NULL && (*rest == '\0' || *rest == '=')) {
			*value = *rest == '=' ? rest + 1 : NULL;
			return spec;
		}
		if (spec->letter != 0 && word[0] == '-' && word[1] == spec->letter) {
			*value = word[2] != '\0' && needs_value(spec) ? word + 2 : NULL;
			return spec;
		}
	}
	return NULL;
}

static void
note_value(struct context *context, const struct option_spec *spec, const char *value)
{
	if (text_equal(spec->name, "site"))
		context->options.site = value;
	else if (text_equal(spec->name, "config"))
		context->options.config = value;
	else if (text_equal(spec->name, "clusters"))
		context->options.cluster = value;
}

static void
read_word(const struct command *command, const char *word, struct context *context)
{
	const struct option_spec *spec = context->awaiting;
	const char *value = word;

	context->awaiting = NULL;
	context->options_ended |= spec == NULL && text_equal(word, "--");
	if (context->options_ended)
		return;
	if (spec == NULL && (spec = find_option(command, word, &value)) == NULL)
		return;
	if (value != NULL)
		note_value(context, spec, value);
	else if (needs_value(spec))
		context->awaiting = spec;
}

/* A name that the shell would read as more than a word is not offered. */
static void
offer(struct stem stem, const char *name, const char *help)
{
	if (text_after(name, stem.begun) != NULL && text_equal(escape_shell(name), name))
		printf("%s%s%s%s\n", stem.kept, name, help != NULL ? "\t" : "",
		    help != NULL ? help : "");
}

static void
offer_options(const struct command *command, const char *word)
{
	const struct stem stem = { "", word };

	for (const struct option_spec *spec = command->options; is_spec(spec); spec++) {
		if (spec->name != NULL)
			offer(stem, text_format("--%s", spec->name), spec->help);
		else
			offer(stem, text_format("-%c", spec->letter), spec->help);
	}
	offer(stem, "--help", "show the options");
	offer(stem, "--version", "show the version");
}

/* Whether a text such as "ACCOUNT,..." or "[OPTION...] FILE" has the placeholder in it. */
static bool
mentions(const char *text, const char *placeholders)
{
	const struct strings words = text_split(text, " \n[].,|:=");

	for (size_t i = 0; i < words.count; i++)
		if (isupper((unsigned char)words.items[i][0]) &&
		    text_list_has(placeholders, words.items[i]))
			return true;
	return false;
}

static struct strings
names_on_cluster(const char *argument, struct session *session)
{
	const bool partitions = mentions(argument, "PARTITION,QUEUE");
	const struct live_query query = { .partitions = partitions, .accounts = !partitions };

	session->slurm.patience = PATIENCE;
	session->slurm.hurried = true;
	session_read_cluster(session, &query);
	if (partitions)
		return cluster_partition_names(&session->cluster);
	if (mentions(argument, "ACCOUNT"))
		return accounts_of_user(&session->cluster.accounts);
	return accounts_qos_names(&session->cluster.accounts);
}

static struct strings
values_of(const char *argument, const struct common_options *options)
{
	struct session session;

	if (mentions(argument, "WHEN"))
		return text_split("auto always never", " ");
	if (mentions(argument, "SITE"))
		return config_site_names();
	if (mentions(argument, "UNIT,PARTITION,QUEUE,ACCOUNT,QOS")) {
		session_open(&session, options);
		return mentions(argument, "UNIT") ? units_names(&session.config.units)
						  : names_on_cluster(argument, &session);
	}
	/* Words in lower case stand for themselves: "torque|pro". */
	return text_split(
	    islower((unsigned char)argument[0]) && strchr(argument, '|') != NULL ? argument : NULL,
	    "|");
}

static void
offer_values(const char *argument, struct stem stem, const struct common_options *options)
{
	const char *comma = strrchr(stem.begun, ',');

	if (mentions(argument, "FILE,SCRIPT") ||
	    (mentions(argument, "SITE") && strpbrk(stem.begun, "./~") != NULL)) {
		puts(":files");
		return;
	}
	if (mentions(argument, "DIR")) {
		puts(":folders");
		return;
	}
	if (comma != NULL)
		stem = (struct stem){ text_format("%s%.*s", stem.kept,
					  (int)(comma + 1 - stem.begun), stem.begun),
			comma + 1 };
	const struct strings values = values_of(argument, options);

	for (size_t i = 0; i < values.count; i++)
		offer(stem, values.items[i], NULL);
}

static void
complete_argument(const struct command *command, const char *const *words, size_t count)
{
	const char *word = words[count - 1], *value = NULL;
	struct context context = { 0 };

	for (size_t i = 0; i + 1 < count; i++)
		read_word(command, words[i], &context);
	const struct option_spec *spec = find_option(command, word, &value);
	struct stem stem = { "", word };

	if (context.awaiting != NULL) {
		offer_values(context.awaiting->argument, stem, &context.options);
	} else if (context.options_ended || word[0] != '-') {
		if (command->usage != NULL)
			offer_values(text_copy_bytes(command->usage, strcspn(command->usage, "\n")),
			    stem, &context.options);
	} else if (spec == NULL || value == NULL) {
		offer_options(command, word);
	} else if (spec->argument != NULL) {
		stem = (struct stem){ word[1] == '-' ? "" : text_copy_bytes(word, 2), value };
		offer_values(spec->argument, stem, &context.options);
	}
}

static void
offer_commands(const char *word, command_finder *find, const struct strings *command_words)
{
	const struct stem stem = { "", word };

	for (size_t i = 0; i < command_words->count; i++)
		offer(stem, command_words->items[i], find(command_words->items[i])->summary);
	if (word[0] == '-') {
		offer(stem, "--list", "list the commands");
		offer_options(&(struct command){ 0 }, word);
	}
}

void
complete(const char *line, command_finder *find, const struct strings *command_words)
{
	struct strings words = text_split(line, " \t\n");

	if (words.count > 0 && isspace((unsigned char)line[strlen(line) - 1]))
		strings_add(&words, "");
	if (words.count < 2)
		return;
	const struct command *command = find(basename(words.items[0]));

	if (command != NULL)
		complete_argument(command, words.items + 1, words.count - 1);
	else if (words.count == 2)
		offer_commands(words.items[1], find, command_words);
	else if ((command = find(words.items[1])) != NULL)
		complete_argument(command, words.items + 2, words.count - 2);
}
