/* Reads `scontrol show assoc_mgr`, with or without -o: the limits and usage that Slurm enforces. */
#ifndef SLURM_CLUSTER_ASSOC_MGR_H
#define SLURM_CLUSTER_ASSOC_MGR_H

#include "core/cluster/account.h"
#include "slurm/client/record.h"

struct member_uses {
	struct map by_uid, by_account;
};

/*
 * It starts zeroed but for `accounts`. Of the funds with no limit, an association keeps only
 * billing, cpu and those that the one above it has, so that 100,000 of them stay small.
 */
struct assoc_mgr_reader {
	struct accounts *accounts;
	const char *kept_tres; /* one more to keep, with or without its "gres/"; or NULL */
	struct record_reader records;
	struct map tres_names;            /* one copy of each */
	struct member_uses member_uses;   /* of the QOS that is being read */
	const struct limits *last_limits; /* of an association */
	struct strbuf scratch;
	bool recognised;   /* some line was of this kind of output */
	const char *error; /* the first thing that could not be understood */
};

/* A line_handler, whose context is an assoc_mgr_reader. */
void assoc_mgr_line(char *line, size_t length, void *reader);
/* Releases the reader. Returns an error text if the output was not understood. */
const char *assoc_mgr_finish(struct assoc_mgr_reader *);

#endif
