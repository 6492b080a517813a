#include <string.h>

#include "core/values/hostlist.h"
#include "slurm/cluster/gpu_snapshot.h"
#include "slurm/cluster/scontrol.h"
#include "util/number.h"

/* Far above any real node, and low enough that no sum of them overflows. */
#define MOST_GPUS_A_NODE 65535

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

static const struct gres_list *
read_use(struct snapshot_reader *reader, const struct record *record, const struct node_kind *kind)
{
	const char *text = record_text(record, "GresUsed");
	const char *key = text_format("%s %s", kind->name, text != NULL ? text : "");
	struct gres_list *gpus = map_get(&reader->uses, key), listed = { 0 };

	if (gpus != NULL)
		return gpus;
	gpus = allocate(1, sizeof(*gpus));
	scontrol_keep_fault(&reader->error, record, gres_parse(text, &listed));
	FOR_EACH (const struct gres, gres, &listed)
		if (text_list_has("gpu,shard,mps", gres->name))
			*PUSH(gpus) = (struct gres){ .name = "gpu",
				.type = gres->type,
				.count = text_equal_nocase(gres->name, "gpu")
				    ? gres->count
				    : count_shared_gpus(gres, kind) };
	map_put(&reader->uses, key, gpus);
	return gpus;
}

/* A state is a base and flags, joined by +. Before 21.08, some flags were marks such as *. */
static const char *
find_outage(const char *state, const struct strings *words)
{
	static const char working[] = "IDLE,MIXED,ALLOCATED,COMPLETING,RESERVED,PLANNED";
	static const char halting[] = "DRAIN,FAIL,MAINTENANCE,MAINT,INVALID_REG,REBOOT_ISSUED,"
				      "POWERING_DOWN,BLOCKED,DYNAMIC_FUTURE";
	/* A node that is switched on when a job wants it has no reason to answer until then. */
	const bool asleep =
	    strings_have(words, "POWERED_DOWN") || strings_have(words, "POWERING_UP");

	for (size_t i = 0; i < words->count; i++)
		if (i == 0 ? !text_list_has(working, words->items[i])
			   : text_list_has(halting, words->items[i]))
			return text_lower(words->items[i]);
	if (!asleep && (strings_have(words, "NOT_RESPONDING") || strchr(state, '*') != NULL))
		return "not responding";
	if (strchr(state, '$') != NULL)
		return "maintenance";
	return strchr(state, '%') != NULL ? "powering_down" : NULL;
}

static void
read_state(const struct record *record, const char *state, struct gpu_node *node)
{
	const struct strings words = text_split(state, "+*~#!%$@^-");
	const char *reason = record_text(record, "Reason");
	const char *owner = record_text(record, "Owner");

	node->state = text_lower(state);
	node->marked_reserved = strings_have(&words, "RESERVED");
	node->outage = find_outage(state, &words);
	if (node->outage != NULL && reason != NULL)
		node->outage = text_format("%s: %s", node->outage, reason);
	node->owner = owner != NULL ? text_copy_bytes(owner, strcspn(owner, "(")) : NULL;
	node->label = scontrol_kept_text(record, "MCS_label");
}

static bool
has_key(const struct record *record, const char *key)
{
	FOR_EACH (const struct record_field, field, record)
		if (text_equal(field->key, key))
			return true;
	return false;
}

void
snapshot_add_node(const struct record *record, const struct node_kind *kind, void *context)
{
	struct snapshot_reader *reader = context;
	const int64_t gpus = gres_count(&kind->gres, "gpu", NULL);

	if (gpus == 0)
		return;
	const char *state = record_text(record, "State");
	struct gpu_node node = { .name = text_copy(record->items[0].value),
		.kind = kind,
		.cpus_used = record_number(record, "CPUAlloc", UNSET),
		.memory_used_mb = record_number(record, "AllocMem", UNSET),
		.used = read_use(reader, record, kind) };

	if (state == NULL || node.cpus_used == UNSET || node.memory_used_mb == UNSET) {
		scontrol_keep_fault(
		    &reader->error, record, "State, CPUAlloc or AllocMem is missing");
		return;
	}
	if (gpus > MOST_GPUS_A_NODE) {
		scontrol_keep_fault(&reader->error, record,
		    text_format("it has more than the limit of %d GPUs", MOST_GPUS_A_NODE));
		return;
	}
	read_state(record, state, &node);
	/* Slurm may have nothing to say of a node that has never been up. */
	if (!has_key(record, "GresUsed") && (node.outage == NULL || node.cpus_used > 0))
		scontrol_keep_fault(
		    &reader->error, record, "GresUsed is missing; add -d: scontrol -d show node");
	*PUSH(&reader->snapshot->nodes) = node;
}
