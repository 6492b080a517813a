#include <string.h>

#include "core/billing/price.h"
#include "core/values/duration.h"
#include "slurm/cluster/scontrol.h"
#include "util/number.h"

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

const char *
scontrol_text_or_empty(const struct record *record, const char *key)
{
	const char *text = record_text(record, key);

	return text != NULL ? text : "";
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
	const char *sharing = scontrol_text_or_empty(record, "OverSubscribe");
	struct tres total = { 0 };

	if (says_yes(record, "Default"))
		reader->cluster->default_partition = partition->name;
	if (!text_equal_nocase(record_text(record, "State"), "UP"))
		partition->state = scontrol_kept_text(record, "State");
	partition->alternate = scontrol_kept_text(record, "Alternate");
	partition->submit_hosts = text_equal_nocase(record_text(record, "AllocNodes"), "ALL")
	    ? NULL
	    : scontrol_kept_text(record, "AllocNodes");
	partition->priority_tier = record_number(record, "PriorityTier", 0);
	partition->shares_cpus =
	    text_after(sharing, "FORCE") != NULL && !text_equal(sharing, "FORCE:1");
	partition->hidden = says_yes(record, "Hidden");
	partition->root_only = says_yes(record, "RootOnly");
	partition->needs_reservation = says_yes(record, "ReqResv");
	partition->exclusive = text_equal_nocase(sharing, "EXCLUSIVE") ||
	    text_list_has(record_text(record, "Exclusive"), "NODE") ||
	    text_list_has(record_text(record, "Exclusive"), "TOPO");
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
	    weights_parse_slurm(
		record_text(record, "TRESBillingWeights"), &partition->tariff.weights));
	if (tres_parse(record_text(record, "TRES"), &total) == NULL)
		combine_weigh(reader->misfits, &partition->tariff.weights, &total);
}

void
scontrol_add_license(struct cluster_reader *reader, const struct record *record)
{
	if (!record_is(record, "LicenseName"))
		return;
	const char *name = text_copy(record->items[0].value);
	const int64_t total = record_number(record, "Total", 0);

	tres_add(&reader->cluster->licenses, name, (double)total);
	tres_add(
	    &reader->cluster->free_licenses, name, (double)record_number(record, "Free", total));
}

void
scontrol_finish(struct cluster_reader *reader)
{
	struct cluster *cluster = reader->cluster;
	const bool partitions_were_read = cluster->partitions.count > 0;

	if (reader->use_error != NULL)
		cluster->use_error =
		    text_format("scontrol: cannot understand %s", reader->use_error);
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
	for (enum combine combine = 0; reader->hides_combine && combine < COMBINE_COUNT; combine++)
		if (reader->misfits[combine] < reader->misfits[cluster->combine])
			cluster->combine = combine;
	FOR_EACH (struct partition, partition, &cluster->partitions) {
		partition->tariff.combine = cluster->combine;
		partition->slurm_tariff = partition->tariff;
	}
}
