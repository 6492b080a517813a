#include <string.h>

#include "slurm/sbatch/test_only.h"
#include "util/number.h"

static const char *
word_after(const char *text, const char *lead)
{
	const char *word = strstr(text, lead);

	return word == NULL
	    ? NULL
	    : text_copy_bytes(word + strlen(lead), strcspn(word + strlen(lead), " \n"));
}

/* salloc has no trial and srun's wants a command, so sbatch is given what bears on the job. */
static struct strings
options_of_request(const struct request *request)
{
	struct strings options = { 0 };

	FOR_EACH (const struct component, component, request) {
		const char *previous = NULL;

		if (component != request->items)
			strings_add(&options, ":");
		for (enum field field = 0; field < FIELD_COUNT; field++) {
			const char *spelling = component->settings[field].spelling;

			if (spelling != NULL && spelling != previous)
				strings_add(&options, previous = spelling);
		}
	}
	return options;
}

const char *
test_only_run(const struct slurm *slurm, const struct submission *submission,
    const struct request *request, struct test_only *answer)
{
	static const char empty_script[] = "#!/bin/sh\n";
	const struct strings options = submission->submitter == SUBMITTER_SBATCH
	    ? submission->options
	    : options_of_request(request);
	/* --test-only comes first, where no other option can take it for a value. */
	struct process *call = slurm_call(&(struct slurm){ 0 }, "sbatch", "--test-only", NULL);

	for (size_t i = 0; i < options.count; i++)
		strings_add(&call->argv, options.items[i]);
	call->input = submission->script != NULL ? submission->script->bytes : empty_script;
	call->input_length =
	    submission->script != NULL ? submission->script->length : strlen(empty_script);
	const char *error = slurm_run(slurm, call);

	*answer = (struct test_only){ .refusal = error, .cpus = UNSET };
	if (call->failure != NULL || (error != NULL && strstr(error, "slurm controller") != NULL))
		return error;
	answer->start = word_after(call->errors, " to start at ");
	answer->partition = word_after(call->errors, " in partition ");
	number_parse(word_after(call->errors, " using "), INT32_MAX, &answer->cpus);
	return NULL;
}
