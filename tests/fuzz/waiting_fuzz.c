/* The output of scontrol show job, as far as each waiting job's price on a bundled site. */
#include "core/estimate/estimate.h"
#include "fuzz.h"
#include "slurm/jobs/waiting_job.h"

void
fuzz_input(const struct contents *input)
{
	const struct cluster *cluster = &fuzz_site()->cluster;
	struct process *call =
	    waiting_jobs_call(&(struct slurm){ 0 }, &(struct waiting_query){ 0 });
	struct waiting_jobs jobs;

	input = fuzz_without_paths(input);
	lines_of_text(input->bytes, input->length, call->on_line, call->context);
	REQUIRE(waiting_jobs_finish(call, &jobs) == NULL);
	const struct waiting_job joined = waiting_jobs_join(&jobs);

	*PUSH(&jobs) = joined;
	FOR_EACH (const struct waiting_job, job, &jobs) {
		struct findings findings = { 0 };
		struct request request;

		if (job->options.count > 0 &&
		    waiting_job_request(job, NULL, cluster, &request, &findings))
			estimate_job(cluster, &request, &findings);
	}
}
