/* A script or a command line on its way to sbatch, and the same text as sbatch's answer. */
#include <string.h>

#include "fuzz.h"
#include "slurm/sbatch/driver.h"
#include "slurm/sbatch/test_only.h"

static void
read_as_answer(const char *text, int status)
{
	struct process call = { .status = status, .output = "", .errors = text };

	strings_add(&call.argv, "sbatch");
	const struct test_only answer = test_only_read(&call);

	REQUIRE(answer.error != NULL || answer.is_refused || answer.start != NULL);
}

void
fuzz_input(const struct contents *input)
{
	input = fuzz_without_paths(input);
	struct submission submission = { .script_name = "job.sh", .script = input };
	struct findings findings = { 0 };
	struct request request;

	read_as_answer(input->bytes, 0);
	read_as_answer(input->bytes, 1);
	REQUIRE((size_t)driver_scan(input->bytes).line <= input->length);
	if (input->bytes[0] == '-')
		submission = (struct submission){ .submitter = (enum submitter)(input->length % 3),
			.options = text_split(input->bytes, " ") };
	if (!sbatch_read(&submission, &request, &findings) ||
	    findings_count(&findings, LEVEL_ERROR) > 0)
		return;
	const struct process *call = test_only_call(&submission, &request, &request);

	REQUIRE(text_equal(call->argv.items[1], "--test-only"));
	REQUIRE(submission.script == NULL || call->input_length == input->length);
	REQUIRE(handover_key(&submission, &request) != NULL);
}
