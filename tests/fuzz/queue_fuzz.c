/* A job id on the first line and squeue's output after it, as far as the attributes of qstat -f. */
#include <string.h>

#include "fuzz.h"
#include "pbs/jobs/attributes.h"
#include "pbs/jobs/lookup.h"
#include "pbs/layout/full.h"
#include "slurm/jobs/gpu_jobs.h"
#include "util/escape.h"

/* Listing members takes as long as there are members, and Slurm sets the limit on those. */
#define MOST_MEMBERS 1000

static void
take_view(const struct pbs_view *view, void *dialect)
{
	const struct pbs_attributes attributes =
	    pbs_attributes_of(view, *(const enum pbs_dialect *)dialect);

	REQUIRE(strchr("QHWRSECFBX", view->state) != NULL);
	FOR_EACH (const struct pbs_attribute, attribute, &attributes)
		REQUIRE(full_fold(escape_terminal(attribute->text), 0, PBS_PRO) != NULL);
}

void
fuzz_input(const struct contents *input)
{
	const size_t id_length = strcspn(input->bytes, "\n");
	const size_t skipped = id_length + (id_length < input->length);
	struct queue queue = { .separator = "|", .fields = QUEUE_ALL };
	struct pbs_lookup lookup = { 0 };
	struct pbs_target target;
	struct pbs_queued queued;

	lines_of_text(input->bytes + skipped, input->length - skipped, queue_line, &queue);
	if (queue_finish(&queue, &(struct process){ .status = 0 }) != NULL ||
	    !pbs_target_parse(text_copy_bytes(input->bytes, id_length), &target))
		return;
	FOR_EACH (const struct queued_job, job, &queue)
		if (job->members > MOST_MEMBERS)
			return;
	struct gpu_jobs_reader gpus = { 0 };

	FOR_EACH (const struct queued_job, job, &queue) {
		gpu_jobs_add(job, &gpus);
		pbs_lookup_add_job(&lookup, job);
	}
	pbs_lookup_settle(&lookup);
	if (!pbs_lookup_find(&lookup, &target, &queued))
		return;
	for (enum pbs_dialect dialect = PBS_TORQUE; dialect <= PBS_PRO; dialect++)
		pbs_queued_walk(&queued, dialect, LINES_OF_BOTH, take_view, &dialect);
}
