/* From a PBS job to a Slurm script that behaves as the job did. */
#ifndef PBS_TRANSLATE_TRANSLATE_H
#define PBS_TRANSLATE_TRANSLATE_H

#include <time.h>

#include "pbs/syntax/arguments.h"
#include "pbs/syntax/dialect.h"
#include "util/file.h"

/* Marks in a submitted job's comment. */
#define FIRST_INDEX_MARK "pbs-first-index=" /* of an array that Slurm counts from 0 */
#define PARENTS_MARK "pbs-parents="     /* :ID:ID: that must have run, in place of the script's */
#define DEPEND_ON_MARK "pbs-depend-on=" /* how many jobs must still name it in a `before` */

enum script_kind {
	SCRIPT_BINARY,
	SCRIPT_OTHER,           /* text with no sign of being a job */
	SCRIPT_OTHER_SCHEDULER, /* Grid Engine's or LSF's */
	SCRIPT_PBS_VARIABLES,   /* no directive, but it names PBS's variables */
	SCRIPT_PBS,             /* #PBS directives, and no #SBATCH ones */
	SCRIPT_SLURM,           /* #SBATCH directives, whatever else it has */
};

/* The moment of a qsub call. */
struct pbs_submission {
	struct pbs_arguments arguments; /* they beat the directives */
	time_t now;
	char *const *environment; /* as environ: PBS_O_* values and PBS_DPREFIX come from it */
	struct strings exports;   /* more for the job's environment, as NAME=value */
	/* These may ask Slurm, so they are called only when needed. Either may be NULL. */
	const char *(*server)(void *context);     /* NULL if it is not known */
	int64_t (*max_array_size)(void *context); /* UNSET if it is not known */
	void *context;
	const char *tools; /* a directory to put first in the job's PATH, or NULL */
};

struct pbs_source {
	const char *path;              /* as given; "-" is stdin; NULL without a script */
	const struct contents *script; /* NULL if the arguments need none */
	const struct config *config;
	enum pbs_dialect dialect; /* the stated one, if any */
	bool native;              /* Slurm's variables, start directory and environment */
	bool hetjob;              /* unequal chunks become a heterogeneous job */
	bool is_change;   /* for qalter: only the options that the arguments give, with no script */
	const char *home; /* for logs that go there; NULL if it is not known */
	const struct pbs_submission *submission; /* NULL if the script is to be kept for later */
};

/* The first option that PBS would have refused. */
struct pbs_refusal {
	char letter;      /* '\0' if there is none, or if a directive as a whole is at fault */
	const char *name; /* of a resource or an attribute; else "" */
	const char *list; /* "select" if it is a field of a chunk there; else NULL */
	bool is_unset_variable;
};

struct pbs_translation {
	/*
	 * For sbatch, which needs no options beside it. For an interactive job it is a bash script,
	 * to be run by `bash -c` on the first node, that ends in the user's shell or command.
	 */
	struct contents script;
	enum script_kind kind; /* of the source; it is set even if that is refused */
	enum pbs_dialect dialect;
	/*
	 * An error means that PBS would have refused the job; a warning, that something is dropped
	 * or differs; advice, that the job is the same but may surprise; a note is routine.
	 */
	struct findings findings;

	struct pbs_refusal refusal;
	struct strings parents;     /* the jobs that must have run, and not only have ended */
	struct strings log_folders; /* that a submission must make, since they are not there */
	const char *followers;      /* -W depend=before..., in Slurm's form: afterok:12; or NULL */

	bool is_array;
	bool is_quiet;       /* -z */
	bool blocks;         /* -W block=true; for a submission, waiting is left to the caller */
	bool is_interactive; /* only for a submission */
	struct strings allocation; /* the options of an interactive job or a change: --name=value */

	struct {
		VECTOR(int);
	} head_lines;  /* the source line of each line before the body, or 0 */
	int body_line; /* the source line that the body begins with */
};

/* The value of a variable in the submitter's environment, or NULL. */
const char *pbs_submission_variable(const struct pbs_submission *, const char *name);
enum script_kind pbs_script_kind(const struct contents *);
/*
 * Returns an error text only if the input is no job script. A submission takes any text. Without
 * one, a Slurm script comes back unchanged. The disk is read only to see if a log is a directory.
 */
const char *pbs_translate(const struct pbs_source *, struct pbs_translation *);
/* The source line that a line of the result came from, or 0. Both count from 1. */
int pbs_source_line(const struct pbs_translation *, int line);

#endif
