/* Which funds Slurm holds a job against, and whether they can pay for it. */
#ifndef CORE_BILLING_BUDGET_H
#define CORE_BILLING_BUDGET_H

#include "core/cluster/account.h"

/* A limit that Slurm enforces. It is on either an association or a QOS. */
struct budget {
	const struct fund *fund;
	const struct association *association;
	const struct qos *qos;
	/* The fund's; where those are hidden, the part of them that can be seen. */
	double used, held;
};

struct budgets {
	VECTOR(struct budget);
	bool incomplete; /* an account further up is not known, and may have a limit too */
};

/* NULL if there is none for that resource. */
const struct fund *funds_find(const struct funds *, const char *tres);
bool funds_are_limited(const struct funds *);

/* For each resource, the first QOS that limits it; else each association that does. */
struct budgets budgets_of(const struct accounts *, const struct job_account *);
/* The one with the least left of that resource, or NULL. */
const struct budget *budgets_tightest(const struct budgets *, const char *tres);
/* Negative for an overdraft. If the usage is hidden, this is the most that there can be. */
double budget_available(const struct budget *);
bool budget_is_hidden(const struct budget *);
/* The name of its account, user or QOS; and which of those it is: "account", "user" or "qos". */
const char *budget_holder(const struct budget *);
const char *budget_holder_type(const struct budget *);

/* One component of a job. */
struct claim {
	struct job_account charged_to;
	struct tres counted, requested; /* as in a job_part */
	int64_t minutes;                /* may be UNLIMITED */
};

struct claims {
	VECTOR(struct claim);
};

/* From best to worst. */
enum outcome {
	OUTCOME_PAID,
	OUTCOME_OVERDRAWS, /* it starts, and at its full time ends below zero */
	OUTCOME_KILLED,    /* it starts, and is ended when the limit is reached */
	OUTCOME_HELD,
	OUTCOME_REFUSED, /* by sbatch */
};

struct verdict {
	enum outcome outcome;
	bool is_limited; /* the job draws on some budget; the rest holds only then */
	bool uncertain;  /* something is hidden, so the outcome may be worse */

	struct budget budget; /* the one that decides */
	double needed, room;  /* of it: what the job takes, and what Slurm lets it have */
	/* The longest time limit that fares better than a held job, and that is paid in full. */
	int64_t longest_started, longest_paid;
	int64_t copies_paid; /* how many such jobs start and are paid in full; may be UNLIMITED */
};

/* The components of a heterogeneous job start together, so their claims add up. */
struct verdict budget_check(const struct accounts *, const struct claims *);

#endif
