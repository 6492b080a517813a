/* qsub of Torque and PBS Pro: translates the job as pbs2slurm does, and hands it to Slurm. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "pbs/jobs/prerequisites.h"
#include "pbs/jobs/submit.h"
#include "qcommon.h"
#include "util/escape.h"
#include "util/paths.h"

/* PBS's statuses for a script that cannot be read or sent, and for bad options. */
enum { QSUB_FAILED = 1, QSUB_BAD_USAGE = 2 };

struct qsub_options {

	bool dry_run;
};

#define PBS_OPTION(letter, argument, help) \
	{ \
		NULL, letter, OPTION_FOREIGN, 0, argument, help \
	}
static const struct option_spec option_specs[] = {
	PBS_OPTION('l', "LIST", "resources: nodes=2:ppn=8 or select=2:ncpus=8, mem, walltime"),
	PBS_OPTION('q', "QUEUE", "the queue, which is a partition"),
	PBS_OPTION('A', "ACCOUNT", "the account to charge"),
	PBS_OPTION('N', "NAME", "the job's name"),
	PBS_OPTION('o', "FILE", "where its output goes"),
	PBS_OPTION('e', "FILE", "where its errors go"),
	PBS_OPTION('j', "oe|eo", "join the two"),
	PBS_OPTION('t', "INDEXES", "an array, in Torque"),
	PBS_OPTION('J', "RANGE", "an array, in PBS Pro"),
	PBS_OPTION('W', "LIST", "attributes: depend=afterok:ID, block=true, umask"),
	PBS_OPTION('v', "NAME[=VALUE],...", "pass on these variables"),
	PBS_OPTION('V', NULL, "pass on the whole environment"),
	PBS_OPTION('F', "WORDS", "arguments for the script"),
	PBS_OPTION('d', "DIR", "start there, and not at home"),
	PBS_OPTION('S', "FILE", "the shell"),
	PBS_OPTION('a', "TIME", "start no sooner than [[[[CC]YY]MM]DD]hhmm[.SS]"),
	PBS_OPTION('h', NULL, "hold the job until qrls"),
	PBS_OPTION('m', "EVENTS", "when to send mail: a, b, e or n"),
	PBS_OPTION('M', "ADDRESS", "where to send it"),
	PBS_OPTION('I', NULL, "an interactive job"),
	PBS_OPTION('z', NULL, "do not print the job's id"),
	{ "dry-run", 0, OPTION_FLAG, offsetof(struct qsub_options, dry_run), NULL,
	    "print the Slurm script, and submit nothing" },
	{ 0 },
};

/* Whether a word that looks like one of our options is the value of the PBS option before it. */
static bool
is_value(const char *word, const struct strings *before)
{
	return text_after(word, "--") != NULL &&
	    pbs_arguments_read(before, 0, &(struct pbs_arguments){ 0 }) != NULL;
}

static struct pbs_arguments
read_arguments(struct qsub_options *options, int argc, char **argv)
{
	struct strings given = { 0 }, words = { 0 };
	struct pbs_arguments arguments = { 0 };
	bool in_command = false;

	for (int i = 1; i < argc; i++)
		strings_add(&given, argv[i]);
	for (size_t i = 0; i < given.count; i++) {
		in_command |= text_equal(given.items[i], "--");
		if (in_command || is_value(given.items[i], &words) ||
		    options_take(&qsub_command, options, given.items + i, 1) == 0)
			strings_add(&words, given.items[i]);
	}
	const char *error = pbs_arguments_read(&words, 0, &arguments);

	if (error != NULL)
		usage_error(&qsub_command, "%s", error);
	if (arguments.operands.count > 1 && pbs_arguments_need_script(&arguments))
		usage_error(&qsub_command,
		    "'%s' follows the script; -F gives a script its arguments",
		    arguments.operands.items[1]);
	return arguments;
}

static void
read_script(const struct pbs_arguments *arguments, struct pbs_source *source)
{
	struct contents *script = allocate(1, sizeof(*script));

	source->path = arguments->operands.count > 0 ? arguments->operands.items[0] : "-";
	source->script = script;
	if (text_equal(source->path, "-") && isatty(STDIN_FILENO))
		report(LEVEL_NOTE, "type the script, and end it with Ctrl-D");
	const char *error = file_read(source->path, SCRIPT_LIMIT, script);

	if (error != NULL)
		fail(QSUB_FAILED, "%s", error);
	/* Most likely the program that was to write it has failed. */
	if (script->length == 0)
		fail(QSUB_FAILED, "%s: the script is empty", file_display_name(source->path));
}

/* A job that calls qsub or qstat itself must find them, set up as they are here. */
static void
pass_on_tools(struct pbs_submission *submission)
{
	const char *tools = path_in_prefix("libexec/slurmbox/pbs");
	const char *dialect = getenv("SLURMBOX_PBS_DIALECT"), *config = getenv("SLURMBOX_CONF");
	char path[PATH_MAX];

	if (tools != NULL && access(tools, X_OK) == 0)
		submission->tools = tools;
	if (dialect != NULL)
		strings_add(&submission->exports, text_format("SLURMBOX_PBS_DIALECT=%s", dialect));
	if (config != NULL && realpath(config, path) != NULL)
		strings_add(&submission->exports, text_format("SLURMBOX_CONF=%s", path));
}

static struct pbs_translation
translate(const struct config *config, const struct pbs_arguments *arguments)
{
	struct pbs_submission submission = {
		.arguments = *arguments, .now = time(NULL), .environment = environ
	};
	struct pbs_source source = {
		.config = config, .home = getenv("HOME"), .submission = &submission
	};
	struct pbs_translation translation;
	const char *error = pbs_dialect_stated(NULL, &source.dialect);

	if (error != NULL)
		fail(QSUB_BAD_USAGE, "%s", error);
	pass_on_tools(&submission);
	if (pbs_arguments_need_script(arguments))
		read_script(arguments, &source);
	if ((error = pbs_translate(&source, &translation)) != NULL)
		fail(QSUB_FAILED, "%s", error);
	FOR_EACH (const struct finding, finding, &translation.findings)
		if (finding->level >= LEVEL_WARNING)
			finding_print(finding, false);
	if (findings_count(&translation.findings, LEVEL_ERROR) > 0)
		exit(QSUB_BAD_USAGE);
	return translation;
}

static void
check_prerequisites(struct q_session *session, const struct pbs_translation *translation)
{
	const char *lacking;

	q_require(session,
	    pbs_find_lacking_prerequisite(
		&session->base.slurm, pbs_slurm_option(translation, "dependency="), &lacking));
	if (lacking != NULL) {
		q_complain(session, FAULT_UNKNOWN_JOB, lacking);
		exit(session->status);
	}
}

static void
print_id(const char *id, const struct pbs_translation *translation)
{
	if (!translation->is_quiet)
		puts(id);
	fflush(stdout);
}

static int
submit(const struct slurm *slurm, const struct pbs_translation *translation)
{
	struct pbs_receipt receipt = { .on_id = print_id };

	pbs_submit(slurm, translation, &receipt);
	const struct process *sbatch = receipt.sbatch;

	/* Some callers take all output for the id, so a site's chatter is for people only. */
	if (sbatch->errors != NULL && (sbatch->status != 0 || isatty(STDERR_FILENO)))
		fputs(sbatch->errors, stderr);
	if (receipt.id != NULL && !translation->blocks)
		return STATUS_YES;
	if (receipt.id != NULL && sbatch->failure != NULL)
		fail(QSUB_FAILED, "the wait for %s broke off: %s", receipt.id, slurm_error(sbatch));
	if (receipt.id != NULL || sbatch->status > 0)
		return sbatch->status;
	if (sbatch->not_found)
		fail(QSUB_FAILED, "%s", slurm_error(sbatch));
	fail(QSUB_FAILED, "%s; qstat shows whether the job was submitted",
	    sbatch->status == 0 ? "sbatch printed no job id" : slurm_error(sbatch));
}

static int
run(int argc, char **argv)
{
	struct qsub_options options = { 0 };
	const struct pbs_arguments arguments = read_arguments(&options, argc, argv);
	struct q_session session;

	q_open(&session, PBS_UNSTATED);
	const struct pbs_translation translation = translate(&session.base.config, &arguments);

	session.dialect = translation.dialect;
	if (!options.dry_run)
		check_prerequisites(&session, &translation);
	if (translation.is_interactive) {
		const struct process *salloc =
		    pbs_interactive_call(&session.base.slurm, &translation, isatty(STDIN_FILENO));

		if (!options.dry_run)
			fail(QSUB_FAILED, "%s", process_exec(salloc));
		for (size_t i = 0; i < salloc->argv.count; i++)
			printf("%s%c", escape_shell(salloc->argv.items[i]),
			    i + 1 < salloc->argv.count ? ' ' : '\n');
		return STATUS_YES;
	}
	if (!options.dry_run)
		return submit(&session.base.slurm, &translation);
	fwrite(translation.script.bytes, 1, translation.script.length, stdout);
	return STATUS_YES;
}

const struct command qsub_command = {
	.name = "qsub",
	.summary = "Submit a PBS job to Slurm. The manual has the rarer options.",
	.usage = "[OPTION...] [SCRIPT]\n[OPTION...] -- COMMAND [ARGUMENT...]\n-I [OPTION...]",
	.options = option_specs,
	.examples =
	    "qsub job.pbs\nqsub -l nodes=1:ppn=8,walltime=2:00:00 -W depend=afterok:123 job.pbs\n"
	    "echo ./simulate | qsub -J 1-100\nqsub -I -l select=1:ncpus=4",
	.main = run,
};
