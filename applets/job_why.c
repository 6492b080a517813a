/* job_why: why a job waits, until when, and what would start it now. It changes nothing. */
#include <time.h>

#include "commands.h"
#include "core/values/job_id.h"
#include "job_why/print.h"
#include "util/prose.h"

#define ID_LIMIT 1000

struct options {
	struct common_options common;
	const char *user;
	bool limits;
};

#define AT(member) offsetof(struct options, member)
static const struct option_spec option_specs[] = {
	{ "limits", 0, OPTION_FLAG, AT(limits), NULL,
	    "list your limits, their use, and your fair share" },
	{ "user", 'u', OPTION_TEXT, AT(user), "USER", "answer for another user" },
	OPTION_JSON,
	OPTIONS_TABLE('o', 'n', 'P'),
	OPTION_UNITS,
	OPTION_CLUSTER,
	OPTIONS_CONFIG,
	OPTION_REFRESH,
	OPTION_COLOR,
	{ 0 },
};

/* Ids are taken as squeue shows them, and between commas. */
static struct strings
read_ids(const struct strings *operands)
{
	struct strings ids = { 0 };

	for (size_t i = 0; i < operands->count; i++) {
		const char *operand = operands->items[i], *tasks = strstr(operand, "_[");
		const struct strings parts = text_split(
		    tasks != NULL ? text_copy_bytes(operand, (size_t)(tasks - operand)) : operand,
		    ",");

		for (size_t j = 0; j < parts.count || j == 0; j++) {
			if (parts.count == 0 ||
			    parts.items[j][strspn(parts.items[j], "0123456789_+")] != '\0' ||
			    !job_id_parse(parts.items[j], &(struct job_id){ 0 }))
				usage_error(&job_why_command,
				    "'%s' is no job's id, such as 12 or 12_3; for a script, use "
				    "job_estimate",
				    operand);
			if (ids.count == ID_LIMIT)
				usage_error(&job_why_command,
				    "the limit is %d ids; with none, it explains all of yours",
				    ID_LIMIT);
			strings_add_unique(&ids, parts.items[j]);
		}
	}
	return ids;
}

static void
check_combination(const struct options *options, const struct strings *ids)
{
	const struct table_style *style = &options->common.table;

	if (ids->count > 0 && (options->limits || options->user != NULL))
		usage_error(
		    &job_why_command, "%s takes no job", options->limits ? "--limits" : "--user");
	if (!options->limits &&
	    (style->columns != NULL || style->no_header ||
		(style->format != OUTPUT_TEXT && style->format != OUTPUT_JSON)))
		usage_error(&job_why_command,
		    "--columns, --noheader, --pipe and --csv are for the table of --limits");
	if (options->user != NULL && slurm_user_name(options->user) == NULL)
		fail(STATUS_BAD_INPUT, "there is no user '%s'", options->user);
}

static void
report_gaps(const struct cluster *cluster, const struct answers *answers)
{
	const struct accounts *accounts = &cluster->accounts;
	const char *error =
	    accounts->usage_error != NULL ? accounts->usage_error : accounts->database_error;
	size_t searchable = 0;

	fflush(stdout);
	for (size_t i = 0; i < answers->count; i++)
		searchable += answers->items[i]->jobs.items[0]->dependency == NULL;
	if (searchable > REMEDY_LIMIT)
		report(LEVEL_NOTE,
		    "changes were tried for the first %d different requests; name a job to have "
		    "them tried for it",
		    REMEDY_LIMIT);
	if (answers->count > 0 && error != NULL)
		report(LEVEL_WARNING,
		    "some limits could not be read, so there may be other causes (%s)", error);
	if (answers->count > 0 && cluster->use_error != NULL)
		report(LEVEL_WARNING,
		    "what is free is not known, so there may be other causes (%s)",
		    cluster->use_error);
}

static void
tell_of_no_jobs(const struct session *session, const char *user)
{
	if (user != NULL && !text_equal(user, slurm_user()) &&
	    cluster_hides(&session->cluster, "jobs"))
		fail(STATUS_NO_SLURM, "this cluster hides other users' jobs (PrivateData)");
	if (session->options->table.format == OUTPUT_TEXT)
		prose_print("No job of %s waits.", user != NULL ? user : "yours");
}

static enum status
explain(struct session *session, const struct strings *ids, const char *user)
{
	struct queue_facts facts = gather_queue_facts(session, ids, user);
	const int64_t now = time(NULL);
	struct answers answers = answers_make(session, &facts, now);

	if (answers_may_be_outdated(session, &answers)) {
		session->slurm.refresh = true;
		session_ask_slurm(session, &facts.query);
		answers = answers_make(session, &facts, now);
	}
	answers_try_plugins(session, &answers);
	answers_print(session, &facts, &answers, now);
	enum status status = print_started(session, &facts, ids, now);

	if (ids->count == 0 && answers.count == 0)
		tell_of_no_jobs(session, user);
	report_gaps(&session->cluster, &answers);
	for (size_t i = 0; i < answers.count && status == STATUS_YES; i++)
		status = answers.items[i]->wait.for_ever ? STATUS_NO : STATUS_YES;
	return status;
}

static int
run(int argc, char **argv)
{
	struct options options = { 0 };
	const struct strings operands = options_parse(&job_why_command, &options, argc, argv);
	const struct strings ids = read_ids(&operands);
	struct session session;

	check_combination(&options, &ids);
	session_open(&session, &options.common);
	return (int)(options.limits ? print_limits(&session, options.user)
				    : explain(&session, &ids, options.user));
}

const struct command job_why_command = {
	.name = "job_why",
	.summary = "Why a job waits, until when, and what would start it now.",
	.usage = "[OPTION...] [JOB...]\n"
		 "[OPTION...] --limits",
	.options = option_specs,
	.examples = "job_why\n"
		    "job_why 4711\n"
		    "job_why --limits",
	.main = run,
};
