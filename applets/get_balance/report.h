/* The table of balances, and the notes that go with it. */
#ifndef GET_BALANCE_REPORT_H
#define GET_BALANCE_REPORT_H

#include "common.h"
#include "core/billing/balance.h"

struct balance_report {
	const struct session *session;
	struct table table;
	/* A terminal gets a table for each unit, which saves a wide column. */
	bool by_unit;
	struct balances kept;
	struct arena arena;
	struct strings locks; /* what to say of the first few */
	bool has_more_locks;
	bool any_hidden, any_limit_hidden, any_limited, any_decays,
	    any_unpriced; /* of the rows so far */
};

void report_open(
    struct balance_report *, const struct session *, const struct balance_view *, bool by_user);
/* It keeps nothing in the current arena. */
void report_add(struct balance_report *, const struct balance *);
void report_finish(struct balance_report *);

/* Takes note of a row that is shown in another way, for report_caveats. */
void report_notice(struct balance_report *, const struct balance *);
/* Says on stderr what a reader of the figures should know, and releases the report. */
void report_caveats(struct balance_report *, enum level least);

/* Whether the cluster's half-life applies to the row. */
bool usage_decays(const struct balance *);

#endif
