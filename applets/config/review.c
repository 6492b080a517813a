/* What is valid in a config, but is unlikely to be what its author meant. */
#include <string.h>

#include "config/check.h"
#include "util/number.h"

struct review {
	const struct config *config;
	const struct cluster *cluster;
	const struct config_section *section;
	struct findings *findings;
};

static void
doubt(const struct review *review, const struct config_entry *entry, const char *problem)
{
	findings_add(review->findings, FINDING_CONFIG_DOUBTFUL, (struct place){ entry->file, 0 },
	    "%s %s: %s", config_section_title(review->section), entry->name, problem);
}

static void
check_names(const struct review *review, const struct config_entry *entry,
    const struct strings *names, const char *what, const struct strings *known)
{
	for (size_t i = 0; known->count > 0 && i < names->count; i++)
		if (!strings_have(known, names->items[i]))
			doubt(review, entry,
			    text_format("'%s' is no %s%s", names->items[i], what,
				text_suggestion(names->items[i], known)));
}

static struct strings
all_partitions(const struct cluster *cluster)
{
	struct strings names = { 0 };

	FOR_EACH (const struct partition, partition, &cluster->partitions)
		if (cluster_is_from_slurm(cluster) || partition->kinds.count > 0)
			strings_add(&names, partition->name);
	return names;
}

/* A weight for a misspelt type of GPU would make the real one free. */
static void
review_weights(const struct review *review, const struct config_entry *entry)
{
	const struct cluster *cluster = review->cluster;
	const struct config_section *site = map_get(&review->config->sections_by_title, "site");
	const bool rounding_chosen = config_find_entry(review->section, "round_rate") != NULL ||
	    (site != NULL && config_find_entry(site, "round_rate") != NULL);
	struct strings named = { 0 }, present = text_split("gres/gpu", ",");
	struct tres weights;

	weights_parse(entry->value, &weights);
	FOR_EACH (const struct tres_item, weight, &weights) {
		if (tres_is_gres(weight->name))
			strings_add(&named, weight->name);
		if (!rounding_chosen && weight->count > 0 && weight->count < 1 &&
		    !tres_is_size(weight->name))
			doubt(review, entry,
			    text_format(
				"one %s would be free, since a rate is rounded down as in Slurm; "
				"set round_rate to none, or to down if that is meant",
				weight->name));
	}
	for (size_t i = 0; i < cluster->kinds.count; i++) {
		FOR_EACH (const struct gres, gres, &cluster->kinds.items[i]->gres) {
			strings_add_unique(&present, text_format("gres/%s", gres->name));
			if (gres->type != NULL)
				strings_add_unique(
				    &present, text_format("gres/%s:%s", gres->name, gres->type));
		}
	}
	if (all_partitions(cluster).count > 0)
		check_names(review, entry, &named, "resource of any node", &present);
}

static void
review_entry(const struct review *review, const struct config_entry *entry)
{
	const struct strings names = text_split(entry->value, ", \t");

	if (entry->key->type == VALUE_WEIGHTS || entry->key->type == VALUE_WEIGHT_CHANGES) {
		review_weights(review, entry);
	} else if (text_list_has("default_partition,gpu_partitions", entry->name)) {
		const struct strings known = all_partitions(review->cluster);

		check_names(review, entry, &names, "partition", &known);
	} else if (text_list_has("qos,default_qos", entry->name) &&
	    all_partitions(review->cluster).count > 0) {
		const struct strings known = accounts_qos_names(&review->cluster->accounts);

		check_names(review, entry, &names, "QOS", &known);
	}
}

void
config_review(const struct config *config, const struct cluster *cluster, struct findings *findings)
{
	for (size_t i = 0; i < config->sections.count; i++) {
		const struct review review = { config, cluster, config->sections.items[i],
			findings };

		FOR_EACH (const struct config_entry, entry, &review.section->entries)
			if (entry->key != NULL)
				review_entry(&review, entry);
	}
}
