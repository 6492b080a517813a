/* Each NAME_fuzz.c defines fuzz_input, which libFuzzer calls in an arena of its own. */
#ifndef FUZZ_H
#define FUZZ_H

#include "core/config.h"
#include "util/file.h"

void fuzz_input(const struct contents *);

/* A bundled site, read once. */
struct site {
	struct config config;
	struct cluster cluster;
};
const struct site *fuzz_site(void);

/* Ends the run, so that libFuzzer keeps the input. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *source);

#endif
