/* What scontrol shows of the config, partitions, nodes and licences. */
#include "fuzz.h"
#include "slurm/scontrol.h"

static void
take_record(const struct record *record, void *reader)
{
	scontrol_add_node(reader, record);
	scontrol_add_partition(reader, record);
	scontrol_add_license(reader, record);
}

void
fuzz_input(const struct contents *input)
{
	struct cluster cluster;
	struct cluster_reader reader = { .cluster = &cluster };
	struct record_reader records = { .handler = take_record, .context = &reader };

	cluster_init(&cluster);
	lines_of_text(input->bytes, input->length, scontrol_config_line, &reader);
	lines_of_text(input->bytes, input->length, record_reader_line, &records);
	record_reader_finish(&records);
	if (reader.error != NULL)
		return;
	scontrol_finish(&reader);
}
