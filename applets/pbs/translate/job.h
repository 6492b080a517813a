/*
 * A job in the middle of its translation. Each step takes the items that it understands and adds
 * to the header and the preamble; whatever no step has taken is reported at the end.
 */
#ifndef PBS_TRANSLATE_JOB_H
#define PBS_TRANSLATE_JOB_H

#include "pbs/syntax/body.h"
#include "pbs/syntax/script.h"
#include "pbs/translate/translate.h"
#include "util/number.h"

/* An option, one resource of -l, or one attribute of -W. */
struct item {
	char letter;
	const char *name;  /* of a resource or an attribute; else "" */
	const char *value; /* "" if it has none */
	int line;          /* 0 on the command line */
	bool is_taken;
	const char *list; /* "select" for a field of one of its chunks; else NULL */
};

/* An option for sbatch or, without a name, a directive that stays as a comment. */
struct header_entry {
	const char *name, *value; /* the value is NULL for a flag */
	int line;                 /* of the directive that it stands for, or 0 */
	size_t component;         /* of a heterogeneous job */
};

/* What nodes must have. Slurm takes each of these lists only once. */
struct needs {
	struct strings features, gres, licenses, hosts;
	const char *gpu_type;
	int line; /* of the first directive that added to it */
};

/* How PBS would have described the job's nodes to it. */
struct pbs_layout {
	const char *runs; /* node-file lines a host, as "2,4(x3)"; NULL if Slurm's tasks tell */
	int64_t lines_per_task; /* when they do */
	int64_t lines, lines_on_first_host;
	int64_t cpus, gpus; /* of the whole job */
	int64_t threads;
	bool lists_cpus;        /* a line for each CPU of a task */
	bool has_idle_hosts;    /* some have no line */
	bool is_oversubscribed; /* some have more ranks than CPUs */
	bool has_task_per_cpu;  /* since its ranks do not divide its CPUs */
	int64_t nodes;          /* UNSET if Slurm chooses */
	struct {
		VECTOR(int64_t);
	} components; /* the nodes of each, in a heterogeneous job */
};

/* A shell word: text in which $VARIABLES are to be expanded, then text that stays as it is. */
struct shell_word {
	const char *expanded, *literal; /* either may be NULL */
};

struct assignment {
	const char *name;
	struct shell_word value;
	const char *only_if; /* a variable that Slurm may leave unset, or NULL */
	bool is_private;     /* not exported, unless a wrapped body could not have it otherwise */
};

struct assignments {
	VECTOR(struct assignment);
};

/* A log that Slurm cannot write under PBS's name. Both are shell words. */
struct log_move {
	const char *from, *to;
	bool is_at_end;
};

/* What must happen before the body runs. */
struct preamble {
	struct assignments variables, user_variables; /* those of -v come last, and so win */
	struct shell_word work_directory;             /* of -w, or empty */
	struct strings unset_names;                   /* of variables that the job must not see */
	struct strings commands;                      /* that read the same in sh and csh */
	struct strings arguments;                     /* for the body */
	struct shell_word directory;                  /* to start in; empty to stay */
	struct strings scratch_names;                 /* of variables for one private directory */
	struct strings required_names;                /* the job stops if one of these is empty */
	struct strings parents; /* jobs that must have run, and not only have ended */
	struct {
		VECTOR(struct log_move);
	} log_moves;
	bool stand_ins[STAND_IN_COUNT];
	bool needs_node_file, needs_gpu_file, needs_tmpdir;
	bool has_sh_code; /* a value or a command that csh could not read */
	bool logs_in;
	bool keeps_path; /* the submitter's PATH is passed on */
};

enum shell_family { SHELL_POSIX, SHELL_CSH, SHELL_WRAPPED };

/* What runs the body. A wrapped one is the child of a bash script that holds the preamble. */
struct interpreter {
	enum shell_family family;
	const char *shebang;    /* of the result */
	const char *flags;      /* for `set`, taken from that line; or NULL */
	struct strings command; /* that runs a wrapped body */
	bool is_bash;
};

struct job {
	const struct pbs_source *source;
	struct pbs_translation *result;
	enum pbs_dialect dialect;
	bool is_dialect_known; /* and not only Torque for want of a sign */
	bool is_slurm;  /* a Slurm script given to qsub: it gets nothing that it did not ask for */
	bool is_native; /* Slurm's start directory and environment */
	bool is_nqsv;

	struct pbs_script script;
	struct pbs_body body;
	struct {
		VECTOR(struct item);
	} items;

	const char *name;    /* NULL if it is left to sbatch */
	bool may_lose_name;  /* so a log's name cannot leave it to %x */
	int64_t walltime;    /* seconds, or UNSET */
	int64_t first_index; /* of an array that Slurm counts from 0; else 0 */
	struct needs needs;
	struct strings resources; /* the names of all that it asks for, mapped or not */
	struct pbs_layout layout;
	struct {
		VECTOR(struct header_entry);
	} header;
	struct preamble preamble;
	struct map renames; /* in a native script, from PBS's names to Slurm's */
	struct interpreter interpreter;
};

/* Whether the preamble makes a directory for the job, which it must then remove. */
bool job_needs_files(const struct job *);
/* The name that ends a submitted job's id; else NULL. */
const char *job_server(const struct job *);
/* The value of the job's variable, if it is known before the job starts. */
const char *job_variable(const struct job *, const char *name);

/* The item in force, or NULL. The name is "" for a plain option. */
struct item *job_find(const struct job *, char letter, const char *name);
/* These find an item that no step has taken yet, and take it. */
const struct item *job_take_option(struct job *, char letter);
const struct item *job_take_resource(struct job *, const char *name);
const struct item *job_take_attribute(struct job *, const char *name);
/* As the user would write it: "-l mem=4gb". */
const char *item_text(const struct item *);

/* Adds --name=value to the header, in place of an earlier option of that name. */
void job_set(struct job *, int line, const char *name, const char *value);
void job_set_number(struct job *, int line, const char *name, int64_t value);
/* NULL if the header has no such option. */
struct header_entry *job_option(const struct job *, const char *name);
/* Adds what PBS does unasked, unless the header has that option or the script is Slurm's. */
void job_imply(struct job *, const char *name, const char *value);
void job_export(struct job *, const char *name, struct shell_word value);
void job_export_text(struct job *, const char *name, const char *value);
void job_export_number(struct job *, const char *name, int64_t value);

PRINTF_LIKE(4, 5)
void job_report(struct job *, enum finding_kind, int line, const char *format, ...);
/* Keeps the item as a comment, with a finding: its text, a colon, and the reason given here. */
PRINTF_LIKE(4, 5)
void job_drop(struct job *, enum finding_kind, const struct item *, const char *format, ...);
/* Keeps any text of a directive as a comment. */
void job_keep(struct job *, enum finding_kind, int line, const char *text);
/* Drops an item whose value is not what `wanted` describes. */
void job_refuse(struct job *, const struct item *, const char *wanted);

/* Each gives UNSET for a NULL item, and for a bad value, which it refuses. */
int64_t job_count(struct job *, const struct item *, int64_t least);
int64_t job_seconds(struct job *, const struct item *);
int64_t job_bytes(struct job *, const struct item *);
/* In MiB; also UNSET for 0, which to Slurm would be a whole node's. */
int64_t job_memory(struct job *, const struct item *);

#endif
