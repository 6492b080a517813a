/*
 * Each suggestion that is tried is written into the script, which is then read again as sbatch or
 * qsub would read it. So what is checked is the result, and not the intent.
 */
#include <stdlib.h>

#include "pbs/translate/translate.h"
#include "seff_lite/advice_text.h"
#include "seff_lite/apply.h"
#include "seff_lite/next_run.h"
#include "seff_lite/rewrite.h"
#include "util/number.h"

struct target {
	const struct session *session;
	const struct cluster *cluster;
	const struct run *run;
	const char *path;
	struct contents script;
	bool is_pbs;
	struct component before;       /* what the script asks for */
	struct component command_line; /* what the job was submitted with beside it */
};

static struct request
request_of_options(const struct strings *options)
{
	return origin_request(&(struct origin){ .submission.options = *options });
}

/* A PBS script becomes what qsub gives to sbatch. Errors are put at the lines of the script. */
static struct contents
for_sbatch(const struct target *target, const struct contents *script, struct findings *findings)
{
	struct pbs_source source = { .path = target->path,
		.script = script,
		.config = &target->session->config,
		.home = getenv("HOME") };
	struct pbs_translation translation;

	if (!target->is_pbs)
		return *script;
	const char *error = pbs_dialect_stated(NULL, &source.dialect);

	if (error != NULL || (error = pbs_translate(&source, &translation)) != NULL)
		fail(STATUS_BAD_INPUT, "%s", error);
	*findings = translation.findings;
	return translation.script;
}

static struct request
read_script(const struct target *target, const struct contents *script, struct findings *findings)
{
	const struct contents translated = for_sbatch(target, script, findings);
	struct request request = { 0 };

	sbatch_read(&(struct submission){ .script_name = file_display_name(target->path),
			.script = &translated },
	    &request, findings);
	return request;
}

static struct edits
edits_for(const struct target *target, const struct suggestion *advice)
{
	const struct strings options = suggested_options(advice, target->run);

	return target->is_pbs ? pbs_edits(&target->script, advice, target->run)
			      : sbatch_edits(&target->script, &target->before, &options);
}

static int64_t
tasks_in(const struct component *request)
{
	return number_or(request, FIELD_TASKS,
	    saturating_multiply(
		number_or(request, FIELD_NODES, 1), number_or(request, FIELD_TASKS_PER_NODE, 1)));
}

/* A PBS script has its own terms, so it is the totals that must agree, to within their rounding. */
static bool
asks_for(const struct component *request, const struct suggestion *advice, const struct run *run)
{
	const int64_t cpus = suggestion_cpus(advice, run);
	const double wanted_mb = (double)advice->node_mem_mb * (double)advice->nodes;
	const double mb = is_given(request, FIELD_MEM)
	    ? (double)number_or(request, FIELD_MEM, 0) * (double)advice->nodes
	    : (double)number_or(request, FIELD_MEM_PER_CPU, 0) * (double)cpus;

	if (advice->minutes != UNSET && number_or(request, FIELD_TIME, UNSET) != advice->minutes)
		return false;
	if (advice->tasks != UNSET &&
	    (tasks_in(request) != advice->tasks ||
		number_or(request, FIELD_CPUS_PER_TASK, 1) != advice->cpus_per_task))
		return false;
	return advice->node_mem_mb == UNSET ||
	    (mb >= wanted_mb && mb <= wanted_mb + 2 * (double)most_of(cpus, advice->nodes));
}

/* Whether an option of the command line would undo one of the suggestion's. */
static bool
undoes(const struct component *command_line, enum field field, const struct component *wanted)
{
	if (!is_given(command_line, field))
		return false;
	if (is_given(wanted, field))
		return number_or(wanted, field, 0) != number_or(command_line, field, 0);
	for (enum field other = 0; other < FIELD_COUNT; other++)
		if (is_given(wanted, other) && option_displaces(other, field))
			return true;
	return field == FIELD_TASKS_PER_NODE &&
	    number_or(command_line, field, 0) > number_or(wanted, FIELD_TASKS, UNLIMITED);
}

static struct component
wanted_by(const struct suggestion *advice, const struct run *run)
{
	const struct strings options = suggested_options(advice, run);

	return request_of_options(&options).items[0];
}

/* It is taken to be submitted as before: with the same options, to the same partition and QOS. */
static void
add_circumstances(
    const struct target *target, const struct component *wanted, struct component *request)
{
	const struct strings options = options_of_standing(target->cluster, target->run);
	const struct component standing = request_of_options(&options).items[0];

	for (enum field field = 0; field < FIELD_COUNT; field++) {
		if (is_given(&target->command_line, field) &&
		    !undoes(&target->command_line, field, wanted))
			request->settings[field] = target->command_line.settings[field];
		else if (!is_given(request, field))
			request->settings[field] = standing.settings[field];
	}
}

static const char *
request_with(const struct suggestion *advice, struct request *request, void *context)
{
	const struct target *target = context;
	const struct component wanted = wanted_by(advice, target->run);
	struct edits edits = edits_for(target, advice);
	const struct contents result = edits_apply(&edits, &target->script);
	struct findings findings = { 0 };

	*request = read_script(target, &result, &findings);
	FOR_EACH (const struct finding, finding, &findings)
		if (finding->level == LEVEL_ERROR)
			return finding->text;
	if (!asks_for(request->items, advice, target->run))
		return "this script's directives must be edited by hand for it";
	add_circumstances(target, &wanted, request->items);
	return NULL;
}

static void
open_script(struct target *target)
{
	const char *error = file_read(target->path, SCRIPT_LIMIT, &target->script);
	struct findings findings = { 0 };

	if (error != NULL)
		fail(STATUS_BAD_INPUT, "%s", error);
	/* qsub would take these, but the lines could not be told apart here. */
	if (strchr(target->script.bytes, '\r') != NULL &&
	    strchr(target->script.bytes, '\n') == NULL)
		fail(STATUS_BAD_INPUT, "%s: its lines end in CR alone; save it with Unix line ends",
		    file_display_name(target->path));
	target->is_pbs = pbs_script_kind(&target->script) == SCRIPT_PBS;
	const struct request request = read_script(target, &target->script, &findings);

	FOR_EACH (const struct finding, finding, &findings)
		if (finding->level == LEVEL_ERROR)
			finding_print(finding, false);
	if (findings_count(&findings, LEVEL_ERROR) > 0)
		fail(STATUS_BAD_INPUT, "%s would be refused as it is, so nothing was applied",
		    file_display_name(target->path));
	if (request.count != 1)
		fail(STATUS_BAD_INPUT,
		    "%s is a heterogeneous job; --suggest gives the lines for each of its parts",
		    file_display_name(target->path));
	target->before = request.items[0];
}

static void
explain(const struct target *target, const struct advised_job *job, const struct outcome *outcome,
    const struct edits *edits)
{
	const struct component wanted = wanted_by(&outcome->suggestion, target->run);
	const struct strings changes = edits_describe(edits, &target->script);
	const struct strings notes = advice_notes(job, outcome);

	for (size_t i = 0; i < changes.count; i++)
		report(LEVEL_NOTE, "%s", changes.items[i]);
	if (changes.count == 0)
		report(LEVEL_NOTE, "the script is unchanged");
	for (size_t i = 0; i < notes.count; i++)
		report(LEVEL_NOTE, "%s", notes.items[i]);
	if (outcome->options.count > 0)
		report(
		    LEVEL_NOTE, "%s", advice_saving(&target->session->config.units, job, outcome));
	for (enum field field = 0; field < FIELD_COUNT; field++)
		if (field != FIELD_MAX_NODES && undoes(&target->command_line, field, &wanted))
			report(LEVEL_WARNING,
			    "the job was submitted with %s, which beats the script; leave it out "
			    "next time",
			    target->command_line.settings[field].spelling);
}

enum status
apply_advice(const struct session *session, const struct pricing *pricing,
    struct advised_job *const *jobs, size_t count, const char *path)
{
	if (count != 1)
		fail(STATUS_BAD_INPUT,
		    "--apply takes one job or array, or one name with --group-by name, and there "
		    "are %zu",
		    count);
	struct target target = {
		.session = session, .cluster = pricing->cluster, .run = &jobs[0]->run, .path = path
	};
	struct origin origin = origin_of(target.run);

	open_script(&target);
	const struct contents translated =
	    for_sbatch(&target, &target.script, &(struct findings){ 0 });

	if (target.is_pbs || origin.submission.submitter != SUBMITTER_SBATCH || origin.wrapped)
		origin = (struct origin){ 0 };
	target.command_line = request_of_options(&origin.submission.options).items[0];
	origin.submission.script = &translated;
	const struct outcome outcome = outcome_of(session, pricing, jobs[0], &origin,
	    &(struct script_trial){ target.script.bytes, request_with, &target });
	struct edits edits = edits_for(&target, &outcome.suggestion);
	const struct contents result = edits_apply(&edits, &target.script);

	if (outcome.obstacle != NULL) {
		report(LEVEL_ERROR, "%s would not run, with or without the suggestion: %s",
		    file_display_name(path), outcome.obstacle);
		return STATUS_NO;
	}
	fwrite(result.bytes, 1, result.length, stdout);
	fflush(stdout);
	explain(&target, jobs[0], &outcome, &edits);
	return STATUS_YES;
}
