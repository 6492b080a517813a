#include <string.h>

#include "config/check.h"
#include "config/describe.h"
#include "core/cluster/limits.h"
#include "util/number.h"

struct describer {
	const struct config *config;
	const struct cluster *cluster;
	struct map titles;     /* those that are taken */
	struct map kind_names; /* from a kind's own name to that of its section */
	struct description description;
};

/* Slurm's names may differ in case alone, and may hold what a section's cannot. */
static const char *
claim_name(struct describer *describer, const char *type, const char *name)
{
	char *plain = text_lower(name);

	for (char *at = plain; *(at += strcspn(at, " \t:,[]#;=")) != '\0';)
		*at = '_';
	char *claimed = plain;

	for (size_t i = 2; map_get(&describer->titles, text_format("%s %s", type, claimed)) != NULL;
	     i++)
		claimed = text_format("%s-%zu", plain, i);
	map_put(&describer->titles, text_format("%s %s", type, claimed), claimed);
	return claimed;
}

static const struct config_entry *
find_origin(const struct config *config, const char *title, const struct config_key *key)
{
	const bool is_tariff = key->target == TARGET_RATE || key->target == TARGET_TARIFF ||
	    key->target == TARGET_RULE;
	const struct config_section *sections[] = { map_get(&config->sections_by_title, title),
		is_tariff && text_after(title, "partition ") != NULL
		    ? map_get(&config->sections_by_title, "site")
		    : NULL };

	for (size_t i = 0; i < COUNT_OF(sections); i++) {
		if (sections[i] == NULL)
			continue;
		const struct config_entry *entry = config_find_entry(sections[i], key->name);

		if (entry == NULL && key->type == VALUE_WEIGHTS)
			entry = config_find_entry(sections[i], "change_weights");
		if (entry != NULL)
			return entry;
	}
	return NULL;
}

static const char *
format_key(const struct config_key *key, const struct key_targets *targets)
{
	const char *base = targets->of[key->target];

	return base != NULL ? value_format(key->type, key->choices, base + key->offset) : NULL;
}

/* `blank` holds what the targets would hold with no key given. */
static struct described_section *
add_section(struct describer *describer, const char *title, struct key_targets actual,
    struct key_targets blank)
{
	struct described_section *section = PUSH(&describer->description);

	section->title = title;
	for (const struct config_key *key = config_keys; key->name != NULL; key++) {
		const char *value = format_key(key, &actual);

		if (value == NULL)
			continue;
		const struct config_entry *origin = find_origin(describer->config, title, key);
		const bool is_slurms =
		    cluster_is_from_slurm(describer->cluster) && key->target != TARGET_SETTINGS;

		if (origin != NULL)
			*PUSH(section) =
			    (struct described_setting){ key->name, value, origin->file };
		else if (!text_equal(value, format_key(key, &blank)))
			*PUSH(section) = (struct described_setting){ key->name, value,
				is_slurms ? "slurm" : "default" };
	}
	return section;
}

static void
describe_site(struct describer *describer)
{
	struct cluster cluster = *describer->cluster, blank;
	struct settings settings = describer->config->settings, no_settings = { .test_only = true };
	struct partition any = { .tariff = tariff_default() }, plain = any;
	const struct config_section *site = map_get(&describer->config->sections_by_title, "site");
	/* The site's rule shows in each partition, if there is one. */
	struct key_targets actual = targets_of_cluster(&cluster),
			   blanks = targets_of_cluster(&blank);

	cluster_init(&blank);
	if (cluster.partitions.count == 0 && site != NULL) {
		config_store(describer->config, site, targets_of_tariff(&any));
		targets_add_tariff(&actual, &any);
		targets_add_tariff(&blanks, &plain);
	}
	settings.unit = settings.unit != NULL ? settings.unit : BASE_UNIT;
	actual.of[TARGET_SETTINGS] = &settings;
	blanks.of[TARGET_SETTINGS] = &no_settings;
	struct described_section *section = add_section(describer, "site", actual, blanks);

	/* That there are none is worth saying: a job that asks for one is refused. */
	if (cluster_is_from_slurm(&cluster) && cluster.licenses_known &&
	    cluster.licenses.count == 0)
		*PUSH(section) = (struct described_setting){ "licenses", "", "slurm" };
}

/* Units and the PBS settings are the config's alone. */
static void
copy_own_sections(struct describer *describer)
{
	for (size_t i = 0; i < describer->config->sections.count; i++) {
		const struct config_section *own = describer->config->sections.items[i];
		const enum section_kind kind = own->type->kind;

		if (kind != SECTION_UNIT && kind != SECTION_PBS && kind != SECTION_MAP)
			continue;
		struct described_section *section = PUSH(&describer->description);

		section->title = text_trim(text_format("%s %s", own->type->word, own->name));
		FOR_EACH (const struct config_entry, entry, &own->entries)
			*PUSH(section) =
			    (struct described_setting){ entry->name, entry->value, entry->file };
	}
}

/* A site file has no tree of accounts, so the user's own are named beside those above them. */
static void
spell_out_accounts(const struct cluster *cluster, struct access_list *list)
{
	const struct strings own = accounts_of_user(&cluster->accounts);
	const struct partition by_account = { .name = "", .accounts = *list };
	const bool allows = list->allowed.count > 0;
	struct strings *names = allows ? &list->allowed : &list->denied;

	*names = text_split(strings_join(names, ","), ",");
	for (size_t i = 0; i < own.count; i++)
		if ((partition_refusal(cluster, &by_account, own.items[i], NULL) == NULL) == allows)
			strings_add_unique(names, own.items[i]);
}

static void
describe_partition(struct describer *describer, struct partition partition)
{
	const char *name = claim_name(describer, "partition", partition.name);
	struct cluster scratch = { 0 };

	partition.kind_names = (struct strings){ 0 };
	for (size_t i = 0; i < partition.kinds.count; i++)
		strings_add(&partition.kind_names,
		    map_get(&describer->kind_names, partition.kinds.items[i]->name));
	spell_out_accounts(describer->cluster, &partition.accounts);
	struct described_section *section = add_section(describer,
	    text_format("partition %s", name), targets_of_partition(&partition),
	    targets_of_partition(cluster_add_partition(&scratch, name)));

	if (cluster_is_from_slurm(describer->cluster) && partition.kinds.count == 0)
		*PUSH(section) = (struct described_setting){ "nodes", "", "slurm" };
}

static void
describe_kind(struct describer *describer, struct node_kind kind)
{
	struct cluster scratch = { 0 };
	const char *name = map_get(&describer->kind_names, kind.name);

	/* A count beside the hosts would be a second thing to edit. */
	if (kind.hosts.count > 0)
		kind.count = 0;
	add_section(describer, text_format("nodes %s", name),
	    (struct key_targets){ { [TARGET_KIND] = &kind } },
	    (struct key_targets){ { [TARGET_KIND] = cluster_add_kind(&scratch, name) } });
}

static void
describe_qos(struct describer *describer, struct qos qos)
{
	struct accounts scratch = { 0 };

	if (!cluster_enforces_limits(describer->cluster))
		qos.limits = no_limits;
	add_section(describer, text_format("qos %s", claim_name(describer, "qos", qos.name)),
	    targets_of_qos(&qos), targets_of_qos(accounts_add_qos(&scratch, qos.name)));
}

static void
describe_account(struct describer *describer, const char *name)
{
	const struct cluster *cluster = describer->cluster;
	const struct association *own =
	    accounts_find_association(&cluster->accounts, name, cluster->default_partition);
	struct association account = { .limits = &no_limits }, blank = account;

	if (own != NULL) {
		account.default_qos = own->default_qos;
		if (cluster_enforces_qos(cluster))
			account.qos = own->qos;
		if (cluster_enforces_limits(cluster))
			*association_own_limits(&account) =
			    limits_inherited(&cluster->accounts, own);
	}
	add_section(describer, text_format("account %s", claim_name(describer, "account", name)),
	    targets_of_account(&account), targets_of_account(&blank));
}

struct description
config_describe(const struct config *config, const struct cluster *cluster)
{
	struct describer describer = { .config = config, .cluster = cluster };
	const struct strings accounts = accounts_of_user(&cluster->accounts);

	for (size_t i = 0; i < cluster->kinds.count; i++) {
		const char *name = cluster->kinds.items[i]->name;

		map_put(
		    &describer.kind_names, name, text_copy(claim_name(&describer, "nodes", name)));
	}
	describe_site(&describer);
	copy_own_sections(&describer);
	FOR_EACH (const struct partition, partition, &cluster->partitions)
		describe_partition(&describer, *partition);
	FOR_EACH (const struct qos, qos, &cluster->accounts.qos)
		describe_qos(&describer, *qos);
	for (size_t i = 0; i < accounts.count; i++)
		describe_account(&describer, accounts.items[i]);
	for (size_t i = 0; i < cluster->kinds.count; i++)
		describe_kind(&describer, *cluster->kinds.items[i]);
	return describer.description;
}
