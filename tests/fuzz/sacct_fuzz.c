/* The output of sacct, what seff-lite works out from it, and the ids and times that it is given. */
#include "core/usage/array_summary.h"
#include "core/usage/suggestion.h"
#include "core/usage/totals.h"
#include "fuzz.h"
#include "slurm/client/timestamp.h"
#include "slurm/sacct/sacct.h"
#include "util/number.h"

struct report {
	struct pricing pricing;
	struct evidence evidence;
	struct array_rows rows;
};

static void
take_run(const struct run *run, void *context)
{
	struct report *report = context;
	const struct efficiency efficiency = efficiency_of(run);
	const struct run_cost cost = cost_of(&report->pricing, run, &efficiency);
	struct evidence alone = { 0 };
	struct job_id id;

	REQUIRE(!(cost.wasted < 0) && !(cost.wasted > cost.amount));
	if (job_id_parse(run->id, &id) && job_id_is_array(&id))
		array_add(&report->rows, &id, run, &efficiency);
	evidence_add(&alone, run);
	evidence_add(&report->evidence, run);
	const struct asked none = { 0 };
	const struct suggestion advice = suggest(&alone, run, &none);

	if (run_is(run, "TIMEOUT") && advice.minutes != UNSET)
		REQUIRE(advice.minutes * 60 > run->limit_s);
	if (advice.tasks != UNSET)
		REQUIRE(advice.tasks * advice.cpus_per_task < run->cpus);
	if (advice.tasks != UNSET)
		REQUIRE(advice.tasks >= run->steps.most_tasks && !run->steps.by_mpirun);
	if (run_ran_out_of_memory(run) && advice.node_mem_mb != UNSET && run->mem_mb < 1e9)
		REQUIRE((double)advice.node_mem_mb * (double)advice.nodes > run->mem_mb);
	suggest(&report->evidence, run, &none);
}

void
fuzz_input(const struct contents *input)
{
	struct cluster cluster;
	struct job_id id;

	cluster_init(&cluster);
	struct report report = { .pricing = pricing_of(&cluster, false) };

	sacct_read_text("input", input->bytes, input->length,
	    &(struct sacct_reader){ .on_run = take_run, .context = &report });
	REQUIRE(array_summarize(&report.rows).tasks >= 0);
	if (job_id_parse(input->bytes, &id))
		REQUIRE(job_id_covers(&id, &id));
	job_id_in_file_name(input->bytes);
	timestamp_parse(input->bytes, 0);
}
