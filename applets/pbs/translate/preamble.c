/* The shell code that gives the body what PBS gave it. */
#include <string.h>

#include "pbs/translate/steps.h"
#include "util/escape.h"

/*
 * PBS starts the user's login shell, whose files see the job's variables, and that runs the script.
 * So the script starts itself again through bash -l, and first through the user's own shell if that
 * has other files. The %s is the second start.
 */
#define LOGIN_CODE \
	"if [ \"${pbs_login-}\" != \"${SLURM_JOB_ID-}\" ]; then # start again, through the login " \
	"shell\n" \
	"\tpbs_user=$(getent passwd \"$(id -u)\") pbs_login=$SLURM_JOB_ID " \
	"PBS_ENVIRONMENT=PBS_BATCH\n" \
	"\tUSER=$SLURM_JOB_USER LOGNAME=$SLURM_JOB_USER SHELL=${pbs_user##*:}\n" \
	"\tHOME=${HOME:-$(echo \"$pbs_user\" | cut -d: -f6)} PATH=$(printenv PATH || getconf " \
	"PATH)\n" \
	"\texport pbs_login PBS_ENVIRONMENT USER LOGNAME SHELL HOME PATH%s\n" \
	"\tset -- %s \"$0\" \"$@\"\n" \
	"\tcase $SHELL in\n" \
	"\t*csh) exec \"$SHELL\" -c 'if (-r ~/.login) source ~/.login; exec $argv:q' \"$@\" ;;\n" \
	"\t*zsh) exec \"$SHELL\" -lc 'exec \"$@\"' zsh \"$@\" ;;\n" \
	"\t*) exec \"$@\" ;;\n" \
	"\tesac\n" \
	"fi\n" \
	"unset PBS_ENVIRONMENT # it would mislead MPI\n"

/*
 * A job that never ran has no nodes, or was sent back by this very code. As in PBS Pro, the job
 * that waits for it stays held, or is deleted if that one was deleted for a dependency of its own.
 * qalter cannot edit a script, so it names the new parents in the job's comment. The number of an
 * array's last member stands for the whole array.
 */
#define PARENTS_CODE \
	"for pbs_parent in %s; do # PBS waits for these to run, and not only to end\n" \
	"\tpbs_past=$(squeue -h -t all -j $pbs_parent -o '%%r|%%N' 2>/dev/null | grep . ||\n" \
	"\t\tsacct -nXP -j $pbs_parent -o reason,nodelist 2>/dev/null)\n" \
	"\t[ -z \"$pbs_past\" ] || echo \"$pbs_past\" | grep -qvE 'held.state|[|](None " \
	"assigned)?$' && continue\n" \
	"\tpbs_self=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_JOB_ID:+_$SLURM_ARRAY_TASK_" \
	"ID}\n" \
	"\tsqueue -h -j $pbs_self -o %%k | grep " PARENTS_MARK \
	" | grep -qv \":$pbs_parent:\" && continue\n" \
	"\techo \"job $pbs_parent was deleted before it ran, so this one does not run\" >&2\n" \
	"\ttrap '' TERM\n" \
	"\tscontrol requeuehold $pbs_self && echo \"$pbs_past\" | grep -qvE " \
	"'Never|held.state' ||\n" \
	"\t\tscancel $pbs_self\n" \
	"\texit 1\n" \
	"done\n"

/* zsh would take an unquoted =word for a command's path. */
static const char *
quoted(const char *text)
{
	const char *word = escape_shell(text);

	/* No line of a value may pass for the one that a wrapper looks for. */
	if (strstr(word, "\n" BODY_MARK) != NULL) {
		struct strbuf guarded = { 0 };

		for (; *word != '\0'; word++)
			strbuf_format(&guarded, *word == '\n' ? "%c''" : "%c", *word);
		return strbuf_finish(&guarded);
	}
	return *word != '\'' && strchr(word, '=') != NULL ? text_format("'%s'", word) : word;
}

static const char *
spelled(struct shell_word word)
{
	if (word.expanded == NULL)
		return quoted(word.literal);
	return text_format("\"%s\"%s", word.expanded,
	    word.literal != NULL && *word.literal != '\0' ? quoted(word.literal) : "");
}

static void
write_words(struct strbuf *text, const struct strings *words)
{
	for (size_t i = 0; i < words->count; i++)
		strbuf_format(text, "%s ", quoted(words->items[i]));
	strbuf_truncate(text, text->length - 1);
}

static void
write_csh_assignment(struct strbuf *text, const struct assignment *assignment)
{
	if (assignment->only_if != NULL)
		strbuf_format(text, "if ($?%s) then\n\t", assignment->only_if);
	strbuf_format(text, assignment->is_private ? "set %s = %s\n" : "setenv %s %s\n",
	    assignment->name, spelled(assignment->value));
	if (assignment->only_if != NULL)
		strbuf_add(text, "endif\n");
}

static void
write_assignments(
    const struct job *job, const struct assignments *assignments, bool private, struct strbuf *text)
{
	FOR_EACH (const struct assignment, assignment, assignments) {
		if (assignment->is_private != private)
			continue;
		if (job->interpreter.family == SHELL_CSH) {
			write_csh_assignment(text, assignment);
			continue;
		}
		if (assignment->only_if != NULL)
			strbuf_format(text, "[ -z \"${%s-}\" ] || ", assignment->only_if);
		strbuf_format(text, "%s%s=%s\n",
		    assignment->is_private && job->interpreter.family != SHELL_WRAPPED ? ""
										       : "export ",
		    assignment->name, spelled(assignment->value));
	}
}

static void
write_login(const struct job *job, struct strbuf *text)
{
	const bool keeps_path = job->preamble.keeps_path;

	strbuf_format(text, LOGIN_CODE, keeps_path ? " pbs_path=\"$PATH\"" : "",
	    job->interpreter.is_bash ? "\"$BASH\" -l" : "/bin/bash -lc 'exec \"$0\" \"$@\"'");
	/* Debian's /etc/profile replaces the submitter's. */
	if (keeps_path)
		strbuf_add(
		    text, "case $PATH in *\"${pbs_path-}\"*) ;; *) PATH=$pbs_path:$PATH ;; esac\n");
	/* Only bash takes functions from the shell that started it. */
	if (!job->interpreter.is_bash && job->body.calls_module > 0)
		strbuf_add(text, "command -v module >/dev/null || . /etc/profile\n");
}

static void
write_settings(const struct job *job, struct strbuf *text)
{
	const struct preamble *preamble = &job->preamble;
	const struct pbs_submission *submission = job->source->submission;
	const bool is_csh = job->interpreter.family == SHELL_CSH;

	if (submission != NULL && submission->tools != NULL)
		strbuf_format(text,
		    is_csh ? "setenv PATH %s:\"$PATH\"\n" : "export PATH=%s:\"$PATH\"\n",
		    quoted(submission->tools));
	if (preamble->arguments.count > 0) {
		strbuf_add(text, "set -- ");
		write_words(text, &preamble->arguments);
		strbuf_add_char(text, '\n');
	}
	if (job->interpreter.flags != NULL)
		strbuf_format(text, "set -%s\n", job->interpreter.flags);
}

/* Python takes its encoding only from the first two lines. */
static const char *
encoding_line(const struct pbs_script *script)
{
	FOR_EACH (const struct head_line, line, &script->head)
		if (line->number <= 2 && line->kind == HEAD_COMMENT &&
		    strstr(line->text, "coding") != NULL)
			return line->text;
	return NULL;
}

static void
write_wrapper(const struct job *job, struct strbuf *text)
{
	const char *encoding = encoding_line(&job->script);

	strbuf_add(text, "trap : HUP INT TERM USR1 USR2 # these are for the script to handle\n");
	write_words(text, &job->interpreter.command);
	strbuf_add(text, " \"$pbs_files/script\" \"$@\"\nexit\n\n" BODY_MARK "\n");
	if (job->script.shebang != NULL)
		strbuf_format(text, "%s\n", job->script.shebang);
	if (encoding != NULL)
		strbuf_format(text, "%s\n", encoding);
}

void
write_preamble(const struct job *job, struct strbuf *text)
{
	const struct preamble *preamble = &job->preamble;
	const bool is_wrapped = job->interpreter.family == SHELL_WRAPPED;

	write_assignments(job, &preamble->variables, false, text);
	if (preamble->logs_in)
		write_login(job, text);
	write_assignments(job, &preamble->variables, true, text);
	if (preamble->parents.count > 0)
		strbuf_format(text, PARENTS_CODE, strings_join(&preamble->parents, " "));
	for (size_t i = 0; i < preamble->unset_names.count; i++)
		strbuf_format(text, "%s %s\n",
		    job->interpreter.family == SHELL_CSH ? "unsetenv" : "unset",
		    preamble->unset_names.items[i]);
	if (is_wrapped || job_needs_files(job))
		write_files(job, text);
	if (is_wrapped)
		strbuf_add(text, "sed '1,/^" BODY_MARK "$/d' \"$0\" >\"$pbs_files/script\"\n");
	/* csh ends by itself when cd fails. */
	if (preamble->directory.expanded != NULL || preamble->directory.literal != NULL)
		strbuf_format(text, "cd %s%s\n", spelled(preamble->directory),
		    job->interpreter.family == SHELL_CSH ? "" : " || exit");
	for (size_t i = 0; i < preamble->commands.count; i++)
		strbuf_format(text, "%s\n", preamble->commands.items[i]);
	write_assignments(job, &preamble->user_variables, false, text);
	for (size_t i = 0; i < preamble->required_names.count; i++)
		strbuf_format(text, ": \"${%s:?PBS would have set it, and Slurm does not}\"\n",
		    preamble->required_names.items[i]);
	write_settings(job, text);
	if (is_wrapped)
		write_wrapper(job, text);
}
