#include "core/cluster/reservation.h"
#include "core/values/hostlist.h"
#include "util/number.h"

const struct reservation *
cluster_find_reservation(const struct cluster *cluster, const char *name)
{
	for (size_t i = 0; cluster->reservations != NULL && i < cluster->reservations->count; i++)
		if (text_equal(cluster->reservations->items[i].name, name))
			return &cluster->reservations->items[i];
	return NULL;
}

static bool
is_empty(const struct access_list *list)
{
	return list->allowed.count == 0 && list->denied.count == 0;
}

static bool
admits_any(const struct access_list *list, const struct strings *names)
{
	bool allowed = list->allowed.count == 0;

	for (size_t i = 0; i < names->count; i++) {
		if (strings_have(&list->denied, names->items[i]))
			return false;
		allowed |= strings_have(&list->allowed, names->items[i]);
	}
	return allowed;
}

static bool
admits(const struct access_list *list, const char *name)
{
	return admits_any(list, &(struct strings){ .items = &name, .count = name != NULL });
}

const char *
reservation_refusal(const struct cluster *cluster, const struct reservation *reservation,
    const char *account, const char *qos, const char *partition)
{
	const struct strings lineage = account_lineage(&cluster->accounts, account);
	const char *name = reservation->name;

	if (reservation->floating)
		return text_format("reservation %s has a floating start, and takes no job", name);
	if (cluster->user_is_root && has_quirk(cluster->version, QUIRK_RESERVATIONS_ADMIT_ROOT))
		return NULL;
	if (!admits(&reservation->users, cluster->accounts.user) ||
	    !admits_any(&reservation->groups, &cluster->user_groups) ||
	    (is_empty(&reservation->users) && is_empty(&reservation->groups) &&
		is_empty(&reservation->accounts) && is_empty(&reservation->qos) &&
		is_empty(&reservation->partitions)))
		return text_format("reservation %s is not for you", name);
	if (!admits_any(&reservation->accounts, &lineage))
		return text_format("reservation %s is not for account %s", name,
		    account != NULL ? account : "(none)");
	if (qos != NULL && !admits(&reservation->qos, qos))
		return text_format("reservation %s is not for QOS %s", name, qos);
	if (partition != NULL && !admits(&reservation->partitions, partition))
		return text_format("reservation %s is not for partition %s", name, partition);
	return NULL;
}

bool
reservation_is_within(const struct reservation *reservation, int64_t now, int64_t seconds)
{
	return reservation->end > now && reservation->start < saturating_add(now, seconds);
}

int64_t
reservation_cpus_on(const struct reservation *reservation, const struct node *node)
{
	const int64_t *cores = map_get(&reservation->cores, node->name);

	if (cores == NULL)
		return node->kind->cpus;
	return least_of(
	    node->kind->cpus, saturating_multiply(*cores, node->kind->threads_per_core));
}

struct map
node_claims(const struct cluster *cluster, int64_t now)
{
	struct map claims = { 0 };

	for (size_t i = 0; cluster->reservations != NULL && i < cluster->reservations->count; i++) {
		const struct reservation *reservation = &cluster->reservations->items[i];
		struct strings hosts = { 0 };

		if (reservation->end > now)
			hostlist_expand(reservation->nodes, &hosts);
		for (size_t j = 0; j < hosts.count; j++) {
			struct node_claim *claim = allocate(1, sizeof(*claim));

			*claim =
			    (struct node_claim){ reservation, map_get(&claims, hosts.items[j]) };
			map_put(&claims, hosts.items[j], claim);
		}
	}
	return claims;
}
