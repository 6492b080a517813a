#include <string.h>

#include "core/placement/node_filter.h"
#include "core/values/hostlist.h"
#include "util/number.h"

static bool
has_name(const struct cluster *cluster, const struct strings *names, const char *name)
{
	return term_matches(
	    &(struct feature_term){ .feature = name }, names, cluster_ignores_case(cluster));
}

static bool
read_constraint(const struct cluster *cluster, const struct setting *cause,
    struct constraint *constraint, struct findings *findings)
{
	const char *error = constraint_parse(cause->text, constraint);

	if (error != NULL)
		return refuse(
		    findings, FINDING_BAD_CONSTRAINT, cause, "%s: %s", cause->spelling, error);
	for (size_t i = 0; i < constraint->features.count; i++) {
		const char *feature = constraint->features.items[i];
		struct strings known = { 0 };
		bool found = false;

		for (size_t j = 0; !found && j < cluster->kinds.count; j++)
			found = has_name(cluster, &cluster->kinds.items[j]->features, feature);
		if (found)
			continue;
		for (size_t j = 0; j < cluster->kinds.count; j++)
			for (size_t k = 0; k < cluster->kinds.items[j]->features.count; k++)
				strings_add(&known, cluster->kinds.items[j]->features.items[k]);
		return refuse(findings, FINDING_NO_SUCH_FEATURE, cause,
		    "no node has feature '%s'%s", feature, text_suggestion(feature, &known));
	}
	return true;
}

/* A name that no node has, or NULL. If the cluster names no hosts, `hosts` stays empty. */
static const char *
find_stranger(const struct cluster *cluster, const struct strings *names, const struct map *set,
    struct strings *hosts)
{
	static char present;
	struct map found = { 0 };

	for (size_t i = 0; i < cluster->kinds.count && found.count < set->count; i++) {
		const struct strings *of_kind = &cluster->kinds.items[i]->hosts;

		for (size_t j = 0; j < of_kind->count; j++) {
			strings_add(hosts, of_kind->items[j]);
			if (map_get(set, of_kind->items[j]) != NULL)
				map_put(&found, of_kind->items[j], &present);
		}
	}
	for (size_t i = 0; hosts->count > 0 && i < names->count; i++)
		if (map_get(&found, names->items[i]) == NULL)
			return names->items[i];
	return NULL;
}

/* The count is of different names. If the cluster's own are not known, the map stays empty. */
static bool
read_hosts(const struct cluster *cluster, const struct setting *cause, struct map *set,
    int64_t *count, struct findings *findings)
{
	static char present;
	struct strings names = { 0 }, hosts = { 0 };
	const char *error = hostlist_expand(cause->text, &names);

	if (error != NULL)
		return refuse(
		    findings, FINDING_BAD_NODE_LIST, cause, "%s: %s", cause->spelling, error);
	for (size_t i = 0; i < names.count; i++)
		map_put(set, names.items[i], &present);
	const char *stranger = find_stranger(cluster, &names, set, &hosts);

	if (stranger != NULL)
		return refuse(findings, FINDING_NO_SUCH_NODE, cause, "there is no node '%s'%s",
		    stranger, text_suggestion(stranger, &hosts));
	*count = (int64_t)set->count;
	if (names.count > 0 && hosts.count == 0) {
		*set = (struct map){ 0 };
		findings_add(findings, FINDING_HOSTS_UNKNOWN, cause->place,
		    "the site file names no hosts, so %s is priced as if it could mean any node",
		    cause->spelling);
	}
	return true;
}

/* A list of reservations is not followed; the bounds still hold for it. */
static bool
read_reservation(const struct cluster *cluster, const struct setting *cause,
    struct node_filter *filter, struct findings *findings)
{
	struct strings names = { 0 };
	int64_t nodes;

	if (cause->text == NULL || cluster->reservations == NULL ||
	    strchr(cause->text, ',') != NULL)
		return true;
	filter->reservation = cluster_find_reservation(cluster, cause->text);
	if (filter->reservation == NULL) {
		FOR_EACH (const struct reservation, reservation, cluster->reservations)
			strings_add(&names, reservation->name);
		return refuse(findings, FINDING_NO_SUCH_RESERVATION, cause,
		    "there is no reservation '%s' for you%s", cause->text,
		    text_suggestion(cause->text, &names));
	}
	if (filter->reservation->flexible)
		return true;
	return read_hosts(cluster,
	    &(struct setting){ .spelling = cause->spelling, .text = filter->reservation->nodes },
	    &filter->reserved, &nodes, findings);
}

bool
filter_read(const struct cluster *cluster, const struct component *component,
    struct node_filter *filter, struct findings *findings)
{
	const struct setting *list = &component->settings[FIELD_NODE_LIST];
	struct constraint preferred;
	int64_t excluded;

	*filter = (struct node_filter){ 0 };
	if (!read_constraint(
		cluster, &component->settings[FIELD_CONSTRAINT], &filter->constraint, findings) ||
	    !read_constraint(cluster, &component->settings[FIELD_PREFER], &preferred, findings) ||
	    !read_reservation(cluster, &component->settings[FIELD_RESERVATION], filter, findings) ||
	    !read_hosts(cluster, list, &filter->listed, &filter->required_nodes, findings) ||
	    !read_hosts(cluster, &component->settings[FIELD_EXCLUDE], &filter->excluded, &excluded,
		findings))
		return false;
	const int64_t most_nodes = number_or(component, FIELD_MAX_NODES, UNLIMITED);

	if (filter->required_nodes <=
	    least_of(most_nodes, number_or(component, FIELD_TASKS, UNLIMITED)))
		return true;
	if (filter->required_nodes > most_nodes &&
	    has_quirk(cluster->version, QUIRK_NODE_LIST_IS_NO_CHOICE))
		return refuse(findings, FINDING_OPTIONS_CONFLICT, list,
		    "%s names more nodes than %s allows", list->spelling,
		    component->settings[FIELD_NODES].spelling);
	filter->required_nodes = 0;
	return true;
}
