/* One table of a command's options gives its parsing, its --help and its shell completion. */
#ifndef UTIL_OPTIONS_H
#define UTIL_OPTIONS_H

#include <stddef.h>
#include <stdio.h>

#include "util/text.h"

/* If several are asked for, the last in this list wins. */
enum output_format { OUTPUT_TEXT, OUTPUT_PIPE, OUTPUT_CSV, OUTPUT_JSON };

/* What an option stores at its offset in the command's struct. */
enum option_type {
	OPTION_FLAG,     /* bool */
	OPTION_TEXT,     /* const char *; the last one wins */
	OPTION_OPTIONAL, /* const char *; "" without =VALUE */
	OPTION_LIST,     /* struct strings; comma-separated, and repeats add up */
	OPTION_FORMAT,   /* enum output_format: the one that the option is named after */
	OPTION_FOREIGN,  /* nothing: another tool's option, listed for help and completion */
};

/* A table ends with a zeroed entry. --help, -h and --version need no entry. */
struct option_spec {
	const char *name; /* NULL if it has only a letter */
	char letter;      /* 0 if it has only a name */
	enum option_type type;
	size_t offset;
	const char *argument; /* completed if FILE, DIR, PARTITION, ACCOUNT, QOS, SITE or UNIT */
	const char *help;
};

struct command {
	const char *name;
	const char *summary;
	const char *usage; /* what follows the name; a line for each form */
	const struct option_spec *options;
	const char *examples; /* a line each */
	int (*main)(int argc, char **argv);
};

/* Reads options as GNU tools do, and returns the operands. Exits on bad usage, help or version. */
struct strings options_parse(const struct command *, void *values, int argc, char **argv);
/*
 * For a command that also takes another tool's options: reads the first word only if it is one of
 * ours, with its name in full. Returns how many words it used, which may be none.
 */
size_t options_take(const struct command *, void *values, const char *const *words, size_t count);
void options_print_help(const struct command *);
/* A line of help: the term in a column that wide, and its help, wrapped on a terminal. */
void options_print_entry(FILE *, const char *term, size_t width, const char *help);
void options_print_version(void);
/* Reports the mistake, points to --help and exits. */
PRINTF_LIKE(2, 3) _Noreturn void usage_error(const struct command *, const char *format, ...);

#endif
