/* A config file: read, checked, made into a cluster, dumped and priced with. */
#include <sys/mman.h>
#include <unistd.h>

#include "config/describe.h"
#include "core/billing/rates.h"
#include "fuzz.h"

void
fuzz_input(const struct contents *input)
{
	const int file = memfd_create("config", 0);
	struct config config;
	struct cluster cluster;
	struct findings findings = { 0 };

	REQUIRE(write(file, input->bytes, input->length) == (ssize_t)input->length);
	const char *error = config_load(&config, NULL, text_format("/proc/self/fd/%d", file));

	close(file);
	if (error != NULL)
		return;
	cluster_init(&cluster);
	config_apply(&config, &cluster, &findings);
	config_review(&config, &cluster, &findings);
	FOR_EACH (const struct partition, partition, &cluster.partitions)
		rates_terms(&cluster, partition, &config.units);
	const struct description description = config_describe(&config, &cluster);

	description_format(&description);
	fuzz_use_cluster(&cluster);
}
