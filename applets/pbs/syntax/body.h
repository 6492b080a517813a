/* What a script's commands need from PBS, as far as reading them can tell. */
#ifndef PBS_SYNTAX_BODY_H
#define PBS_SYNTAX_BODY_H

#include "pbs/syntax/launch.h"
#include "pbs/syntax/mentions.h"

/* Commands that the preamble can give a program in place of. */
enum stand_in {
	STAND_IN_PBSDSH,
	STAND_IN_TMRSH,
	STAND_IN_APRUN,
	STAND_IN_QDEL,
	STAND_IN_QSTAT, /* only where its answer is shown, and not read */
	STAND_IN_CLEAN_SCRATCH,
	STAND_IN_COUNT
};

struct call {
	const char *name;
	int line; /* the first */
};

struct launches {
	VECTOR(struct launch);
};

struct pbs_body {
	struct mentions variables;
	struct {
		VECTOR(struct call);
	} pbs_commands; /* qsub and its kin, each once, where no stand-in would do */
	struct {
		VECTOR(int);
	} late_directives;
	struct launches mpiruns, apruns;

	/* The first line that does each of these, or 0 */
	int calls[STAND_IN_COUNT];
	int starts_ranks; /* by mpirun, aprun, pbsdsh or their kin */
	int calls_module, makes_directory, changes_directory, has_relative_path;
	int defeats_exit_trap; /* it sets one of its own, or replaces the shell */
	int has_csh_syntax;

	bool has_inner_job;  /* directives in a here-document or a string */
	bool leaves_at_once; /* its first command is cd $PBS_O_WORKDIR */
};

void pbs_body_scan(const char *text, int first_line, struct pbs_body *);
/* NULL if the body does not name the variable. */
const struct mention *pbs_body_mention(const struct pbs_body *, const char *name);
const char *stand_in_name(enum stand_in);

#endif
