/* Reads the accounts that a run of get_balance is about: from Slurm, or from saved output. */
#ifndef GET_BALANCE_GATHER_H
#define GET_BALANCE_GATHER_H

#include "common.h"
#include "core/billing/balance.h"

/* As the user gave them. Each text may be NULL. */
struct balance_query {
	struct strings accounts;
	const char *user, *qos, *partition, *tres;
	bool all, by_user, queued;
};

/* Fills the session's cluster. Returns an error text if Slurm did not answer. */
const char *gather_cluster(struct session *, const struct balance_query *);
/* What the query narrows the balances to. Returns an error text for a name that is not known. */
const char *gather_view(
    const struct session *, const struct balance_query *, struct balance_view *);

#endif
