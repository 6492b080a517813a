/* Who may charge what: associations, QOS, their limits and their funds. */
#ifndef CORE_CLUSTER_ACCOUNT_H
#define CORE_CLUSTER_ACCOUNT_H

#include "core/values/tariff.h"
#include "util/map.h"

/* Numbers are UNSET, and lists lack a resource, where there is no limit. limits.h has their rules.
 */
struct limits {
	int64_t max_minutes, group_minutes;
	int64_t max_running_jobs, account_running_jobs,
	    group_running_jobs; /* the first is a user's */
	int64_t max_submitted_jobs, account_submitted_jobs, group_submitted_jobs;
	struct tres per_job, per_node, minutes_per_job, least_per_job;
	struct tres per_user, per_account, group;
	struct tres user_running_minutes, account_running_minutes, group_running_minutes;
};

/* What some jobs count against limits now. */
struct use {
	int64_t running_jobs, submitted_jobs;
	double wall_minutes; /* spent since usage was last reset */
	struct tres tres, running_minutes;
};

/* GrpTRESMins of one resource, in minutes of it. */
struct fund {
	const char *tres;
	double limit;      /* INFINITY for none */
	double used, held; /* held is what running jobs still have coming; NAN if hidden */
};

struct funds {
	VECTOR(struct fund);
};

struct qos {
	const char *name;
	int64_t id;              /* Slurm's; 0 if it is not known */
	struct charge_rule rule; /* what the site charges; an unread factor is NAN */
	double usage_factor;     /* Slurm's own, whatever the config says */
	double limit_factor;     /* scales the associations' limits on resources; 0 if not set */
	struct strings flags;    /* DenyOnLimit, OverPartQOS, PartitionTimeLimit, ... */
	struct limits limits;
	const struct use *use; /* NULL for none, here and in an association */
	struct map use_by_uid, use_by_account;
	bool member_limits_known; /* the controller told those on each user and account */
	struct funds funds;
};

struct association {
	const char *account;
	const char *user;      /* NULL in the account's own */
	const char *uid;       /* that user's, or NULL */
	const char *partition; /* NULL unless it holds in one partition only */
	const char *parent;    /* in an account's own, the account above it; else NULL */
	bool is_default;
	bool usage_hidden;  /* the controller did not show it: only its limits are known */
	struct strings qos; /* those it may use; empty if that could not be read */
	const char *default_qos;
	const struct limits *limits; /* many share theirs, since most have none or inherit them */
	const struct use *use;
	struct funds funds;
};

/* Whom a job is charged to. Any may be NULL. */
struct job_account {
	const struct association *association;
	const struct qos *qos, *partition_qos;
};

struct accounts {
	const char *user; /* whose jobs are in question; NULL in a site file */
	const char *default_account, *default_qos;
	struct {
		VECTOR(struct association *);
	} associations;
	struct map by_account; /* the accounts' own associations, by lower-case name */
	struct {
		VECTOR(struct qos);
	} qos;

	bool stored; /* the cluster has an accounting database */
	bool enforce_associations, enforce_limits, enforce_qos, enforce_safe;
	bool usage_private;
	int64_t half_life_minutes; /* 0 if usage does not decay */
	const char *reset_period;  /* as in PriorityUsageResetPeriod, or NULL */

	/* Factors, flags and lists of QOS are some minutes old: ask again before refusing a job. */
	bool cached;
	/* Why something is missing, or NULL: usage and limits; QOS factors, flags and lists. */
	const char *usage_error, *database_error;
};

extern const struct limits no_limits;

/* Drops every association and QOS, and keeps the settings. */
void accounts_forget(struct accounts *);

struct qos *accounts_add_qos(struct accounts *, const char *name);
struct qos *accounts_find_qos(const struct accounts *, const char *name);
struct strings accounts_qos_names(const struct accounts *);
bool qos_has_flag(const struct qos *, const char *flag);
/* The time that Slurm holds against limits: under UsageFactorSafe, scaled. The QOS may be NULL. */
double qos_judged_minutes(const struct qos *, double minutes);

struct qos_order {
	const struct qos *items[2];
	size_t count;
};

/* A job's QOS and its partition's, the stronger first. Either may be NULL, and is left out. */
struct qos_order qos_in_order(const struct qos *of_job, const struct qos *of_partition);

struct association *accounts_add_association(
    struct accounts *, const char *account, const char *user, const char *partition);
/* Gives it a copy of its limits that no other shares, to be changed. */
struct limits *association_own_limits(struct association *);
/* The account's own association, or NULL. */
struct association *accounts_find_account(const struct accounts *, const char *account);
/* The one that the user's job would run under: for that partition if there is one. Or NULL. */
const struct association *accounts_find_association(
    const struct accounts *, const char *account, const char *partition);
/* A user's account, or an account's parent. NULL at the top, or if it is hidden. */
const struct association *association_parent(const struct accounts *, const struct association *);
/* The account's name and those above it. The account may be NULL. */
struct strings account_lineage(const struct accounts *, const char *account);
/* Whether it is that other account, or lies below it. */
bool account_is_within(const struct accounts *, const char *account, const char *other);
/* The accounts that the user may charge. */
struct strings accounts_of_user(const struct accounts *);
/* The QOS of a job that names none, or NULL if that is not known. The association may be NULL. */
const char *association_default_qos(const struct accounts *, const struct association *);

/* No tree of accounts is deeper, so a loop in bad input ends here. */
#define ACCOUNT_DEPTH_LIMIT 100

/* The one walk up the tree: the association, which may be NULL, and each one above it. */
#define FOR_EACH_ABOVE(at, accounts, first) \
	for ( \
	    struct { \
		    const struct association *association; \
		    int depth; \
	    } at = { (first), 0 }; \
	    at.association != NULL && at.depth < ACCOUNT_DEPTH_LIMIT; \
	    at.association = association_parent(accounts, at.association), at.depth++)

#endif
