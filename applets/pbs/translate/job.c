#include <inttypes.h>
#include <string.h>

#include "core/values/size.h"
#include "pbs/syntax/values.h"
#include "pbs/translate/job.h"
#include "util/escape.h"

bool
job_needs_files(const struct job *job)
{
	const struct preamble *preamble = &job->preamble;

	return preamble->needs_node_file || preamble->needs_gpu_file || preamble->needs_tmpdir ||
	    preamble->scratch_names.count + preamble->log_moves.count > 0 ||
	    memchr(preamble->stand_ins, true, sizeof(preamble->stand_ins)) != NULL;
}

const char *
job_server(const struct job *job)
{
	const struct pbs_submission *submission = job->source->submission;

	return submission != NULL && submission->server != NULL
	    ? submission->server(submission->context)
	    : NULL;
}

const char *
job_variable(const struct job *job, const char *name)
{
	const struct pbs_submission *submission = job->source->submission;
	const struct assignments *given = &job->preamble.user_variables;
	const char *copied = text_after(name, "PBS_O_");

	for (size_t i = given->count; i-- > 0;)
		if (text_equal(given->items[i].name, name))
			return given->items[i].value.literal;
	if (submission == NULL || (copied == NULL && job_find(job, 'V', "") == NULL))
		return NULL;
	return pbs_submission_variable(submission, copied != NULL ? copied : name);
}

struct item *
job_find(const struct job *job, char letter, const char *name)
{
	for (size_t i = job->items.count; i-- > 0;)
		if (job->items.items[i].letter == letter &&
		    strcmp(job->items.items[i].name, name) == 0)
			return &job->items.items[i];
	return NULL;
}

static const struct item *
take(struct item *item)
{
	if (item == NULL || item->is_taken)
		return NULL;
	item->is_taken = true;
	return item;
}

const struct item *
job_take_option(struct job *job, char letter)
{
	return take(job_find(job, letter, ""));
}

const struct item *
job_take_resource(struct job *job, const char *name)
{
	return take(job_find(job, 'l', name));
}

const struct item *
job_take_attribute(struct job *job, const char *name)
{
	return take(job_find(job, 'W', name));
}

const char *
item_text(const struct item *item)
{
	const bool has_name = *item->name != '\0', has_value = *item->value != '\0';

	return text_format("-%c%s%s%s%s", item->letter, has_name || has_value ? " " : "",
	    item->name, has_name && has_value ? "=" : "", item->value);
}

struct header_entry *
job_option(const struct job *job, const char *name)
{
	FOR_EACH (struct header_entry, entry, &job->header)
		if (entry->component == 0 && text_equal(entry->name, name))
			return entry;
	return NULL;
}

void
job_set(struct job *job, int line, const char *name, const char *value)
{
	struct header_entry *entry = job_option(job, name);

	if (value != NULL && strchr(value, '\n') != NULL) {
		job_report(
		    job, FINDING_BAD_VALUE, line, "the value for --%s holds a newline", name);
		return;
	}
	if (entry == NULL)
		entry = PUSH(&job->header);
	*entry = (struct header_entry){ .name = name, .value = value, .line = line };
}

void
job_set_number(struct job *job, int line, const char *name, int64_t value)
{
	job_set(job, line, name, text_format("%" PRId64, value));
}

void
job_imply(struct job *job, const char *name, const char *value)
{
	if (!job->is_slurm && !job->source->is_change && job_option(job, name) == NULL)
		job_set(job, 0, name, value);
}

void
job_export(struct job *job, const char *name, struct shell_word value)
{
	*PUSH(&job->preamble.variables) = (struct assignment){ .name = name, .value = value };
}

void
job_export_text(struct job *job, const char *name, const char *value)
{
	job_export(job, name, (struct shell_word){ NULL, value });
}

void
job_export_number(struct job *job, const char *name, int64_t value)
{
	job_export_text(job, name, text_format("%" PRId64, value));
}

static void
add_finding(struct job *job, enum finding_kind kind, int line, const char *text)
{
	const struct pbs_source *source = job->source;
	const bool is_in_file = source->path != NULL && (line > 0 || source->submission == NULL);
	struct findings *findings = &job->result->findings;
	const struct finding *last =
	    findings->count > 0 ? &findings->items[findings->count - 1] : NULL;

	/* Each chunk or stream of one directive may give the same cause. */
	if (last == NULL || last->place.line != line || !text_equal(last->text, text))
		findings_add(findings, kind,
		    (struct place){ is_in_file ? file_display_name(source->path) : NULL, line },
		    "%s", text);
}

void
job_report(struct job *job, enum finding_kind kind, int line, const char *format, ...)
{
	const char *text;

	FORMAT_ARGUMENTS(text, format);
	add_finding(job, kind, line, text);
}

void
job_keep(struct job *job, enum finding_kind kind, int line, const char *text)
{
	*PUSH(&job->header) = (struct header_entry){ .line = line,
		.value = text_format("#" PBS_PREFIX " %s  # not translated [%s]",
		    escape_terminal(text), finding_id(kind)) };
}

void
job_drop(struct job *job, enum finding_kind kind, const struct item *item, const char *format, ...)
{
	const char *spelling = item_text(item), *reason;

	FORMAT_ARGUMENTS(reason, format);
	if (kind == FINDING_BAD_VALUE && job->result->refusal.letter == '\0')
		job->result->refusal =
		    (struct pbs_refusal){ item->letter, item->name, item->list, false };
	job_keep(job, kind, item->line, spelling);
	add_finding(job, kind, item->line, text_format("%s: %s", spelling, reason));
}

void
job_refuse(struct job *job, const struct item *item, const char *wanted)
{
	const bool has_variable = item->line > 0 && strchr(item->value, '$') != NULL;

	job_drop(job, FINDING_BAD_VALUE, item, "expected %s%s", wanted,
	    has_variable ? "; a directive expands no variables, so give it on the command line"
			 : "");
}

int64_t
job_count(struct job *job, const struct item *item, int64_t least)
{
	int64_t count;

	if (item == NULL)
		return UNSET;
	if (number_parse(item->value, PBS_COUNT_LIMIT, &count) && count >= least)
		return count;
	job_refuse(
	    job, item, text_format("a number from %" PRId64 " to %d", least, PBS_COUNT_LIMIT));
	return UNSET;
}

int64_t
job_seconds(struct job *job, const struct item *item)
{
	int64_t seconds;

	if (item == NULL)
		return UNSET;
	if (pbs_time_parse(item->value, &seconds))
		return seconds;
	job_refuse(job, item, "a time such as 01:30:00");
	return UNSET;
}

int64_t
job_bytes(struct job *job, const struct item *item)
{
	int64_t bytes;

	if (item == NULL)
		return UNSET;
	if (pbs_size_parse(item->value, job->dialect == PBS_TORQUE, &bytes))
		return bytes;
	job_refuse(job, item, "a size such as 4gb");
	return UNSET;
}

int64_t
job_memory(struct job *job, const struct item *item)
{
	const int64_t bytes = job_bytes(job, item);

	if (bytes == 0)
		job_drop(job, FINDING_NOT_NEEDED, item, "the job gets the partition's default");
	else if (bytes > 0 && bytes < (int64_t)MIB)
		job_report(job, FINDING_TINY_MEMORY, item->line,
		    "%s is %" PRId64 " bytes, and Slurm will enforce it; give a unit such as gb",
		    item_text(item), bytes);
	return bytes > 0 ? megabytes_in(bytes) : UNSET;
}
