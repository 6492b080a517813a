/* The steps of a translation, in their order. Each has a file of its own. */
#ifndef PBS_TRANSLATE_STEPS_H
#define PBS_TRANSLATE_STEPS_H

#include "pbs/translate/job.h"

/* Chooses the dialect, and makes the items of the directives and the command line. */
void gather_items(struct job *);
/* The config's maps, the queue and the account. */
void translate_site_names(struct job *);
/* The name, mail, flags, limits and other requests that stand alone. */
void translate_attributes(struct job *);
/* When the job may run: its date, its dependencies, and its array. */
void translate_schedule(struct job *);
/* Nodes, CPUs, memory and GPUs. */
void translate_shape(struct job *);
void translate_logs(struct job *);
/* The start directory, -v, -V and -F. */
void translate_environment(struct job *);
/* Defines PBS's variables or, for a native script, renames them. */
void translate_variables(struct job *);
/* Gives a value to each other variable that PBS would have set, or stops the job without it. */
void cover_site_variables(struct job *);
/* How the body is run, which depends on what the preamble must do. */
void choose_interpreter(struct job *);
/* The items that no step took, and what the body needs but cannot have. */
void report_untranslated(struct job *);
/* Adds the lines that run before the body. */
void write_preamble(const struct job *, struct strbuf *);
/* Puts the header's options, but for those in a comma-separated list, into the result. */
void list_options(struct job *, const char *left_out);
void render_result(struct job *);

#endif
