/*
 * What an account has left: a row for each limited resource, and for each QOS with funds. A row is
 * what one kind of job meets. GrpWall is spent like GrpTRESMins, and so is the resource WALL_POOL.
 */
#ifndef CORE_BILLING_BALANCE_H
#define CORE_BILLING_BALANCE_H

#include "core/billing/backlog.h"
#include "core/billing/unit.h"
#include "core/cluster/limits.h"

/* Amounts are minutes of the resource: NAN if they are hidden, INFINITY where there is no limit. */
struct balance {
	const char *account, *tres;
	const char *user, *qos, *partition; /* each NULL unless the row holds only for that one */
	/* The account's own, unless the limit that binds is a user's or a QOS's. */
	double limit, used, reserved;
	double available;    /* under every limit that Slurm enforces */
	bool exact;          /* else something is hidden, and there may be less available */
	struct budget bound; /* its fund is NULL if no limit is known */
	struct limit lock;   /* one that lets no job in, so that nothing is available; or no rule */

	/* What waiting jobs will add to `used`, and then be left of `available`. NAN unless asked.
	 */
	double queued, queued_jobs, after_queued;
	bool queued_exact; /* else some of them are hidden or have no price, and it is more */
};

struct balances {
	VECTOR(struct balance);
};

/* A QOS that has funds and is the QOS of a partition. */
struct partition_fund {
	const struct partition *partition;
	const struct qos *qos;
};

struct balance_view {
	const struct cluster *cluster;
	/* Each narrows the rows to what a job that names it would draw on; or NULL. */
	const struct qos *qos;
	const struct partition *partition;
	const char *tres;
	const struct backlog *backlog; /* NULL unless waiting jobs count */
	struct {
		VECTOR(struct partition_fund);
	} partition_funds;
};

struct balance_view balance_view_of(const struct cluster *);
bool qos_has_funds(const struct qos *);

/* Adds the rows of an account as jobs of that association meet it, each only once. */
void balances_add(struct balances *, const struct balance_view *, const struct association *);
/* Adds those of a user's association, with that user's own limit and usage. */
void balances_add_member(
    struct balances *, const struct balance_view *, const struct association *);
/* Adds those of a QOS, for when it is not known who may use it. They have no account. */
void balances_add_qos(struct balances *, const struct balance_view *, const struct qos *);

/* The part that is used or reserved of what there was to spend, from 0 to 1; or NAN. */
double balance_spent_fraction(const struct balance *);

#endif
