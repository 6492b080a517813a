/* Reads options as sbatch's getopt does, but goes on past a slip whose intent is plain. */
#ifndef SLURM_SBATCH_WORDS_H
#define SLURM_SBATCH_WORDS_H

#include "slurm/sbatch/options.h"

struct word {
	const char *text;
	struct place place; /* NOWHERE on the command line */
	size_t start, end;  /* its bytes in a directive's line, with any quotes; else 0 */
};

struct words {
	VECTOR(struct word);
};

struct option_reader {
	enum submitter submitter;
	struct request *request;
	struct component *component;
	struct findings *findings;
	bool plain; /* stays true while what the job asks for can be told */
};

void sbatch_read_words(struct option_reader *, const struct words *);
/* How many of the words the option at their head takes up. 0 if the first is no option. */
size_t sbatch_option_length(enum submitter, const char *const *words, size_t count);

#endif
