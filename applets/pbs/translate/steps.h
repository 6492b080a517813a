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
/* When the job may run: its date and its array. */
void translate_schedule(struct job *);
void translate_dependencies(struct job *);
/* Nodes, CPUs, memory and GPUs. */
void translate_shape(struct job *);
/* The start directory, -v, -V and -F. */
void translate_environment(struct job *);
void translate_logs(struct job *);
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

/* Parts of those steps */

/* Returns the pattern for Slurm to write, which ends in the suffix if it is not the one given. */
const char *place_log(struct job *, int line, const char *pattern, const char *suffix);
bool is_directory_for(const struct pbs_source *, const char *path);
/* Tells srun and mpirun of the node file, where that differs from Slurm's tasks. */
void define_ranks(struct job *);
/* Adds the code that makes the job's private directory, fills it, and removes it at the end. */
void write_files(const struct job *, struct strbuf *);
/* Adds the code that writes a stand-in there. */
void write_stand_in(const struct job *, enum stand_in, struct strbuf *);
/* Shell text, for use in double quotes: a member's index, and every host of a heterogeneous job. */
const char *array_index(const struct job *);
const char *all_hosts(const struct pbs_layout *);

#endif
