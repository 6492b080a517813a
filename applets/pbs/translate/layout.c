/* The node file that PBS would have written, and how it differs from the tasks that Slurm gives. */
#include <inttypes.h>

#include "pbs/translate/chunks.h"
#include "pbs/translate/steps.h"

int64_t
chunk_tasks(const struct chunk *chunk)
{
	const int64_t tasks = least_of(most_of(chunk->ranks, 1), chunk->cpus);

	/* Newer Slurm gives a node no CPU beyond those of its tasks, whatever --mincpus says. */
	return chunk->cpus % tasks == 0 ? tasks : chunk->cpus;
}

static int64_t
lines_of(const struct chunks *chunks, const struct chunk *chunk)
{
	return chunks->lists_cpus ? chunk->cpus : chunk->ranks;
}

/* Each piece of `hosts` has a host of its own. */
static void
add_hosts(const struct chunks *hosts, const struct chunk *single, struct pbs_layout *layout)
{
	struct strbuf runs = { 0 };
	bool differs = single == NULL;

	FOR_EACH (const struct chunk, chunk, hosts) {
		const struct chunk *asked = single != NULL ? single : chunk;
		const int64_t lines = lines_of(hosts, chunk);

		differs |= lines != chunk_tasks(asked);
		layout->has_idle_hosts |= lines == 0;
		layout->is_oversubscribed |= lines > asked->cpus;
		layout->has_task_per_cpu |= chunk_tasks(asked) > most_of(asked->ranks, 1);
		strbuf_separate(&runs, ",");
		strbuf_format(&runs, "%" PRId64, lines);
		if (chunk->count > 1)
			strbuf_format(&runs, "(x%" PRId64 ")", chunk->count);
		if (single == NULL)
			*PUSH(&layout->components) = chunk->count;
	}
	const char *text = strbuf_finish(&runs);

	layout->runs = differs ? text : NULL;
}

/* PBS Pro takes NCPUS from the first chunk that has ranks. */
static int64_t
threads_of(const struct chunks *chunks)
{
	FOR_EACH (const struct chunk, chunk, chunks)
		if (chunk->ranks > 0)
			return chunk->threads;
	return chunks->items[0].threads;
}

struct pbs_layout
chunks_layout(const struct chunks *chunks, const struct chunk *single, bool has_nodes)
{
	struct pbs_layout layout = { .cpus = CHUNKS_TOTAL(chunks, cpus),
		.gpus = CHUNKS_TOTAL(chunks, gpus),
		.threads = threads_of(chunks),
		.nodes = UNSET,
		.lists_cpus = chunks->lists_cpus,
		.lines_per_task = 1 };
	struct chunks hosts = *chunks;

	if (chunks->arrangement == ARRANGE_PACK && single != NULL) {
		hosts = (struct chunks){ .lists_cpus = chunks->lists_cpus };
		*PUSH(&hosts) = *single;
	}
	layout.lines = chunks->lists_cpus ? layout.cpus : CHUNKS_TOTAL(chunks, ranks);
	layout.lines_on_first_host = lines_of(&hosts, &hosts.items[0]);
	if (has_nodes) {
		layout.nodes = chunks_pieces(&hosts);
		add_hosts(&hosts, single, &layout);
	} else if (single != NULL) {
		layout.lines_per_task = lines_of(chunks, single);
	}
	return layout;
}

const char *
all_hosts(const struct pbs_layout *layout)
{
	struct strings lists = { 0 };

	for (size_t i = 0; i < layout->components.count; i++)
		strings_add(&lists, text_format("$SLURM_JOB_NODELIST_HET_GROUP_%zu", i));
	return strings_join(&lists, ",");
}
