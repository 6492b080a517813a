#include <inttypes.h>

#include "core/placement/eligible.h"
#include "util/number.h"

#define MOST_PARTITIONS_OFFERED 8

typedef bool kind_test(
    const struct resolved_request *, const struct node_kind *, const void *wanted);

static bool
partition_has(const struct resolved_request *job, const struct partition *partition,
    kind_test *test, const void *wanted)
{
	for (size_t i = 0; i < partition->kinds.count; i++)
		if (test(job, partition->kinds.items[i], wanted))
			return true;
	return false;
}

/* Points to some other partitions that have what the job's own lacks; or is empty. */
static const char *
elsewhere(const struct resolved_request *job, kind_test *test, const void *wanted)
{
	struct strings names = { 0 };

	FOR_EACH (const struct partition, partition, &job->cluster->partitions) {
		if (names.count == MOST_PARTITIONS_OFFERED)
			break;
		if (partition != job->partition && !partition->hidden &&
		    partition_has(job, partition, test, wanted))
			strings_add(&names, partition->name);
	}
	return names.count == 0 ? ""
				: text_format("; try --partition=%s", strings_join(&names, " or "));
}

/* What the want is held against: the type, if it names one, and else the name. It may be NULL. */
static const char *
name_to_match(const struct gres *gres, const struct gres_want *want)
{
	if (want->type == NULL)
		return gres->name;
	return text_equal_nocase(gres->name, want->name) ? gres->type : NULL;
}

static bool
has_gres(const struct resolved_request *job, const struct node_kind *kind, const void *wanted)
{
	const struct gres_want *want = wanted;
	const char *asked = want->type != NULL ? want->type : want->name;

	FOR_EACH (const struct gres, gres, &kind->gres)
		if ((cluster_ignores_case(job->cluster) ? text_equal_nocase : text_equal)(
			name_to_match(gres, want), asked))
			return true;
	return false;
}

static bool
has_features(const struct resolved_request *job, const struct node_kind *kind, const void *term)
{
	return term_matches(term, &kind->features, cluster_ignores_case(job->cluster));
}

static bool
refuse_gres(
    const struct resolved_request *job, const struct gres_want *want, struct findings *findings)
{
	const char *asked = want->type != NULL ? want->type : want->name;
	const char *what = want->type != NULL ? text_format("%s of type '%s'", want->name, asked)
					      : text_format("'%s'", asked);
	const char *others = elsewhere(job, has_gres, want);
	struct strings known = { 0 };

	if (*others != '\0')
		return refuse(findings, FINDING_NO_SUCH_GRES, want->cause,
		    "no node in partition %s has %s%s", job->partition->name, what, others);
	FOR_EACH (const struct partition, partition, &job->cluster->partitions)
		for (size_t i = 0; i < partition->kinds.count; i++)
			FOR_EACH (const struct gres, gres, &partition->kinds.items[i]->gres)
				if (name_to_match(gres, want) != NULL)
					strings_add_unique(&known, name_to_match(gres, want));
	return refuse(findings, FINDING_NO_SUCH_GRES, want->cause, "no node has %s%s%s%s", what,
	    text_suggestion(asked, &known), known.count > 0 ? "; there are " : "",
	    strings_join(&known, ", "));
}

static bool
refuse_constraint(
    const struct resolved_request *job, const struct node_filter *filter, struct findings *findings)
{
	const struct constraint *constraint = &filter->constraint;
	const struct setting *cause = BLAME(
	    job->component, FIELD_CONSTRAINT, FIELD_EXCLUDE, FIELD_RESERVATION, FIELD_NODE_LIST);

	return refuse(findings, FINDING_NO_MATCHING_NODE, cause,
	    "no node in partition %s meets %s%s", job->partition->name, cause->spelling,
	    constraint->features.count > 0 ? elsewhere(job, has_features, &constraint->every_node)
					   : "");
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
		if (!partition_has(job, job->partition, has_gres, &job->wants[i]))
			return refuse_gres(job, &job->wants[i], findings);
	for (size_t i = 0; i < job->partition->kinds.count; i++) {
		struct node_fit fit = { .kind = job->partition->kinds.items[i] };

		count_nodes(filter, &fit);
		if (fit.available == 0 ||
		    !has_features(job, fit.kind, &filter->constraint.every_node))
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
