#include <inttypes.h>

#include "core/placement/eligible.h"
#include "util/number.h"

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
    const struct resolved_request *job, const struct gres_want *want, struct findings *findings)
{
	const char *asked = want->type != NULL ? want->type : want->name;
	struct strings known = { 0 }, partitions = { 0 };

	FOR_EACH (const struct partition, partition, &job->cluster->partitions) {
		for (size_t i = 0; i < partition->kinds.count; i++) {
			FOR_EACH (const struct gres, gres, &partition->kinds.items[i]->gres) {
				const char *name = want->type == NULL           ? gres->name
				    : text_equal_nocase(gres->name, want->name) ? gres->type
										: NULL;
				const bool matches = (!cluster_ignores_case(job->cluster)
					? text_equal
					: text_equal_nocase)(name, asked);

				if (matches && partition == job->partition)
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
		return refuse(findings, FINDING_NO_SUCH_GRES, want->cause,
		    "no node in partition %s has %s%s", job->partition->name, what,
		    elsewhere(&partitions));
	return refuse(findings, FINDING_NO_SUCH_GRES, want->cause, "no node has %s%s%s%s", what,
	    text_suggestion(asked, &known), known.count > 0 ? "; there are " : "",
	    strings_join(&known, ", "));
}

static bool
refuse_constraint(
    const struct resolved_request *job, const struct node_filter *filter, struct findings *findings)
{
	const struct setting *cause = BLAME(
	    job->component, FIELD_CONSTRAINT, FIELD_EXCLUDE, FIELD_RESERVATION, FIELD_NODE_LIST);
	struct strings partitions = { 0 };

	FOR_EACH (const struct partition, partition, &job->cluster->partitions)
		for (size_t i = 0;
		     filter->constraint.features.count > 0 && i < partition->kinds.count; i++)
			if (partition != job->partition && !partition->hidden &&
			    term_matches(&filter->constraint.every_node,
				&partition->kinds.items[i]->features,
				cluster_ignores_case(job->cluster)))
				strings_add_unique(&partitions, partition->name);
	return refuse(findings, FINDING_NO_MATCHING_NODE, cause,
	    "no node in partition %s meets %s%s", job->partition->name, cause->spelling,
	    elsewhere(&partitions));
}

static void
count_nodes(const struct node_filter *filter, struct node_fit *fit)
{
	const struct strings *hosts = &fit->kind->hosts;
	const bool only_listed = filter->listed.count > 0 && filter->required_nodes == 0;

	fit->available = only_listed ? 0 : fit->kind->count;
	for (size_t i = 0;
	     filter->listed.count + filter->excluded.count + filter->reserved.count > 0 &&
	     i < hosts->count;
	     i++) {
		const bool excluded = map_get(&filter->excluded, hosts->items[i]) != NULL ||
		    (filter->reserved.count > 0 &&
			map_get(&filter->reserved, hosts->items[i]) == NULL);
		const bool listed = !excluded && map_get(&filter->listed, hosts->items[i]) != NULL;

		fit->available += only_listed ? listed : -excluded;
		fit->required += listed && !only_listed;
	}
	fit->working = least_of(fit->available, fit->kind->count - fit->kind->out_of_service);
}

/* Kinds that differ only in what this job does not touch are one fit to it. */
static void
add_fit(const struct resolved_request *job, const struct node_filter *filter,
    const struct node_fit *fit, struct node_fits *fits, struct map *seen)
{
	const struct node_kind *kind = fit->kind;
	const bool takes_share = job->partition->tariff.own_rate;
	const bool takes_all_memory = job->mem_per_node + job->mem_per_cpu + job->mem_per_gpu == 0;
	struct strbuf likeness = { 0 };

	strbuf_format(&likeness,
	    "%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %s %s ", kind->cpus,
	    kind->sockets, kind->threads_per_core, fit->cpus,
	    takes_share || takes_all_memory || job->want_count > 0 ? kind->memory_mb : 0,
	    job->exclusive || takes_share || job->want_count > 0 ? gres_format(&kind->gres) : "",
	    kind->pool != NULL ? kind->pool : "");
	for (size_t i = 0; i < filter->constraint.features.count; i++)
		strbuf_add_char(&likeness,
		    strings_have(&kind->features, filter->constraint.features.items[i]) ? 'y'
											: 'n');
	const size_t *index = map_get(seen, likeness.text);

	if (index == NULL) {
		size_t *next = allocate(1, sizeof(*next));

		*next = fits->count;
		*PUSH(fits) = *fit;
		map_put(seen, strbuf_finish(&likeness), next);
		return;
	}
	strbuf_release(&likeness);
	fits->items[*index].available += fit->available;
	fits->items[*index].working += fit->working;
	fits->items[*index].required += fit->required;
}

bool
eligible_fits(const struct resolved_request *job, const struct node_filter *filter,
    struct node_fits *fits, struct findings *findings)
{
	const struct setting *list = &job->component->settings[FIELD_NODE_LIST];
	struct shortfall nearest = { .lack = LACK_NOTHING };
	struct map seen = { 0 };
	int64_t required = 0;

	for (size_t i = 0; i < job->want_count; i++)
		if (!check_gres_exists(job, &job->wants[i], findings))
			return false;
	for (size_t i = 0; i < job->partition->kinds.count; i++) {
		struct node_fit fit = { .kind = job->partition->kinds.items[i] };

		count_nodes(filter, &fit);
		if (fit.available == 0 ||
		    !term_matches(&filter->constraint.every_node, &fit.kind->features,
			cluster_ignores_case(job->cluster)))
			continue;
		const struct shortfall shortfall = fit_measure(job, &fit);

		if (shortfall.lack != LACK_NOTHING && fit.required > 0)
			return refuse(findings, FINDING_NO_NODE_LARGE_ENOUGH, shortfall.cause, "%s",
			    shortfall_describe(job, &shortfall));
		if (shortfall.lack > nearest.lack ||
		    (shortfall.lack == nearest.lack && shortfall.had > nearest.had))
			nearest = shortfall;
		if (shortfall.lack == LACK_NOTHING)
			add_fit(job, filter, &fit, fits, &seen);
		required += fit.required;
	}
	if (filter->listed.count > 0 && required < filter->required_nodes)
		return refuse(findings, FINDING_NO_MATCHING_NODE, list,
		    "%s names a node that is excluded, lacks a feature, or is not in partition %s",
		    list->spelling, job->partition->name);
	if (fits->count > 0)
		return true;
	if (nearest.lack == LACK_NOTHING)
		return refuse_constraint(job, filter, findings);
	return refuse(findings, FINDING_NO_NODE_LARGE_ENOUGH, nearest.cause, "%s",
	    shortfall_describe(job, &nearest));
}

static void
warn_of_outage(
    const struct resolved_request *job, const struct node_fits *fits, struct findings *findings)
{
	int64_t working = 0;

	FOR_EACH (const struct node_fit, fit, fits)
		working += fit->working;
	if (working < job->min_nodes)
		findings_add(findings, FINDING_NODES_DOWN,
		    BLAME(job->component, FIELD_PARTITION)->place,
		    "%s of the nodes that the job could use in partition %s are down or draining, "
		    "so it will wait for them",
		    working == 0 ? "all" : "too many", job->partition->name);
}

/* Pools do not convert, so no range of rates can tell this. */
static void
warn_of_pools(const struct resolved_request *job, const struct node_filter *filter,
    const struct node_fits *fits, struct findings *findings)
{
	int64_t settled_nodes = 0;
	struct strings pools = { 0 };

	FOR_EACH (const struct feature_quota, quota, &filter->constraint.quotas)
		settled_nodes += quota->nodes;
	FOR_EACH (const struct node_fit, fit, fits)
		strings_add_unique(&pools,
		    fit->kind->pool != NULL ? fit->kind->pool : job->partition->tariff.pool);
	if (pools.count > 1 && most_of(settled_nodes, filter->required_nodes) < job->max_nodes)
		findings_add(findings, FINDING_PRICE_RANGE,
		    BLAME(job->component, FIELD_PARTITION)->place,
		    "the job may get nodes that are charged to %s; choose with --constraint",
		    strings_join(&pools, " or "));
}

void
eligible_warn(const struct resolved_request *job, const struct node_filter *filter,
    const struct node_fits *fits, struct findings *findings)
{
	warn_of_outage(job, fits, findings);
	warn_of_pools(job, filter, fits, findings);
}
