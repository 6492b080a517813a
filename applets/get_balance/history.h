/* --history: past spending by month or week, and how long each balance will last. */
#ifndef GET_BALANCE_HISTORY_H
#define GET_BALANCE_HISTORY_H

#include "common.h"
#include "core/billing/spending.h"
#include "get_balance/selection.h"

struct history_request {
	enum period period;
	const char *user; /* show only that one's spending, or NULL */
	bool by_user;
};

/* Exits if sacct does not answer. */
void history_print(
    const struct session *, const struct selection *, const struct history_request *);

#endif
