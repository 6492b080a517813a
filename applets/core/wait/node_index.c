#include "core/wait/node_index.h"
#include "core/values/hostlist.h"

static void
promise_nodes(struct node_index *index, const struct known_job *job, const struct strings *hosts)
{
	for (size_t i = 0; i < hosts->count; i++) {
		struct node_entry *entry = map_get(&index->by_name, hosts->items[i]);

		if (entry == NULL)
			continue;
		struct promise *promise = allocate(1, sizeof(*promise));

		*promise = (struct promise){ job, entry->promises };
		entry->promises = promise;
	}
}

/* Where backfill has no plan, or does not run, the first in line holds up its whole partition. */
static void
find_promises(
    struct node_index *index, const struct known_jobs *jobs, const struct partition *partition)
{
	const struct job_list *line = known_jobs_line(jobs, partition->name);
	bool is_planned = false;

	for (size_t i = 0; i < line->count; i++) {
		struct strings hosts = { 0 };

		if (line->items[i]->nodes == NULL)
			continue;
		hostlist_expand(line->items[i]->nodes, &hosts);
		promise_nodes(index, line->items[i], &hosts);
		is_planned = true;
	}
	for (size_t i = 0; !is_planned && line->count > 0 && i < partition->kinds.count; i++)
		promise_nodes(index, line->items[0], &partition->kinds.items[i]->hosts);
}

static void
find_hosts(struct node_index *index, const struct cluster *cluster, const struct job_list *running)
{
	index->first_host = allocate(running->count + 1, sizeof(*index->first_host));
	for (size_t i = 0; i < running->count; i++) {
		struct arena scratch = { 0 }, *lasting = arena_enter(&scratch);
		struct strings hosts = { 0 };

		hostlist_expand(running->items[i]->nodes, &hosts);
		arena_enter(lasting);
		for (size_t j = 0; j < hosts.count; j++) {
			struct node_entry *entry = map_get(&index->by_name, hosts.items[j]);

			if (entry == NULL)
				continue;
			*PUSH(&index->hosts) = (uint32_t)(entry->node - cluster->nodes.items);
			if (running->items[i]->traits->partitions != NULL)
				strings_add_unique(
				    &entry->partitions, running->items[i]->traits->partitions);
		}
		index->first_host[i + 1] = index->hosts.count;
		arena_release(&scratch);
	}
}

struct node_index *
node_index_make(const struct outlook *outlook)
{
	const struct cluster *cluster = outlook->cluster;
	struct node_index *index = allocate(1, sizeof(*index));
	struct node_entry *entry = allocate(cluster->nodes.count, sizeof(*entry));
	const struct map claims = node_claims(cluster, outlook->now);

	FOR_EACH (const struct node, node, &cluster->nodes) {
		struct node_entries *alike = map_get(&index->by_kind, node->kind->name);

		if (alike == NULL) {
			alike = allocate(1, sizeof(*alike));
			map_put(&index->by_kind, node->kind->name, alike);
		}
		*entry =
		    (struct node_entry){ .node = node, .claims = map_get(&claims, node->name) };
		if (outlook->jobs != NULL)
			map_put(&index->by_name, node->name, entry);
		*PUSH(alike) = entry++;
	}
	if (outlook->jobs == NULL)
		return index;
	FOR_EACH (const struct partition, partition, &cluster->partitions)
		find_promises(index, outlook->jobs, partition);
	find_hosts(index, cluster, &outlook->jobs->running);
	return index;
}
