#include <string.h>

#include "slurm/sbatch/test_only.h"
#include "util/number.h"

/* salloc has no such option. Plug-ins tell its jobs from batch jobs, so srun stands in for it. */
struct process *
test_only_call(
    const struct submission *submission, const struct request *asked, const struct request *wanted)
{
	struct handover handover = { .program = submission->submitter == SUBMITTER_SBATCH
		    ? SUBMITTER_SBATCH
		    : SUBMITTER_SRUN };

	strings_add(&handover.own, "--test-only");
	return handover_call(&handover, submission, asked, wanted);
}

static const char *
word_after(const char *text, const char *lead)
{
	const char *word = strstr(text, lead);

	return word == NULL
	    ? NULL
	    : text_copy_bytes(word + strlen(lead), strcspn(word + strlen(lead), " \n"));
}

static bool
is_forecast(const char *line)
{
	return strstr(line, " to start at ") != NULL && strstr(line, " processors on ") != NULL;
}

static bool
is_answer(const char *line)
{
	return is_forecast(line) || text_after(line, "Preempts: ") != NULL;
}

/* For a heterogeneous job sbatch prints one line without a partition, and srun one a component. */
static void
read_forecasts(const char *text, struct test_only *answer)
{
	const struct strings lines = text_split(text, "\n");
	struct strings nodes = { 0 };

	for (size_t i = 0; i < lines.count; i++) {
		const char *line = lines.items[i], *listed = word_after(line, " on nodes ");
		int64_t cpus;

		if (!is_forecast(line) ||
		    !number_parse(word_after(line, " using "), INT32_MAX, &cpus))
			continue;
		const char *start = word_after(line, " to start at ");

		if (answer->start == NULL || strcmp(start, answer->start) > 0)
			answer->start = start;
		answer->partition = nodes.count == 0 ? word_after(line, " in partition ") : NULL;
		answer->cpus = most_of(answer->cpus, 0) + cpus;
		strings_add(&nodes, listed != NULL ? listed : word_after(line, " processors on "));
	}
	answer->nodes = strings_join(&nodes, ",");
}

static bool
tells_of_nodes(const char *reason)
{
	static const char *const reasons[] = { "Requested node configuration is not available",
		"Required node not available", "Requested nodes are busy",
		"Requested partition configuration not available now",
		"Requested reservation is in use", "Requested reservation not usable now" };

	for (size_t i = 0; reason != NULL && i < COUNT_OF(reasons); i++)
		if (text_after(reason, reasons[i]) != NULL)
			return true;
	return false;
}

struct test_only
test_only_read(const struct process *call)
{
	struct test_only answer = {
		.error = handover_failure(call), .program = call->argv.items[0], .cpus = UNSET
	};

	if (answer.error != NULL)
		return answer;
	answer.remarks = handover_remarks(call, is_answer);
	answer.is_refused = call->status != 0;
	answer.lacks_nodes = answer.is_refused && tells_of_nodes(answer.remarks.refusal);
	if (!answer.is_refused)
		read_forecasts(call->errors, &answer);
	if (!answer.is_refused && answer.start == NULL)
		answer.error =
		    text_format("%s: its answer to --test-only names no start", answer.program);
	else if (answer.is_refused && *call->errors == '\0' && *call->output == '\0')
		answer.error = slurm_error(call);
	return answer;
}
