#include <ctype.h>

#include "util/escape.h"
#include "util/progress.h"
#include "util/prose.h"
#include "util/terminal.h"

#define HANGING_INDENT 2

static const char *const programs[] = { "#PBS", "#SBATCH", "get_balance", "gpu_avail",
	"job_estimate", "job_why", "less", "pbs2slurm", "qalter", "qdel", "qrls", "qstat", "qsub",
	"sacct", "sacctmgr", "salloc", "sbatch", "scancel", "scontrol", "seff-lite", "sinfo",
	"slurmbox", "squeue", "srun", "|" };
static const char *const subcommands[] = { "config", "hold", "job", "less", "modify", "rates",
	"release", "requeue", "set", "show", "update", "where" };

struct word {
	const char *start, *end; /* with its colours and punctuation */
	const char *core;        /* after any colour and opening bracket or quote */
};

static struct word
word_at(const char *text)
{
	struct word word = { .start = text + strspn(text, " ") };

	word.end = word.start + strcspn(word.start, " ");
	word.core = word.start + terminal_colour_length(word.start);
	word.core += strspn(word.core, "('\"");
	return word;
}

static bool
is_one_of(struct word word, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (text_after(word.core, names[i]) == word.end)
			return true;
	return false;
}

static bool
has_any(struct word word, const char *characters)
{
	for (const char *at = word.core; at < word.end - 1; at++)
		if (strchr(characters, *at) != NULL)
			return true;
	return false;
}

static bool
is_option(struct word word)
{
	return word.core[0] == '-' &&
	    isalpha((unsigned char)word.core[word.core[1] == '-' ? 2 : 1]);
}

static bool
takes_value(struct word option)
{
	return !has_any(option, "=") && strchr("'\"", option.end[-1]) == NULL;
}

/* Whether `next` goes on with a command or with options, of which `last` is the latest word. */
static bool
continues(struct word last, struct word next)
{
	if (next.start == next.end || *next.start == '(' || strchr(",;.:)", last.end[-1]) != NULL)
		return false;
	return is_option(next) || (is_option(last) && takes_value(last)) ||
	    isdigit((unsigned char)*next.core) || has_any(next, "=/_$.'") ||
	    is_one_of(next, subcommands, COUNT_OF(subcommands));
}

/* Takes in the blanks between quotes that open in the word, as in --comment='a b'. */
static struct word
with_quoted(struct word word)
{
	for (const char *at = word.core; at < word.end; at++) {
		const bool opens =
		    *at == '`' || (strchr("'\"", *at) != NULL && at > word.core && at[-1] == '=');
		const char *close = opens ? strchr(at + 1, *at) : NULL;

		if (close != NULL) {
			at = close;
			word.end = close + strcspn(close, " ");
		}
	}
	return word;
}

/* Where the text may first be broken. */
static const char *
end_of_piece(const char *text)
{
	struct word word = with_quoted(word_at(text));

	if (is_option(word) || is_one_of(word, programs, COUNT_OF(programs)))
		while (continues(word, word_at(word.end)))
			word = with_quoted(word_at(word.end));
	return word.end;
}

struct strings
prose_wrap(const char *text, size_t first, size_t width)
{
	struct strings lines = { 0 };
	const char *line = text, *end = text;
	size_t used = 0;

	while (*end != '\0') {
		const char *next = end_of_piece(end);
		const size_t more = terminal_columns(end, (size_t)(next - end));

		if (end > line && used + more > (lines.count == 0 ? first : width)) {
			strings_add(&lines, text_copy_bytes(line, (size_t)(end - line)));
			line = end + strspn(end, " ");
			used = terminal_columns(line, (size_t)(next - line));
		} else {
			used += more;
		}
		end = next;
	}
	if (*line != '\0' || lines.count == 0)
		strings_add(&lines, line);
	return lines;
}

size_t
prose_least_width(const char *text)
{
	size_t widest = 0;

	while (*(text += strspn(text, " ")) != '\0') {
		const char *end = end_of_piece(text);
		const size_t width = terminal_columns(text, (size_t)(end - text));

		widest = width > widest ? width : widest;
		text = end;
	}
	return widest;
}

void
prose_write(FILE *stream, const char *text)
{
	const size_t width = terminal_width(stream);

	progress_hide();
	if (width == 0) {
		fprintf(stream, "%s\n", text);
		return;
	}
	const size_t own = strspn(text, " "), indent = own + HANGING_INDENT;
	const char *margin =
	    text_format("%*s%s", (int)own, "", text_after(text + own, "# ") != NULL ? "# " : "  ");
	const struct strings lines = prose_wrap(text, width, width > indent ? width - indent : 1);

	for (size_t i = 0; i < lines.count; i++)
		fprintf(stream, "%s%s\n", i > 0 ? margin : "", lines.items[i]);
}

void
prose_print(const char *format, ...)
{
	const char *text;

	FORMAT_ARGUMENTS(text, format);
	prose_write(stdout, escape_terminal(text));
}
