/* qsub's options, from its command line or from a directive. */
#ifndef PBS_SYNTAX_ARGUMENTS_H
#define PBS_SYNTAX_ARGUMENTS_H

#include "util/text.h"

struct pbs_option {
	char letter;
	const char *value; /* "" for an option that takes none */
	int line;          /* of its directive; 0 on the command line */
};

struct pbs_arguments {
	struct {
		VECTOR(struct pbs_option);
	} options;
	struct strings operands; /* the script; with -I -x, a command */
	char unknown_letter;     /* of the option that stopped the reading, or '\0' */
	struct strings command;  /* what follows "--" */
};

/*
 * Adds the words, read as getopt reads them, with the options of every dialect. Returns an error
 * text for an unknown option or a missing value; what came before it has been added.
 */
const char *pbs_arguments_read(const struct strings *words, int line, struct pbs_arguments *);
/* The last option with that letter, or NULL. */
const struct pbs_option *pbs_arguments_find(const struct pbs_arguments *, char letter);
/* False for a command, or an interactive job with no script: stdin is then left alone. */
bool pbs_arguments_need_script(const struct pbs_arguments *);

#endif
