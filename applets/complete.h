/* slurmbox complete LINE: the words that can follow a command line, for share/completions. */
#ifndef COMPLETE_H
#define COMPLETE_H

#include "util/options.h"

typedef const struct command *command_finder(const char *word);

/*
 * Prints ":files" or ":folders" to leave the work to the shell, or else a candidate a line, with a
 * tab and its help if it has any. In --name=value, a candidate is only the value.
 */
void complete(const char *line, command_finder *, const struct strings *command_words);

#endif
