/*
 * From PBS's chunks to Slurm's nodes, tasks, CPUs, memory and GPUs. Chunks of one rank that may lie
 * anywhere become tasks; all others become nodes. Slurm gives each node of a job the same, so
 * unequal chunks all get the largest shape, unless each kind may be a component of a heterogeneous
 * job.
 */
#include <inttypes.h>
#include <string.h>

#include "core/values/size.h"
#include "pbs/translate/chunks.h"
#include "pbs/translate/steps.h"

/* What is asked for outside the chunks. Each number is UNSET, or has its item. */
struct job_wide {
	int64_t memory, memory_per_cpu, gpus;
	const struct item *memory_item, *per_cpu_item, *gpu_item;
};

/* Where the options for one kind of chunk go. */
struct target {
	struct job *job;
	const struct chunks *chunks;
	const struct job_wide *wide;
	size_t component;
	int line;
};

static const char *
decimal(int64_t number)
{
	return text_format("%" PRId64, number);
}

static void
set(const struct target *target, int line, const char *name, const char *value)
{
	if (target->component == 0)
		job_set(target->job, line, name, value);
	else
		*PUSH(&target->job->header) =
		    (struct header_entry){ name, value, line, target->component };
}

static void
set_count(const struct target *target, const char *name, int64_t count)
{
	if (target->chunks->request == NULL)
		job_imply(target->job, name, decimal(count));
	else
		set(target, target->line, name, decimal(count));
}

static int64_t
read_memory(struct job *job, const char *real, const char *virtual, const struct item **item)
{
	const struct item *fallback = job_take_resource(job, virtual);

	if ((*item = job_take_resource(job, real)) != NULL && fallback != NULL)
		job_drop(job, FINDING_NOT_NEEDED, fallback, "%s is given", real);
	if (*item == NULL && (*item = fallback) != NULL)
		job_report(job, FINDING_VIRTUAL_MEMORY, fallback->line,
		    "Slurm has no request for virtual memory, so %s is asked for as real memory",
		    virtual);
	return job_memory(job, *item);
}

static void
drop_virtual_memory(struct job *job, const char *virtual, const char *real)
{
	const struct item *item = job_find(job, 'l', real) ? job_take_resource(job, virtual) : NULL;

	if (item != NULL)
		job_drop(job, FINDING_NOT_NEEDED, item, "%s is given", real);
}

/* Slurm takes one kind of memory request, so the largest stays, as in Torque. */
static void
keep_largest_memory(struct job *job, struct chunks *chunks, struct job_wide *wide)
{
	const int64_t in_chunks = CHUNKS_TOTAL(chunks, memory);
	const int64_t by_cpu =
	    saturating_multiply(most_of(wide->memory_per_cpu, 0), CHUNKS_TOTAL(chunks, cpus));
	const char *reason = "Slurm takes one request for memory, and another is at least as large";

	if (wide->memory != UNSET && wide->memory <= most_of(in_chunks, by_cpu)) {
		job_drop(job, FINDING_NOT_NEEDED, wide->memory_item, "%s", reason);
		wide->memory = UNSET;
	}
	if (wide->memory_per_cpu != UNSET && by_cpu <= most_of(in_chunks, wide->memory)) {
		job_drop(job, FINDING_NOT_NEEDED, wide->per_cpu_item, "%s", reason);
		wide->memory_per_cpu = UNSET;
	}
}

static struct job_wide
read_job_wide(struct job *job, struct chunks *chunks)
{
	struct job_wide wide = { .gpu_item = job_take_resource(job, "ngpus") };

	drop_virtual_memory(job, "vmem", "pmem");
	drop_virtual_memory(job, "pvmem", "mem");
	wide.memory = read_memory(job, "mem", "vmem", &wide.memory_item);
	wide.memory_per_cpu = read_memory(job, "pmem", "pvmem", &wide.per_cpu_item);
	keep_largest_memory(job, chunks, &wide);
	if (wide.gpu_item == NULL)
		wide.gpu_item = job_take_resource(job, "gpus");
	wide.gpus = job_count(job, wide.gpu_item, 0);
	if (wide.gpus != UNSET && CHUNKS_TOTAL(chunks, gpus) > 0) {
		job_drop(job, FINDING_CONFLICT, wide.gpu_item, "the GPUs are those of the chunks");
		wide.gpus = UNSET;
	}
	return wide;
}

static void
add_all(struct strings *list, const struct strings *more)
{
	for (size_t i = 0; i < more->count; i++)
		strings_add_unique(list, more->items[i]);
}

static bool
are_same_names(const struct strings *one, const struct strings *other)
{
	for (size_t i = 0; i < one->count; i++)
		if (!strings_have(other, one->items[i]))
			return false;
	return one->count == other->count;
}

static bool
are_alike(const struct chunk *one, const struct chunk *other)
{
	return one->cpus == other->cpus && one->ranks == other->ranks && one->gpus == other->gpus &&
	    one->memory == other->memory &&
	    text_equal(one->needs.gpu_type, other->needs.gpu_type) &&
	    are_same_names(&one->needs.features, &other->needs.features) &&
	    are_same_names(&one->needs.gres, &other->needs.gres);
}

/* Makes a chunk stand for another too. It keeps only the features that both want, unless packed. */
static void
absorb(struct chunk *chunk, const struct chunk *other, bool is_packed)
{
	struct strings shared = { 0 };

	for (size_t i = 0; i < other->needs.features.count; i++)
		if (strings_have(&chunk->needs.features, other->needs.features.items[i]))
			strings_add(&shared, other->needs.features.items[i]);
	if (is_packed)
		add_all(&chunk->needs.features, &other->needs.features);
	else
		chunk->needs.features = shared;
	add_all(&chunk->needs.gres, &other->needs.gres);
	add_all(&chunk->needs.hosts, &other->needs.hosts);
	if (chunk->needs.gpu_type == NULL)
		chunk->needs.gpu_type = other->needs.gpu_type;
	chunk->count += other->count;
	chunk->cpus = most_of(chunk->cpus, other->cpus);
	chunk->ranks = most_of(chunk->ranks, other->ranks);
	chunk->gpus = most_of(chunk->gpus, other->gpus);
	chunk->memory = most_of(chunk->memory, other->memory);
}

static void
merge_alike_neighbours(struct chunks *chunks)
{
	size_t count = 1;

	for (size_t i = 1; i < chunks->count; i++) {
		if (are_alike(&chunks->items[count - 1], &chunks->items[i]))
			absorb(&chunks->items[count - 1], &chunks->items[i], false);
		else
			chunks->items[count++] = chunks->items[i];
	}
	chunks->count = count;
}

/* One chunk for them all: their sum if they are packed, else the largest of them many times. */
static struct chunk
single_chunk(const struct chunks *chunks)
{
	const bool is_packed = chunks->arrangement == ARRANGE_PACK;
	struct chunk single = chunks->items[0];

	for (size_t i = 1; i < chunks->count; i++)
		absorb(&single, &chunks->items[i], is_packed);
	if (is_packed) {
		single.count = 1;
		single.cpus = CHUNKS_TOTAL(chunks, cpus);
		single.ranks = CHUNKS_TOTAL(chunks, ranks);
		single.gpus = CHUNKS_TOTAL(chunks, gpus);
		single.memory = single.memory == UNSET ? UNSET : CHUNKS_TOTAL(chunks, memory);
	}
	return single;
}

static void
set_memory(const struct target *target, const struct chunk *chunk, bool has_nodes)
{
	const struct job_wide *wide = target->wide;
	const int64_t pieces =
	    target->chunks->arrangement == ARRANGE_PACK ? 1 : chunks_pieces(target->chunks);
	const int64_t each =
	    wide->memory != UNSET ? divide_up(wide->memory, pieces) : chunk->memory;
	const int line = wide->memory != UNSET ? wide->memory_item->line : target->line;

	if (wide->memory_per_cpu != UNSET)
		set(target, wide->per_cpu_item->line, "mem-per-cpu",
		    size_format_mb(wide->memory_per_cpu));
	else if (each != UNSET && has_nodes)
		set(target, line, "mem", size_format_mb(each));
	else if (each != UNSET)
		set(target, line, "mem-per-cpu", size_format_mb(divide_up(each, chunk->cpus)));
	if (wide->memory != UNSET && has_nodes && pieces > 1 && target->component == 0)
		job_report(target->job, FINDING_MEMORY_SPLIT, line,
		    "%s is for the whole job, so each of its %" PRId64 " nodes gets %s; "
		    "raise --mem if it was meant for each",
		    item_text(wide->memory_item), pieces, size_format_mb(each));
}

static const char *
typed_count(const char *type, int64_t count)
{
	return type == NULL ? decimal(count) : text_format("%s:%" PRId64, type, count);
}

/* A feature that is itself a choice needs brackets beside others. */
static const char *
constraint_of(const struct strings *features)
{
	struct strbuf text = { 0 };

	for (size_t i = 0; i < features->count; i++) {
		const char *feature = features->items[i];
		const bool is_choice = features->count > 1 && strchr(feature, '|') != NULL;

		strbuf_separate(&text, "&");
		strbuf_format(&text, is_choice ? "(%s)" : "%s", feature);
	}
	return strbuf_finish(&text);
}

static void
set_needs(const struct target *target, const struct chunk *chunk, bool has_nodes)
{
	const struct needs *outer = &target->job->needs;
	const struct job_wide *wide = target->wide;
	const char *type = chunk->needs.gpu_type ? chunk->needs.gpu_type : outer->gpu_type;
	const int line = chunk->needs.line == 0 && outer->line > 0 ? outer->line : target->line;
	const int gpu_line = wide->gpus > 0 ? wide->gpu_item->line : target->line;
	const int64_t gpus = wide->gpus > 0 ? divide_up(wide->gpus, chunk->count) : chunk->gpus;
	struct needs needs = chunk->needs;

	add_all(&needs.features, &outer->features);
	add_all(&needs.gres, &outer->gres);
	if (target->component == 0)
		add_all(&needs.hosts, &outer->hosts);
	if (gpus > 0 && has_nodes)
		strings_add(&needs.gres, text_format("gpu:%s", typed_count(type, gpus)));
	else if (wide->gpus > 0)
		set(target, gpu_line, "gpus", typed_count(type, wide->gpus));
	else if (gpus > 0)
		set(target, gpu_line, "gpus-per-task", typed_count(type, gpus));
	if (needs.gres.count > 0)
		set(target, gpus > 0 ? gpu_line : line, "gres", strings_join(&needs.gres, ","));
	if (needs.features.count > 0)
		set(target, line, "constraint", constraint_of(&needs.features));
	if (needs.hosts.count > 0)
		set(target, line, "nodelist", strings_join(&needs.hosts, ","));
}

static void
set_nodes(const struct target *target, const struct chunk *chunk)
{
	const int64_t tasks = chunk_tasks(chunk);

	set_count(target, "nodes", chunk->count);
	set_count(target, "ntasks-per-node", tasks);
	set_count(target, "cpus-per-task", chunk->cpus / tasks);
	if (chunk->cpus < chunk->ranks && chunk->states_cpus)
		job_report(target->job, FINDING_OVERSUBSCRIBED, target->line,
		    "%" PRId64 " ranks share %" PRId64 " CPUs, as they did under PBS; raise "
		    "--ntasks-per-node if Slurm counts threads here",
		    chunk->ranks, chunk->cpus);
	set_memory(target, chunk, true);
	set_needs(target, chunk, true);
}

/* Each piece is a task, and Slurm chooses the nodes. */
static void
set_tasks(const struct target *target, const struct chunk *chunk)
{
	const int64_t per_node = least_of(target->chunks->ranks_per_node, chunk->count);

	if (per_node != UNSET)
		set_count(target, "nodes", divide_up(chunk->count, per_node));
	set_count(target, "ntasks", chunk->count);
	/* Slurm would fill up a last node that has fewer. */
	if (per_node != UNSET && chunk->count % per_node == 0)
		set_count(target, "ntasks-per-node", per_node);
	set_count(target, "cpus-per-task", chunk->cpus);
	set_memory(target, chunk, false);
	set_needs(target, chunk, false);
}

/* sbatch carries most options on to the next component, but not these. */
static void
repeat_for_component(const struct target *target)
{
	const size_t count = target->job->header.count;

	for (size_t i = 0; i < count; i++) {
		const struct header_entry entry = target->job->header.items[i];

		if (entry.component == 0 && entry.name != NULL &&
		    text_list_has("partition,exclusive,reservation,tmp", entry.name))
			set(target, entry.line, entry.name, entry.value);
	}
}

static void
set_components(struct target target)
{
	for (; target.component < target.chunks->count; target.component++) {
		set_nodes(&target, &target.chunks->items[target.component]);
		if (target.component > 0)
			repeat_for_component(&target);
	}
	job_report(target.job, FINDING_HETJOB, target.line,
	    "srun starts tasks on the first component only, unless it is given --het-group");
}

void
translate_shape(struct job *job)
{
	struct chunks chunks = chunks_read(job);

	chunks_fit_launches(job, &chunks);
	const struct job_wide wide = read_job_wide(job, &chunks);
	const struct target target = { job, &chunks, &wide, 0,
		chunks.request ? chunks.request->line : 0 };

	merge_alike_neighbours(&chunks);
	const struct chunk single = single_chunk(&chunks);
	const bool is_unequal = chunks.count > 1 && chunks.arrangement != ARRANGE_PACK;
	const bool is_het = is_unequal && job->source->hetjob && !job->result->is_array;
	const bool is_free = chunks.arrangement == ARRANGE_FREE && single.count > 1;
	const bool has_nodes =
	    is_het || !is_free || CHUNKS_TOTAL(&chunks, ranks) != single.count || single.ranks > 1;

	job->layout = chunks_layout(&chunks, is_het ? NULL : &single, has_nodes);
	job->layout.gpus = most_of(job->layout.gpus, wide.gpus);
	if (is_het)
		set_components(target);
	else if (has_nodes)
		set_nodes(&target, &single);
	else
		set_tasks(&target, &single);
	if (is_unequal && !is_het)
		job_report(job, FINDING_UNEQUAL_CHUNKS, target.line,
		    "the chunks differ, so all %" PRId64
		    " get the largest shape and only the features that they share; %s",
		    single.count,
		    job->result->is_array ? "Slurm has no heterogeneous arrays"
					  : "pbs2slurm --hetjob asks for each as it is");
	else if (is_free && has_nodes)
		job_report(job, FINDING_PLACEMENT, target.line,
		    "each chunk gets a node of its own, where PBS might have put several on one");
	if (job->needs.licenses.count > 0)
		job_set(job, job->needs.line, "licenses", strings_join(&job->needs.licenses, ","));
}
