#include <string.h>

#include "pbs/syntax/body.h"
#include "pbs/syntax/script.h"

#define BLANKS " \t"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LATE_DIRECTIVES_LISTED 100

/* The words of one line, and where each stands in its command. */
struct words {
	const char *at;
	bool is_first;     /* the next word names a command */
	bool is_printed;   /* the command is echo or the like, so its words are only text */
	bool has_met_trap; /* the first look at a trap takes in the rest of the line */
};

struct word {
	const char *name; /* without its directory; not terminated */
	size_t length;
	bool has_directory;
};

static bool
is_identifier_character(char byte)
{
	return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
	    (byte >= '0' && byte <= '9') || byte == '_';
}

size_t
identifier_length(const char *text)
{
	size_t length = 0;

	while (is_identifier_character(text[length]))
		length++;
	return length;
}

static bool
follows(const char *line, const char *at, const char *text)
{
	const size_t length = strlen(text);

	return (size_t)(at - line) >= length && memcmp(at - length, text, length) == 0;
}

/* ${NAME:-word} and its kin, [ -z "$NAME" ], [ -n ${NAME} ], and csh's $?NAME. */
static bool
is_test(const char *line, const char *start, const char *end)
{
	if (follows(line, start, "$?") ||
	    (follows(line, start, "${") && strspn(end + (*end == ':'), "-+=?") > 0))
		return true;
	while (start > line && strchr("${\"", start[-1]) != NULL)
		start--;
	return follows(line, start, " -z ") || follows(line, start, " -n ");
}

static void
add_mention(struct pbs_body *body, const char *line, const char *start, size_t length, int number)
{
	const char *name = text_copy_bytes(start, length);
	struct mention *mention = map_get(&body->variables, name);

	if (mention == NULL) {
		const bool is_escaped = follows(line, start, "\\$") || follows(line, start, "\\${");

		mention = allocate(1, sizeof(*mention));
		*mention = (struct mention){ .name = name,
			.line = number,
			.is_read_first = start > line && strchr("${'\"", start[-1]) != NULL,
			.is_expanded = start > line && strchr("${", start[-1]) && !is_escaped };
		map_put(&body->variables, name, mention);
		strings_add(&body->names, name);
	}
	mention->is_assigned |= start[length] == '=' && (start == line || start[-1] != '$');
	mention->is_tested |= is_test(line, start, start + length);
}

static void
scan_variables(struct pbs_body *body, const char *line, int number)
{
	for (const char *at = line; (at = strpbrk(at, CAPITALS)) != NULL;
	     at += identifier_length(at)) {
		const size_t length = strspn(at, CAPITALS "0123456789_");

		if (at > line && is_identifier_character(at[-1]))
			continue;
		body->names_pbs_variables |= text_after(at, "PBS_") != NULL;
		if (!is_identifier_character(at[length]))
			add_mention(body, line, at, length, number);
	}
}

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
	*word = (struct word){ .name = words->at };
	for (; is_word_character(*words->at); words->at++)
		if (*words->at == '/')
			*word = (struct word){ .name = words->at + 1, .has_directory = true };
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
	FOR_EACH (const struct mention, earlier, &body->pbs_commands)
		if (text_equal(earlier->name, name))
			return;
	*PUSH(&body->pbs_commands) = (struct mention){ .name = name, .line = number };
}

/* These count anywhere in a command, since ssh, xargs, time and others may run them. */
static void
scan_program(struct pbs_body *body, const struct word *word, int number)
{
	const char *command = WORD_AMONG(word, "qsub", "qstat", "qdel", "qhold", "qrls", "qsig",
	    "qselect", "qalter", "qrerun", "qmove", "qmgr", "pbsnodes", "pbs_tmrsh", "pbs_attach");

	if (command != NULL)
		add_pbs_command(body, command, number);
	else if (WORD_AMONG(word, "pbsdsh") != NULL && word->has_directory)
		add_pbs_command(body, "pbsdsh", number);
	else if (WORD_AMONG(word, "pbsdsh") != NULL)
		mark(&body->calls_pbsdsh, number);
	else if (WORD_AMONG(word, "aprun") != NULL)
		mark(&body->calls_aprun, number);
	else if (WORD_AMONG(word, "mpirun", "mpiexec", "mpiexec_mpt", "mpiexec.hydra") != NULL)
		mark(&body->launches_mpi, number);
}

static void
scan_commands(struct pbs_body *body, const char *line, int number)
{
	struct words words = { .at = line, .is_first = true };

	for (struct word word; next_word(&words, &word);) {
		if (words.is_first)
			scan_command_name(body, &words, &word, number);
		if (!words.is_printed)
			scan_program(body, &word, number);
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
	char *rest = text_copy(text);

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
			scan_variables(body, line, number);
		if (*line == '#' || *line == '\0')
			continue;
		body->leaves_at_once |= !has_command && goes_to_submit_directory(line);
		has_command = true;
		may_be_text = may_be_text || opens_text(line);
		scan_commands(body, line, number);
	}
}

const struct mention *
pbs_body_mention(const struct pbs_body *body, const char *name)
{
	return map_get(&body->variables, name);
}

const char *
pbs_body_rename(const char *text, const struct map *names)
{
	struct strbuf renamed = { 0 };

	for (size_t length; *text != '\0'; text += length) {
		const char *name = NULL;

		if ((length = identifier_length(text)) == 0)
			length = 1;
		else if (text_after(text, "PBS_") != NULL)
			name = map_get(names, text_copy_bytes(text, length));
		strbuf_add_bytes(&renamed, name ? name : text, name ? strlen(name) : length);
	}
	return strbuf_finish(&renamed);
}
