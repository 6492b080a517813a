#include "slurm/sacct/sacct_held.h"
#include "core/values/gres.h"
#include "core/values/size.h"
#include "util/text.h"

/* They keep the known allocations to a few megabytes. */
#define MOST_KNOWN 2000
#define LONGEST_KNOWN 200

/* A site may track GPUs by type only. Slurm leaves out of the list whatever counts 0. */
static void
read_allocated(struct field_parser *parser, struct run *run)
{
	double typed_gpus = 0, gpus = NAN;
	bool has_billing = false;

	if (tres_parse(parser->row->fields[SACCT_ALLOCATED], &run->allocated) != NULL)
		parser->bad = SACCT_ALLOCATED;
	FOR_EACH (const struct tres_item, item, &run->allocated) {
		if (item->name[0] == 'b' && text_equal(item->name, "billing"))
			has_billing = true;
		else if (item->name[0] == 'c' && text_equal(item->name, "cpu"))
			run->cpus = whole_count(item->count);
		else if (item->name[0] == 'n' && text_equal(item->name, "node"))
			run->nodes = whole_count(item->count);
		else if (item->name[0] == 'm' && text_equal(item->name, "mem"))
			run->mem_mb = item->count > 0 ? item->count : NAN;
		else if (item->name[0] == 'g' && text_equal(item->name, "gres/gpu"))
			gpus = item->count;
		else if (item->name[0] == 'g' && text_after(item->name, "gres/gpu:") != NULL)
			typed_gpus += item->count;
	}
	if (run->allocated.count > 0)
		run->gpus = whole_count(isnan(gpus) ? typed_gpus : gpus);
	/* Only a list that is whole, as Slurm's always is, has the nodes. */
	if (run->nodes == UNSET)
		return;
	run->holds_no_memory = isnan(run->mem_mb);
	if (!has_billing)
		*PUSH(&run->allocated) = (struct tres_item){ "billing", 0 };
}

void
sacct_read_allocated(struct field_parser *parser, struct known_allocations *known, struct run *run)
{
	const char *text = parser->row->fields[SACCT_ALLOCATED];
	struct run *first = text != NULL ? map_get(&known->by_text, text) : NULL;

	if (first == NULL &&
	    (text == NULL || known->by_text.count == MOST_KNOWN || strlen(text) > LONGEST_KNOWN)) {
		read_allocated(parser, run);
		return;
	}
	if (first == NULL) {
		struct arena *outer = arena_enter(&known->arena);

		*(first = allocate(1, sizeof(*first))) = run_unknown();
		read_allocated(parser, first);
		map_put(&known->by_text, text_copy(text), first);
		arena_enter(outer);
	}
	run->allocated = first->allocated;
	run->cpus = first->cpus;
	run->nodes = first->nodes;
	run->gpus = first->gpus;
	run->mem_mb = first->mem_mb;
	run->holds_no_memory = first->holds_no_memory;
}

static bool
asks_for_gpus(const char *submit_line)
{
	static const char *const signs[] = { " --gpus", " -G", "-per-gpu",
		"=gpu:", " gpu:", ",gpu:", "gres=gpu", "gres gpu", "gres/gpu", "gres:gpu" };

	for (size_t i = 0; submit_line != NULL && i < COUNT_OF(signs); i++)
		if (strstr(submit_line, signs[i]) != NULL)
			return true;
	return false;
}

/* AllocTRES has GPUs only where AccountingStorageTRES names them. Old releases had AllocGRES. */
static void
read_other_gpus(const struct field_parser *parser, struct run *run)
{
	const char *listed = parser->row->fields[SACCT_ALLOCATED_GRES];
	const char *requested = parser->row->fields[SACCT_REQUESTED];
	struct gres_list gres = { 0 };

	if (run->gpus > 0)
		return;
	if (listed != NULL && gres_parse(listed, &gres) == NULL &&
	    gres_count(&gres, "gpu", NULL) > 0) {
		run->gpus = gres_count(&gres, "gpu", NULL);
	} else if (asks_for_gpus(run->submit_line) ||
	    (requested != NULL && strstr(requested, "gres/gpu") != NULL)) {
		run->gpus = UNSET;
		run->gpus_unrecorded = true;
	}
}

/* Before 21.08 ReqMem ends in c for each CPU or n for each node; since then it is the total. */
static double
requested_memory(struct field_parser *parser, const struct run *run, char ending)
{
	const double mb = field_scaled(parser, SACCT_REQUESTED_MEM, MIB, "cn?") / MIB;
	struct tres requested = { 0 };

	if (ending == 'c' || ending == 'n')
		return mb * (double)(ending == 'c' ? run->cpus : run->nodes);
	if (isnan(mb) && tres_parse(parser->row->fields[SACCT_REQUESTED], &requested) == NULL)
		return tres_count(&requested, "mem");
	return mb;
}

static void
read_requested_memory(struct field_parser *parser, struct run *run)
{
	const char *text = field_numeric(parser, SACCT_REQUESTED_MEM);
	const char ending = *(text != NULL ? text + strlen(text) - 1 : "");

	run->mem_per_cpu = ending == 'c';
	if (!isnan(run->mem_mb) || run->holds_no_memory)
		return;
	const double mb = requested_memory(parser, run, ending);

	/* A node whose RealMemory was never set has 1M, and a job there is said to ask for that. */
	run->holds_no_memory = mb > 0 && mb <= (double)most_of(1, run->nodes);
	run->mem_mb = mb > 0 && !run->holds_no_memory ? mb : NAN;
}

void
sacct_read_requested(struct field_parser *parser, struct run *run)
{
	read_other_gpus(parser, run);
	read_requested_memory(parser, run);
}
