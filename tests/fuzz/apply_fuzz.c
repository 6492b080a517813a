/* A script that a suggestion is worked into, and the same bytes as a SubmitLine and a log's name.
 */
#include "core/usage/ending.h"
#include "core/usage/log_name.h"
#include "fuzz.h"
#include "seff_lite/asked.h"
#include "seff_lite/next_run.h"
#include "seff_lite/rewrite.h"
#include "util/number.h"

static struct contents
edited(struct edits edits, const struct contents *script)
{
	const struct contents result = edits_apply(&edits, script);

	for (size_t i = 0; i < edits.count; i++)
		REQUIRE(edits.items[i].start <= edits.items[i].end &&
		    edits.items[i].end <= script->length);
	edits_describe(&edits, script);
	return result;
}

static void
apply_to(const struct contents *script, const struct run *run)
{
	const struct suggestion advice = { .nodes = 1,
		.tasks = 1,
		.cpus_per_task = 2,
		.node_mem_mb = 300,
		.minutes = 5,
		.tasks_per_node = UNSET,
		.cpu_mem_mb = UNSET };
	const struct strings options = suggested_options(&advice, run);
	struct findings findings = { 0 };
	struct request request;

	edited(pbs_edits(script, &advice, run), script);
	if (!sbatch_read(&(struct submission){ .script_name = "job.sh", .script = script },
		&request, &findings) ||
	    findings.count > 0 || request.count != 1)
		return;
	const struct contents result =
	    edited(sbatch_edits(script, request.items, &options), script);
	const struct origin origin = { .submission = {
					   .script_name = "job.sh", .script = &result } };

	REQUIRE(number_or(origin_request(&origin).items, FIELD_TIME, UNSET) == advice.minutes);
}

void
fuzz_input(const struct contents *input)
{
	struct run run = run_unknown();

	input = fuzz_without_paths(input);
	run.id = "7";
	run.cpus = 8;
	run.submit_line = input->bytes;
	const struct origin origin = origin_with_late_options(origin_of(&run));
	const struct strings lines = text_split(input->bytes, "\n");

	asked_of(&run, &origin, origin_request(&origin).items, input->bytes, (struct sizes){ 0 });
	log_name_expand(
	    input->bytes, &(struct log_facts){ .name = input->bytes, .array = UNSET }, true);
	log_sign_in(&lines, &run);
	if (strlen(input->bytes) == input->length)
		apply_to(input, &run);
}
