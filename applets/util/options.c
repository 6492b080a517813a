#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/finding.h"
#include "util/options.h"
#include "util/prose.h"
#include "util/terminal.h"

/* getopt_long's codes for long options, clear of all letters. */
enum { CODE_HELP = 256, CODE_VERSION, CODE_FIRST_SPEC };

static bool
is_end(const struct option_spec *spec)
{
	return spec->name == NULL && spec->letter == 0;
}

void
usage_error(const struct command *command, const char *format, ...)
{
	const char *text;

	FORMAT_ARGUMENTS(text, format);
	fail(STATUS_BAD_INPUT, "%s; see '%s --help'", text, command->name);
}

void
options_print_version(void)
{
	puts("slurmbox " SLURMBOX_VERSION);
}

static const char *
synopsis(const struct option_spec *spec)
{
	struct strbuf text = { 0 };

	if (spec->letter != 0)
		strbuf_format(&text, "-%c%s", spec->letter, spec->name != NULL ? ", " : "");
	if (spec->name != NULL)
		strbuf_format(&text, "%s--%s", spec->letter != 0 ? "" : "    ", spec->name);
	if (spec->argument != NULL)
		strbuf_format(
		    &text, spec->type == OPTION_OPTIONAL ? "[=%s]" : " %s", spec->argument);
	return strbuf_finish(&text);
}

void
options_print_entry(FILE *stream, const char *term, size_t width, const char *help)
{
	const size_t screen = terminal_width(stream);

	if (screen == 0) {
		fprintf(stream, "  %-*s %s\n", (int)width, term, help);
		return;
	}
	/* A few long terms must not squeeze all the help: each of them gets a line to itself. */
	width = width < screen * 3 / 8 ? width : screen * 3 / 8;
	const struct strings lines = prose_wrap(help, screen - width - 3, screen - width - 3);

	if (strlen(term) >= width) {
		fprintf(stream, "  %s\n", term);
		term = "";
	}
	for (size_t i = 0; i < lines.count; i++)
		fprintf(stream, "  %-*s %s\n", (int)width, i == 0 ? term : "", lines.items[i]);
}

/* A form is not for pasting, so it may break at any blank. */
static void
print_form(const char *lead, const char *form)
{
	const size_t screen = terminal_width(stdout);
	const struct strings words = text_split(form, " ");
	size_t used = strlen(lead);

	fputs(lead, stdout);
	for (size_t i = 0; i < words.count; i++) {
		if (screen > 0 && used + 1 + strlen(words.items[i]) > screen) {
			used = strlen("Usage:  ");
			printf("\n%*s", (int)used, "");
		}
		used += 1 + strlen(words.items[i]);
		printf(" %s", words.items[i]);
	}
	putchar('\n');
}

void
options_print_help(const struct command *command)
{
	const struct strings forms = text_split(command->usage, "\n");
	const struct strings examples = text_split(command->examples, "\n");
	size_t width = 0;

	for (size_t i = 0; i < forms.count; i++)
		print_form(text_format("%s %s", i == 0 ? "Usage:" : "      ", command->name),
		    forms.items[i]);
	prose_write(stdout, command->summary);
	putchar('\n');
	for (const struct option_spec *spec = command->options; !is_end(spec); spec++)
		width = strlen(synopsis(spec)) > width ? strlen(synopsis(spec)) : width;
	for (const struct option_spec *spec = command->options; !is_end(spec); spec++)
		options_print_entry(stdout, synopsis(spec), width + 1, spec->help);
	printf("\nExamples:\n");
	for (size_t i = 0; i < examples.count; i++)
		printf("  %s\n", examples.items[i]);
}

static _Noreturn void
answer_and_exit(const struct command *command, int code)
{
	if (code == CODE_VERSION)
		options_print_version();
	else
		options_print_help(command);
	exit(STATUS_YES);
}

static void
store(const struct option_spec *spec, void *values, const char *value)
{
	void *target = (char *)values + spec->offset;

	if (spec->type == OPTION_FLAG) {
		*(bool *)target = true;
	} else if (spec->type == OPTION_FORMAT) {
		static const char *const names[] = {
			[OUTPUT_PIPE] = "pipe", [OUTPUT_CSV] = "csv", [OUTPUT_JSON] = "json"
		};
		enum output_format *format = target;

		for (size_t i = *format; i < COUNT_OF(names); i++)
			if (text_equal(names[i], spec->name))
				*format = (enum output_format)i;
	} else if (spec->type == OPTION_LIST) {
		const struct strings parts = text_split(value, ",");

		for (size_t i = 0; i < parts.count; i++)
			strings_add(target, parts.items[i]);
	} else if (spec->type != OPTION_FOREIGN) {
		*(const char **)target = value != NULL ? value : "";
	}
}

static int
argument_kind(const struct option_spec *spec)
{
	if (spec->type == OPTION_OPTIONAL)
		return optional_argument;
	return spec->argument != NULL ? required_argument : no_argument;
}

static const struct option_spec *
spec_for_code(const struct command *command, int code)
{
	if (code >= CODE_FIRST_SPEC)
		return &command->options[code - CODE_FIRST_SPEC];
	for (const struct option_spec *spec = command->options; !is_end(spec); spec++)
		if (spec->letter == code)
			return spec;
	return NULL;
}

static _Noreturn void
refuse_option(const struct command *command, int code, const char *word)
{
	struct strings names = { 0 }, completions = { 0 };

	if (code == ':')
		usage_error(command, "option '%s' needs a value", word);
	if (optopt >= CODE_HELP)
		usage_error(command, "option '%s' takes no value", word);
	if (optopt != 0)
		usage_error(command, "unknown option '-%c'", optopt);
	word = text_copy_bytes(word, strcspn(word, "="));
	for (const struct option_spec *spec = command->options; !is_end(spec); spec++) {
		if (spec->name == NULL)
			continue;
		strings_add(&names, text_format("--%s", spec->name));
		if (text_after(names.items[names.count - 1], word) != NULL)
			strings_add(&completions, names.items[names.count - 1]);
	}
	if (completions.count > 1)
		usage_error(command, "'%s' may be %s", word, strings_join(&completions, " or "));
	usage_error(command, "unknown option '%s'%s", word, text_suggestion(word, &names));
}

struct strings
options_parse(const struct command *command, void *values, int argc, char **argv)
{
	struct {
		VECTOR(struct option);
	} names = { 0 };
	struct strbuf letters = { 0 };
	struct strings operands = { 0 };

	strbuf_add(&letters, ":");
	for (const struct option_spec *spec = command->options; !is_end(spec); spec++) {
		const int code = CODE_FIRST_SPEC + (int)(spec - command->options);

		if (spec->name != NULL)
			*PUSH(&names) =
			    (struct option){ spec->name, argument_kind(spec), NULL, code };
		if (spec->letter != 0)
			strbuf_format(&letters, "%c%s", spec->letter,
			    argument_kind(spec) == required_argument ? ":" : "");
	}
	strbuf_add(&letters, "h");
	*PUSH(&names) = (struct option){ "help", no_argument, NULL, CODE_HELP };
	*PUSH(&names) = (struct option){ "version", no_argument, NULL, CODE_VERSION };
	*PUSH(&names) = (struct option){ 0 };
	const char *short_options = strbuf_finish(&letters);

	for (int code; (code = getopt_long(argc, argv, short_options, names.items, NULL)) != -1;) {
		if (code == '?' || code == ':')
			refuse_option(command, code, argv[optind - 1]);
		const struct option_spec *spec = spec_for_code(command, code);

		if (spec == NULL)
			answer_and_exit(command, code);
		store(spec, values, optarg);
	}
	while (optind < argc)
		strings_add(&operands, argv[optind++]);
	return operands;
}

size_t
options_take(const struct command *command, void *values, const char *const *words, size_t count)
{
	const char *word = text_after(words[0], "--");

	if (word == NULL)
		return 0;
	if (text_equal(word, "help") || text_equal(word, "version"))
		answer_and_exit(command, *word == 'h' ? CODE_HELP : CODE_VERSION);
	for (const struct option_spec *spec = command->options; !is_end(spec); spec++) {
		const char *rest = spec->name != NULL ? text_after(word, spec->name) : NULL;

		if (spec->type == OPTION_FOREIGN || rest == NULL || (*rest != '\0' && *rest != '='))
			continue;
		if (*rest == '=' && argument_kind(spec) == no_argument)
			usage_error(command, "option '--%s' takes no value", spec->name);
		if (*rest == '=' || argument_kind(spec) != required_argument) {
			store(spec, values, *rest == '=' ? rest + 1 : NULL);
			return 1;
		}
		if (count < 2)
			usage_error(command, "option '--%s' needs a value", spec->name);
		store(spec, values, words[1]);
		return 2;
	}
	return 0;
}
