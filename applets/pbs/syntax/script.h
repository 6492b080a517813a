/* A script's text, cut up as qsub cuts it. */
#ifndef PBS_SYNTAX_SCRIPT_H
#define PBS_SYNTAX_SCRIPT_H

#include "util/file.h"
#include "util/text.h"

#define PBS_PREFIX "#PBS"
#define SBATCH_PREFIX "#SBATCH"
/* The line after which a wrapper keeps the script that it runs. */
#define BODY_MARK "# ---- The script itself ----"
/* For all the directives of a script together. */
#define DIRECTIVES_LIMIT_KIB 64
#define HEAD_LINE_LIMIT 100000

enum head_kind { HEAD_COMMENT, HEAD_COLON, HEAD_DIRECTIVE, HEAD_SBATCH };

struct head_line {
	enum head_kind kind;
	int number;
	const char *text;    /* of a directive: what follows the prefix, with its continuations */
	const char *comment; /* that ends a directive, once it has been split; else NULL */
};

struct pbs_script {
	const char *shebang; /* the whole line, or NULL */
	struct {
		VECTOR(struct head_line);
	} head; /* from after the #! line to the last directive */
	const char *body;
	int body_line;
	const char *error; /* names the limit that it is over; its head is then left empty */
	bool has_directives, has_sbatch;
	bool was_cleaned; /* of a BOM or of CRLF */
};

/* The text must hold no NUL. An empty prefix finds no directive. */
void pbs_script_read(const struct contents *, const char *prefix, struct pbs_script *);
/*
 * Splits text into words as qsub does. With `comment`, a word that begins with # ends the text,
 * and is given there. False if a quote is left open.
 */
bool pbs_words_split(const char *, struct strings *words, const char **comment);

#endif
