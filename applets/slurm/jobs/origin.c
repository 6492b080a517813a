#include <sys/stat.h>
#include <time.h>

#include "core/values/job_id.h"
#include "slurm/jobs/origin.h"
#include "slurm/sbatch/words.h"
#include "util/number.h"

/* MinJobAge is five minutes unless a site sets it. */
#define CONTROLLER_MEMORY_S (24 * 3600)
/* Seconds. A dead controller would be tried for nine, and we can do without it. */
#define CONTROLLER_PATIENCE 4
/* Each is tried as a file, and a script may have any number of arguments. */
#define MOST_STRAY_WORDS 20

static const struct contents *
as_script(const char *text)
{
	struct contents *script = allocate(1, sizeof(*script));

	if (text == NULL || text_after(text, "#!") == NULL)
		return NULL;
	*script = (struct contents){ text_copy(text), strlen(text) };
	return script;
}

static const struct contents *
script_in_file(const char *word, const struct run *run)
{
	if (*word != '/' && run->work_directory == NULL)
		return NULL;
	const char *path = *word == '/' ? word : text_format("%s/%s", run->work_directory, word);
	struct contents contents;
	struct stat status;

	/* /dev/stdin and /dev/fd/63 would now be our own. */
	if (text_after(path, "/dev/") != NULL || text_after(path, "/proc/") != NULL ||
	    stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
	    (size_t)status.st_size > SCRIPT_LIMIT ||
	    file_read(path, SCRIPT_LIMIT, &contents) != NULL)
		return NULL;
	return as_script(contents.bytes);
}

static bool
take_wrap(struct origin *origin, const char *const *words, size_t count)
{
	const char *joined = text_after(words[0], "--wrap=");

	if (joined == NULL && !text_equal(words[0], "--wrap"))
		return false;
	for (size_t i = 1; i < count; i++)
		strings_add(&origin->after_wrap, words[i]);
	origin->wrapped = true;
	origin->submission.script = as_script(text_format("#!/bin/sh\n%s %s\n",
	    joined != NULL ? joined : "", strings_join(&origin->after_wrap, " ")));
	return true;
}

static enum submitter
submitter_of(const char *program)
{
	if (text_ends_with(program, submitter_name(SUBMITTER_SRUN)))
		return SUBMITTER_SRUN;
	return text_ends_with(program, submitter_name(SUBMITTER_SALLOC)) ? SUBMITTER_SALLOC
									 : SUBMITTER_SBATCH;
}

/* A word that is neither an option nor a script is taken for the rest of a value with spaces. */
struct origin
origin_of(const struct run *run)
{
	const struct strings words = text_split(run->submit_line, " ");
	struct origin origin = { 0 };
	struct submission *submission = &origin.submission;
	int strays = 0;

	if (words.count > 0)
		submission->submitter = submitter_of(words.items[0]);
	for (size_t at = 1; at < words.count && strays < MOST_STRAY_WORDS;) {
		const char *const *rest = words.items + at;
		const size_t length =
		    sbatch_option_length(submission->submitter, rest, words.count - at);

		if (take_wrap(&origin, rest, words.count - at))
			break;
		for (size_t i = 0; i < length; i++)
			strings_add(&submission->options, rest[i]);
		at += length;
		if (length > 0)
			continue;
		if (submission->submitter != SUBMITTER_SBATCH)
			break;
		if ((submission->script = script_in_file(*rest, run)) != NULL) {
			submission->script_name = *rest;
			break;
		}
		at++;
		strays++;
	}
	return origin;
}

struct slurm
with_little_patience(const struct slurm *slurm)
{
	struct slurm hasty = *slurm;

	hasty.patience = (int)least_of(CONTROLLER_PATIENCE, slurm->patience);
	return hasty;
}

bool
controller_may_know(const struct run *run)
{
	return run->raw_id != NULL &&
	    (run->ended == UNSET || time(NULL) - run->ended < CONTROLLER_MEMORY_S);
}

const struct contents *
script_from_slurm(const struct slurm *slurm, const struct run *run)
{
	if (controller_may_know(run)) {
		struct process *call =
		    slurm_call(slurm, "scontrol", "write", "batch_script", run->raw_id, "-", NULL);
		const struct slurm hasty = with_little_patience(slurm);
		const struct contents *script =
		    slurm_run(&hasty, call) == NULL ? as_script(call->output) : NULL;

		if (script != NULL)
			return script;
	}
	/* Only under AccountingStoreFlags=job_script. A heading and a rule come first. */
	struct process *call =
	    slurm_call(slurm, "sacct", "--batch-script", text_format("--jobs=%s", run->id), NULL);
	const char *rule = slurm_run(slurm, call) == NULL ? strstr(call->output, "-\n") : NULL;

	return rule != NULL ? as_script(rule + 2) : NULL;
}

/* sbatch --wrap 'COMMAND' -o FILE, which looks the same as a command with an -o of its own. */
struct origin
origin_with_late_options(struct origin origin)
{
	const struct strings *words = &origin.after_wrap;

	for (size_t at = 0; at < words->count;) {
		const size_t length =
		    sbatch_option_length(SUBMITTER_SBATCH, words->items + at, words->count - at);

		for (size_t i = 0; i < length; i++)
			strings_add(&origin.submission.options, words->items[at + i]);
		at += length > 0 ? length : 1;
	}
	return origin;
}

struct request
origin_request(const struct origin *origin)
{
	struct request request = { 0 };

	sbatch_read(&origin->submission, &request, &(struct findings){ 0 });
	if (request.count == 0)
		*PUSH(&request) = (struct component){ 0 };
	return request;
}

const struct component *
component_of_run(const struct request *request, const struct run *run)
{
	struct job_id id;

	if (job_id_parse(run->id, &id) && id.component > 0 && (size_t)id.component < request->count)
		return &request->items[id.component];
	return request->items;
}
