#include "core/cluster/access.h"

/* The default first. One NULL, which stands for any account, if the user's are not known. */
static struct strings
accounts_to_try(const struct accounts *accounts)
{
	const struct strings own = accounts_of_user(accounts);
	struct strings names = { 0 };

	if (accounts->default_account != NULL || own.count == 0)
		strings_add(&names, accounts->default_account);
	for (size_t i = 0; i < own.count; i++)
		if (!text_equal_nocase(own.items[i], accounts->default_account))
			strings_add(&names, own.items[i]);
	return names;
}

static const char *
unless_default(const struct accounts *accounts, const char *account)
{
	return text_equal_nocase(account, accounts->default_account) ? NULL : account;
}

static struct access
access_of_account(
    const struct cluster *cluster, const struct partition *partition, const char *account)
{
	const struct accounts *accounts = &cluster->accounts;
	const struct association *association =
	    accounts_find_association(accounts, account, partition->name);
	struct access access = { .account = unless_default(accounts, account),
		.refusal = partition_refusal(
		    cluster, partition, account, association_default_qos(accounts, association)) };

	if (association == NULL) {
		if (accounts->enforce_associations && accounts_of_user(accounts).count > 0)
			access.refusal = text_format(
			    "none of your accounts holds in partition %s", partition->name);
		return access;
	}
	for (size_t i = 0; access.refusal != NULL && i < association->qos.count; i++)
		if (partition_refusal(cluster, partition, account, association->qos.items[i]) ==
		    NULL)
			return (struct access){ access.account, association->qos.items[i], NULL };
	return access;
}

struct access
partition_access(const struct cluster *cluster, const struct partition *partition)
{
	const struct strings accounts = accounts_to_try(&cluster->accounts);
	struct partition as_if_up = *partition;
	struct access refused = { 0 };

	as_if_up.state = NULL;
	for (size_t i = 0; i < accounts.count; i++) {
		const struct access access =
		    access_of_account(cluster, &as_if_up, accounts.items[i]);

		if (access.refusal == NULL)
			return access;
		if (i == 0)
			refused.refusal = access.refusal;
	}
	return refused;
}

struct access
reservation_access(const struct cluster *cluster, const struct reservation *reservation)
{
	const struct accounts *accounts = &cluster->accounts;
	const struct strings names = accounts_to_try(accounts);

	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i];
		const struct association *own = accounts_find_association(accounts, name, NULL);
		struct access access = { .account = unless_default(accounts, name) };

		if (reservation_refusal(cluster, reservation, name,
			association_default_qos(accounts, own), NULL) == NULL)
			return access;
		for (size_t j = 0; own != NULL && j < own->qos.count; j++)
			if (reservation_refusal(cluster, reservation, name,
				access.qos = own->qos.items[j], NULL) == NULL)
				return access;
	}
	return (struct access){ .refusal = text_format("reserved for %s", reservation->name) };
}
