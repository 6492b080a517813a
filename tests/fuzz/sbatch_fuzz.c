/* A job script, or else the words of a command line, read and priced on a bundled site. */
#include <string.h>

#include "fuzz.h"

/* --nodefile reads the file that it names, so no input may name one in another folder. */
static void
keep_slashes_only_in_gres(const struct contents *input)
{
	for (size_t i = 0; i < input->length; i++)
		if (input->bytes[i] == '/' &&
		    (i < 4 || memcmp(&input->bytes[i - 4], "gres", 4) != 0))
			input->bytes[i] = '_';
}

void
fuzz_input(const struct contents *input)
{
	struct submission submission = { .script_name = "job.sh", .script = input };

	keep_slashes_only_in_gres(input);
	if (input->bytes[0] == '-')
		submission = (struct submission){ .submitter = (enum submitter)(input->length % 3),
			.options = text_split(input->bytes, " ") };
	fuzz_price(&fuzz_site()->cluster, &submission);
}
