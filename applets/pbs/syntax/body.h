/* What a script's commands need from PBS, as far as reading them can tell. */
#ifndef PBS_SYNTAX_BODY_H
#define PBS_SYNTAX_BODY_H

#include "util/map.h"
#include "util/text.h"

struct mention {
	const char *name;
	int line; /* the first */
	bool is_read_first, is_assigned;
	bool is_expanded; /* first as $NAME, which gives nothing if it is unset */
	bool is_tested;   /* the script looks whether it is set, or has a default for it */
};

struct pbs_body {
	struct map variables; /* each name in capitals, to its struct mention */
	struct strings names; /* the same, in the script's order */
	struct {
		VECTOR(struct mention);
	} pbs_commands; /* qsub and its kin, each once */
	struct {
		VECTOR(int);
	} late_directives;

	/* The first line that does each of these, or 0 */
	int launches_mpi, calls_aprun, calls_pbsdsh, calls_module;
	int defeats_exit_trap; /* it sets one of its own, or replaces the shell */
	int has_csh_syntax;

	bool names_pbs_variables;
	bool has_inner_job;  /* directives in a here-document or a string */
	bool leaves_at_once; /* its first command is cd $PBS_O_WORKDIR */
};

void pbs_body_scan(const char *text, int first_line, struct pbs_body *);
/* NULL if the body does not name the variable. */
const struct mention *pbs_body_mention(const struct pbs_body *, const char *name);
/* The text with whole names replaced. `names` maps each old name to its new one. */
const char *pbs_body_rename(const char *text, const struct map *names);
/* How many bytes at the start of the text are letters, digits and underscores. */
size_t identifier_length(const char *);

#endif
