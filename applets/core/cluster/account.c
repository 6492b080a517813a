#include <string.h>

#include "core/cluster/account.h"
#include "util/number.h"

const struct limits no_limits = { .max_minutes = UNSET,
	.group_minutes = UNSET,
	.max_running_jobs = UNSET,
	.account_running_jobs = UNSET,
	.group_running_jobs = UNSET,
	.max_submitted_jobs = UNSET,
	.account_submitted_jobs = UNSET,
	.group_submitted_jobs = UNSET };

void
accounts_forget(struct accounts *accounts)
{
	accounts->associations.count = 0;
	accounts->qos.count = 0;
	accounts->by_account = (struct map){ 0 };
	accounts->default_account = NULL;
}

struct qos *
accounts_add_qos(struct accounts *accounts, const char *name)
{
	struct qos *qos = PUSH(&accounts->qos);

	*qos =
	    (struct qos){ .name = name, .rule.factor = 1, .usage_factor = 1, .limits = no_limits };
	return qos;
}

struct qos *
accounts_find_qos(const struct accounts *accounts, const char *name)
{
	FOR_EACH (struct qos, qos, &accounts->qos)
		if (text_equal_nocase(qos->name, name))
			return qos;
	return NULL;
}

struct strings
accounts_qos_names(const struct accounts *accounts)
{
	struct strings names = { 0 };

	FOR_EACH (const struct qos, qos, &accounts->qos)
		strings_add(&names, qos->name);
	return names;
}

bool
qos_has_flag(const struct qos *qos, const char *flag)
{
	return qos != NULL && strings_have(&qos->flags, flag);
}

double
qos_judged_minutes(const struct qos *qos, double minutes)
{
	if (!qos_has_flag(qos, "UsageFactorSafe") || isnan(qos->usage_factor))
		return minutes;
	return qos->usage_factor == 0 ? 0 : floor(minutes * qos->usage_factor);
}

struct qos_order
qos_in_order(const struct qos *of_job, const struct qos *of_partition)
{
	const bool job_first = of_partition == NULL || qos_has_flag(of_job, "OverPartQOS");

	return (struct qos_order){ { job_first ? of_job : of_partition,
				       job_first ? of_partition : of_job },
		(size_t)(of_job != NULL) + (of_partition != NULL) };
}

/* Slurm's own names are in lower case already, and 100,000 of them need no copies. */
static const char *
key_for(const char *account)
{
	return strpbrk(account, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != NULL ? text_lower(account)
								      : account;
}

struct association *
accounts_add_association(
    struct accounts *accounts, const char *account, const char *user, const char *partition)
{
	struct association *association = allocate(1, sizeof(*association));

	*association = (struct association){
		.account = account, .user = user, .partition = partition, .limits = &no_limits
	};
	*PUSH(&accounts->associations) = association;
	if (user == NULL)
		map_put(&accounts->by_account, key_for(account), association);
	return association;
}

struct limits *
association_own_limits(struct association *association)
{
	struct limits *own = allocate(1, sizeof(*own));

	*own = *association->limits;
	association->limits = own;
	return own;
}

struct association *
accounts_find_account(const struct accounts *accounts, const char *account)
{
	return account == NULL ? NULL : map_get(&accounts->by_account, key_for(account));
}

const struct association *
accounts_find_association(
    const struct accounts *accounts, const char *account, const char *partition)
{
	const struct association *general = NULL;

	for (size_t i = 0; i < accounts->associations.count; i++) {
		const struct association *association = accounts->associations.items[i];

		if (!text_equal_nocase(association->user, accounts->user) ||
		    !text_equal_nocase(association->account, account))
			continue;
		if (association->partition == NULL)
			general = association;
		else if (text_equal_nocase(association->partition, partition))
			return association;
	}
	return general;
}

const struct association *
association_parent(const struct accounts *accounts, const struct association *association)
{
	return accounts_find_account(
	    accounts, association->user != NULL ? association->account : association->parent);
}

struct strings
account_lineage(const struct accounts *accounts, const char *account)
{
	struct strings names = { 0 };

	if (account != NULL)
		strings_add(&names, account);
	FOR_EACH_ABOVE (at, accounts, accounts_find_account(accounts, account))
		if (at.association->parent != NULL)
			strings_add(&names, at.association->parent);
	return names;
}

bool
account_is_within(const struct accounts *accounts, const char *account, const char *other)
{
	FOR_EACH_ABOVE (at, accounts, accounts_find_account(accounts, account))
		if (text_equal_nocase(at.association->parent, other))
			return true;
	return text_equal_nocase(account, other);
}

struct strings
accounts_of_user(const struct accounts *accounts)
{
	struct strings names = { 0 };
	struct map seen = { 0 };

	for (size_t i = 0; i < accounts->associations.count; i++) {
		struct association *association = accounts->associations.items[i];

		if (text_equal_nocase(association->user, accounts->user) &&
		    map_get(&seen, association->account) == NULL) {
			map_put(&seen, association->account, association);
			strings_add(&names, association->account);
		}
	}
	return names;
}

const char *
association_default_qos(const struct accounts *accounts, const struct association *association)
{
	if (association != NULL && association->default_qos != NULL)
		return association->default_qos;
	if (accounts->default_qos != NULL)
		return accounts->default_qos;
	if (association != NULL && association->qos.count == 1)
		return association->qos.items[0];
	if (accounts->database_error != NULL || accounts_find_qos(accounts, "normal") == NULL)
		return NULL;
	return "normal";
}
