#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "fuzz.h"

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
