#include <string.h>

#include "pbs/syntax/arguments.h"

#define LETTERS_WITH_VALUE "aAbcCdDeFijJkKlLmMNopPqrRStTuvwW"
#define LETTERS_ALONE "EfGhInVxXz"

/* Reads the options in words[*at], and moves on to the next word if that is a value. */
static const char *
read_cluster(const struct strings *words, size_t *at, int line, struct pbs_arguments *arguments)
{
	const char *word = words->items[*at];

	if (word[1] == '-')
		return text_format("qsub has no option %s", word);
	for (const char *letter = word + 1; *letter != '\0'; letter++) {
		if (strchr(LETTERS_ALONE, *letter) != NULL) {
			*PUSH(&arguments->options) = (struct pbs_option){ *letter, "", line };
			continue;
		}
		if (strchr(LETTERS_WITH_VALUE, *letter) == NULL) {
			arguments->unknown_letter = *letter;
			return text_format("qsub has no option -%c", *letter);
		}
		if (letter[1] == '\0' && *at + 1 == words->count)
			return text_format("-%c needs a value", *letter);
		const char *value = letter[1] != '\0' ? letter + 1 : words->items[++*at];

		*PUSH(&arguments->options) = (struct pbs_option){ *letter, value, line };
		break;
	}
	return NULL;
}

const char *
pbs_arguments_read(const struct strings *words, int line, struct pbs_arguments *arguments)
{
	const char *error = NULL;

	for (size_t at = 0; at < words->count && error == NULL; at++) {
		const char *word = words->items[at];

		if (text_equal(word, "--"))
			while (++at < words->count)
				strings_add(&arguments->command, words->items[at]);
		else if (word[0] == '-' && word[1] != '\0')
			error = read_cluster(words, &at, line, arguments);
		else
			strings_add(&arguments->operands, word);
	}
	return error;
}

const struct pbs_option *
pbs_arguments_find(const struct pbs_arguments *arguments, char letter)
{
	for (size_t i = arguments->options.count; i-- > 0;)
		if (arguments->options.items[i].letter == letter)
			return &arguments->options.items[i];
	return NULL;
}

bool
pbs_arguments_need_script(const struct pbs_arguments *arguments)
{
	if (arguments->command.count > 0)
		return false;
	if (pbs_arguments_find(arguments, 'I') == NULL)
		return true;
	return arguments->operands.count > 0 && pbs_arguments_find(arguments, 'x') == NULL;
}
