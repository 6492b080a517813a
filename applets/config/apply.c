/* Lays a checked config over a cluster. */
#include "config/check.h"
#include "core/values/hostlist.h"
#include "util/number.h"

static void
warn_unmatched(
    struct findings *findings, const struct config_section *section, const struct strings *names)
{
	findings_add(findings, FINDING_CONFIG_UNMATCHED, (struct place){ section->file, 0 },
	    "%s matches nothing on this cluster%s", config_section_title(section),
	    text_suggestion(section->name, names));
}

/* Per CPU and per node are two forms of one setting, so the config's replaces either. */
static void
clear_replaced_defaults(const struct config_section *section, struct job_defaults *defaults)
{
	if (config_find_entry(section, "default_mem_per_cpu") ||
	    config_find_entry(section, "default_mem_per_node"))
		defaults->mem_per_cpu = defaults->mem_per_node = UNSET;
	if (config_find_entry(section, "max_mem_per_cpu") ||
	    config_find_entry(section, "max_mem_per_node"))
		defaults->max_mem_per_cpu = defaults->max_mem_per_node = UNSET;
}

static bool
is_in_partition(const struct partition *partition, const struct node_kind *kind)
{
	for (size_t i = 0; partition != NULL && i < partition->kinds.count; i++)
		if (partition->kinds.items[i] == kind)
			return true;
	return false;
}

static size_t
count_listed(const struct strings *hosts, const struct map *listed)
{
	size_t count = 0;

	for (size_t i = 0; i < hosts->count; i++)
		count += map_get(listed, hosts->items[i]) != NULL;
	return count;
}

/* Slurm knows the hardware. A section adds only a pool: by its hosts, else by its name. */
static void
apply_nodes_to_live(const struct config_section *section, struct node_kind *described,
    struct cluster *cluster, struct findings *findings)
{
	const struct partition *namesake = cluster_find_partition(cluster, section->name);
	struct map listed = { 0 };
	bool matched = false;

	for (size_t i = 0; i < described->hosts.count; i++)
		map_put(&listed, described->hosts.items[i], described);
	for (size_t i = 0; i < cluster->kinds.count; i++) {
		struct node_kind *kind = cluster->kinds.items[i];
		const size_t count = count_listed(&kind->hosts, &listed);

		if (listed.count > 0 ? count == 0
				     : !strings_have(&kind->features, section->name) &&
			    !is_in_partition(namesake, kind))
			continue;
		kind->pool = described->pool;
		matched = true;
		if (count > 0 && count < kind->hosts.count)
			findings_add(findings, FINDING_CONFIG_DOUBTFUL,
			    (struct place){ section->file, 0 },
			    "%s lists only some of %s, which are alike, so all of them get its "
			    "pool",
			    config_section_title(section), hostlist_compress(&kind->hosts));
	}
	if (!matched && cluster->kinds.count > 0)
		warn_unmatched(findings, section, &(struct strings){ 0 });
}

static void
apply_nodes(const struct config *config, const struct config_section *section,
    struct cluster *cluster, struct findings *findings)
{
	struct node_kind described = { 0 };
	struct node_kind *kind =
	    cluster_is_from_slurm(cluster) ? &described : cluster_add_kind(cluster, section->name);

	config_store(config, section, (struct key_targets){ { [TARGET_KIND] = kind } });
	if (kind->count == 0)
		kind->count = (int64_t)kind->hosts.count;
	if (cluster_is_from_slurm(cluster) && kind->pool != NULL)
		apply_nodes_to_live(section, kind, cluster, findings);
	else if (cluster_is_from_slurm(cluster) && !config_describes_site(config))
		findings_add(findings, FINDING_CONFIG_DOUBTFUL, (struct place){ section->file, 0 },
		    "%s changes nothing: on a live cluster the hardware is Slurm's, and only a "
		    "pool can be added",
		    config_section_title(section));
}

static void
apply_partition(const struct config *config, const struct config_section *section,
    struct cluster *cluster, struct findings *findings)
{
	struct partition *partition = cluster_find_partition(cluster, section->name);

	if (partition == NULL) {
		const struct strings names = cluster_partition_names(cluster);

		if (cluster->partitions.count > 0)
			warn_unmatched(findings, section, &names);
		return;
	}
	clear_replaced_defaults(section, &partition->defaults);
	config_store(config, section, targets_of_partition(partition));
}

static void
apply_qos(const struct config *config, const struct config_section *section,
    struct cluster *cluster, struct findings *findings)
{
	struct accounts *accounts = &cluster->accounts;
	struct qos *qos = accounts_find_qos(accounts, section->name);

	if (qos == NULL && cluster_is_from_slurm(cluster) && accounts->database_error == NULL &&
	    accounts->qos.count > 0) {
		const struct strings names = accounts_qos_names(accounts);

		warn_unmatched(findings, section, &names);
		return;
	}
	if (qos == NULL)
		qos = accounts_add_qos(accounts, section->name);
	config_store(config, section, targets_of_qos(qos));
	if (!cluster_is_from_slurm(cluster))
		qos->usage_factor = qos->rule.factor;
}

static void
apply_account(
    const struct config *config, const struct config_section *section, struct cluster *cluster)
{
	struct accounts *accounts = &cluster->accounts;

	if (!cluster_is_from_slurm(cluster) &&
	    accounts_find_account(accounts, section->name) == NULL)
		accounts_add_association(accounts, section->name, NULL, NULL);
	for (size_t i = 0; i < accounts->associations.count; i++)
		if (text_equal_nocase(accounts->associations.items[i]->account, section->name))
			config_store(
			    config, section, targets_of_account(accounts->associations.items[i]));
}

static void
apply_site(const struct config *config, const struct config_section *site, struct cluster *cluster)
{
	clear_replaced_defaults(site, &cluster->defaults);
	config_store(config, site, targets_of_cluster(cluster));
	for (size_t i = 0;
	     cluster->accounts.default_qos != NULL && i < cluster->accounts.associations.count; i++)
		cluster->accounts.associations.items[i]->default_qos =
		    cluster->accounts.default_qos;
	if (cluster->allocation_unit == ALLOCATE_INHERIT)
		cluster->allocation_unit = ALLOCATE_CORE;
	if (text_equal(cluster->accounts.reset_period, "none"))
		cluster->accounts.reset_period = NULL;
	cluster->licenses_known |= config_find_entry(site, "licenses") != NULL;
	FOR_EACH (struct partition, partition, &cluster->partitions)
		config_store(config, site, targets_of_tariff(partition));
}

/* What a site file says by name is joined up, and its rule is all that is known of Slurm's. */
static void
complete_site(struct cluster *cluster)
{
	struct map kinds = { 0 };

	for (size_t i = 0; i < cluster->kinds.count; i++)
		map_put(&kinds, cluster->kinds.items[i]->name, cluster->kinds.items[i]);
	FOR_EACH (struct partition, partition, &cluster->partitions) {
		struct strings names = { 0 };

		for (size_t i = 0; i < partition->kind_names.count; i++)
			strings_add_unique(&names, text_lower(partition->kind_names.items[i]));
		for (size_t i = 0; i < names.count; i++)
			*PUSH(&partition->kinds) = map_get(&kinds, names.items[i]);
		partition->slurm_tariff = partition->tariff;
	}
	if (cluster->default_partition == NULL && cluster->partitions.count == 1)
		cluster->default_partition = cluster->partitions.items[0].name;
}

void
config_apply(const struct config *config, struct cluster *cluster, struct findings *findings)
{
	const struct config_section *site = map_get(&config->sections_by_title, "site");
	const bool is_site = config_describes_site(config);

	/* In a site, a partition with no nodes is a slip in an override, and is warned of. */
	for (size_t i = 0; !cluster_is_from_slurm(cluster) && i < config->sections.count; i++) {
		const struct config_section *section = config->sections.items[i];

		if (section->type->kind == SECTION_PARTITION &&
		    (!is_site || config_find_entry(section, "nodes") != NULL) &&
		    cluster_find_partition(cluster, section->name) == NULL)
			cluster_add_partition(cluster, section->name);
	}
	if (site != NULL)
		apply_site(config, site, cluster);
	for (size_t i = 0; i < config->sections.count; i++) {
		const struct config_section *section = config->sections.items[i];

		if (section->type->kind == SECTION_NODES)
			apply_nodes(config, section, cluster, findings);
		else if (section->type->kind == SECTION_PARTITION)
			apply_partition(config, section, cluster, findings);
		else if (section->type->kind == SECTION_QOS)
			apply_qos(config, section, cluster, findings);
		else if (section->type->kind == SECTION_ACCOUNT)
			apply_account(config, section, cluster);
	}
	if (!cluster_is_from_slurm(cluster))
		complete_site(cluster);
}
