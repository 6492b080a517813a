/* --start: Slurm's own word on the job, after the site's plug-ins have had theirs. */
#include <inttypes.h>
#include <math.h>

#include "job_estimate/job.h"
#include "slurm/sbatch/test_only.h"
#include "util/number.h"

/* Slurm's count lies between what was asked for and what is allocated, by version and option. */
static void
check_cpus(struct job *job, int64_t cpus)
{
	double least = 0, most = 0;

	FOR_EACH (const struct job_part, part, &job->estimate) {
		const struct tres dearest = allocation_total(&part->dearest);
		const double asked = (double)number_or(part->component, FIELD_TASKS, 1) *
		    (double)number_or(part->component, FIELD_CPUS_PER_TASK, 1);

		least += fmin(asked, tres_count(&part->requested, "cpu"));
		most += fmax(tres_count(&dearest, "cpu"),
		    fmax(tres_count(&part->counted, "cpu"), tres_count(&part->requested, "cpu")));
	}
	if (cpus >= 0 && ((double)cpus < least || (double)cpus > most))
		findings_add(&job->findings, FINDING_PLUGIN_CHANGED, NOWHERE,
		    "Slurm counts %" PRId64
		    " CPUs, not %s: a site plug-in changes the job, and this price may be wrong",
		    cpus, real_format((double)cpus > most ? most : least));
}

static void
check_partition(struct job *job, const char *partition)
{
	const struct job_part *part = &job->estimate.items[0];

	if (partition != NULL && !text_equal_nocase(partition, part->partition->name) &&
	    !text_list_has(text_of(part->component, FIELD_PARTITION), partition))
		findings_add(&job->findings, FINDING_PLUGIN_CHANGED, NOWHERE,
		    "Slurm puts the job in partition %s, not %s: a site plug-in changes it; price "
		    "it with --partition=%s",
		    partition, part->partition->name, partition);
}

void
job_ask_start(const struct session *session, struct job *job)
{
	struct test_only answer;

	if (!job->plain)
		return;
	const char *error =
	    test_only_run(&session->slurm, &job->submission, &job->request, &answer);

	if (error != NULL)
		fail(STATUS_NO_SLURM, "%s", error);
	job->expected_start = job->runnable ? answer.start : NULL;
	if (answer.refusal != NULL && job->runnable) {
		findings_add(&job->findings, FINDING_SLURM_REFUSES, NOWHERE, "%s", answer.refusal);
		job->runnable = false;
	} else if (answer.refusal == NULL && job->estimate.priced) {
		check_partition(job, answer.partition);
		check_cpus(job, answer.cpus);
	} else if (answer.refusal == NULL && answer.partition != NULL) {
		findings_add(&job->findings, FINDING_PLUGIN_CHANGED, NOWHERE,
		    "Slurm would take the job all the same, in partition %s: a site plug-in may "
		    "change it",
		    answer.partition);
	}
}
