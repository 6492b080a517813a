/*
 * Each resource of a -l directive that the suggestion bears on gets a new value where it stands, in
 * its own terms: mem for the whole job, pmem for a CPU, and select's for a chunk. Whether the
 * result asks for what was meant is for the caller to check, by translating it.
 */
#include <inttypes.h>

#include "core/values/size.h"
#include "pbs/syntax/arguments.h"
#include "pbs/syntax/script.h"
#include "pbs/syntax/values.h"
#include "seff_lite/rewrite.h"
#include "util/number.h"

#define VALUE_ENDS " \t\r\n,\\'\""

struct written_resource {
	const char *name;         /* in lower case */
	size_t start, value, end; /* in the script */
};

struct rewriter {
	const struct contents *script;
	const struct suggestion *advice;
	struct {
		VECTOR(struct written_resource);
	} resources;
	struct edits edits;
	int64_t cpus, total_mb; /* of the next run; the memory may be UNSET */
	bool has_time, has_memory;
};

/* Finds NAME=value in the script's bytes, from *cursor on. */
static void
locate(struct rewriter *rewriter, const char *item, size_t *cursor, size_t limit)
{
	const char *bytes = rewriter->script->bytes;
	const size_t length = strcspn(item, "=") + 1;
	const char *found =
	    item[length - 1] == '=' ? memmem(bytes + *cursor, limit - *cursor, item, length) : NULL;

	if (found == NULL)
		return;
	const size_t start = (size_t)(found - bytes);
	const size_t value = start + length + strspn(found + length, "'\"");

	*cursor =
	    (size_t)least_of((int64_t)limit, (int64_t)(value + strcspn(bytes + value, VALUE_ENDS)));
	if (value < *cursor)
		*PUSH(&rewriter->resources) =
		    (struct written_resource){ text_lower(text_copy_bytes(item, length - 1)), start,
			    value, *cursor };
}

/* The other options are walked too, so that a -v mem=1 is not taken for the resource. */
static void
read_directive(struct rewriter *rewriter, const struct head_line *line, size_t cursor, size_t limit)
{
	struct pbs_arguments arguments = { 0 };
	struct strings words = { 0 };
	const char *comment;

	if (!pbs_words_split(line->text, &words, &comment))
		return;
	pbs_arguments_read(&words, line->number, &arguments);
	FOR_EACH (const struct pbs_option, option, &arguments.options) {
		const struct strings items = pbs_list_split(option->value);
		const size_t known = rewriter->resources.count;

		for (size_t i = 0; i < items.count; i++)
			locate(rewriter, items.items[i], &cursor, limit);
		if (option->letter != 'l')
			rewriter->resources.count = known;
	}
}

static bool
has(const struct rewriter *rewriter, const char *names)
{
	FOR_EACH (const struct written_resource, resource, &rewriter->resources)
		if (text_list_has(names, resource->name))
			return true;
	return false;
}

static const char *
pbs_size(int64_t mb)
{
	return mb % 1024 == 0 ? text_format("%" PRId64 "gb", mb / 1024)
			      : text_format("%" PRId64 "mb", mb);
}

static const char *
pbs_time(int64_t minutes)
{
	return text_format("%02" PRId64 ":%02" PRId64 ":00", minutes / 60, minutes % 60);
}

static const char *
cpus_text(const struct rewriter *rewriter, int64_t parts)
{
	return rewriter->advice->tasks != UNSET
	    ? text_format("%" PRId64, divide_up(rewriter->cpus, parts))
	    : NULL;
}

static const char *
memory_text(struct rewriter *rewriter, int64_t parts)
{
	rewriter->has_memory = true;
	return rewriter->total_mb != UNSET && parts > 0
	    ? pbs_size(divide_up(rewriter->total_mb, parts))
	    : NULL;
}

/* A field of select= or nodes=, which has that many chunks. NULL keeps its value. */
static const char *
field_value(struct rewriter *rewriter, const char *name, int64_t chunks)
{
	const struct suggestion *advice = rewriter->advice;

	if (text_list_has("ncpus,ppn", name))
		return cpus_text(rewriter, chunks);
	if (text_equal_nocase(name, "mem"))
		return memory_text(rewriter, chunks);
	if (advice->tasks != UNSET && text_equal_nocase(name, "mpiprocs"))
		return text_format("%" PRId64, divide_up(advice->tasks, chunks));
	if (advice->tasks != UNSET && text_equal_nocase(name, "ompthreads"))
		return text_format("%" PRId64, advice->cpus_per_task);
	return NULL;
}

/* Chunks of several kinds are left alone: the record does not tell what each one used. */
static const char *
chunks_value(struct rewriter *rewriter, const struct written_resource *resource, const char *value)
{
	struct strings fields = text_split(value, ":");
	int64_t chunks = 1;

	if (strchr(value, '+') != NULL || fields.count == 0) {
		rewriter->has_memory |= text_equal(resource->name, "select");
		return NULL;
	}
	number_parse(fields.items[0], PBS_COUNT_LIMIT, &chunks);
	chunks = most_of(1, chunks);
	for (size_t i = 0; i < fields.count; i++) {
		const char *name = text_copy_bytes(fields.items[i], strcspn(fields.items[i], "="));
		const char *new = field_value(rewriter, name, chunks);

		if (new != NULL)
			fields.items[i] = text_format("%s=%s", name, new);
	}
	/* PBS Pro takes no memory for the whole job beside select. */
	if (text_equal(resource->name, "select") && rewriter->total_mb != UNSET &&
	    !rewriter->has_memory && !has(rewriter, "mem,pmem"))
		strings_add(&fields, text_format("mem=%s", memory_text(rewriter, chunks)));
	return strings_join(&fields, ":");
}

/* NULL keeps it. Virtual memory is the job's request only where it names no real memory. */
static const char *
new_value(struct rewriter *rewriter, const struct written_resource *resource, const char *value)
{
	const char *name = resource->name;
	const bool names_real_memory = has(rewriter, "mem,pmem,select");

	if (text_equal(name, "walltime") && rewriter->advice->minutes != UNSET) {
		rewriter->has_time = true;
		return pbs_time(rewriter->advice->minutes);
	}
	if (text_equal(name, "mem") || (text_equal(name, "vmem") && !names_real_memory))
		return memory_text(rewriter, 1);
	if (text_equal(name, "pmem") || (text_equal(name, "pvmem") && !names_real_memory))
		return memory_text(rewriter, rewriter->cpus);
	if (text_list_has("ncpus,procs", name))
		return cpus_text(rewriter, 1);
	if (text_equal(name, "ppn"))
		return cpus_text(rewriter, rewriter->advice->nodes);
	return text_list_has("select,nodes", name) ? chunks_value(rewriter, resource, value) : NULL;
}

static void
rewrite_resources(struct rewriter *rewriter)
{
	const char *bytes = rewriter->script->bytes;

	FOR_EACH (const struct written_resource, resource, &rewriter->resources) {
		const char *old =
		    text_copy_bytes(bytes + resource->value, resource->end - resource->value);
		const char *new = new_value(rewriter, resource, old);

		if (new != NULL && !text_equal_nocase(new, old))
			*PUSH(&rewriter->edits) = (struct edit){ resource->start, resource->end,
				text_format("%.*s%s", (int)(resource->value - resource->start),
				    bytes + resource->start, new) };
	}
}

struct edits
pbs_edits(const struct contents *script, const struct suggestion *advice, const struct run *run)
{
	const struct line_starts starts = line_starts_of(script);
	struct rewriter rewriter = { .script = script,
		.advice = advice,
		.cpus = suggestion_cpus(advice, run),
		.total_mb = advice->node_mem_mb != UNSET
		    ? saturating_multiply(advice->node_mem_mb, advice->nodes)
		    : UNSET };
	struct pbs_script read;

	pbs_script_read(script, PBS_PREFIX, &read);
	for (size_t i = 0; i < read.head.count; i++) {
		const struct head_line *line = &read.head.items[i];
		const int next = i + 1 < read.head.count ? line[1].number : read.body_line;

		if (line->kind == HEAD_DIRECTIVE && (size_t)next <= starts.count)
			read_directive(&rewriter, line, starts.items[line->number - 1],
			    starts.items[next - 1]);
	}
	rewrite_resources(&rewriter);
	if (rewriter.total_mb != UNSET && !rewriter.has_memory)
		edits_add_line(&rewriter.edits, script, &starts, read.body_line - 1,
		    text_format(PBS_PREFIX " -l mem=%s", pbs_size(rewriter.total_mb)));
	if (advice->minutes != UNSET && !rewriter.has_time)
		edits_add_line(&rewriter.edits, script, &starts, read.body_line - 1,
		    text_format(PBS_PREFIX " -l walltime=%s", pbs_time(advice->minutes)));
	return rewriter.edits;
}
