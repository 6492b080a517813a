#include <inttypes.h>
#include <string.h>

#include "core/eligible.h"
#include "core/hostlist.h"
#include "util/number.h"

/* The first version in which --nodelist may name more nodes than the job takes. */
#define CHOICE_OF_NODES_VERSION 2302

static bool
has_name(const struct cluster *cluster, const struct strings *names, const char *name)
{
	return term_matches(&(struct feature_term){ .feature = name }, names, !cluster->live);
}

static bool
read_constraint(const struct cluster *cluster, const struct setting *cause,
    struct constraint *constraint, struct findings *findings)
{
	const char *error = constraint_parse(cause->text, constraint);

	if (error != NULL)
		return refuse(findings, "bad-constraint", cause, "%s: %s", cause->spelling, error);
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
		return refuse(findings, "no-such-feature", cause, "no node has feature '%s'%s",
		    feature, text_suggestion(feature, &known));
	}
	return true;
}

static struct strings
all_hosts(const struct cluster *cluster)
{
	struct strings hosts = { 0 };

	for (size_t i = 0; i < cluster->kinds.count; i++)
		for (size_t j = 0; j < cluster->kinds.items[i]->hosts.count; j++)
			strings_add(&hosts, cluster->kinds.items[i]->hosts.items[j]);
	return hosts;
}

/* The count is of different names. If the cluster's own are not known, the map stays empty. */
static bool
read_hosts(const struct cluster *cluster, const struct setting *cause, struct map *set,
    int64_t *count, struct findings *findings)
{
	static char present;
	struct strings names = { 0 };
	struct map known = { 0 };
	const char *error = hostlist_expand(cause->text, &names);

	if (error != NULL)
		return refuse(findings, "bad-node-list", cause, "%s: %s", cause->spelling, error);
	const struct strings hosts = names.count > 0 ? all_hosts(cluster) : names;

	for (size_t i = 0; i < hosts.count; i++)
		map_put(&known, hosts.items[i], &present);
	for (size_t i = 0; i < names.count; i++) {
		if (hosts.count > 0 && map_get(&known, names.items[i]) == NULL)
			return refuse(findings, "no-such-node", cause, "there is no node '%s'%s",
			    names.items[i], text_suggestion(names.items[i], &hosts));
		map_put(set, names.items[i], &present);
	}
	*count = (int64_t)set->count;
	if (names.count > 0 && hosts.count == 0) {
		*set = (struct map){ 0 };
		findings_add(findings, LEVEL_WARNING, "hosts-unknown", cause->place,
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
	FOR_EACH (const struct reservation, reservation, cluster->reservations) {
		strings_add(&names, reservation->name);
		if (text_equal(reservation->name, cause->text))
			filter->reservation = reservation;
	}
	if (filter->reservation == NULL)
		return refuse(findings, "no-such-reservation", cause,
		    "there is no reservation '%s' for you%s", cause->text,
		    text_suggestion(cause->text, &names));
	/* The user's groups may not have been read. */
	if (filter->reservation->groups.allowed.count == 0 &&
	    reservation_access(cluster, filter->reservation).refusal != NULL)
		refuse(findings, "no-such-reservation", cause,
		    "reservation %s is not for you or your accounts", cause->text);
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
	if (filter->required_nodes > most_nodes && is_older_than(cluster, CHOICE_OF_NODES_VERSION))
		return refuse(findings, "options-conflict", list,
		    "%s names more nodes than %s allows", list->spelling,
		    component->settings[FIELD_NODES].spelling);
	filter->required_nodes = 0;
	return true;
}

/* A pointer to them, where other partitions have what this one lacks. */
static const char *
elsewhere(const struct strings *partitions)
{
	return partitions->count == 0
	    ? ""
	    : text_format("; try --partition=%s", strings_join(partitions, " or "));
}

static bool
check_gres_exists(
    const struct demand *demand, const struct gres_want *want, struct findings *findings)
{
	const char *asked = want->type != NULL ? want->type : want->name;
	struct strings known = { 0 }, partitions = { 0 };

	FOR_EACH (const struct partition, partition, &demand->cluster->partitions) {
		for (size_t i = 0; i < partition->kinds.count; i++) {
			FOR_EACH (const struct gres, gres, &partition->kinds.items[i]->gres) {
				const char *name = want->type == NULL   ? gres->name
				    : text_same(gres->name, want->name) ? gres->type
									: NULL;
				const bool matches =
				    (demand->cluster->live ? text_equal : text_same)(name, asked);

				if (matches && partition == demand->partition)
					return true;
				if (matches && !partition->hidden)
					strings_add_unique(&partitions, partition->name);
				if (name != NULL)
					strings_add_unique(&known, name);
			}
		}
	}
	const char *what = want->type != NULL ? text_format("%s of type '%s'", want->name, asked)
					      : text_format("'%s'", asked);

	if (partitions.count > 0)
		return refuse(findings, "no-such-gres", want->cause,
		    "no node in partition %s has %s%s", demand->partition->name, what,
		    elsewhere(&partitions));
	return refuse(findings, "no-such-gres", want->cause, "no node has %s%s%s%s", what,
	    text_suggestion(asked, &known), known.count > 0 ? "; there are " : "",
	    strings_join(&known, ", "));
}

static bool
refuse_constraint(
    const struct demand *demand, const struct node_filter *filter, struct findings *findings)
{
	const struct setting *cause = BLAME(
	    demand->component, FIELD_CONSTRAINT, FIELD_EXCLUDE, FIELD_RESERVATION, FIELD_NODE_LIST);
	struct strings partitions = { 0 };

	FOR_EACH (const struct partition, partition, &demand->cluster->partitions)
		for (size_t i = 0;
		     filter->constraint.features.count > 0 && i < partition->kinds.count; i++)
			if (partition != demand->partition && !partition->hidden &&
			    term_matches(&filter->constraint.every_node,
				&partition->kinds.items[i]->features, !demand->cluster->live))
				strings_add_unique(&partitions, partition->name);
	return refuse(findings, "no-matching-node", cause, "no node in partition %s meets %s%s",
	    demand->partition->name, cause->spelling, elsewhere(&partitions));
}

static void
count_nodes(const struct node_filter *filter, struct offer *offer)
{
	const struct strings *hosts = &offer->kind->hosts;
	const bool only_listed = filter->listed.count > 0 && filter->required_nodes == 0;

	offer->available = only_listed ? 0 : offer->kind->count;
	for (size_t i = 0;
	     filter->listed.count + filter->excluded.count + filter->reserved.count > 0 &&
	     i < hosts->count;
	     i++) {
		const bool excluded = map_get(&filter->excluded, hosts->items[i]) != NULL ||
		    (filter->reserved.count > 0 &&
			map_get(&filter->reserved, hosts->items[i]) == NULL);
		const bool listed = !excluded && map_get(&filter->listed, hosts->items[i]) != NULL;

		offer->available += only_listed ? listed : -excluded;
		offer->required += listed && !only_listed;
	}
	offer->working =
	    least_of(offer->available, offer->kind->count - offer->kind->out_of_service);
}

/* Kinds that differ only in what this job does not touch are one offer to it. */
static void
add_offer(const struct demand *demand, const struct node_filter *filter, const struct offer *offer,
    struct offers *offers, struct map *seen)
{
	const struct node_kind *kind = offer->kind;
	const bool takes_share = demand->partition->tariff.own_rate;
	const bool takes_all_memory =
	    demand->mem_per_node + demand->mem_per_cpu + demand->mem_per_gpu == 0;
	struct strbuf likeness = { 0 };

	strbuf_format(&likeness,
	    "%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %s %s ", kind->cpus,
	    kind->sockets, kind->threads_per_core, offer->cpus,
	    takes_share || takes_all_memory || demand->want_count > 0 ? kind->memory_mb : 0,
	    demand->exclusive || takes_share || demand->want_count > 0 ? gres_format(&kind->gres)
								       : "",
	    kind->pool != NULL ? kind->pool : "");
	for (size_t i = 0; i < filter->constraint.features.count; i++)
		strbuf_add_char(&likeness,
		    strings_have(&kind->features, filter->constraint.features.items[i]) ? 'y'
											: 'n');
	const size_t *index = map_get(seen, likeness.text);

	if (index == NULL) {
		size_t *next = allocate(1, sizeof(*next));

		*next = offers->count;
		*PUSH(offers) = *offer;
		map_put(seen, strbuf_finish(&likeness), next);
		return;
	}
	strbuf_release(&likeness);
	offers->items[*index].available += offer->available;
	offers->items[*index].working += offer->working;
	offers->items[*index].required += offer->required;
}

bool
eligible_offers(const struct demand *demand, const struct node_filter *filter,
    struct offers *offers, struct findings *findings)
{
	const struct setting *list = &demand->component->settings[FIELD_NODE_LIST];
	struct shortfall nearest = { .lack = LACK_NOTHING };
	struct map seen = { 0 };
	int64_t required = 0;

	for (size_t i = 0; i < demand->want_count; i++)
		if (!check_gres_exists(demand, &demand->wants[i], findings))
			return false;
	for (size_t i = 0; i < demand->partition->kinds.count; i++) {
		struct offer offer = { .kind = demand->partition->kinds.items[i] };

		count_nodes(filter, &offer);
		if (offer.available == 0 ||
		    !term_matches(&filter->constraint.every_node, &offer.kind->features,
			!demand->cluster->live))
			continue;
		const struct shortfall shortfall = offer_measure(demand, &offer);

		if (shortfall.lack != LACK_NOTHING && offer.required > 0)
			return refuse(findings, "no-node-large-enough", shortfall.cause, "%s",
			    shortfall_describe(demand, &shortfall));
		if (shortfall.lack > nearest.lack ||
		    (shortfall.lack == nearest.lack && shortfall.had > nearest.had))
			nearest = shortfall;
		if (shortfall.lack == LACK_NOTHING)
			add_offer(demand, filter, &offer, offers, &seen);
		required += offer.required;
	}
	if (filter->listed.count > 0 && required < filter->required_nodes)
		return refuse(findings, "no-matching-node", list,
		    "%s names a node that is excluded, lacks a feature, or is not in partition %s",
		    list->spelling, demand->partition->name);
	if (offers->count > 0)
		return true;
	if (nearest.lack == LACK_NOTHING)
		return refuse_constraint(demand, filter, findings);
	return refuse(findings, "no-node-large-enough", nearest.cause, "%s",
	    shortfall_describe(demand, &nearest));
}
