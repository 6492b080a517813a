/* Where the job starts, with which environment and which arguments. */
#include <string.h>

#include "pbs/syntax/values.h"
#include "pbs/translate/steps.h"

/* The text after a leading ~, $NAME or ${NAME}, if a slash or nothing follows it. */
static const char *
after_any(const char *path, const char *const *prefixes)
{
	for (; *prefixes != NULL; prefixes++) {
		const char *rest = text_after(path, *prefixes);

		if (rest != NULL && (*rest == '/' || *rest == '\0'))
			return rest;
	}
	return NULL;
}

static struct shell_word
directory_word(struct job *job, const struct item *item)
{
	static const char *const homes[] = { "~", "$HOME", "${HOME}", NULL };
	static const char *const heres[] = { ".", "$PWD", "${PWD}", "$PBS_O_WORKDIR",
		"${PBS_O_WORKDIR}", NULL };
	const char *path = item->value, *rest;
	struct shell_word word = { "$SLURM_SUBMIT_DIR", text_format("/%s", path) };

	if (*path == '/')
		word = (struct shell_word){ NULL, path };
	else if ((rest = after_any(path, homes)) != NULL)
		word = (struct shell_word){ "$HOME", rest };
	else if ((rest = after_any(path, heres)) != NULL)
		word.literal = rest;
	if (word.expanded != NULL && text_equal(word.literal, "/"))
		word.literal = "";
	if (item->line > 0 && strpbrk(word.literal, "$`") != NULL)
		job_report(job, FINDING_UNEXPANDED, item->line,
		    "%s: a directive expands nothing, so this stays text", item_text(item));
	return word;
}

static void
translate_directories(struct job *job)
{
	const struct item *start = job_take_option(job, 'd'), *work = job_take_option(job, 'w');
	const struct item *stay = job_take_resource(job, "wd");
	const struct item *sandbox = job_find(job, 'W', "sandbox");
	struct preamble *preamble = &job->preamble;

	if (sandbox != NULL && !text_equal_nocase(sandbox->value, "private"))
		job_take_attribute(job, "sandbox");
	if (work != NULL)
		preamble->work_directory = directory_word(job, work);
	if (start != NULL)
		preamble->directory = directory_word(job, start);
	else if (!job->is_native && !job->body.leaves_at_once &&
	    (stay == NULL || text_list_has("false,0,no", stay->value)))
		preamble->directory = (struct shell_word){ "$HOME", NULL };
}

static bool
is_variable_name(const char *text, size_t length)
{
	return length > 0 && identifier_length(text) == length && (*text < '0' || *text > '9');
}

/* NAME=value goes into the preamble, since --export cannot hold every value. */
static void
read_variables(struct job *job, const struct item *item, struct strings *copied)
{
	const struct strings parts = pbs_list_split(item->value);

	for (size_t i = 0; i < parts.count; i++) {
		const char *part = parts.items[i], *equals = strchrnul(part, '=');
		const size_t length = (size_t)(equals - part);
		const struct item one = {
			.letter = 'v', .name = "", .value = part, .line = item->line
		};

		if (!is_variable_name(part, length))
			job_refuse(job, &one,
			    "NAME or NAME=value; a value with commas needs inner quotes: "
			    "\"A='1,2'\"");
		else if (*equals == '\0')
			strings_add(copied, part);
		else
			*PUSH(&job->preamble.user_variables) =
			    (struct assignment){ .name = text_copy_bytes(part, length),
				    .value = { NULL, equals + 1 } };
		if (item->line > 0 && strpbrk(equals, "$`") != NULL)
			job_report(job, FINDING_UNEXPANDED, item->line,
			    "%s: a directive expands nothing, so this stays text", item_text(&one));
	}
}

static void
translate_exports(struct job *job)
{
	const struct item *all = job_take_option(job, 'V');
	struct strings copied = { 0 };
	int line = 0;

	FOR_EACH (struct item, item, &job->items) {
		const size_t earlier = copied.count;

		if (item->letter != 'v')
			continue;
		item->is_taken = true;
		read_variables(job, item, &copied);
		line = copied.count > earlier ? item->line : line;
	}
	job->preamble.keeps_path = all != NULL || strings_have(&copied, "PATH");
	if (all != NULL) {
		job_set(job, all->line, "export", "ALL");
	} else if (!job->is_native && !job->result->is_interactive) {
		job_set(
		    job, line, "export", copied.count > 0 ? strings_join(&copied, ",") : "NONE");
		/* Or srun would start its tasks without the script's environment. */
		job_export(job, "SLURM_EXPORT_ENV", (struct shell_word){ NULL, "ALL" });
	}
}

static void
translate_arguments(struct job *job)
{
	const struct item *item = job_take_option(job, 'F');
	struct strings words = { 0 };

	if (item == NULL)
		return;
	if (pbs_words_split(item->value, &words, NULL))
		job->preamble.arguments = words;
	else
		job_refuse(job, item, "arguments with their quotes closed");
}

void
translate_environment(struct job *job)
{
	translate_directories(job);
	translate_exports(job);
	translate_arguments(job);
}
