/* The output of sacct and sstat. */
#include "fuzz.h"
#include "slurm/sacct.h"

static void
take_run(const struct run *run, void *context)
{
	const struct run copy = run_copy(run);

	(void)context;
	REQUIRE(copy.id != NULL);
	REQUIRE(!(copy.usage.cpu_s < 0) && !(copy.usage.mem_mb < 0) && !(copy.usage.energy_j < 0));
	sacct_time(copy.start);
}

void
fuzz_input(const struct contents *input)
{
	sacct_read_text(
	    "input", input->bytes, input->length, &(struct sacct_reader){ .on_run = take_run });
}
