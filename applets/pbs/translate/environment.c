/* Where the job starts, with which environment and which arguments. */
#include <string.h>

#include "pbs/syntax/values.h"
#include "pbs/translate/steps.h"

#define COMMA_ADVICE "a value with commas needs inner quotes: \"A='1,2'\""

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

/* Torque's qsub refuses a -d that is no directory. */
static void
check_directory(struct job *job, const struct item *item, struct shell_word word)
{
	const char *base = ".";

	if (job->source->submission == NULL)
		return;
	if (word.expanded == NULL)
		base = "";
	else if (text_equal(word.expanded, "$HOME"))
		base = job->source->home;
	if (base != NULL && !file_is_directory(text_format("%s%s", base, word.literal)))
		job_refuse(job, item, "a directory that exists");
}

static void
start_at_home(struct job *job)
{
	const struct pbs_body *body = &job->body;

	job->preamble.directory = (struct shell_word){ "$HOME", NULL };
	if (body->changes_directory == 0 && body->has_relative_path > 0)
		job_report(job, FINDING_HOME_START, body->has_relative_path,
		    "this relative path starts at the home directory, as it did under PBS; add cd "
		    "\"$PBS_O_WORKDIR\" if it should start where the job is submitted");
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
	if (start != NULL) {
		preamble->directory = preamble->work_directory = directory_word(job, start);
		check_directory(job, start, preamble->directory);
	} else if (!job->is_native && !job->body.leaves_at_once &&
	    (stay == NULL || text_list_has("false,0,no", stay->value))) {
		start_at_home(job);
	}
	if (work != NULL)
		preamble->work_directory = directory_word(job, work);
}

static bool
is_variable_name(const char *text, size_t length)
{
	return length > 0 && identifier_length(text) == length && (*text < '0' || *text > '9');
}

static void
give_variable(struct job *job, const char *name, const char *value)
{
	*PUSH(&job->preamble.user_variables) =
	    (struct assignment){ .name = name, .value = { NULL, value } };
}

/* A name alone takes the submitter's value. If there is none, Torque goes on and PBS Pro refuses.
 */
static void
copy_variable(struct job *job, const struct item *item, struct strings *copied)
{
	const struct pbs_submission *submission = job->source->submission;
	const char *value = submission ? pbs_submission_variable(submission, item->value) : NULL;

	job->preamble.keeps_path |= text_equal(item->value, "PATH");
	if (submission == NULL) {
		strings_add(copied, item->value);
	} else if (value != NULL) {
		give_variable(job, item->value, value);
	} else if (job->dialect != PBS_TORQUE) {
		job_drop(job, FINDING_BAD_VALUE, item, "there is no such variable to pass on");
		job->result->refusal.is_unset_variable = job->result->refusal.letter == 'v';
	}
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

		if (is_variable_name(part, length) && *equals == '=')
			give_variable(job, text_copy_bytes(part, length), equals + 1);
		else if (is_variable_name(part, length))
			copy_variable(job, &one, copied);
		else if (i > 0 && *equals == '\0' && job->dialect == PBS_TORQUE &&
		    job->is_dialect_known)
			job_drop(job, FINDING_SPARE_WORDS, &one,
			    "Torque ends a value at a comma, and leaves this out; " COMMA_ADVICE);
		else
			job_refuse(job, &one, "NAME or NAME=value; " COMMA_ADVICE);
		if (item->line > 0 && strpbrk(equals, "$`") != NULL)
			job_report(job, FINDING_UNEXPANDED, item->line,
			    "%s: a directive expands nothing, so this stays text", item_text(&one));
	}
}

/* qsub empties the job's environment, and Slurm 22.05 keeps the job's name only there. */
static void
keep_name(struct job *job)
{
	job->may_lose_name = job->source->submission != NULL;
	if (!job->may_lose_name)
		return;
	job_export_text(job, "pbs_name", job->name);
	job_export(
	    job, "SLURM_JOB_NAME", (struct shell_word){ "${SLURM_JOB_NAME:-$pbs_name}", NULL });
	job->preamble.has_sh_code = true;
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
	job->preamble.keeps_path |= all != NULL;
	if (all != NULL) {
		job_set(job, all->line, "export", "ALL");
	} else if (!job->is_native && !job->result->is_interactive && !job->source->is_change) {
		job_set(
		    job, line, "export", copied.count > 0 ? strings_join(&copied, ",") : "NONE");
		/* Or srun would start its tasks without the script's environment. */
		job_export_text(job, "SLURM_EXPORT_ENV", "ALL");
		keep_name(job);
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
