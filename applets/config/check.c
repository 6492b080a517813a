#include "config/check.h"

const char *
config_fault(
    const struct config_section *section, const struct config_entry *entry, const char *problem)
{
	return text_format("%s: %s%s%s: %s", entry != NULL ? entry->file : section->file,
	    config_section_title(section), entry != NULL ? " " : "",
	    entry != NULL ? entry->name : "", problem);
}

const struct config_entry *
config_find_entry(const struct config_section *section, const char *key)
{
	FOR_EACH (const struct config_entry, entry, &section->entries)
		if (text_equal(entry->name, key))
			return entry;
	return NULL;
}

const char *
config_store(
    const struct config *config, const struct config_section *section, struct key_targets targets)
{
	FOR_EACH (const struct config_entry, entry, &section->entries) {
		const struct config_key *key = entry->key;
		void *target = key != NULL ? targets.of[key->target] : NULL;

		if (target == NULL)
			continue;
		const char *error = value_parse(key->type, key->choices, entry->value,
		    &config->units, (char *)target + key->offset);

		if (error != NULL)
			return config_fault(section, entry, error);
		if (key->target == TARGET_RATE)
			((struct tariff *)target)->own_rate = true;
	}
	return NULL;
}

static const char *
read_unit(struct config *config, const struct config_section *section)
{
	struct unit unit = { .name = section->name };
	const char *error =
	    config_store(config, section, (struct key_targets){ { [TARGET_UNIT] = &unit } });

	if (error != NULL)
		return error;
	if (units_find(&config->units, section->name) != NULL)
		return config_fault(section, NULL, "that unit is built in; choose another name");
	if ((unit.size > 0) == (unit.price > 0) || (unit.price > 0) != (unit.per != NULL))
		return config_fault(section, NULL, "give either billing_units, or price and per");
	if (unit.per != NULL) {
		const struct unit *other = units_find(&config->units, unit.per);

		if (other == NULL)
			return config_fault(section, config_find_entry(section, "per"),
			    text_format("no unit '%s' is defined before this one", unit.per));
		unit.size = other->size / unit.price;
		unit.pool = unit.pool != NULL ? unit.pool : other->pool;
	}
	if (text_equal_nocase(unit.pool, unit.name))
		unit.name = unit.pool;
	unit.lost_capitals = unit.name == section->name;
	*PUSH(&config->units) = unit;
	return NULL;
}

static const char *
choose_unit(struct config *config, const struct config_section *site)
{
	const char *name = config->settings.unit;
	struct unit *unit = units_find(&config->units, name);
	const struct strings names = units_names(&config->units);

	if (name == NULL)
		return NULL;
	if (unit == NULL)
		return config_fault(site, config_find_entry(site, "unit"),
		    text_format("there is no unit '%s'%s", name, text_suggestion(name, &names)));
	/* A section's name has lost its capitals; this value has kept them. */
	if (unit->lost_capitals)
		unit->name = name;
	unit->lost_capitals = false;
	config->units.site_default = unit->name;
	return NULL;
}

/* Each name in the key's value must have a section of that type. */
static const char *
check_reference(const struct config *config, const struct config_section *section, const char *key,
    const char *type)
{
	const struct config_entry *entry = config_find_entry(section, key);
	const struct strings names = text_split(entry != NULL ? entry->value : NULL, ", \t");

	for (size_t i = 0; i < names.count; i++)
		if (map_get(&config->sections_by_title,
			text_lower(text_format("%s %s", type, names.items[i]))) == NULL)
			return config_fault(section, entry,
			    text_format("there is no [%s %s]", type, names.items[i]));
	return NULL;
}

static const char *
check_kind(const struct config_section *section, const struct node_kind *kind)
{
	if (kind->cpus == 0 || kind->memory_mb == 0 || (kind->count == 0 && kind->hosts.count == 0))
		return config_fault(section, NULL, "give cpus, memory, and count or hosts");
	if (kind->count > 0 && kind->hosts.count > 0 && kind->count != (int64_t)kind->hosts.count)
		return config_fault(section, config_find_entry(section, "count"),
		    text_format("hosts names %zu nodes", kind->hosts.count));
	if (kind->threads_per_core > 0 && kind->cpus % kind->threads_per_core != 0)
		return config_fault(section, config_find_entry(section, "cpus"),
		    "it counts threads, so it must be a multiple of threads_per_core");
	return NULL;
}

static const char *
check_section(struct config *config, const struct config_section *section, bool is_site)
{
	/* The values are stored only to be tried. */
	struct cluster cluster = { 0 };
	struct partition partition = { 0 };
	struct node_kind kind = { 0 };
	struct qos qos = { 0 };
	struct association account = { 0 };
	struct key_targets targets = targets_of_partition(&partition);

	targets.of[TARGET_SETTINGS] = targets.of[TARGET_PBS] = &config->settings;
	targets.of[TARGET_CLUSTER] = &cluster;
	targets.of[TARGET_KIND] = &kind;
	targets.of[TARGET_QOS] = &qos;
	targets.of[TARGET_ACCOUNT] = &account;
	targets.of[TARGET_LIMITS] = &qos.limits;
	const char *error = config_store(config, section, targets);

	if (error != NULL)
		return error;
	if (partition.defaults.mem_per_cpu > 0 && partition.defaults.mem_per_node > 0)
		return config_fault(section, config_find_entry(section, "default_mem_per_node"),
		    "give this or default_mem_per_cpu, not both");
	switch (section->type->kind) {
	case SECTION_SITE:
		config->units.main_pool = partition.tariff.pool;
		error = choose_unit(config, section);
		return error != NULL || !is_site
		    ? error
		    : check_reference(config, section, "default_partition", "partition");
	case SECTION_NODES:
		return is_site ? check_kind(section, &kind) : NULL;
	case SECTION_PARTITION:
		return check_reference(config, section, "nodes", "nodes");
	default:
		return NULL;
	}
}

bool
config_describes_site(const struct config *config)
{
	for (size_t i = 0; i < config->sections.count; i++)
		if (config->sections.items[i]->type->kind == SECTION_PARTITION &&
		    config_find_entry(config->sections.items[i], "nodes") != NULL)
			return true;
	return false;
}

const char *
config_check(struct config *config)
{
	const bool is_site = config_describes_site(config);
	const char *error = NULL;

	/* Units come first, since other values are written in them. */
	for (size_t i = 0; error == NULL && i < config->sections.count; i++)
		if (config->sections.items[i]->type->kind == SECTION_UNIT)
			error = read_unit(config, config->sections.items[i]);
	for (size_t i = 0; error == NULL && i < config->sections.count; i++)
		error = check_section(config, config->sections.items[i], is_site);
	return error;
}
