/* Which program runs the body, and whether the preamble can be put in front of it. */
#include <string.h>

#include "pbs/translate/steps.h"

#define POSIX_SHELLS "sh,bash,dash,ash,ksh,ksh93,mksh,pdksh,zsh"
#define C_SHELLS "csh,tcsh"

static const char *
base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash != NULL ? slash + 1 : path;
}

/* Of the paths in "path@host,path", the one for any host, else the first. */
static const char *
shell_of(const struct item *item)
{
	const struct strings paths = text_split(item->value, ",");

	for (size_t i = 0; i < paths.count; i++)
		if (strchr(paths.items[i], '@') == NULL)
			return paths.items[i];
	return paths.count > 0 ? text_copy_bytes(paths.items[0], strcspn(paths.items[0], "@")) : "";
}

/* The words of the #! line, or of the one that stands in for it. There is at least one. */
static struct strings
command_of(struct job *job)
{
	const struct item *shell = job_take_option(job, 'S');
	const char *line = job->script.shebang;
	struct strings words = text_split(line != NULL ? line + strlen("#!") : NULL, " \t");

	if (words.count > 0) {
		if (shell != NULL &&
		    !text_equal(base_name(shell_of(shell)), base_name(words.items[0])))
			job_drop(job, FINDING_NOT_NEEDED, shell,
			    "the #! line says what runs the script");
		return words;
	}
	if (shell != NULL && (words = text_split(shell_of(shell), " \t\n")).count > 0)
		return words;
	strings_add(&words, job->body.has_csh_syntax > 0 ? "/bin/tcsh" : "/bin/bash");
	job_report(job, FINDING_SHELL, 0, "there is no #! line, so %s stands for the login shell",
	    words.items[0]);
	return words;
}

/* The flags after a shell's name, without -l. NULL if `set` could not give them all. */
static const char *
settable_flags(const struct strings *words, size_t first, const char *shell, bool *is_login)
{
	const char *allowed = text_equal(shell, "zsh") ? "aeluvx" : "aefluvx";
	struct strbuf flags = { 0 };

	for (size_t i = first; i < words->count; i++) {
		const char *word = strcmp(words->items[i], "--login") == 0 ? "-l" : words->items[i];

		if (*word++ != '-' || word[strspn(word, allowed)] != '\0') {
			strbuf_release(&flags);
			return NULL;
		}
		for (; *word != '\0'; word++) {
			*is_login |= *word == 'l';
			if (*word != 'l')
				strbuf_add_char(&flags, *word);
		}
	}
	return strbuf_finish(&flags);
}

static bool
is_awkward_in_csh(struct shell_word word)
{
	return word.literal != NULL && strpbrk(word.literal, "!\\\n") != NULL;
}

static bool
have_awkward_value(const struct assignments *assignments)
{
	FOR_EACH (const struct assignment, assignment, assignments)
		if (is_awkward_in_csh(assignment->value))
			return true;
	return false;
}

/* csh cannot clean up at its end, and quotes some text differently from version to version. */
static bool
fits_csh(const struct job *job)
{
	const struct preamble *preamble = &job->preamble;

	return !job_needs_files(job) && !preamble->has_sh_code &&
	    preamble->arguments.count + preamble->required_names.count + preamble->parents.count ==
	    0 &&
	    !is_awkward_in_csh(preamble->directory) && !have_awkward_value(&preamble->variables) &&
	    !have_awkward_value(&preamble->user_variables);
}

static bool
has_no_preamble(const struct job *job)
{
	const struct preamble *preamble = &job->preamble;

	return !job_needs_files(job) && preamble->directory.expanded == NULL &&
	    preamble->directory.literal == NULL &&
	    preamble->variables.count + preamble->user_variables.count + preamble->commands.count +
		preamble->arguments.count + preamble->required_names.count +
		preamble->parents.count ==
	    0;
}

/* The shell's flags are set after the preamble, which -e or -u would break. False if they cannot
 * be. */
static bool
use_posix_shell(struct job *job, const struct strings *words, size_t at)
{
	struct interpreter *interpreter = &job->interpreter;
	const char *shell = base_name(words->items[at]);
	bool is_login = false;
	const char *flags = settable_flags(words, at + 1, shell, &is_login);

	if (flags == NULL)
		return false;
	interpreter->is_bash = text_equal(shell, "bash");
	job->preamble.logs_in = !job->is_native;
	if (job->is_native && !is_login && words->count <= 2)
		return true;
	/* The preamble's login stands for that of bash and sh. */
	is_login &= job->is_native || !text_list_has("sh,bash", shell);
	/* The kernel passes a #! line one argument at most. */
	if (at == 0)
		interpreter->shebang =
		    text_format("#!%s%s", words->items[0], is_login ? " -l" : "");
	else if (!is_login)
		interpreter->shebang = text_format("#!%s %s", words->items[0], words->items[at]);
	else if (text_list_has("sh,bash", shell))
		interpreter->shebang = text_format("#!/bin/%s -l", shell);
	else
		interpreter->shebang =
		    text_format("#!%s -S %s -l", words->items[0], words->items[at]);
	interpreter->flags = *flags != '\0' ? flags : NULL;
	return true;
}

static void
wrap(struct job *job)
{
	const struct mention *mention = pbs_body_mention(&job->body, "PBS_ENVIRONMENT");
	const struct item *signal = job_find(job, 'l', "signal");

	job->interpreter.family = SHELL_WRAPPED;
	job->interpreter.is_bash = true;
	job->interpreter.shebang = "#!/bin/bash";
	job->preamble.logs_in = !job->is_native;
	if (signal != NULL)
		job_report(job, FINDING_NO_EQUIVALENT, signal->line,
		    "%s reaches only the wrapper around this script; pass it on from the wrapper's "
		    "trap",
		    item_text(signal));
	if (mention != NULL)
		job_report(job, FINDING_PBS_VARIABLE, mention->line,
		    "$PBS_ENVIRONMENT must be exported to reach this script, and may then mislead "
		    "MPI; test $SLURM_JOB_ID instead");
}

void
choose_interpreter(struct job *job)
{
	struct interpreter *interpreter = &job->interpreter;
	struct strings words = command_of(job);
	size_t at = text_equal(base_name(words.items[0]), "env") && words.count > 1;

	at += at > 0 && words.count > 2 && text_equal(words.items[1], "-S");
	const char *name = base_name(words.items[at]);
	const bool is_posix = text_list_has(POSIX_SHELLS, name),
		   is_csh = text_list_has(C_SHELLS, name);

	if ((is_posix || is_csh) && *words.items[0] != '/' && at == 0)
		words.items[0] = text_format("/bin/%s", name);
	interpreter->command = words;
	interpreter->shebang = text_format("#!%s", strings_join(&words, " "));
	interpreter->family = is_csh ? SHELL_CSH : SHELL_POSIX;
	const bool is_direct = is_posix &&
	    !(job_needs_files(job) && job->body.defeats_exit_trap > 0) &&
	    use_posix_shell(job, &words, at);

	if (!is_direct && !(is_csh && fits_csh(job)) &&
	    !(has_no_preamble(job) && *words.items[0] == '/'))
		wrap(job);
	struct header_entry *export = job_option(job, "export");

	/* With NONE, Slurm reads the login files too, where they know of no job. So does 22.05 with
	 * NIL. */
	if (job->preamble.logs_in && export != NULL && text_equal(export->value, "NONE"))
		export->value = "NIL";
}
