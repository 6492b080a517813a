#include <inttypes.h>
#include <string.h>

#include "core/values/duration.h"
#include "slurm/cluster/scontrol.h"
#include "util/number.h"

#define MOST_CPUS_A_NODE 65535

void
scontrol_keep_fault(const char **first, const struct record *record, const char *problem)
{
	if (problem != NULL && *first == NULL)
		*first =
		    text_format("%s=%s: %s", record->items[0].key, record->items[0].value, problem);
}

const char *
scontrol_kept_text(const struct record *record, const char *key)
{
	const char *text = record_text(record, key);

	return text != NULL ? text_copy(text) : NULL;
}

static struct access_list
read_access(const struct record *record, const char *allow, const char *deny)
{
	const char *allowed = record_text(record, allow);

	return (struct access_list){ text_split(
					 text_equal_nocase(allowed, "ALL") ? NULL : allowed, ","),
		text_split(record_text(record, deny), ",") };
}

static bool
says_yes(const struct record *record, const char *key)
{
	return text_equal_nocase(record_text(record, key), "YES");
}

void
scontrol_add_partition(struct cluster_reader *reader, const struct record *record)
{
	if (!record_is(record, "PartitionName"))
		return;
	struct partition *partition =
	    cluster_add_partition(reader->cluster, text_copy(record->items[0].value));

	if (says_yes(record, "Default"))
		reader->cluster->default_partition = partition->name;
	if (!text_equal_nocase(record_text(record, "State"), "UP"))
		partition->state = scontrol_kept_text(record, "State");
	partition->hidden = says_yes(record, "Hidden");
	partition->root_only = says_yes(record, "RootOnly");
	partition->needs_reservation = says_yes(record, "ReqResv");
	partition->exclusive =
	    text_equal_nocase(record_text(record, "OverSubscribe"), "EXCLUSIVE") ||
	    text_list_has(record_text(record, "Exclusive"), "NODE") ||
	    text_list_has(record_text(record, "Exclusive"), "TOPO") ||
	    says_yes(record, "ExclusiveTopo");
	partition->allocation_unit =
	    scontrol_allocation_unit(record_text(record, "SelectTypeParameters"));
	partition->accounts = read_access(record, "AllowAccounts", "DenyAccounts");
	partition->qos_access = read_access(record, "AllowQos", "DenyQos");
	partition->groups = read_access(record, "AllowGroups", "DenyGroups");
	partition->qos = scontrol_kept_text(record, "QoS");
	duration_parse_limit(record_text(record, "DefaultTime"), &partition->default_minutes);
	if (!duration_parse_limit(record_text(record, "MaxTime"), &partition->max_minutes))
		scontrol_keep_fault(&reader->error, record, "MaxTime is missing or is no time");
	partition->stated_nodes = record_number(record, "TotalNodes", 0);
	partition->min_nodes = record_number(record, "MinNodes", 0);
	partition->max_nodes = record_number(record, "MaxNodes", UNLIMITED);
	partition->max_cpus_per_node = record_number(record, "MaxCPUsPerNode", UNLIMITED);
	partition->max_cpus_per_socket = record_number(record, "MaxCPUsPerSocket", UNLIMITED);
	scontrol_job_defaults(record_text(record, "JobDefaults"), &partition->defaults);
	FOR_EACH (const struct record_field, field, record)
		scontrol_memory_setting(&partition->defaults, field->key, field->value);
	scontrol_keep_fault(&reader->error, record,
	    weights_parse(record_text(record, "TRESBillingWeights"), &partition->tariff.weights));
}

void
scontrol_add_license(struct cluster_reader *reader, const struct record *record)
{
	if (record_is(record, "LicenseName"))
		tres_add(&reader->cluster->licenses, text_copy(record->items[0].value),
		    (double)record_number(record, "Total", 0));
}

static const char *
text_or_empty(const struct record *record, const char *key)
{
	const char *text = record_text(record, key);

	return text != NULL ? text : "";
}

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

/* A node that is powered down starts on demand. */
static bool
is_out_of_service(const char *state)
{
	return text_after(state, "DOWN") != NULL || strstr(state, "DRAIN") != NULL ||
	    strstr(state, "FAIL") != NULL;
}

const struct node_kind *
scontrol_add_node(struct cluster_reader *reader, const struct record *record)
{
	if (!record_is(record, "NodeName"))
		return NULL;
	const struct node_kind node = read_hardware(record);
	const char *name = text_copy(record->items[0].value), *gres = text_or_empty(record, "Gres");
	const char *features = text_or_empty(record, "AvailableFeatures");
	const char *partitions = text_or_empty(record, "Partitions");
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
		*PUSH(&reader->partitions_of_kinds) = text_split(partitions, ",");
		map_put(&reader->kinds, strbuf_finish(&likeness), kind);
	}
	strbuf_release(&likeness);
	kind->count++;
	kind->out_of_service += is_out_of_service(text_or_empty(record, "State"));
	strings_add(&kind->hosts, name);
	return kind;
}

void
scontrol_finish(struct cluster_reader *reader)
{
	struct cluster *cluster = reader->cluster;
	const bool partitions_were_read = cluster->partitions.count > 0;

	for (size_t i = 0; i < reader->partitions_of_kinds.count; i++) {
		const struct strings *names = &reader->partitions_of_kinds.items[i];

		for (size_t j = 0; j < names->count; j++) {
			struct partition *partition =
			    cluster_find_partition(cluster, names->items[j]);

			if (partition == NULL && !partitions_were_read)
				partition = cluster_add_partition(cluster, names->items[j]);
			if (partition != NULL)
				*PUSH(&partition->kinds) = cluster->kinds.items[i];
		}
	}
	FOR_EACH (struct partition, partition, &cluster->partitions) {
		partition->tariff.combine = cluster->combine;
		partition->slurm_tariff = partition->tariff;
	}
}
