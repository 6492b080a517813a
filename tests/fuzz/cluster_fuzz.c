/* What scontrol shows of the config, partitions, nodes, licences and reservations. */
#include "fuzz.h"
#include "slurm/cluster/gpu_snapshot.h"
#include "slurm/cluster/reservation.h"
#include "slurm/cluster/scontrol.h"

struct readers {
	struct cluster_reader cluster;
	struct snapshot_reader snapshot;
	struct reservation_reader reservations;
};

static void
take_record(const struct record *record, void *context)
{
	struct readers *readers = context;
	const struct node_kind *kind = scontrol_add_node(&readers->cluster, record);

	if (kind != NULL)
		snapshot_add_node(record, kind, &readers->snapshot);
	scontrol_add_partition(&readers->cluster, record);
	scontrol_add_license(&readers->cluster, record);
	reservation_add(record, &readers->reservations);
}

static void
count_gpus(const struct cluster *cluster, const struct gpu_snapshot *snapshot)
{
	const struct gpu_census census = gpu_count(cluster, snapshot);

	for (size_t i = 0; i < census.count; i++) {
		const struct gpu_counts *counts = &census.items[i]->counts;

		REQUIRE(counts->used >= 0 && counts->unavailable >= 0 && counts->stranded >= 0 &&
		    counts->free >= 0);
		REQUIRE(counts->total ==
		    counts->used + counts->unavailable + counts->stranded + counts->free);
	}
}

void
fuzz_input(const struct contents *input)
{
	struct cluster cluster;
	struct gpu_snapshot snapshot = { .now = 1000 };
	struct readers readers = { .cluster.cluster = &cluster, .snapshot.snapshot = &snapshot };
	struct record_reader records = { .handler = take_record, .context = &readers };

	cluster_init(&cluster);
	lines_of_text(input->bytes, input->length, scontrol_config_line, &readers.cluster);
	lines_of_text(input->bytes, input->length, record_reader_line, &records);
	record_reader_finish(&records);
	if (readers.cluster.error != NULL || readers.snapshot.error != NULL ||
	    readers.reservations.error != NULL)
		return;
	cluster.source = FROM_SLURM;
	scontrol_finish(&readers.cluster);
	snapshot.reservations = readers.reservations.reservations;
	count_gpus(&cluster, &snapshot);
	fuzz_use_cluster(&cluster);
}
