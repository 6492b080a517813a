/*
 * Each line is cut into words, and a few commands are known by their names. This is no shell's
 * grammar, so in doubt a word counts as a command: a needless finding costs less than a missed one.
 */
#include <string.h>

#include "pbs/syntax/body.h"
#include "pbs/syntax/script.h"

#define BLANKS " \t"
#define LATE_DIRECTIVES_LISTED 100
#define LAUNCHES_READ 1000

static const char *const stand_in_names[STAND_IN_COUNT + 1] = { [STAND_IN_PBSDSH] = "pbsdsh",
	[STAND_IN_TMRSH] = "pbs_tmrsh",
	[STAND_IN_APRUN] = "aprun",
	[STAND_IN_QDEL] = "qdel",
	[STAND_IN_QSTAT] = "qstat",
	[STAND_IN_CLEAN_SCRATCH] = "clean_scratch" };

/* A line, cut out of a copy of the text. */
struct line {
	const char *text;
	const char *uncut; /* the same place in the whole text */
	int number;
};

/* The words of one line, and where each stands in its command. */
struct words {
	const char *at;
	bool is_first;     /* the next word names a command */
	bool is_printed;   /* the command is echo or the like, so its words are only text */
	bool is_remote;    /* ssh runs them, with another PATH */
	bool has_met_trap; /* the first look at a trap takes in the rest of the line */
};

struct word {
	const char *start;
	const char *name; /* without its directory; not terminated */
	size_t length;    /* of the name */
};

static bool
is_word_character(char byte)
{
	return is_identifier_character(byte) || byte == '/' || byte == '.' || byte == '-' ||
	    byte == '$' || byte == '=';
}

/* False at the end of the line, or at a comment. */
static bool
next_word(struct words *words, struct word *word)
{
	for (; !is_word_character(*words->at); words->at++) {
		const char byte = *words->at;

		if (byte == '\0' || (byte == ' ' && words->at[1] == '#'))
			return false;
		if (byte == ';' || byte == '|' || byte == '&' || byte == '(' || byte == '`' ||
		    (byte == '{' && words->at[1] == ' ') || (byte == ')' && !words->is_printed)) {
			words->is_first = true;
			words->is_printed = false;
		}
	}
	*word = (struct word){ .start = words->at, .name = words->at };
	for (; is_word_character(*words->at); words->at++)
		if (*words->at == '/')
			word->name = words->at + 1;
	word->length = (size_t)(words->at - word->name);
	return true;
}

/* The list ends with NULL. Returns the entry that the word is. */
static const char *
word_among(const struct word *word, const char *const *list)
{
	for (; *list != NULL; list++)
		if (**list == *word->name && strncmp(*list, word->name, word->length) == 0 &&
		    (*list)[word->length] == '\0')
			return *list;
	return NULL;
}

#define WORD_AMONG(word, ...) word_among(word, (const char *const[]){ __VA_ARGS__, NULL })

static void
mark(int *first_line, int number)
{
	if (*first_line == 0)
		*first_line = number;
}

/* A copy with what is quoted blanked out. NULL if a quote goes on to the next line. */
static const char *
without_quoted_text(const char *text)
{
	char *copy = text_copy(text);

	for (char *open = copy, *close; (open = strpbrk(open, "'\"")) != NULL; open = close + 1) {
		if ((close = strchr(open + 1, *open)) == NULL)
			return NULL;
		memset(open, ' ', (size_t)(close + 1 - open));
	}
	return copy;
}

/* Traps that are plainly for signals alone leave an EXIT trap in place. */
static bool
may_trap_exit(const char *rest_of_line)
{
	struct words words = { .at = without_quoted_text(rest_of_line) };
	bool ends_in_signal = false;

	for (struct word word; words.at != NULL && next_word(&words, &word);) {
		if (WORD_AMONG(&word, "EXIT", "SIGEXIT", "exit", "0") != NULL)
			return true;
		ends_in_signal = WORD_AMONG(&word, "ERR", "HUP", "INT", "TERM", "USR1", "USR2",
				     "SIGHUP", "SIGINT", "SIGTERM", "SIGUSR1", "SIGUSR2") != NULL;
	}
	return !ends_in_signal;
}

static bool
is_only_redirection(const char *arguments)
{
	arguments += strspn(arguments, BLANKS "0123456789&");
	return *arguments == '<' || *arguments == '>';
}

static void
scan_command_name(struct pbs_body *body, struct words *words, const struct word *word, int number)
{
	if (WORD_AMONG(word, "if", "then", "else", "elif", "do", "while", "until", "eval") != NULL)
		return;
	words->is_first = memchr(word->name, '=', word->length) != NULL;
	words->is_printed = WORD_AMONG(word, "echo", "printf", "print") != NULL;
	if (WORD_AMONG(word, "module", "ml") != NULL)
		mark(&body->calls_module, number);
	if (WORD_AMONG(word, "setenv", "foreach", "endif") != NULL)
		mark(&body->has_csh_syntax, number);
	if (WORD_AMONG(word, "exec") != NULL && !is_only_redirection(words->at))
		mark(&body->defeats_exit_trap, number);
	if (WORD_AMONG(word, "trap") != NULL && !words->has_met_trap) {
		words->has_met_trap = true;
		if (may_trap_exit(words->at))
			mark(&body->defeats_exit_trap, number);
	}
}

static void
add_pbs_command(struct pbs_body *body, const char *name, int number)
{
	FOR_EACH (const struct call, earlier, &body->pbs_commands)
		if (text_equal(earlier->name, name))
			return;
	*PUSH(&body->pbs_commands) = (struct call){ name, number };
}

/* At the start of the line or after a ';', and so not in a test or a substitution. */
static bool
stands_alone(const struct line *line, const struct word *word)
{
	const char *before = word->start;

	while (before > line->text && strchr(BLANKS, before[-1]) != NULL)
		before--;
	return before == line->text ||
	    (before[-1] == ';' && strchr(line->text, '(') == NULL &&
		strstr(line->text, "{ ") == NULL && strstr(line->text, "done") == NULL);
}

/* Whether the command only shows a job, so that any layout will do: qstat -f $PBS_JOBID >>log */
static bool
only_shows_jobs(const struct line *line, const struct word *word)
{
	if (!stands_alone(line, word) || strpbrk(line->text, "|`\\") != NULL ||
	    strstr(line->text, "&&") != NULL)
		return false;
	const struct strings words =
	    text_split(text_copy_bytes(word->start, strcspn(word->start, ";")), BLANKS);

	for (size_t i = 1; i < words.count && *words.items[i] != '#'; i++) {
		const char *text = words.items[i];

		if (*text == '-' && text[strspn(text, "-afnstuw1")] != '\0')
			return false;
		if (*text == '>' && text[1] != '>' && text[1] != '&')
			return false;
	}
	return true;
}

/* One that is not read counts as one whose numbers cannot be told. */
static void
add_launch(
    struct launches *launches, struct launch (*read)(const char *, int), const char *text, int line)
{
	const bool is_read = launches->count < LAUNCHES_READ;

	if (launches->count <= LAUNCHES_READ)
		*PUSH(launches) = read(is_read ? text : "", line);
}

/* Many MPIs add to the name: mpirun.openmpi, mpiexec_mpt, mpirun_rsh. */
static bool
is_mpirun(const struct word *word)
{
	const struct word stem = { word->start, word->name,
		strspn(word->name, "abcdefghijklmnopqrstuvwxyz") };

	return (stem.length == word->length || strchr("._", word->name[stem.length]) != NULL) &&
	    WORD_AMONG(&stem, "mpirun", "mpiexec", "orterun", "prterun") != NULL;
}

/* These count anywhere in a command, since ssh, xargs, time and others may run them. */
static void
scan_program(
    struct pbs_body *body, const struct line *line, const struct word *word, bool is_remote)
{
	const char *arguments = line->uncut + (word->name + word->length - line->text);
	const char *name = word_among(word, stand_in_names);
	enum stand_in which = 0;

	if (is_mpirun(word))
		add_launch(&body->mpiruns, launch_read_mpirun, arguments, line->number);
	if (is_mpirun(word) || WORD_AMONG(word, "aprun", "pbsdsh", "ibrun", "charmrun") != NULL)
		mark(&body->starts_ranks, line->number);
	if (name == NULL) {
		name = WORD_AMONG(word, "qsub", "qhold", "qrls", "qsig", "qselect", "qalter",
		    "qrerun", "qmove", "qmgr", "pbsnodes", "pbs_attach");
		if (name != NULL)
			add_pbs_command(body, name, line->number);
		return;
	}
	while (stand_in_names[which] != name)
		which++;
	/* A stand-in is found only through the job's PATH. */
	if (word->start != word->name || is_remote ||
	    (which == STAND_IN_QSTAT && !only_shows_jobs(line, word))) {
		add_pbs_command(body, name, line->number);
		return;
	}
	mark(&body->calls[which], line->number);
	if (which == STAND_IN_APRUN)
		add_launch(&body->apruns, launch_read_aprun, arguments, line->number);
}

/* ./run, ../data, or the name of a program's source or input. */
static bool
is_relative_path(const struct word *word)
{
	static const char *const endings[] = { ".py", ".sh", ".R", ".r", ".pl", ".jl", ".jar",
		".in", ".inp", NULL };
	const char *end = word->name + word->length, *dot = memrchr(word->name, '.', word->length);

	if (text_after(word->start, "./") != NULL || text_after(word->start, "../") != NULL)
		return true;
	return dot != NULL && is_identifier_character(*word->start) &&
	    memchr(word->start, '=', (size_t)(end - word->start)) == NULL &&
	    word_among(&(struct word){ dot, dot, (size_t)(end - dot) }, endings) != NULL;
}

static void
scan_directories(struct pbs_body *body, const struct line *line, const struct word *word)
{
	if (WORD_AMONG(word, "cd", "pushd", "chdir", "os.chdir", "setwd") != NULL)
		mark(&body->changes_directory, line->number);
	else if (WORD_AMONG(word, "mkdir", "os.mkdir", "os.makedirs") != NULL)
		mark(&body->makes_directory, line->number);
	/* After a bracket, the word may be the end of a longer one: ${dir}run.sh */
	else if (body->has_relative_path == 0 &&
	    (word->start == line->text || strchr("})", word->start[-1]) == NULL) &&
	    is_relative_path(word))
		body->has_relative_path = line->number;
}

static void
scan_commands(struct pbs_body *body, const struct line *line)
{
	struct words words = { .at = line->text, .is_first = true };

	for (struct word word; next_word(&words, &word);) {
		if (words.is_first)
			scan_command_name(body, &words, &word, line->number);
		if (words.is_printed)
			continue;
		words.is_remote |= WORD_AMONG(&word, "ssh") != NULL;
		scan_program(body, line, &word, words.is_remote);
		scan_directories(body, line, &word);
	}
}

static bool
goes_to_submit_directory(const char *line)
{
	const char *at = text_after(line, "cd ");

	return at != NULL && text_after(at + strspn(at, BLANKS "\"${"), "PBS_O_WORKDIR") != NULL;
}

/* Whether the lines that follow may be a here-document or a string. */
static bool
opens_text(const char *line)
{
	bool is_open = false;

	for (const char *at = line; (at = strchr(at, '"')) != NULL; at++)
		is_open = !is_open;
	return is_open || strstr(line, "<<") != NULL || strstr(line, "'''") != NULL;
}

void
pbs_body_scan(const char *text, int first_line, struct pbs_body *body)
{
	bool has_command = false, may_be_text = false;
	char *const copy = text_copy(text), *rest = copy;

	*body = (struct pbs_body){ 0 };
	for (int number = first_line; rest != NULL; number++) {
		const char *line = strsep(&rest, "\n");

		line += strspn(line, BLANKS);
		if (has_command && text_after(line, PBS_PREFIX " ") != NULL) {
			if (!may_be_text && body->late_directives.count < LATE_DIRECTIVES_LISTED)
				*PUSH(&body->late_directives) = number;
			body->has_inner_job |= may_be_text;
		}
		if (*line != '#' || may_be_text)
			mentions_add_line(&body->variables, line, number);
		if (*line == '#' || *line == '\0')
			continue;
		body->leaves_at_once |= !has_command && goes_to_submit_directory(line);
		has_command = true;
		may_be_text = may_be_text || opens_text(line);
		scan_commands(body, &(struct line){ line, text + (line - copy), number });
	}
}

const struct mention *
pbs_body_mention(const struct pbs_body *body, const char *name)
{
	return map_get(&body->variables.by_name, name);
}

const char *
stand_in_name(enum stand_in which)
{
	return stand_in_names[which];
}
