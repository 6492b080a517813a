/*
 * Slurm opens a log when the job starts, and names it by its own index. Where that cannot give
 * PBS's file, Slurm writes another, which the preamble moves: at once, or at the end as PBS does.
 */
#include "pbs/translate/steps.h"
#include "util/escape.h"

/* A script that is kept may be submitted from here, or from where it lies. */
bool
is_directory_for(const struct pbs_source *source, const char *path)
{
	const char *slash = source->path != NULL ? strrchr(source->path, '/') : NULL;

	if (file_is_directory(path))
		return true;
	return source->submission == NULL && slash != NULL && *path != '/' &&
	    file_is_directory(
		text_format("%.*s/%s", (int)(slash - source->path), source->path, path));
}

/* The file that sbatch would make of a pattern, as a word for the shell. */
static const char *
shell_path(const struct job *job, const char *pattern)
{
	static const char letters[] = "jAxu";
	static const char *const values[] = { "$SLURM_JOB_ID", "$SLURM_ARRAY_JOB_ID",
		"$SLURM_JOB_NAME", "$SLURM_JOB_USER" };
	struct strbuf word = { 0 };

	strbuf_add(&word, *pattern == '/' ? "" : "\"$SLURM_SUBMIT_DIR\"/");
	for (size_t length; *pattern != '\0'; pattern += length) {
		length = *pattern == '%' ? 2 : strcspn(pattern, "%");
		if (*pattern != '%')
			strbuf_add(&word, escape_shell(text_copy_bytes(pattern, length)));
		else if (pattern[1] == '%')
			strbuf_add_char(&word, '%');
		else
			strbuf_format(&word, "\"%s\"",
			    pattern[1] == 'a' ? array_index(job)
					      : values[strchr(letters, pattern[1]) - letters]);
	}
	return strbuf_finish(&word);
}

/* PBS delivers a log at the end, so the job itself may make its folder. */
static bool
is_made_by_job(const struct job *job, const char *folder)
{
	const struct strings parts = text_split(folder, "/");

	if (is_directory_for(job->source, folder) || job->is_native || job->source->is_change)
		return false;
	return strchr(folder, '%') != NULL ||
	    (job->body.makes_directory > 0 && parts.count > 0 &&
		(job->source->submission != NULL ||
		    strstr(job->script.body, parts.items[parts.count - 1]) != NULL));
}

const char *
place_log(struct job *job, int line, const char *pattern, const char *suffix)
{
	const char *slash = strrchr(pattern, '/');
	const char *folder =
	    slash != NULL ? text_copy_bytes(pattern, (size_t)(slash + 1 - pattern)) : "";
	const bool has_folder = *folder != '\0' && !text_list_has("/,./,/dev/", folder) &&
	    !text_equal(
		folder, text_format("%s/", job->source->home != NULL ? job->source->home : ""));
	const bool is_late = has_folder && is_made_by_job(job, folder);

	if (strchr(pattern, '\n') != NULL)
		return pattern;
	if (is_late)
		job_report(job, FINDING_LOG_FOLDER, line,
		    "%s may not exist when the job starts, so the log is moved there at its end",
		    folder);
	else if (has_folder && job->source->submission == NULL)
		job_report(job, FINDING_LOG_FOLDER, line,
		    "%s must exist when the job starts, or Slurm before 23.02 fails it", folder);
	else if (has_folder && strchr(folder, '%') == NULL && !file_is_directory(folder))
		strings_add_unique(&job->result->log_folders, folder);
	if (!is_late && (job->first_index == 0 || strstr(pattern, "%a") == NULL))
		return pattern;
	const char *first = text_format("%sslurm-%%j.%s", is_late ? "" : folder, suffix);

	*PUSH(&job->preamble.log_moves) =
	    (struct log_move){ shell_path(job, first), shell_path(job, pattern), is_late };
	return first;
}
