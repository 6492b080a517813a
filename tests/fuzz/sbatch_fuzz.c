/* A job script, or else the words of a command line, read and priced on a bundled site. */
#include "fuzz.h"

void
fuzz_input(const struct contents *input)
{
	input = fuzz_without_paths(input);
	struct submission submission = { .script_name = "job.sh", .script = input };

	if (input->bytes[0] == '-')
		submission = (struct submission){ .submitter = (enum submitter)(input->length % 3),
			.options = text_split(input->bytes, " ") };
	fuzz_price(&fuzz_site()->cluster, &submission);
}
