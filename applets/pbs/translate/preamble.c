/* The shell code that gives the body what PBS gave it. */
#include <inttypes.h>
#include <string.h>

#include "pbs/translate/steps.h"
#include "util/escape.h"

/* `runs` is like SLURM_TASKS_PER_NODE: 4(x2),3. */
#define NODE_FILE_CODE \
	"export PBS_NODEFILE=\"$pbs_files/nodes\"\n" \
	"scontrol show hostnames%s | awk -v runs=\"%s\" '\n" \
	"\t!left-- { split(runs, run, \",\"); split(run[++r] \"x1\", n, \"x\"); left = n[2] - 1 " \
	"}\n" \
	"\t{ for (i = 0; i < n[1] %s; i++) print }' >\"$PBS_NODEFILE\"\n"

/* A program and not a function, so that any interpreter, and xargs or time, can run it. */
static const char pbsdsh_code[] =
    "cat >\"$pbs_files/pbsdsh\" <<'END'\n"
    "#!/bin/bash\n"
    "mapfile -t slots <\"$PBS_NODEFILE\"\n"
    "hosts=(\"${slots[@]}\") first=0 serial=\n"
    "while getopts c:n:h:usov option; do\n"
    "\tcase $option in\n"
    "\tc) hosts=(); for ((i = 0; i < OPTARG; i++)); do hosts+=(\"${slots[i % ${#slots[@]}]}\"); "
    "done ;;\n"
    "\tn) first=$OPTARG hosts=(\"${slots[OPTARG % ${#slots[@]}]}\") ;;\n"
    "\th) hosts=(\"$OPTARG\") ;;\n"
    "\tu) mapfile -t hosts < <(uniq \"$PBS_NODEFILE\") ;;\n"
    "\ts) serial=yes ;;\n"
    "\t\\?) exit 2 ;;\n"
    "\tesac\n"
    "done\n"
    "shift $((OPTIND - 1))\n"
    "command=(\"$@\")\n"
    "launch() {\n"
    "\tenv -u SLURM_NTASKS_PER_NODE -u SLURM_NNODES -u SLURM_JOB_NUM_NODES SLURM_HOSTFILE=<(printf "
    "'%s\\n' \"$@\") \\\n"
    "\t\tsrun --overlap --overcommit --distribution=arbitrary --ntasks=$# sh -c '\n"
    "\t\texport PBS_NODENUM=$SLURM_NODEID PBS_VNODENUM=$(($0 + SLURM_PROCID))\n"
    "\t\tPBS_TASKNUM=$((PBS_VNODENUM + 2)) exec \"$@\"' \"$first\" \"${command[@]}\"\n"
    "}\n"
    "[[ $serial ]] || { launch \"${hosts[@]}\"; exit; }\n"
    "for host in \"${hosts[@]}\"; do launch \"$host\"; first=$((first + 1)); done\n"
    "END\n"
    "chmod +x \"$pbs_files/pbsdsh\" && PATH=$pbs_files:$PATH\n";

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
write_assignments(const struct job *job, const struct assignments *assignments, struct strbuf *text)
{
	FOR_EACH (const struct assignment, assignment, assignments) {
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
write_node_file(const struct pbs_layout *layout, struct strbuf *text)
{
	struct strings lists = { 0 };

	for (size_t i = 0; layout->components > 1 && i < layout->components; i++)
		strings_add(&lists, text_format("$SLURM_JOB_NODELIST_HET_GROUP_%zu", i));
	strbuf_format(text, NODE_FILE_CODE,
	    lists.count > 0 ? text_format(" \"%s\"", strings_join(&lists, ",")) : "",
	    layout->runs != NULL ? layout->runs : "$SLURM_TASKS_PER_NODE",
	    layout->runs == NULL && layout->lines_per_task > 1
		? text_format("* %" PRId64, layout->lines_per_task)
		: "+ 0");
}

static void
write_files(const struct job *job, struct strbuf *text)
{
	const struct preamble *preamble = &job->preamble;

	strbuf_add(text,
	    "pbs_files=$(mktemp -d) || exit\n"
	    "trap 'rm -rf \"$pbs_files\"' EXIT\n");
	/* Only bash runs its EXIT trap when a signal ends it. */
	if (!job->interpreter.is_bash)
		strbuf_add(text, "trap 'exit 143' TERM\n");
	if (preamble->needs_node_file)
		write_node_file(&job->layout, text);
	if (preamble->needs_pbsdsh)
		strbuf_add(text, pbsdsh_code);
	if (preamble->needs_tmpdir)
		strbuf_add(text, "export TMPDIR=\"$pbs_files/tmp\" && mkdir \"$TMPDIR\"\n");
	if (preamble->scratch_names.count > 0)
		strbuf_add(text, "mkdir \"$pbs_files/scratch\" || exit\n");
	for (size_t i = 0; i < preamble->scratch_names.count; i++)
		strbuf_format(
		    text, "export %s=\"$pbs_files/scratch\"\n", preamble->scratch_names.items[i]);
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
	for (size_t i = 0; i < preamble->commands.count; i++)
		strbuf_format(text, "%s\n", preamble->commands.items[i]);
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

	write_assignments(job, &preamble->variables, text);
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
	write_assignments(job, &preamble->user_variables, text);
	for (size_t i = 0; i < preamble->required_names.count; i++)
		strbuf_format(text, ": \"${%s:?PBS would have set it, and Slurm does not}\"\n",
		    preamble->required_names.items[i]);
	write_settings(job, text);
	if (is_wrapped)
		write_wrapper(job, text);
}
