#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/billing/rates.h"
#include "core/estimate/estimate.h"
#include "fuzz.h"

#define PARTITIONS_TRIED 2

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static struct site site;

const struct site *
fuzz_site(void)
{
	return &site;
}

void
fuzz_fail(const char *file, int line, const char *source)
{
	fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, source);
	abort();
}

const struct contents *
fuzz_without_paths(const struct contents *text)
{
	struct contents *copy = allocate(1, sizeof(*copy));

	*copy = (struct contents){ text_copy_bytes(text->bytes, text->length), text->length };
	for (size_t i = 0; i < copy->length; i++)
		if (copy->bytes[i] == '/' && (i < 4 || memcmp(&copy->bytes[i - 4], "gres", 4) != 0))
			copy->bytes[i] = '_';
	return copy;
}

void
fuzz_price(const struct cluster *cluster, const struct submission *submission)
{
	struct findings findings = { 0 };
	struct request request = { 0 };

	if (!sbatch_read(submission, &request, &findings)) {
		REQUIRE(findings_count(&findings, LEVEL_ERROR) > 0);
		return;
	}
	const struct estimate estimate = estimate_job(cluster, &request, &findings);
	const double amount = price_amount(&estimate.price), slack = amount * 1e-9;

	if (!estimate.priced) {
		REQUIRE(findings_count(&findings, LEVEL_ERROR) > 0);
		return;
	}
	/* Written so that an unknown price, which is NAN, passes. */
	REQUIRE(!(amount < 0));
	REQUIRE(!(price_amount(&estimate.least) > amount + slack));
	REQUIRE(!(price_amount(&estimate.most) < amount - slack));
}

void
fuzz_use_cluster(const struct cluster *cluster)
{
	static const char *const jobs[] = { "-t 5", "-N 2 --exclusive",
		"-n 7 -c 3 --mem-per-cpu=3G", "--gpus=3 --cpus-per-gpu=2 -L ansys" };

	for (size_t i = 0; i < cluster->partitions.count && i < PARTITIONS_TRIED; i++) {
		rates_of(cluster, &cluster->partitions.items[i]);
		for (size_t job = 0; job < COUNT_OF(jobs); job++) {
			struct submission submission = { .options = text_split(jobs[job], " ") };

			strings_add(&submission.options,
			    text_format("--partition=%s", cluster->partitions.items[i].name));
			fuzz_price(cluster, &submission);
		}
	}
}

int
LLVMFuzzerInitialize(const int *argc, char ***argv)
{
	struct findings findings = { 0 };

	(void)argc;
	(void)argv;
	REQUIRE(config_load(&site.config, "roar", "/dev/null") == NULL);
	cluster_init(&site.cluster);
	config_apply(&site.config, &site.cluster, &findings);
	return 0;
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	struct arena arena = { 0 }, *outer = arena_enter(&arena);

	fuzz_input(&(struct contents){ text_copy_bytes((const char *)bytes, length), length });
	arena_enter(outer);
	arena_release(&arena);
	return 0;
}
