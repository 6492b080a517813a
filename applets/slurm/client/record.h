/* The Key=Value records that scontrol prints, on one line (-o) or on several. */
#ifndef SLURM_CLIENT_RECORD_H
#define SLURM_CLIENT_RECORD_H

#include <stdbool.h>
#include <stdint.h>

#include "util/arena.h"
#include "util/strbuf.h"

struct record_field {
	const char *key, *value;
	size_t key_length;
};

struct record {
	struct record_field *items;
	size_t count;
};

/* Whether the record begins with that key: NodeName, PartitionName, JobId. */
bool record_is(const struct record *, const char *key);
/* The first value of the key. NULL if it is missing, empty, "(null)" or "N/A". */
const char *record_text(const struct record *, const char *key);
/* A whole number; UNLIMITED for that word; `otherwise` for anything else. */
int64_t record_number(const struct record *, const char *key, int64_t otherwise);

/* The record's texts are gone after the call: copy what is to be kept. */
typedef void record_handler(const struct record *, void *context);

struct record_reader {
	record_handler *handler;
	void *context;
	struct strbuf pending;
	struct record record;
	size_t capacity;
};

/* A line_handler, whose context is a record_reader. */
void record_reader_line(char *line, size_t length, void *reader);
/* For output whose records begin at known keys: goes on with the record, however it is indented. */
void record_reader_continue(struct record_reader *, const char *line);
/* Hands on the last record, and releases the reader. */
void record_reader_finish(struct record_reader *);

#endif
