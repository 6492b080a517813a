/*
 * Bytes that are written once and read back later, in little memory. Past a few megabytes they go
 * to a temporary file that has no name. Whatever the file does not take stays in memory.
 */
#ifndef UTIL_SPOOL_H
#define UTIL_SPOOL_H

#include <stdbool.h>
#include <stdint.h>

#include "util/strbuf.h"

/* It starts zeroed. The writer adds to `tail`, and calls spool_settle between records. */
struct spool {
	struct strbuf tail;
	int file; /* 0 until there is one */
	size_t blocks;
	bool file_failed;
};

typedef void spool_reader(void *context, const char *records, size_t length);

void spool_settle(struct spool *);
/* Gives all that was written, in order and in whole records. Exits if the file cannot be read. */
void spool_read(const struct spool *, spool_reader *, void *context);
void spool_release(struct spool *);

#endif
