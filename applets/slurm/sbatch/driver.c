/*
 * Follows just enough of the shell's grammar to find the first word of each command: comments,
 * quotes, here-documents, separators and substitutions.
 */
#include <string.h>

#include "slurm/sbatch/driver.h"
#include "util/map.h"
#include "util/text.h"

#define WORD_ENDS " \t\r\n;&|()<>`"
#define DEEPEST_NESTING 32

/* The word after one of these is a command too. */
#define LEADS "if,then,elif,else,while,until,do,time,exec,eval,command,nohup,env,xargs,!,{"
#define CHORES \
	"for,done,fi,case,esac,},[,[[,test,:,.,source,set,shift,local,declare,readonly,export," \
	"unset," \
	"read,mapfile,readarray,let,expr,bc,echo,printf,exit,return,break,continue,true,false," \
	"function," \
	"cd,pushd,popd,pwd,mkdir,mktemp,rm,cp,mv,ln,ls,touch,chmod,find,basename,dirname," \
	"realpath," \
	"readlink,cat,sed,awk,cut,tr,grep,head,tail,wc,sort,uniq,tee,seq,date,sleep,wait,trap," \
	"module," \
	"ml,hostname,whoami,getopts,squeue,scontrol,sacct"

struct scanner {
	const char *at;
	int line;
	bool at_command;
	const char *here_document_end; /* it begins with the next line */
	char open[DEEPEST_NESTING];    /* each ", ` and ( that is not yet closed */
	size_t depth;
	struct map functions; /* the script's own, whose commands count where they stand */
	struct driver driver;
};

static char
innermost(const struct scanner *scanner)
{
	if (scanner->depth == 0)
		return '\0';
	return scanner->open[scanner->depth - 1];
}

static void
enter(struct scanner *scanner, char mark)
{
	if (scanner->depth < DEEPEST_NESTING)
		scanner->open[scanner->depth++] = mark;
	scanner->at_command = mark != '"';
}

static void
skip_to(struct scanner *scanner, const char *end)
{
	for (; scanner->at < end; scanner->at++)
		scanner->line += *scanner->at == '\n';
}

static void
skip_past(struct scanner *scanner, const char *from, const char *closing)
{
	const char *end = strstr(from, closing);

	skip_to(scanner, end != NULL ? end + strlen(closing) : from + strlen(from));
}

static void
end_line(struct scanner *scanner)
{
	const char *end = scanner->here_document_end;

	skip_to(scanner, scanner->at + 1);
	for (bool is_last = end == NULL; !is_last && *scanner->at != '\0';) {
		const char *rest = text_after(scanner->at + strspn(scanner->at, "\t"), end);

		is_last = rest != NULL && strchr("\r\n", *rest) != NULL;
		skip_past(scanner, scanner->at, "\n");
	}
	scanner->here_document_end = NULL;
	scanner->at_command = true;
}

static void
open_here_document(struct scanner *scanner)
{
	const char *word = scanner->at + 2 + strspn(scanner->at + 2, "-'\"\\ \t");
	const size_t length = strcspn(word, WORD_ENDS "'\"");

	if (length > 0)
		scanner->here_document_end = text_copy_bytes(word, length);
	scanner->at = word + length + strspn(word + length, "'\"");
}

/* What stands before the ) of a case, where no ( is open. */
static bool
is_pattern(const struct scanner *scanner)
{
	return innermost(scanner) != '(' && scanner->at[strcspn(scanner->at, " \t\n;()")] == ')';
}

static void
read_command(struct scanner *scanner)
{
	const size_t length = strcspn(scanner->at, WORD_ENDS "\"'=");
	const char *word = text_copy_bytes(scanner->at, length), *slash = strrchr(word, '/');
	const char next = scanner->at[length];

	scanner->at += length;
	scanner->at_command = text_list_has(LEADS, word) || *word == '-';
	if (next == '(')
		map_put(&scanner->functions, word, scanner);
	/* An assignment, a function's name and a pattern of case are no commands. */
	if (scanner->at_command || next == '=' || map_get(&scanner->functions, word) != NULL ||
	    is_pattern(scanner))
		return;
	if (text_equal(slash != NULL ? slash + 1 : word, "sbatch"))
		scanner->driver.line =
		    scanner->driver.line > 0 ? scanner->driver.line : scanner->line;
	else if (scanner->driver.other_work == 0 && !text_list_has(CHORES, word))
		scanner->driver.other_work = scanner->line;
}

/* What counts inside double quotes as it does outside them. False if there is none such. */
static bool
read_quoting(struct scanner *scanner)
{
	const char *at = scanner->at;

	if (*at == '\\' && at[1] != '\0') {
		skip_to(scanner, at + 2);
	} else if (text_after(at, "$((") != NULL) {
		skip_past(scanner, at, "))");
	} else if (text_after(at, "$(") != NULL) {
		enter(scanner, '(');
		scanner->at += 2;
	} else if ((*at == '"' || *at == '`') && innermost(scanner) == *at) {
		scanner->depth--;
		scanner->at_command = false;
		scanner->at++;
	} else if (*at == '"' || *at == '`') {
		enter(scanner, *scanner->at++);
	} else {
		return false;
	}
	return true;
}

static void
read_unquoted(struct scanner *scanner, char previous)
{
	const char *at = scanner->at;

	if (*at == '\n') {
		end_line(scanner);
	} else if (*at == '#' && strchr(" \t\n;", previous) != NULL) {
		scanner->at += strcspn(at, "\n");
	} else if (*at == '\'') {
		skip_past(scanner, at + 1, "'");
	} else if (text_after(at, "((") != NULL) {
		skip_past(scanner, at, "))");
	} else if (text_after(at, "[[ ") != NULL) {
		skip_past(scanner, at, "]]");
		scanner->at_command = false;
	} else if (*at == '(' && previous == '=') {
		skip_past(scanner, at, ")");
	} else if (text_after(at, "<<") != NULL && at[2] != '<' && previous != '<') {
		open_here_document(scanner);
	} else if (*at == '(') {
		enter(scanner, *scanner->at++);
	} else if (*at == ')') {
		scanner->at_command = innermost(scanner) != '(';
		scanner->depth -= !scanner->at_command;
		scanner->at++;
	} else if (scanner->at_command && strchr(WORD_ENDS "=", *at) == NULL) {
		read_command(scanner);
	} else {
		scanner->at_command |=
		    strchr(";|&", *at) != NULL && previous != '>' && at[1] != '>';
		scanner->at++;
	}
}

struct driver
driver_scan(const char *script)
{
	struct scanner scanner = { .at = script, .line = 1, .at_command = true };

	if (strstr(script, "sbatch") == NULL)
		return scanner.driver;
	while (*scanner.at != '\0') {
		if (read_quoting(&scanner))
			continue;
		if (innermost(&scanner) == '"')
			skip_to(&scanner, scanner.at + 1);
		else
			read_unquoted(&scanner, *(scanner.at > script ? scanner.at - 1 : "\n"));
	}
	return scanner.driver;
}
