/* Where the job's output and errors go. */
#include <string.h>
#include <sys/stat.h>

#include "pbs/translate/steps.h"

#define ARRAY_INDEX_MARK "^array_index^"

struct stream {
	char letter;
	const char *option;
	const char *pro_suffix;
};

static const struct stream output = { 'o', "output", "OU" }, errors = { 'e', "error", "ER" };

/* A path on its way to being one of sbatch's patterns. */
struct log_path {
	struct job *job;
	int line;
	struct strbuf pattern;
	struct strbuf plain; /* the same for the disk, which helps only if it does not vary */
	bool varies;
};

static void
add_text(struct log_path *path, const char *text, size_t length)
{
	strbuf_add_bytes(&path->plain, text, length);
	for (size_t i = 0; i < length; i++) {
		if (text[i] == '%')
			strbuf_add_char(&path->pattern, '%');
		/* A backslash anywhere would turn off every pattern. */
		strbuf_add_char(&path->pattern, (char)(text[i] == '\\' ? '_' : text[i]));
	}
	if (memchr(text, '\\', length) != NULL)
		job_report(path->job, FINDING_LOG_NAME, path->line,
		    "Slurm cannot write a log with a backslash in its name, so it has _ there");
}

static void
add_pattern(struct log_path *path, const char *pattern)
{
	strbuf_add(&path->pattern, pattern);
	path->varies = true;
}

static void
add_home(struct log_path *path)
{
	const struct pbs_source *source = path->job->source;

	if (source->home == NULL || *source->home != '/') {
		add_text(path, ".", 1);
		job_report(path->job, FINDING_LOG_NAME, path->line,
		    "the log belongs in the home directory, but HOME is not set; give its full "
		    "path");
		return;
	}
	add_text(path, source->home, strlen(source->home));
	if (source->submission == NULL)
		job_report(path->job, FINDING_HOME_LOG, path->line,
		    "sbatch has no name for the home directory, so the log goes to %s; change that "
		    "if the script is someone else's",
		    source->home);
}

/* Slurm would make directories of the slashes in a job's name. */
static void
add_job_name(struct log_path *path)
{
	const char *name = path->job->name;

	if (name == NULL || strpbrk(name, "/%\\") == NULL) {
		add_pattern(path, "%x");
		return;
	}
	char *flat = text_copy(name);

	for (char *slash = flat; (slash = strchr(slash, '/')) != NULL;)
		*slash = '_';
	add_text(path, flat, strlen(flat));
	if (!text_equal(flat, name))
		job_report(path->job, FINDING_LOG_NAME, path->line,
		    "the job's name has a slash, so the log's name has _ there");
}

static const char *
job_id_pattern(const struct job *job)
{
	return job->result->is_array ? "%A[%a]" : "%j";
}

/* False if sbatch has nothing for the variable. */
static bool
add_variable(struct log_path *path, const char *name, bool is_first)
{
	const struct job *job = path->job;

	if (text_equal(name, "PBS_JOBID"))
		add_pattern(path, job_id_pattern(job));
	else if (text_equal(name, "PBS_JOBNAME"))
		add_job_name(path);
	else if (text_equal(name, "PBS_ARRAYID") || text_equal(name, "PBS_ARRAY_INDEX"))
		add_pattern(path, "%a");
	else if (text_equal(name, "USER") || text_equal(name, "LOGNAME") ||
	    text_equal(name, "PBS_O_LOGNAME"))
		add_pattern(path, "%u");
	else if (is_first && (text_equal(name, "HOME") || text_equal(name, "PBS_O_HOME")))
		add_home(path);
	else if (is_first && text_equal(name, "PBS_O_WORKDIR"))
		add_text(path, ".", 1);
	else
		return false;
	if (text_equal(name, "PBS_JOBNAME") && job->result->is_array && job->dialect == PBS_TORQUE)
		add_pattern(path, "-%a");
	return true;
}

/* Adds $NAME or ${NAME}, or else the $ alone. Returns what follows. */
static const char *
add_expansion(struct log_path *path, const char *text, bool is_first)
{
	const bool has_braces = text[1] == '{';
	const char *start = text + 1 + has_braces;
	const size_t length = identifier_length(start);
	const char *name = text_copy_bytes(start, length);

	if ((!has_braces || start[length] == '}') && add_variable(path, name, is_first))
		return start + length + has_braces;
	if (length > 0)
		job_report(path->job, FINDING_LOG_NAME, path->line,
		    "sbatch cannot expand $%s, so the log's name holds it as text; write its value",
		    name);
	add_text(path, text, 1);
	return text + 1;
}

/* PBS copies a log to "host:path", where a relative path starts at home. */
static const char *
skip_host(struct log_path *path, const char *text)
{
	const size_t length = strcspn(text, ":/ ");

	if (length == 0 || text[length] != ':')
		return text;
	text += length + 1;
	if (*text == '\0' || strchr("/$~", *text) == NULL) {
		add_home(path);
		add_text(path, "/", 1);
	}
	return text;
}

static void
add_given_path(struct log_path *path, const char *text)
{
	const char *start = text = skip_host(path, text);

	if (text[0] == '~' && (text[1] == '/' || text[1] == '\0')) {
		add_home(path);
		text++;
	} else if (text[0] == '~') {
		job_report(path->job, FINDING_LOG_NAME, path->line,
		    "sbatch does not expand ~, so give the log's full path");
	}
	while (*text != '\0') {
		if (*text == '$') {
			text = add_expansion(path, text, text == start);
		} else if (text_after(text, ARRAY_INDEX_MARK) != NULL) {
			add_pattern(path, "%a");
			text += strlen(ARRAY_INDEX_MARK);
		} else {
			const size_t length = 1 + strcspn(text + 1, "$^");

			add_text(path, text, length);
			text += length;
		}
	}
}

static bool
is_directory(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* A script that is kept may be submitted from here, or from where it lies. */
static bool
is_directory_for(const struct pbs_source *source, const char *path)
{
	const char *slash = source->path != NULL ? strrchr(source->path, '/') : NULL;

	if (is_directory(path))
		return true;
	return source->submission == NULL && slash != NULL && *path != '/' &&
	    is_directory(text_format("%.*s/%s", (int)(slash - source->path), source->path, path));
}

static void
check_folder(const struct log_path *path)
{
	const struct pbs_source *source = path->job->source;
	const char *slash = strrchr(path->pattern.text, '/');
	const size_t length = slash != NULL ? (size_t)(slash - path->pattern.text) : 0;
	const char *folder = text_copy_bytes(path->pattern.text, length);

	if (length == 0 || text_equal(folder, ".") || text_equal(folder, "/dev"))
		return;
	if (source->submission == NULL)
		job_report(path->job, FINDING_LOG_FOLDER, path->line,
		    "%s must exist when the job starts, or Slurm before 23.02 fails it", folder);
	else if (strchr(folder, '%') == NULL && !is_directory(folder))
		job_report(path->job, FINDING_MISSING_FOLDER, path->line,
		    "there is no directory %s for the log; Slurm before 23.02 fails such a job",
		    folder);
}

static void
add_default_name(struct log_path *path, const struct stream *stream)
{
	const struct job *job = path->job;

	add_job_name(path);
	strbuf_format(&path->pattern, ".%c%s", stream->letter,
	    !job->result->is_array           ? "%j"
		: job->dialect == PBS_TORQUE ? "%A-%a"
					     : "%A.%a");
}

static void
add_destination(struct log_path *path, const struct stream *stream, const char *given)
{
	const struct job *job = path->job;

	add_given_path(path, given);
	const bool has_slash = text_ends_with(path->pattern.text, "/");
	const char *plain = strbuf_finish(&path->plain);

	if (has_slash || (!path->varies && is_directory_for(job->source, plain))) {
		strbuf_add(&path->pattern, has_slash ? "" : "/");
		if (job->dialect == PBS_TORQUE)
			add_default_name(path, stream);
		else
			strbuf_format(
			    &path->pattern, "%s.%s", job_id_pattern(job), stream->pro_suffix);
	} else if (job->result->is_array && job->dialect == PBS_TORQUE &&
	    text_after(path->pattern.text, "/dev/") == NULL) {
		add_pattern(path, "-%a");
	}
	check_folder(path);
}

/* `keep` is the -k that holds this stream at home, or NULL. */
static void
translate_stream(
    struct job *job, const struct stream *stream, const char *option, const struct item *keep)
{
	const struct item *given = job_take_option(job, stream->letter);

	if (given != NULL && keep != NULL)
		job_drop(
		    job, FINDING_NOT_NEEDED, given, "%s keeps the log at home", item_text(keep));
	else if (given != NULL && *given->value == '\0')
		job_refuse(job, given, "a path");
	const struct item *cause = keep != NULL ? keep : given && *given->value ? given : NULL;
	struct log_path path = { .job = job, .line = cause != NULL ? cause->line : 0 };

	if (keep != NULL) {
		add_home(&path);
		add_text(&path, "/", 1);
	}
	if (cause == NULL || keep != NULL)
		add_default_name(&path, stream);
	else
		add_destination(&path, stream, cause->value);
	const char *pattern = strbuf_finish(&path.pattern), *relative = text_after(pattern, "./");

	strbuf_release(&path.plain);
	if (cause == NULL)
		job_imply(job, option, pattern);
	else
		job_set(
		    job, cause->line, option, relative && *relative != '/' ? relative : pattern);
}

/* Takes an option whose value is made of these letters. */
static const struct item *
take_letters(struct job *job, char option, const char *letters, const char *wanted)
{
	const struct item *item = job_take_option(job, option);

	if (item == NULL ||
	    (*item->value != '\0' && item->value[strspn(item->value, letters)] == '\0'))
		return item;
	job_refuse(job, item, wanted);
	return NULL;
}

static const struct item *
keeping(const struct item *keep, const struct stream *stream)
{
	return keep != NULL && strchr(keep->value, stream->letter) != NULL &&
		strchr(keep->value, 'd') == NULL
	    ? keep
	    : NULL;
}

void
translate_logs(struct job *job)
{
	const struct item *join = take_letters(job, 'j', "oen", "oe, eo or n");
	const struct item *keep = take_letters(job, 'k', "oedn", "n, or letters from o, e and d");

	if (keep != NULL && keeping(keep, &output) == NULL && keeping(keep, &errors) == NULL)
		job_report(job, FINDING_NOT_NEEDED, keep->line,
		    "%s: Slurm always writes straight to the log", item_text(keep));
	if (join == NULL || *join->value == 'n') {
		translate_stream(job, &output, output.option, keeping(keep, &output));
		translate_stream(job, &errors, errors.option, keeping(keep, &errors));
		return;
	}
	const struct stream *stream = *join->value == 'e' ? &errors : &output;
	const struct item *unused = job_take_option(job, stream == &errors ? 'o' : 'e');

	/* With no --error, Slurm sends both streams to --output. */
	translate_stream(job, stream, output.option, keeping(keep, stream));
	if (unused != NULL)
		job_drop(job, FINDING_NOT_NEEDED, unused, "%s leaves it empty", item_text(join));
	FOR_EACH (struct header_entry, entry, &job->header)
		if (entry->line == 0 && text_equal(entry->name, output.option))
			entry->line = job_find(job, stream->letter, "") == NULL ? join->line : 0;
}
