/*
 * qalter of Torque and PBS Pro. Its options are translated as qsub's are, and the result goes to
 * `scontrol update`. A change that cannot be made is refused, and never passed over.
 */
#include <stdlib.h>
#include <time.h>

#include "commands.h"
#include "pbs/jobs/prerequisites.h"
#include "pbs/jobs/submit.h"
#include "qaction.h"
#include "qalter/settings.h"

/* The resources that say how many nodes and CPUs a job has. */
#define SHAPE_RESOURCES "select,nodes,procs,ncpus,mppwidth"

struct qalter_options {
	const char *start, *account, *errors, *events, *address, *name, *output, *priority;
	const char *project, *rerunable, *holds, *indexes;
	struct strings resources, attributes;
};

#define AT(member) offsetof(struct qalter_options, member)
static const struct option_spec option_specs[] = {
	{ NULL, 'l', OPTION_LIST, AT(resources), "LIST",
	    "resources: walltime, mem, nodes or select" },
	{ NULL, 'N', OPTION_TEXT, AT(name), "NAME", "the job's name" },
	{ NULL, 'A', OPTION_TEXT, AT(account), "ACCOUNT", "the account to charge" },
	{ NULL, 'P', OPTION_TEXT, AT(project), "PROJECT", "the project" },
	{ NULL, 'o', OPTION_TEXT, AT(output), "FILE", "where its output goes" },
	{ NULL, 'e', OPTION_TEXT, AT(errors), "FILE", "where its errors go" },
	{ NULL, 'W', OPTION_LIST, AT(attributes), "LIST", "attributes: depend=afterok:ID" },
	{ NULL, 'a', OPTION_TEXT, AT(start), "TIME",
	    "start no sooner than [[[[CC]YY]MM]DD]hhmm[.SS]" },
	{ NULL, 'h', OPTION_TEXT, AT(holds), "TYPES", "u, o or s to hold it; n to release it" },
	{ NULL, 'm', OPTION_TEXT, AT(events), "EVENTS", "when to send mail: a, b, e or n" },
	{ NULL, 'M', OPTION_TEXT, AT(address), "ADDRESS", "where to send it" },
	{ NULL, 'p', OPTION_TEXT, AT(priority), "NUMBER",
	    "a priority below 0, to let others go first" },
	{ NULL, 'r', OPTION_TEXT, AT(rerunable), "y|n", "whether it may be run again" },
	{ NULL, 't', OPTION_TEXT, AT(indexes), "INDEXES", "only these members of an array" },
	{ 0 },
};

/* What cannot be changed once the job runs, beside most resources. */
static const struct {
	char letter;
	const char *attribute;
} fixed_at_start[] = { { 'a', "Execution_Time" }, { 'A', "Account_Name" }, { 'e', "Error_Path" },
	{ 'o', "Output_Path" }, { 'P', "project" }, { 'W', "depend" } };

struct change {
	const struct qalter_options *options;
	struct pbs_arguments arguments;
	struct pbs_translation translation;
	const char
	    *dependency; /* in place of the translation's, if a part of that is met; or NULL */
};

static const char *
name_of(const char *resource)
{
	return text_copy_bytes(resource, strcspn(resource, "="));
}

static void
add_argument(struct pbs_arguments *arguments, char letter, const char *value)
{
	if (value != NULL)
		*PUSH(&arguments->options) = (struct pbs_option){ letter, value, 0 };
}

static struct pbs_arguments
arguments_of(const struct qalter_options *options)
{
	struct pbs_arguments arguments = { 0 };

	for (const struct option_spec *spec = option_specs; spec->letter != 0; spec++) {
		const void *value = (const char *)options + spec->offset;
		const struct strings *list = value;

		if (spec->type == OPTION_LIST)
			add_argument(&arguments, spec->letter,
			    list->count > 0 ? strings_join(list, ",") : NULL);
		else if (strchr("ht", spec->letter) == NULL)
			add_argument(&arguments, spec->letter, *(const char *const *)value);
	}
	return arguments;
}

static struct pbs_translation
translate(const struct q_session *session, struct pbs_arguments arguments, enum pbs_dialect dialect)
{
	const struct pbs_submission submission = { .arguments = arguments, .now = time(NULL) };
	const struct pbs_source source = { .config = &session->base.config,
		.dialect = dialect,
		.is_change = true,
		.home = getenv("HOME"),
		.submission = &submission };
	struct pbs_translation translation;
	const char *error = pbs_translate(&source, &translation);

	if (error != NULL)
		fail(STATUS_BAD_INPUT, "%s", error);
	translation.script.bytes = text_copy(""); /* where pbs_slurm_option looks last */
	return translation;
}

/* PBS names the resource that it does not take, so each is tried alone. */
static const char *
find_bad_resource(
    const struct q_session *session, const struct strings *resources, enum pbs_fault *fault)
{
	for (size_t i = 0; i < resources->count; i++) {
		struct pbs_arguments alone = { 0 };

		add_argument(&alone, 'l', resources->items[i]);
		const struct pbs_translation tried = translate(session, alone, session->dialect);

		*fault = findings_count(&tried.findings, LEVEL_ERROR) > 0 ? FAULT_BAD_VALUE
									  : FAULT_UNKNOWN_RESOURCE;
		if (*fault == FAULT_BAD_VALUE ||
		    (tried.allocation.count == 0 &&
			!text_equal(name_of(resources->items[i]), "place")))
			return name_of(resources->items[i]);
	}
	return NULL;
}

static const char *
find_fixed_attribute(const struct change *change)
{
	const struct strings *resources = &change->options->resources;

	for (size_t i = 0; i < resources->count; i++)
		if (!text_equal(name_of(resources->items[i]), "walltime"))
			return text_format("Resource_List.%s", name_of(resources->items[i]));
	for (size_t i = 0; i < COUNT_OF(fixed_at_start); i++)
		if (pbs_arguments_find(&change->arguments, fixed_at_start[i].letter) != NULL)
			return fixed_at_start[i].attribute;
	return NULL;
}

static void
complain_of_attribute(
    struct q_session *session, enum pbs_fault fault, const char *attribute, const char *id)
{
	q_complain(session, fault, text_format("%s %s", attribute, q_whole_id(session, id)));
}

/* The first that the change would reach, and one that has started if there is any. */
static const struct queued_job *
leading_job(const struct pbs_queued *queued)
{
	const struct queued_job *leading = NULL;

	for (size_t i = 0; i < queued->records.count; i++) {
		const struct queued_job *job = queued->records.items[i]->job;

		if (job->phase != PHASE_ENDED && (leading == NULL || job->phase != PHASE_WAITING))
			leading = job;
	}
	return leading;
}

static struct update
settings_for(
    const struct q_session *session, const struct change *change, const struct queued_job *job)
{
	const struct strings *resources = &change->options->resources;
	struct pbs_arguments arguments = change->arguments;
	bool states_shape = false;

	for (size_t i = 0; i < resources->count; i++)
		states_shape |= text_list_has(SHAPE_RESOURCES, name_of(resources->items[i]));
	/* The logs of an array have other names. */
	if (job->array != UNSET)
		add_argument(&arguments, session->dialect == PBS_TORQUE ? 't' : 'J', "0-1");
	const struct pbs_translation translation = translate(session, arguments, session->dialect);

	for (size_t i = 0; change->dependency != NULL && i < translation.allocation.count; i++)
		if (text_after(translation.allocation.items[i], "--dependency=") != NULL)
			translation.allocation.items[i] =
			    text_format("--dependency=%s", change->dependency);
	struct update settings = settings_of(&translation.allocation, states_shape, job);

	if (pbs_slurm_option(&translation, "dependency=") != NULL)
		replace_parents(&settings, &translation.parents, job);
	return settings;
}

static void
alter(struct q_session *session, const struct q_chosen *chosen, const void *context)
{
	const struct change *change = context;
	const struct queued_job *job = leading_job(chosen->queued);
	const struct update settings = settings_for(session, change, job);
	const char *id = chosen->target->text, *fixed = find_fixed_attribute(change);
	enum pbs_fault fault;
	const char *bad = find_bad_resource(session, &change->options->resources, &fault);

	if (bad != NULL) {
		complain_of_attribute(session, fault, text_format("Resource_List.%s", bad), id);
	} else if (fixed != NULL && job->phase != PHASE_WAITING) {
		complain_of_attribute(session, FAULT_JOB_RUNS, fixed, id);
	} else if (settings.unsupported != NULL ||
	    (settings.changes_shape && job->het_leader != UNSET)) {
		fail(STATUS_BAD_INPUT,
		    "Slurm cannot give %s to a job that is queued; submit it again",
		    settings.unsupported != NULL ? settings.unsupported : "another shape");
	} else if (settings.needs_operator && !q_is_operator(session)) {
		/* Slurm would make the other changes before it refused this one. */
		q_complain_of_job(session, FAULT_NOT_ALLOWED, id);
		report(LEVEL_NOTE,
		    "in Slurm only an operator may change a job's ppn or mpiprocs; delete the job "
		    "and submit it again");
	} else if (settings.list.count == 0 || q_update(session, chosen, &settings.list)) {
		if (settings.changes_shape)
			report(LEVEL_WARNING,
			    "%s gets the new shape, but NCPUS, OMP_NUM_THREADS and perhaps "
			    "SLURM_NTASKS "
			    "keep their old values; if the job relies on them, submit it again",
			    id);
		if (change->translation.parents.count > 0)
			report(LEVEL_WARNING,
			    "if %s is deleted before it runs, Slurm may start %s, which PBS would "
			    "not; "
			    "delete that job first, or submit it again with the new dependency",
			    strings_join(&change->translation.parents, " or "), id);
		if (change->options->holds != NULL)
			q_set_hold(session, chosen, change->options->holds);
	}
}

static void
check_change(struct q_session *session, struct change *change)
{
	const struct pbs_translation *translation = &change->translation;
	enum pbs_fault fault;
	struct pbs_prerequisites prerequisites;

	FOR_EACH (const struct finding, finding, &translation->findings)
		if (finding->level >= LEVEL_WARNING && finding->kind != FINDING_SITE_RESOURCE)
			finding_print(finding, false);
	for (size_t i = 0; i < change->options->attributes.count; i++) {
		const char *attribute = change->options->attributes.items[i];

		/* The list was split at the commas inside depend= too. */
		if (strchr(attribute, '=') != NULL ? text_after(attribute, "depend=after") == NULL
						   : text_after(attribute, "after") == NULL)
			usage_error(&qalter_command, "-W can change only depend=after..., not '%s'",
			    attribute);
	}
	/* A bad resource is for each job to refuse, in PBS's words. */
	if (find_bad_resource(session, &change->options->resources, &fault) != NULL)
		return;
	if (findings_count(&translation->findings, LEVEL_ERROR) > 0)
		exit(STATUS_BAD_INPUT);
	if (translation->allocation.count == 0 && change->options->holds == NULL)
		usage_error(&qalter_command, "there is nothing here that Slurm can change");
	const char *dependency = pbs_slurm_option(translation, "dependency=");

	q_require(
	    session, pbs_check_prerequisites(&session->base.slurm, dependency, &prerequisites));
	change->dependency = prerequisites.open;
	if (prerequisites.unmet != NULL) {
		q_complain(session, FAULT_BAD_DEPENDENCY, prerequisites.unmet);
		exit(session->status);
	}
}

static int
run(int argc, char **argv)
{
	struct qalter_options options = { 0 };
	struct q_session session;
	enum pbs_dialect stated;

	q_answer_version(argc, argv);
	const struct strings ids = options_parse(&qalter_command, &options, argc, argv);
	struct change change = { .options = &options, .arguments = arguments_of(&options) };
	struct q_action action = {
		.indexes = options.indexes, .change = alter, .context = &change
	};

	if (options.holds != NULL)
		q_check_hold_types(&qalter_command, options.holds);
	if (ids.count == 0)
		usage_error(&qalter_command, "give a job id");
	q_open(&session, PBS_UNSTATED);
	pbs_dialect_stated(NULL, &stated);
	change.translation = translate(&session, change.arguments, stated);
	session.dialect = change.translation.dialect;
	check_change(&session, &change);
	if (options.holds != NULL && !q_may_hold(&session, options.holds))
		action = q_refusal(FAULT_NOT_ALLOWED, options.indexes);
	return q_act(&session, &action, &ids);
}

const struct command qalter_command = {
	.name = "qalter",
	.summary = "Change what queued jobs ask for, as in PBS.",
	.usage = "OPTION... ID...",
	.options = option_specs,
	.examples =
	    "qalter -l walltime=30:00 -N renamed 123.cluster\nqalter -W depend=afterok:122 123",
	.main = run,
};
