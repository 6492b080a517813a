/* The output of squeue. */
#include "fuzz.h"
#include "slurm/queue.h"

void
fuzz_input(const struct contents *input)
{
	struct queue queue = { .separator = "|", .details = true };

	lines_of_text(input->bytes, input->length, queue_line, &queue);
	if (queue_finish(&queue, &(struct process){ .status = 0 }) != NULL)
		return;
	FOR_EACH (const struct queued_job, job, &queue)
		REQUIRE(job->number >= 0 && job->members >= 1 && job->state != NULL);
}
