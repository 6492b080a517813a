/* Where the job's output and errors go: PBS's name for each log, as one of sbatch's patterns. */
#include <string.h>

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
	bool is_in_directory; /* the text being added is that of -d or -w */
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
add_slash(struct log_path *path)
{
	if (path->pattern.length == 0 || !text_ends_with(path->pattern.text, "/"))
		add_text(path, "/", 1);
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

	if (name == NULL || (strpbrk(name, "/%\\") == NULL && !path->job->may_lose_name)) {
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

/* As $PBS_JOBID has it. */
static void
add_job_id(struct log_path *path)
{
	const char *server = job_server(path->job);

	add_pattern(path, path->job->result->is_array ? "%A[%a]" : "%j");
	if (server != NULL)
		add_text(path, text_format(".%s", server), strlen(server) + 1);
}

/* Torque expands any variable of the job. */
static const char *
known_value(const struct job *job, const char *name)
{
	const struct header_entry *partition = job_option(job, "partition");

	if (text_list_has("PBS_QUEUE,PBS_O_QUEUE", name))
		return partition != NULL ? partition->value : NULL;
	return job_variable(job, name);
}

static void add_given_path(struct log_path *, const char *text);

/* Adds the directory that Torque's -d or -w names, where a relative path would start otherwise. */
static void
add_directory(struct log_path *path, const struct item *directory)
{
	if (directory == NULL || path->is_in_directory) {
		add_text(path, ".", 1);
		return;
	}
	path->is_in_directory = true;
	add_given_path(path, directory->value);
	path->is_in_directory = false;
}

static const struct item *
work_directory(const struct job *job)
{
	const struct item *work = job_find(job, 'w', "");

	return work != NULL ? work : job_find(job, 'd', "");
}

/* False if sbatch has nothing for the variable. */
static bool
add_variable(struct log_path *path, const char *name, bool is_first)
{
	const struct job *job = path->job;
	const char *value;

	if (text_equal(name, "PBS_JOBID"))
		add_job_id(path);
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
		add_directory(path, work_directory(job));
	else if (is_first && text_equal(name, "PWD"))
		add_text(path, ".", 1);
	else if ((value = known_value(job, name)) != NULL)
		add_text(path, value, strlen(value));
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
		add_slash(path);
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

static void
add_default_name(struct log_path *path, const struct stream *stream)
{
	const struct job *job = path->job;
	const char *member = job->dialect == PBS_TORQUE ? "%A-%a" : "%A.%a";

	add_job_name(path);
	strbuf_format(
	    &path->pattern, ".%c%s", stream->letter, job->result->is_array ? member : "%j");
}

/* Torque makes a path absolute as it reads it, so only a -d before it counts. */
static bool
starts_at(const struct item *start, const struct item *given)
{
	const char *text = given->value;

	return start != NULL && start < given && strchr("/~$", *text) == NULL &&
	    text[strcspn(text, ":/ ")] != ':';
}

static void
add_destination(struct log_path *path, const struct stream *stream, const struct item *given)
{
	const struct job *job = path->job;
	const struct item *start = job_find(job, 'd', "");

	if (starts_at(start, given)) {
		add_directory(path, start);
		add_slash(path);
	}
	add_given_path(path, given->value);
	strbuf_add(&path->pattern, "");
	const bool has_slash = text_ends_with(path->pattern.text, "/");
	const char *plain = strbuf_finish(&path->plain);

	if (has_slash || (!path->varies && is_directory_for(job->source, plain))) {
		strbuf_add(&path->pattern, has_slash ? "" : "/");
		if (job->dialect == PBS_TORQUE) {
			add_default_name(path, stream);
		} else {
			add_job_id(path);
			strbuf_format(&path->pattern, ".%s", stream->pro_suffix);
		}
	} else if (job->result->is_array && job->dialect == PBS_TORQUE &&
	    text_after(path->pattern.text, "/dev/") == NULL) {
		add_pattern(path, "-%a");
	}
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
	if (given != NULL && *given->value == '\0')
		given = NULL;
	const struct item *cause = keep != NULL ? keep : given;
	struct log_path path = { .job = job, .line = cause != NULL ? cause->line : 0 };

	if (keep != NULL) {
		add_home(&path);
		add_slash(&path);
	} else if (given == NULL && work_directory(job) != NULL) {
		add_directory(&path, work_directory(job));
		add_slash(&path);
	}
	if (keep == NULL && given != NULL)
		add_destination(&path, stream, given);
	else
		add_default_name(&path, stream);
	const char *pattern = strbuf_finish(&path.pattern), *relative = text_after(pattern, "./");

	strbuf_release(&path.plain);
	if (relative != NULL && *relative != '/')
		pattern = relative;
	pattern = place_log(job, path.line, pattern, stream->pro_suffix);
	if (cause == NULL)
		job_imply(job, option, pattern);
	else
		job_set(job, cause->line, option, pattern);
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
