/* A PBS script: as pbs2slurm takes it, and as qsub does with its first line for options. */
#include <string.h>

#include "fuzz.h"
#include "pbs/translate/translate.h"

static bool
is_same(const struct contents *one, const struct contents *other)
{
	return one->length == other->length && memcmp(one->bytes, other->bytes, one->length) == 0;
}

static void
translate_twice(struct pbs_source source)
{
	struct pbs_translation first, second;

	if (pbs_translate(&source, &first) != NULL)
		return;
	fuzz_price(&fuzz_site()->cluster,
	    &(struct submission){
		.script_name = "job.sh", .script = fuzz_without_paths(&first.script) });
	source.script = &first.script;
	if (first.script.length > 0 && pbs_translate(&source, &second) == NULL)
		REQUIRE(is_same(&first.script, &second.script));
}

static void
submit(struct pbs_source source)
{
	static char variable[] = "HOME=/home/ann", *const environment[] = { variable, NULL };
	const char *text = source.script->bytes;
	const struct strings words = text_split(text_copy_bytes(text, strcspn(text, "\n")), " ");
	struct pbs_submission submission = { .now = 1800000000, .environment = environment };
	struct pbs_translation translation;

	if (pbs_arguments_read(&words, 0, &submission.arguments) != NULL)
		return;
	if (!pbs_arguments_need_script(&submission.arguments)) {
		source.path = NULL;
		source.script = NULL;
	}
	source.submission = &submission;
	pbs_translate(&source, &translation);
}

void
fuzz_input(const struct contents *input)
{
	/* The length chooses the settings, so that a seed can be an ordinary script. */
	const struct pbs_source source = { .path = "job.pbs",
		.script = input,
		.config = &fuzz_site()->config,
		.dialect = (enum pbs_dialect)(input->length % 4),
		.native = input->length % 3 == 0,
		.hetjob = input->length % 5 < 2,
		.home = "/home/ann" };

	translate_twice(source);
	submit(source);
}
