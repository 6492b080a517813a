/* --probe: the job as the controller has it in its queue, after every plug-in has had its say. */
#include "job_estimate/job.h"
#include "slurm/sbatch/probe.h"
#include "util/number.h"

static const char *
read_probe(const struct slurm *slurm, const char *id, bool *sends_mail, void *context)
{
	struct waiting_job *held = context;
	struct waiting_query query = { 0 };
	struct waiting_jobs jobs;

	strings_add(&query.ids, id);
	const char *error = waiting_jobs_read(slurm, &query, &jobs);

	*held = waiting_jobs_join(&jobs);
	*sends_mail = error != NULL || held->sends_mail;
	if (error == NULL && held->options.count == 0)
		return text_format("scontrol: it does not show probe %s as waiting", id);
	return error;
}

static bool
says_the_same(const struct setting *one, const struct setting *other)
{
	return one->spelling != NULL && other->spelling != NULL &&
	    (text_equal(one->text, other->text) ||
		(one->number > 0 && one->number == other->number) ||
		text_equal(
		    text_after(other->text != NULL ? other->text : "", "gres:"), one->text) ||
		text_equal(text_after(other->text != NULL ? other->text : "", "gres/"), one->text));
}

/* The queue may show more nodes as the most than were asked for, and not how Slurm will choose. */
static void
restore_nodes(const struct component *own, struct component *shown)
{
	static const enum field fields[] = { FIELD_NODES, FIELD_MAX_NODES, FIELD_USE_MIN_NODES,
		FIELD_SPREAD };

	if (number_or(own, FIELD_NODES, 0) != number_or(shown, FIELD_NODES, UNSET) ||
	    number_or(own, FIELD_MAX_NODES, 0) > number_or(shown, FIELD_MAX_NODES, 0))
		return;
	for (size_t i = 0; i < COUNT_OF(fields); i++)
		shown->settings[fields[i]] = own->settings[fields[i]];
}

/* What the plug-ins left alone is still the user's own, with its line. So is what the probe
 * replaced. */
static void
restore_origins(const struct request *asked, struct request *held)
{
	static const enum field replaced[] = { FIELD_BEGIN, FIELD_DEADLINE, FIELD_DEPENDENCY,
		FIELD_HOLD, FIELD_OUTPUT, FIELD_ERROR, FIELD_CLUSTERS };

	held->script = asked->script;
	for (size_t i = 0; i < asked->count && i < held->count; i++) {
		const struct setting *own = asked->items[i].settings;
		struct setting *shown = held->items[i].settings;

		for (enum field field = 0; field < FIELD_COUNT; field++)
			if (says_the_same(&own[field], &shown[field]))
				shown[field] = own[field];
		for (size_t j = 0; j < COUNT_OF(replaced); j++)
			shown[replaced[j]] = own[replaced[j]];
		restore_nodes(&asked->items[i], &held->items[i]);
	}
}

static void
judge_held_job(const struct session *session, const struct waiting_job *held, struct trial *trial)
{
	const struct component *last = &trial->request.items[trial->request.count - 1];
	struct trial shown = { 0 };
	struct strings known = { 0 };

	/* The queue shows no request for memory as it shows this one. */
	if (number_or(last, FIELD_MEM, 1) == 0 && strings_have(&held->options, "--mem=0"))
		strings_add(&known, "--mem=0");
	if (!waiting_job_request(held, &known, &session->cluster, &shown.request, &shown.findings))
		fail(STATUS_NO_SLURM, "cannot understand what scontrol shows of the probe: %s",
		    shown.findings.items[0].text);
	restore_origins(&trial->request, &shown.request);
	trial_check(session, &shown);
	trial_add_changes(&shown, &trial->estimate);
	/* The user's own words make the better messages, where they come to the same. */
	if (shown.changes.count > 0 || shown.runnable != trial->runnable)
		*trial = shown;
}

void
job_probe(const struct session *session, const struct job *job, struct trial *trial)
{
	struct waiting_job held;
	struct probe probe;
	const char *error = probe_run(&session->slurm, &job->submission, &job->asked,
	    &trial->request, read_probe, &held, &probe);

	if (error != NULL && probe.leftover != NULL)
		report(LEVEL_WARNING, "%s", probe.leftover);
	if (error != NULL)
		fail(STATUS_NO_SLURM, "%s", error);
	trial_judge(session, NULL, trial);
	if (probe.id != NULL)
		judge_held_job(session, &held, trial);
	trial->basis = BASIS_PROBE;
	trial_add_remarks(trial, "sbatch", &probe.remarks, probe.id == NULL);
	if (probe.leftover != NULL)
		findings_add(&trial->findings, FINDING_PROBE_LEFT, NOWHERE, "%s", probe.leftover);
	if (job->submission.submitter != SUBMITTER_SBATCH && cluster_has_plugins(&session->cluster))
		findings_add(&trial->findings, FINDING_PLUGIN_UNSURE, NOWHERE,
		    "the probe was a batch job, and a site plug-in may treat one of %s otherwise",
		    submitter_name(job->submission.submitter));
	else if (is_given(job->asked.items, FIELD_JOB_NAME) &&
	    cluster_has_plugins(&session->cluster))
		findings_add(&trial->findings, FINDING_PLUGIN_UNSURE, NOWHERE,
		    "the probe's name only ended in the job's, so a plug-in's rule for that very "
		    "name was not seen")
		    ->level = LEVEL_NOTE;
}
