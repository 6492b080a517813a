/* Where a job comes from: a Slurm script, a PBS script, or the queue. */
#include <stdlib.h>
#include <string.h>

#include "job_estimate/job.h"
#include "slurm/sbatch/driver.h"
#include "slurm/sbatch/script.h"
#include "util/scheduler.h"

static const char *
translate(const struct session *session, const char *path, struct job *job)
{
	struct pbs_translation *translation = allocate(1, sizeof(*translation));
	struct pbs_source source = { .path = path,
		.script = job->submission.script,
		.config = &session->config,
		.home = getenv("HOME") };
	const char *error = pbs_dialect_stated(NULL, &source.dialect);

	if (error != NULL || (error = pbs_translate(&source, translation)) != NULL)
		return error;
	findings_add(&job->findings, FINDING_PBS_SCRIPT,
	    (struct place){ job->submission.script_name, 0 },
	    "this PBS script is priced as pbs2slurm translates it; plain sbatch would read it "
	    "differently");
	FOR_EACH (const struct finding, finding, &translation->findings)
		if (finding->level >= LEVEL_WARNING)
			*PUSH(&job->findings) = *finding;
	job->translation = translation;
	job->submission.script = &translation->script;
	return NULL;
}

/* A script with no directives is a driver even if it does some other work, such as writing inputs.
 */
static void
warn_of_other_jobs(struct job *job)
{
	const char *name = job->submission.script_name;
	const struct driver driver = driver_scan(job->submission.script->bytes);

	if (driver.line == 0)
		return;
	const struct directives directives =
	    sbatch_scan_script(name, job->submission.script, &(struct findings){ 0 });

	if (driver.other_work == 0 || directives.items[0].count == 0)
		findings_add(&job->findings, FINDING_DRIVER_SCRIPT,
		    (struct place){ name, driver.line },
		    "this script submits other jobs with sbatch, and the price is only for running "
		    "the "
		    "script itself as a job; put job_estimate in place of that sbatch, or price "
		    "those "
		    "jobs with --each");
	else
		findings_add(&job->findings, FINDING_SUBMITS_MORE,
		    (struct place){ name, driver.line },
		    "the price leaves out the jobs that this script submits");
}

static void
warn_of_other_scheduler(struct job *job)
{
	struct other_scheduler other;

	if (other_scheduler_find(job->submission.script->bytes, &other))
		findings_add(&job->findings, FINDING_OTHER_SCHEDULER,
		    (struct place){ job->submission.script_name, other.line },
		    "%s; the price is for the job that sbatch would make of it",
		    other_scheduler_text(&other));
}

const char *
job_from_script(const struct session *session, const char *path, struct job *job)
{
	struct contents *script = allocate(1, sizeof(*script));
	const char *error = file_read(path, SCRIPT_LIMIT, script);

	job->submission.script_name = file_display_name(path);
	job->submission.script = script;
	if (error != NULL)
		return error;
	warn_of_other_scheduler(job);
	warn_of_other_jobs(job);
	if (pbs_script_kind(script) != SCRIPT_PBS ||
	    strings_have(&job->submission.options, "--ignore-pbs"))
		return NULL;
	return translate(session, path, job);
}

void
job_restore_lines(struct job *job, size_t first_finding)
{
	if (job->translation == NULL)
		return;
	for (size_t i = first_finding; i < job->findings.count; i++) {
		struct finding *finding = &job->findings.items[i];

		finding->place.line = pbs_source_line(job->translation, finding->place.line);
	}
	FOR_EACH (struct component, component, &job->request)
		for (struct setting *setting = component->settings;
		     setting < component->settings + FIELD_COUNT; setting++)
			setting->place.line =
			    pbs_source_line(job->translation, setting->place.line);
}

void
job_from_queue(const struct session *session, const char *id, struct job *job)
{
	struct slurm slurm = session->slurm;
	struct waiting_job *waiting = allocate(1, sizeof(*waiting));
	struct waiting_query query = { 0 };
	struct waiting_jobs jobs;
	struct request given;

	if (strspn(id, "0123456789") == 0 || id[strspn(id, "0123456789_+")] != '\0')
		fail(STATUS_BAD_INPUT, "--queued takes a job's id, such as 12 or 12_3, not '%s'",
		    id);
	sbatch_read(&job->submission, &given, &(struct findings){ 0 });
	slurm.cluster = text_of(&given.items[0], FIELD_CLUSTERS);
	if (slurm.cluster != NULL &&
	    (strchr(slurm.cluster, ',') != NULL || text_equal_nocase(slurm.cluster, "all")))
		fail(STATUS_BAD_INPUT,
		    "--queued takes one cluster, since each numbers its own jobs");
	strings_add(&query.ids, id);
	const char *error = waiting_jobs_read(&slurm, &query, &jobs);

	if (error != NULL)
		fail(STATUS_NO_SLURM, "%s", error);
	*waiting = waiting_jobs_join(&jobs);
	if (waiting->options.count == 0)
		fail(STATUS_BAD_INPUT,
		    "job %s is %s; 'seff-lite %s' gives the cost of one that has started", id,
		    waiting->state != NULL ? text_lower(waiting->state) : "not in the queue", id);
	job->submission.reads_environment = false;
	job->waiting = waiting;
	job->user = waiting->user;
	job->queued_id = id;
	if (!text_equal(waiting->reason, "None"))
		findings_add(&job->findings, FINDING_PENDING_REASON, NOWHERE,
		    "job %s waits; Slurm's reason is %s", id, waiting->reason);
}
