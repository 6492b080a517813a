/*
 * A job asks for processors in one of eight forms. The strongest is chosen and read into chunks:
 * nodes=2:ppn=4+1:ppn=8 gives two pieces of 4 CPUs and 4 ranks, and one of 8, a node for each.
 */
#include <inttypes.h>
#include <string.h>

#include "pbs/syntax/values.h"
#include "pbs/translate/chunks.h"
#include "pbs/translate/site.h"

/* NCI keeps a job on one node if it fits there, and these are its ordinary nodes. */
#define NCI_NODE_CPUS 48
#define GPU_MODES "exclusive_process,exclusive_thread,exclusive,shared,default,reseterr"

/* One part of a request, as it was written. Numbers are UNSET until they are given. */
struct fields {
	int64_t count, ppn, ncpus, mpiprocs, ompthreads, gpus, memory, virtual_memory;
	struct needs needs;
};

static const struct fields no_fields = { UNSET, UNSET, UNSET, UNSET, UNSET, UNSET, UNSET, UNSET,
	{ .line = 0 } };

static int64_t
or_else(int64_t value, int64_t otherwise)
{
	return value != UNSET ? value : otherwise;
}

static void
read_field(struct job *job, const struct item *field, struct fields *fields)
{
	const char *name = field->name;

	if (site_map_resource(job, field, &fields->needs))
		return;
	if (text_equal(name, "tasks"))
		fields->count = job_count(job, field, 1);
	else if (text_equal(name, "ppn"))
		fields->ppn = job_count(job, field, 1);
	else if (text_list_has("ncpus,cpp,lprocs", name))
		fields->ncpus = job_count(job, field, 0);
	else if (text_equal(name, "mpiprocs"))
		fields->mpiprocs = job_count(job, field, 0);
	else if (text_equal(name, "ompthreads"))
		fields->ompthreads = job_count(job, field, 1);
	else if (text_list_has("gpus,ngpus", name))
		fields->gpus = job_count(job, field, 0);
	else if (text_list_has("mem,memory", name))
		fields->memory = job_memory(job, field);
	else if (text_equal(name, "vmem"))
		fields->virtual_memory = job_memory(job, field);
	else if (text_list_has("host,vnode", name))
		site_add_host(job, field->value, field->line, &fields->needs);
	else if (text_list_has("arch,feature", name))
		site_add_property(job, field->value, field->line, &fields->needs);
	else if (field->letter == 'L' || text_equal(name, "mics"))
		job_drop(job, FINDING_NO_EQUIVALENT, field,
		    "Slurm has no such request; see --gres, --hint and srun's --cpu-bind");
	else
		site_translate_resource(job, field, &fields->needs);
}

/* A word without '=': a count or a host if it comes first, else a property. */
static void
read_word(struct job *job, const struct item *field, bool is_first, struct fields *fields)
{
	const char *word = field->value;
	const bool is_nodes = text_equal(field->name, "nodes");

	if (is_first &&
	    (!is_nodes || word[strspn(word, "0123456789")] == '\0' ||
		strpbrk(word, "${<%@") != NULL))
		fields->count = job_count(job, field, 1);
	else if (site_map_property(job, word, field->line, &fields->needs))
		return;
	else if (is_first)
		site_add_host(job, word, field->line, &fields->needs);
	else if (fields->gpus != UNSET && text_list_has(GPU_MODES, word))
		job_report(job, FINDING_NOT_NEEDED, field->line,
		    "the GPU mode '%s' is left out: Slurm gives each job its own GPUs", word);
	else if (is_nodes)
		site_add_property(job, word, field->line, &fields->needs);
	else
		job_refuse(job, field, "NAME=value");
}

static struct fields
read_part(struct job *job, const struct item *request, const char *text)
{
	const struct strings words = text_split(text, ":");
	struct fields fields = no_fields;

	for (size_t i = 0; i < words.count; i++) {
		const char *word = words.items[i], *equals = strchr(word, '=');
		struct item field = *request;

		field.value = equals != NULL ? equals + 1 : word;
		if (equals == NULL) {
			read_word(job, &field, i == 0, &fields);
			continue;
		}
		field.name = text_lower(text_copy_bytes(word, (size_t)(equals - word)));
		field.list = text_equal(request->name, "select") ? request->name : NULL;
		read_field(job, &field, &fields);
	}
	if (fields.memory == UNSET && fields.virtual_memory != UNSET) {
		fields.memory = fields.virtual_memory;
		job_report(job, FINDING_VIRTUAL_MEMORY, request->line,
		    "Slurm has no request for virtual memory, so vmem is asked for as real memory");
	} else if (fields.virtual_memory != UNSET) {
		job_report(
		    job, FINDING_NOT_NEEDED, request->line, "vmem is left out: mem is given");
	}
	return fields;
}

static void
add_chunk(struct chunks *chunks, const struct fields *fields)
{
	const int64_t ppn = or_else(fields->ppn, 1), ncpus = most_of(fields->ncpus, 1);

	*PUSH(chunks) = (struct chunk){ .count = or_else(fields->count, 1),
		.cpus = ppn * ncpus,
		.ranks = or_else(fields->mpiprocs, fields->ncpus == 0 ? 0 : ppn),
		.threads = or_else(fields->ompthreads, ppn * ncpus),
		.states_cpus = fields->ncpus != UNSET || fields->ppn != UNSET,
		.states_ranks = fields->mpiprocs != UNSET || fields->ppn != UNSET,
		.gpus = or_else(fields->gpus, 0),
		.memory = fields->memory,
		.needs = fields->needs };
}

/* Fields that some sites let a script give outside its chunks. */
static void
read_outer_fields(struct job *job, struct fields *fields)
{
	if (fields->ppn == UNSET)
		fields->ppn = job_count(job, job_take_resource(job, "ppn"), 1);
	if (fields->mpiprocs == UNSET)
		fields->mpiprocs = job_count(job, job_take_resource(job, "mpiprocs"), 0);
	if (fields->ompthreads == UNSET)
		fields->ompthreads = job_count(job, job_take_resource(job, "ompthreads"), 1);
	if (fields->ppn == UNSET && fields->ncpus == UNSET) {
		const int64_t total = job_count(job, job_take_resource(job, "ncpus"), 1);

		if (total != UNSET)
			fields->ncpus = divide_up(total, or_else(fields->count, 1));
	}
}

static void
read_parts(struct job *job, const struct item *request, const char *text, struct chunks *chunks)
{
	const struct strings parts = text_split(text, "+");

	if (parts.count == 0)
		job_refuse(job, request, "a count");
	for (size_t i = 0; i < parts.count; i++) {
		struct fields fields = read_part(job, request, parts.items[i]);

		if (parts.count == 1)
			read_outer_fields(job, &fields);
		add_chunk(chunks, &fields);
	}
}

static void
read_nodes(struct job *job, struct chunks *chunks)
{
	const struct item *request = chunks->request;
	const char *suffix = strchrnul(request->value, '#');
	const struct strings words = text_split(suffix, "#");

	read_parts(job, request, text_copy_bytes(request->value, (size_t)(suffix - request->value)),
	    chunks);
	for (size_t i = 0; i < words.count; i++) {
		if (text_equal(words.items[i], "excl"))
			job_set(job, request->line, "exclusive", NULL);
		else if (!text_equal(words.items[i], "shared"))
			site_add_property(job, words.items[i], request->line, &job->needs);
	}
}

static void
read_select(struct job *job, struct chunks *chunks)
{
	read_parts(job, chunks->request, chunks->request->value, chunks);
	chunks->arrangement = ARRANGE_FREE;
}

static void
read_numa_requests(struct job *job, struct chunks *chunks)
{
	FOR_EACH (struct item, item, &job->items) {
		if (item->letter == 'L') {
			item->is_taken = true;
			read_parts(job, item, item->value, chunks);
		}
	}
	chunks->lists_cpus = true;
	chunks->arrangement = ARRANGE_FREE;
}

static void
read_processors(struct job *job, struct chunks *chunks)
{
	struct fields fields = no_fields;

	fields.count = job_count(job, chunks->request, 1);
	add_chunk(chunks, &fields);
	chunks->arrangement = ARRANGE_FREE;
}

static void
read_cray(struct job *job, struct chunks *chunks)
{
	struct fields fields = no_fields;

	fields.count = job_count(job, chunks->request, 1);
	fields.ncpus = job_count(job, job_take_resource(job, "mppdepth"), 1);
	fields.memory = job_memory(job, job_take_resource(job, "mppmem"));
	add_chunk(chunks, &fields);
	chunks->ranks_per_node = job_count(job, job_take_resource(job, "mppnppn"), 1);
	chunks->arrangement = ARRANGE_FREE;
}

static void
read_cpus(struct job *job, struct chunks *chunks)
{
	struct fields fields = no_fields;
	const int64_t cpus = job_count(job, chunks->request, 1);

	if (text_equal(chunks->request->name, "ppn")) {
		fields.ppn = cpus;
	} else if (job->dialect == PBS_NCI) {
		fields.count = cpus;
		chunks->arrangement = cpus > NCI_NODE_CPUS ? ARRANGE_FREE : ARRANGE_PACK;
	} else {
		fields.ncpus = cpus;
		read_outer_fields(job, &fields);
	}
	add_chunk(chunks, &fields);
}

/* Strongest first: a job has only one of them. */
static const struct form {
	char letter;
	const char *name;
	void (*read)(struct job *, struct chunks *);
} forms[] = {
	{ 'l', "select", read_select },
	{ 'L', "", read_numa_requests },
	{ 'l', "nodes", read_nodes },
	{ 'l', "mppwidth", read_cray },
	{ 'l', "procs", read_processors },
	{ 'l', "size", read_processors },
	{ 'l', "ncpus", read_cpus },
	{ 'l', "ppn", read_cpus },
};

static struct item *
find_request(const struct job *job, const struct form *form)
{
	struct item *item = job_find(job, form->letter, form->name);

	return item != NULL && !item->is_taken ? item : NULL;
}

/* The command line's form beats a directive's, unless it only refines that one. */
static const struct form *
choose_form(const struct job *job)
{
	const struct form *chosen = NULL;

	for (const struct form *form = forms; form < forms + COUNT_OF(forms); form++) {
		const struct item *item = find_request(job, form);

		if (item != NULL && item->line == 0 && form->read != read_cpus)
			return form;
		if (item != NULL && chosen == NULL)
			chosen = form;
	}
	return chosen;
}

static void
drop_other_forms(struct job *job, const struct chunks *chunks)
{
	for (const struct form *form = forms; form < forms + COUNT_OF(forms); form++) {
		struct item *item = find_request(job, form);
		int64_t cpus;

		if (item == NULL)
			continue;
		item->is_taken = true;
		const bool agrees = (item->line > 0 && chunks->request->line == 0) ||
		    (number_parse(item->value, PBS_COUNT_LIMIT, &cpus) &&
			cpus == CHUNKS_TOTAL(chunks, cpus) && form->read != read_nodes);

		job_drop(job, agrees ? FINDING_NOT_NEEDED : FINDING_CONFLICT, item,
		    "the processors are those of %s%s", item_text(chunks->request),
		    agrees ? "" : "; check that this is what the job needs");
	}
}

static void
read_placement(struct job *job, struct chunks *chunks)
{
	const struct item *item = job_take_resource(job, "place");

	if (item == NULL)
		return;
	const struct strings words = text_split(item->value, ":");

	for (size_t i = 0; i < words.count; i++) {
		struct item word = *item;

		word.value = words.items[i];
		if (text_list_has("scatter,vscatter", word.value))
			chunks->arrangement = ARRANGE_SCATTER;
		else if (text_equal_nocase(word.value, "pack"))
			chunks->arrangement = ARRANGE_PACK;
		else if (text_list_has("excl,exclhost", word.value))
			job_set(job, item->line, "exclusive", NULL);
		else if (text_after(word.value, "group=") != NULL)
			job_drop(job, FINDING_NO_EQUIVALENT, &word,
			    "Slurm cannot group by a resource; see --switches and "
			    "--constraint=[a|b]");
		else if (!text_list_has("free,shared", word.value))
			job_refuse(job, &word, "free, pack, scatter, vscatter, excl or shared");
	}
}

struct chunks
chunks_read(struct job *job)
{
	struct chunks chunks = { .ranks_per_node = UNSET };
	const struct form *form = choose_form(job);

	if (form != NULL) {
		struct item *request = find_request(job, form);

		request->is_taken = true;
		chunks.request = request;
		form->read(job, &chunks);
	}
	if (chunks.count == 0)
		add_chunk(&chunks, &no_fields);
	if (form != NULL)
		drop_other_forms(job, &chunks);
	read_placement(job, &chunks);
	return chunks;
}

int64_t
chunks_total(const struct chunks *chunks, size_t offset)
{
	int64_t total = 0, each;

	FOR_EACH (const struct chunk, chunk, chunks) {
		memcpy(&each, (const char *)chunk + offset, sizeof(each));
		total = saturating_add(total, saturating_multiply(chunk->count, most_of(each, 0)));
	}
	return total;
}

int64_t
chunks_pieces(const struct chunks *chunks)
{
	int64_t pieces = 0;

	FOR_EACH (const struct chunk, chunk, chunks)
		pieces += chunk->count;
	return pieces;
}
