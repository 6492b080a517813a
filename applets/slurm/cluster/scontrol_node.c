/* Reads a node's hardware into a kind, which it shares with all like it, and its present state. */
#include <inttypes.h>

#include "core/values/gpu_tres.h"
#include "core/values/hostlist.h"
#include "slurm/cluster/scontrol.h"
#include "util/number.h"

/* Far above any real node, and low enough that no sum of them overflows. */
#define MOST_CPUS_A_NODE 65535
#define MOST_GPUS_A_NODE 65535

/* Slurm before 22.05 prints no CPUEfctv. */
static int64_t
usable_cpus(const struct record *record, int64_t threads)
{
	const int64_t reserved =
	    saturating_multiply(record_number(record, "CoreSpecCount", 0), threads);

	return record_number(record, "CPUEfctv", record_number(record, "CPUTot", 0) - reserved);
}

static struct node_kind
read_hardware(const struct record *record)
{
	const int64_t threads =
	    least_of(MOST_CPUS_A_NODE, most_of(1, record_number(record, "ThreadsPerCore", 1)));
	struct node_kind node = {
		.cpus = usable_cpus(record, threads),
		.sockets =
		    least_of(MOST_CPUS_A_NODE, most_of(1, record_number(record, "Sockets", 1))),
		.threads_per_core = threads,
		.memory_mb = record_number(record, "RealMemory", 0) -
		    record_number(record, "MemSpecLimit", 0),
		.tmp_mb = record_number(record, "TmpDisk", 0),
	};
	const int64_t cores =
	    saturating_multiply(node.sockets, record_number(record, "CoresPerSocket", 0));

	/* A node may be set up with a CPU for each core, though its cores have threads. */
	if (cores == record_number(record, "CPUTot", 0) || node.cpus % threads != 0)
		node.threads_per_core = 1;
	return node;
}

static struct node_kind *
kind_of(struct cluster_reader *reader, const struct record *record, const char *name)
{
	const struct node_kind node = read_hardware(record);
	const char *gres = scontrol_text_or_empty(record, "Gres");
	const char *features = scontrol_text_or_empty(record, "AvailableFeatures");
	const char *partitions = scontrol_text_or_empty(record, "Partitions");
	struct strbuf likeness = { 0 };

	if (node.cpus <= 0 || node.cpus > MOST_CPUS_A_NODE || node.memory_mb <= 0 ||
	    node.memory_mb > INT32_MAX) {
		scontrol_keep_fault(
		    &reader->error, record, "CPUTot or RealMemory is missing or is out of range");
		return NULL;
	}
	strbuf_format(&likeness,
	    "%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %s %s %s", node.cpus,
	    node.sockets, node.threads_per_core, node.memory_mb, node.tmp_mb, gres, features,
	    partitions);
	struct node_kind *kind = map_get(&reader->kinds, likeness.text);

	if (kind == NULL) {
		kind = cluster_add_kind(reader->cluster, name);
		*kind = node;
		kind->name = name;
		kind->features = text_split(features, ",");
		scontrol_keep_fault(&reader->error, record, gres_parse(gres, &kind->gres));
		if (gres_count(&kind->gres, "gpu", NULL) > MOST_GPUS_A_NODE)
			scontrol_keep_fault(&reader->error, record,
			    text_format("it has more than the limit of %d GPUs", MOST_GPUS_A_NODE));
		*PUSH(&reader->partitions_of_kinds) = text_split(partitions, ",");
		map_put(&reader->kinds, strbuf_finish(&likeness), kind);
	}
	strbuf_release(&likeness);
	return kind;
}

/* How many GPUs have shards or MPS shares in use. Slurm has told that in three ways. */
static int64_t
count_shared_gpus(const struct gres *shares, const struct node_kind *kind)
{
	if (shares->indexes != NULL)
		return index_list_count(shares->indexes);
	if (shares->detail != NULL && strchr(shares->detail, '/') != NULL) {
		/* 2/4,0/4,-/4: the last is a GPU that is in use whole. */
		const struct strings devices = text_split(shares->detail, ",");
		int64_t count = 0;

		for (size_t i = 0; i < devices.count; i++)
			count += devices.items[i][0] >= '1' && devices.items[i][0] <= '9';
		return count;
	}
	const int64_t shares_a_gpu = gres_count(&kind->gres, shares->name, NULL) /
	    most_of(1, gres_count(&kind->gres, "gpu", NULL));

	return divide_up(shares->count, most_of(1, shares_a_gpu));
}

static bool
has_key(const struct record *record, const char *key)
{
	FOR_EACH (const struct record_field, field, record)
		if (text_equal(field->key, key))
			return true;
	return false;
}

static struct gres_list
listed_use(struct cluster_reader *reader, const struct record *record, const struct node_kind *kind)
{
	struct gres_list listed = { 0 }, used = { 0 };

	scontrol_keep_fault(
	    &reader->error, record, gres_parse(record_text(record, "GresUsed"), &listed));
	FOR_EACH (const struct gres, gres, &listed) {
		*PUSH(&used) = *gres;
		if (text_list_has("shard,mps", gres->name))
			*PUSH(&used) = (struct gres){ .name = "gpu",
				.type = gres->type,
				.count = count_shared_gpus(gres, kind) };
	}
	return used;
}

/* Without -d there is no GresUsed. AllocTRES tells the same if it counts all ways to take a GPU. */
static bool
tres_tell_use(const struct record *record, const struct node_kind *kind)
{
	const char *tracked = scontrol_text_or_empty(record, "CfgTRES");
	struct strings types = { 0 };
	bool are_types_tracked = true;

	FOR_EACH (const struct gres, gres, &kind->gres) {
		if (text_list_has("shard,mps", gres->name))
			return false;
		if (!text_equal_nocase(gres->name, "gpu") || gres->type == NULL)
			continue;
		strings_add_unique(&types, gres->type);
		are_types_tracked &=
		    strcasestr(tracked, text_format("gres/gpu:%s=", gres->type)) != NULL;
	}
	return has_key(record, "AllocTRES") &&
	    ((types.count > 0 && are_types_tracked) ||
		(types.count <= 1 && strstr(tracked, "gres/gpu=") != NULL));
}

static const struct gres_list *
read_gres_left(struct cluster_reader *reader, const struct record *record, const struct node *node)
{
	const struct node_kind *kind = node->kind;

	if (kind->gres.count == 0)
		return &kind->gres;
	const bool is_listed = has_key(record, "GresUsed");

	if (!is_listed && node->cpus_used != 0 && !tres_tell_use(record, kind))
		return NULL;
	const char *text = scontrol_text_or_empty(record, is_listed ? "GresUsed" : "AllocTRES");
	const char *key = text_format("%s %s", kind->name, text);
	struct gres_list *left = map_get(&reader->gres_left, key);
	struct tres held = { 0 };

	if (left != NULL)
		return left;
	if (!is_listed)
		scontrol_keep_fault(&reader->error, record, tres_parse(text, &held));
	const struct gres_list used =
	    is_listed ? listed_use(reader, record, kind) : gpus_in_tres(&held);

	left = allocate(1, sizeof(*left));
	*left = gres_without(&kind->gres, &used);
	map_put(&reader->gres_left, key, left);
	return left;
}

static const struct node_state *
read_state(struct cluster_reader *reader, const char *text)
{
	struct node_state *state = map_get(&reader->states, text);

	if (state == NULL) {
		state = allocate(1, sizeof(*state));
		*state = node_state_read(text);
		map_put(&reader->states, text_copy(text), state);
	}
	return state;
}

const struct node *
scontrol_add_node(struct cluster_reader *reader, const struct record *record)
{
	if (!record_is(record, "NodeName"))
		return NULL;
	const char *name = text_copy(record->items[0].value), *owner = record_text(record, "Owner");
	struct node_kind *kind = kind_of(reader, record, name);

	if (kind == NULL)
		return NULL;
	struct node node = { .name = name,
		.kind = kind,
		.state = read_state(reader, scontrol_text_or_empty(record, "State")),
		.owner = owner != NULL ? text_copy_bytes(owner, strcspn(owner, "(")) : NULL,
		.label = scontrol_kept_text(record, "MCS_label"),
		.cpus_used = record_number(record, "CPUAlloc", UNSET),
		.memory_used_mb = record_number(record, "AllocMem", UNSET) };

	node.gres_left = read_gres_left(reader, record, &node);
	if (node.state->outage != NULL)
		node.reason = scontrol_kept_text(record, "Reason");
	if (*node.state->text == '\0' || node.cpus_used == UNSET || node.memory_used_mb == UNSET)
		scontrol_keep_fault(
		    &reader->use_error, record, "State, CPUAlloc or AllocMem is missing");
	if (node.gres_left == NULL)
		scontrol_keep_fault(&reader->use_error, record,
		    "GresUsed is missing; add -d: scontrol -d show node");
	kind->count++;
	kind->out_of_service += node.state->outage != NULL;
	strings_add(&kind->hosts, name);
	return memcpy(PUSH(&reader->cluster->nodes), &node, sizeof(node));
}
