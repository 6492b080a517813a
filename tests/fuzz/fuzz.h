/* Each NAME_fuzz.c defines fuzz_input, which libFuzzer calls in an arena of its own. */
#ifndef FUZZ_H
#define FUZZ_H

#include "config/config.h"
#include "slurm/sbatch/sbatch.h"

void fuzz_input(const struct contents *);

/* A bundled site, read once. */
struct site {
	struct config config;
	struct cluster cluster;
};
const struct site *fuzz_site(void);

/* A copy with no slash but in "gres/": a list of nodes with a slash is a file to be read. */
const struct contents *fuzz_without_paths(const struct contents *);
/* Reads and prices a job, and requires that the price lies between its bounds. */
void fuzz_price(const struct cluster *, const struct submission *);
/* Prices a few jobs of different shapes in the first partitions, and lists the rates there. */
void fuzz_use_cluster(const struct cluster *);

/* Ends the run, so that libFuzzer keeps the input. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *source);

#endif
