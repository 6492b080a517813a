/* What scontrol shows of the config, partitions, nodes, licences and reservations. */
#include "core/gpu/gpu_count.h"
#include "fuzz.h"
#include "slurm/cluster/reservation.h"
#include "slurm/cluster/scontrol.h"

struct readers {
	struct cluster_reader cluster;
	struct reservation_reader reservations;
};

static void
take_record(const struct record *record, void *context)
{
	struct readers *readers = context;

	scontrol_add_node(&readers->cluster, record);
	scontrol_add_partition(&readers->cluster, record);
	scontrol_add_license(&readers->cluster, record);
	reservation_add(record, &readers->reservations);
}

static void
count_gpus(const struct cluster *cluster)
{
	const struct gpu_census census = gpu_count(cluster, &(struct strings){ 0 }, 1000);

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
	struct readers readers = { .cluster.cluster = &cluster };
	struct record_reader records = { .handler = take_record, .context = &readers };

	cluster_init(&cluster);
	lines_of_text(input->bytes, input->length, scontrol_config_line, &readers.cluster);
	lines_of_text(input->bytes, input->length, record_reader_line, &records);
	record_reader_finish(&records);
	if (readers.cluster.error != NULL || readers.cluster.use_error != NULL ||
	    readers.reservations.error != NULL)
		return;
	cluster.source = FROM_SLURM;
	scontrol_finish(&readers.cluster);
	cluster.reservations = &readers.reservations.reservations;
	count_gpus(&cluster);
	fuzz_use_cluster(&cluster);
}
