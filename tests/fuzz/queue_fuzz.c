/* The output of squeue, and what gpu_avail and qstat make of it. */
#include "fuzz.h"
#include "pbs/status.h"
#include "slurm/gpu_jobs.h"

static void
take_view(const struct pbs_view *view, void *dialect)
{
	REQUIRE(pbs_attributes_of(view, *(enum pbs_dialect *)dialect).count > 0);
}

static void
show_as_pbs(struct queued_job *job, enum pbs_dialect dialect)
{
	struct pbs_queued queued = { .number = job->number, .is_array = job->indexes != NULL };

	*PUSH(&queued.records) = &(struct pbs_record){ .job = job };
	pbs_queued_walk(&queued, dialect, job->members < 10, take_view, &dialect);
}

void
fuzz_input(const struct contents *input)
{
	struct queue queue = { .separator = "|", .details = true };

	lines_of_text(input->bytes, input->length, queue_line, &queue);
	if (queue_finish(&queue, &(struct process){ .status = 0 }) != NULL)
		return;
	gpu_jobs_of_queue(&queue, &(struct gpu_jobs){ 0 });
	FOR_EACH (struct queued_job, job, &queue) {
		REQUIRE(job->number >= 0 && job->members >= 1 && job->state != NULL);
		show_as_pbs(job, PBS_TORQUE);
		show_as_pbs(job, PBS_PRO);
	}
}
