/* qsub of Torque and PBS Pro: translates the job as pbs2slurm does, and hands it to Slurm. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "pbs/jobs/block.h"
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

	if (arguments.unknown_letter != '\0')
		fprintf(stderr, "qsub: invalid option -- '%s'\n",
		    escape_terminal((char[]){ arguments.unknown_letter, '\0' }));
	if (error != NULL)
		usage_error(&qsub_command, "%s", error);
	if (arguments.operands.count > 1 && pbs_arguments_need_script(&arguments))
		usage_error(&qsub_command,
		    "'%s' follows the script; -F gives a script its arguments",
		    arguments.operands.items[1]);
	return arguments;
}

static void
read_script(
    const struct pbs_arguments *arguments, enum pbs_dialect dialect, struct pbs_source *source)
{
	struct contents *script = allocate(1, sizeof(*script));

	source->path = arguments->operands.count > 0 ? arguments->operands.items[0] : "-";
	source->script = script;
	if (text_equal(source->path, "-") && isatty(STDIN_FILENO))
		report(LEVEL_NOTE, "type the script, and end it with Ctrl-D");
	const char *error = file_read(source->path, SCRIPT_LIMIT, script);

	if (error != NULL) {
		const char *cause = strrchr(error, ':') + 2;

		if (dialect == PBS_TORQUE)
			fprintf(stderr, "qsub: script file '%s' cannot be loaded - %s\n",
			    escape_terminal(source->path), cause);
		else
			fprintf(stderr, "qsub: script file:: %s\n", cause);
		fail(QSUB_FAILED, "%s", error);
	}
	/* Most likely the program that was to write it has failed. */
	if (script->length == 0)
		fail(QSUB_FAILED, "%s: the script is empty", file_display_name(source->path));
}

/* A job that calls qsub or qstat itself must find them, set up as they are here. */
static void
pass_on_tools(struct pbs_submission *submission)
{
	const char *tools = path_in_prefix("libexec/slurmbox/pbs");
	const char *config = getenv("SLURMBOX_CONF");
	char path[PATH_MAX];

	if (tools != NULL && access(tools, X_OK) == 0)
		submission->tools = tools;
	if (config != NULL && realpath(config, path) != NULL)
		strings_add(&submission->exports, text_format("SLURMBOX_CONF=%s", path));
}

/* A job is not lost for want of the name: without it, ids are bare numbers. */
static const char *
server_name(void *session)
{
	static bool has_asked;
	const bool asks = !has_asked;

	has_asked = true;
	return asks ? q_server(session) : ((struct q_session *)session)->server;
}

static int64_t
max_array_size(void *context)
{
	struct q_session *session = context;

	if (session_try_slurm(&session->base, &(struct live_query){ 0 }) != NULL)
		return UNSET;
	return session->base.cluster.max_array_size;
}

/* The findings have named the cause. This adds the words and the status that PBS's callers know. */
_Noreturn static void
refuse(struct q_session *session, const struct pbs_refusal *refusal)
{
	const bool is_torque = session->dialect == PBS_TORQUE;

	session->status = QSUB_BAD_USAGE;
	if (refusal->is_unset_variable) {
		fputs("qsub: cannot send environment with the job\n", stderr);
		session->status = QSUB_FAILED;
	} else if (refusal->letter == '\0' && !is_torque) {
		fputs("qsub: directive error\n", stderr);
		session->status = QSUB_FAILED;
	} else if (is_torque && text_equal(refusal->name, "depend")) {
		q_complain(session, FAULT_BAD_DEPENDENCY, "");
	} else if (is_torque && refusal->letter == 't') {
		q_complain(session, FAULT_BAD_ARRAY, "");
	} else if (refusal->letter == 'l') {
		q_complain(session, FAULT_BAD_VALUE,
		    text_format("%s.%s",
			refusal->list != NULL && !is_torque ? refusal->list : "Resource_List",
			refusal->name));
	} else if (refusal->letter != '\0') {
		fprintf(stderr,
		    is_torque ? "[qsub: illegal -%c value]\n" : "qsub: illegal -%c value\n",
		    refusal->letter);
	}
	exit(session->status);
}

static struct pbs_translation
translate(struct q_session *session, const struct pbs_arguments *arguments)
{
	struct pbs_submission submission = { .arguments = *arguments,
		.now = time(NULL),
		.environment = environ,
		.server = server_name,
		.max_array_size = max_array_size,
		.context = session };
	struct pbs_source source = {
		.config = &session->base.config, .home = getenv("HOME"), .submission = &submission
	};
	struct pbs_translation translation;
	const char *error = pbs_dialect_stated(NULL, &source.dialect);

	if (error != NULL)
		fail(QSUB_BAD_USAGE, "%s", error);
	pass_on_tools(&submission);
	if (pbs_arguments_need_script(arguments))
		read_script(arguments, session->dialect, &source);
	if ((error = pbs_translate(&source, &translation)) != NULL)
		fail(QSUB_FAILED, "%s", error);
	session->dialect = translation.dialect;
	FOR_EACH (const struct finding, finding, &translation.findings)
		if (finding->level >= LEVEL_WARNING)
			finding_print(finding, false);
	if (findings_count(&translation.findings, LEVEL_ERROR) > 0)
		refuse(session, &translation.refusal);
	return translation;
}

/* A job that can never run: Torque refuses it, and PBS Pro gives it an id and deletes it. */
static struct pbs_prerequisites
check_prerequisites(struct q_session *session, const struct pbs_translation *translation)
{
	struct pbs_prerequisites prerequisites;

	q_require(session,
	    pbs_check_prerequisites(&session->base.slurm,
		pbs_slurm_option(translation, "dependency="), &prerequisites));
	if (prerequisites.unmet != NULL &&
	    (session->dialect == PBS_TORQUE || translation->is_interactive)) {
		report(LEVEL_ERROR, "%s", prerequisites.unmet);
		q_complain(session, FAULT_BAD_DEPENDENCY, "");
		exit(session->status);
	}
	return prerequisites;
}

/* Slurm before 23.02 fails a job whose log has no folder. Later ones make it, as this does. */
static void
make_log_folders(const struct pbs_translation *translation)
{
	for (size_t i = 0; i < translation->log_folders.count; i++) {
		const char *error =
		    file_make_parents(translation->log_folders.items[i], ACCESSPERMS);
		struct findings findings = { 0 };

		if (error == NULL)
			continue;
		findings_add(&findings, FINDING_MISSING_FOLDER, NOWHERE,
		    "the log's folder cannot be made, and Slurm fails such a job: %s", error);
		finding_print(findings.items, false);
	}
}

_Noreturn static void
fail_to_submit(struct q_session *session, const struct process *sbatch)
{
	const char *error = sbatch->status == 0 ? "sbatch printed no job id" : slurm_error(sbatch);
	const enum pbs_fault fault = pbs_fault_of_slurm(error);

	if (fault == FAULT_NO_SERVER)
		q_require(session, error);
	if (sbatch->errors != NULL)
		fputs(sbatch->errors, stderr);
	if (sbatch->not_found)
		fail(QSUB_FAILED, "%s", error);
	/* Not PBS's status for a server that is down, on which callers submit again. */
	if (sbatch->status <= 0 || fault == FAULT_NO_ANSWER)
		fail(
		    QSUB_FAILED, "%s; the job may be queued, and qstat shows whether it is", error);
	if (fault == FAULT_SLURM)
		exit(sbatch->status);
	q_complain(
	    session, fault, fault == FAULT_OVER_LIMITS || fault == FAULT_QUEUE_FULL ? error : "");
	exit(session->status);
}

static void
print_id(const char *id, const struct pbs_translation *translation)
{
	if (!translation->is_quiet && (puts(id) == EOF || fflush(stdout) != 0))
		report(LEVEL_ERROR, "job %s is queued, but its id cannot be written: %s", id,
		    strerror(errno));
	pbs_id_is_told();
}

static int
submit(struct q_session *session, const struct pbs_translation *translation)
{
	const struct slurm *slurm = &session->base.slurm;
	const struct pbs_prerequisites prerequisites = check_prerequisites(session, translation);
	/* The name is asked for first, so that nothing comes between sbatch and the id. */
	struct pbs_handover handover = { .translation = translation,
		.server = server_name(session),
		.dependency = prerequisites.unmet != NULL ? "" : prerequisites.open,
		.holds = prerequisites.unmet != NULL };
	const char *error = NULL;

	make_log_folders(translation);
	pbs_submit(slurm, &handover);
	if (handover.id == NULL)
		fail_to_submit(session, handover.sbatch);
	/* Some callers take all output for the id, so a site's chatter is for people only. */
	if (handover.sbatch->status != 0 || isatty(STDERR_FILENO))
		fputs(handover.sbatch->errors, stderr);
	if (translation->blocks)
		pbs_block_prepare();
	if (translation->followers != NULL)
		error = pbs_add_followers(slurm, translation->followers, handover.number);
	if (error != NULL)
		report(LEVEL_WARNING, "a job of depend=before... does not wait for this one: %s",
		    error);
	if (prerequisites.unmet != NULL)
		report(LEVEL_WARNING, "%s, so job %s %s", prerequisites.unmet, handover.id,
		    pbs_delete(slurm, handover.id) == NULL ? "is deleted" : "stays held");
	print_id(handover.id, translation);
	return translation->blocks ? pbs_block(slurm, handover.id) : STATUS_YES;
}

static int
interact(struct q_session *session, const struct pbs_translation *translation, bool dry_run)
{
	const struct process *salloc =
	    pbs_interactive_call(&session->base.slurm, translation, isatty(STDIN_FILENO));

	if (!dry_run) {
		check_prerequisites(session, translation);
		fail(QSUB_FAILED, "%s", process_exec(salloc));
	}
	for (size_t i = 0; i < salloc->argv.count; i++)
		printf("%s%c", escape_shell(salloc->argv.items[i]),
		    i + 1 < salloc->argv.count ? ' ' : '\n');
	return STATUS_YES;
}

static int
run(int argc, char **argv)
{
	struct qsub_options options = { 0 };
	struct q_session session;

	q_answer_version(argc, argv);
	const struct pbs_arguments arguments = read_arguments(&options, argc, argv);

	q_open(&session, PBS_UNSTATED);
	const struct pbs_translation translation = translate(&session, &arguments);

	if (translation.is_interactive)
		return interact(&session, &translation, options.dry_run);
	if (!options.dry_run)
		return submit(&session, &translation);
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
