/* The options of sbatch, salloc and srun from 20.11 to 26.05, and how a word names one. */
#ifndef SLURM_SBATCH_OPTIONS_H
#define SLURM_SBATCH_OPTIONS_H

#include "core/placement/request.h"

enum submitter { SUBMITTER_SBATCH, SUBMITTER_SALLOC, SUBMITTER_SRUN };

enum option_argument { ARGUMENT_NONE, ARGUMENT_REQUIRED, ARGUMENT_OPTIONAL };

/* How a value is read. Most options have no bearing on the price. */
enum option_form {
	FORM_IGNORED,
	FORM_TEXT,
	FORM_COUNT,
	FORM_COUNT_OR_ZERO,
	FORM_SIZE,
	FORM_TIME,
	FORM_FLAG,
	FORM_NODES,
	FORM_EXCLUSIVE,
	FORM_SHARED,
	FORM_LAYOUT,
	FORM_HINT,
	FORM_HOSTS,
	FORM_HOST_FILE,
	/* A fault in these leaves the job's price plain. */
	FORM_WHEN,
	FORM_DEPENDENCY,
	FORM_NICE,
	FORM_GRES_FLAGS,
	FORM_DISTRIBUTION,
	FORM_SIGNAL,
	FORM_MAIL_TYPE,
	FORM_NO_VARIABLE,
};

struct sbatch_option {
	const char *name;
	char letter;
	enum option_argument argument;
	unsigned submitters; /* a bit for each that has it */
	enum option_form form;
	enum field field;
	const char *variable;            /* after SBATCH_, SALLOC_ or SLURM_ */
	int first_version, last_version; /* 0 where it has always been there, or still is */
};

/* It ends with a zeroed entry. */
extern const struct sbatch_option sbatch_options[];

const char *submitter_name(enum submitter);
bool submitter_has(enum submitter, const struct sbatch_option *);
const struct sbatch_option *sbatch_option_by_letter(enum submitter, char);
/* Takes a shortened name too. If that is not one option's alone, `rivals` lists those it may be. */
const struct sbatch_option *sbatch_option_by_name(
    enum submitter, const char *, struct strings *rivals);
/* Each with its "--". */
struct strings sbatch_option_names(enum submitter);

#endif
