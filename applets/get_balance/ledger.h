/* The jobs that some accounts have paid for in a period: what statements and --history add up. */
#ifndef GET_BALANCE_LEDGER_H
#define GET_BALANCE_LEDGER_H

#include "common.h"
#include "core/billing/spending.h"
#include "core/usage/run.h"

struct ledger_entry {
	const struct run *run;
	const struct qos *qos; /* NULL if it no longer exists */
	struct stretch
	    billed; /* the part within the period; 0 seconds long for the shortest jobs */
};

struct ledger_query {
	struct strings accounts;      /* those below them are included */
	const char *user, *partition; /* NULL for all */
	struct stretch period;
	bool names; /* whether the jobs' names are needed */
	/* What it allocates is gone after the call, as is the entry. */
	void (*on_entry)(const struct ledger_entry *, void *context);
	void *context;
};

/* Exits if sacct does not answer. */
void ledger_read(const struct session *, const struct ledger_query *);
/* Whether the job was charged to that QOS, as its own or as its partition's. */
bool ledger_draws_on(const struct cluster *, const struct ledger_entry *, const struct qos *);
/* Says on stderr if other people's jobs may be hidden. */
void ledger_warn_if_partial(const struct session *);

#endif
