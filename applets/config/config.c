/* Finds the files, reads them into sections, and checks each name and value. */
#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config/check.h"
#include "config/config.h"
#include "util/ini.h"
#include "util/paths.h"

#define SITES_DIRECTORY "share/slurmbox/sites"

const char *
config_section_title(const struct config_section *section)
{
	return text_format(
	    "[%s%s%s]", section->type->word, section->type->named ? " " : "", section->name);
}

static const char *
unknown_section(const char *file, const char *title)
{
	struct strings words = { 0 };

	for (const struct section_type *type = section_types; type->word != NULL; type++)
		strings_add(&words, text_format("[%s%s]", type->word, type->named ? " NAME" : ""));
	return text_format(
	    "%s: there is no section [%s]; there are %s", file, title, strings_join(&words, ", "));
}

static const char *
find_section(
    struct config *config, const char *file, const char *heading, struct config_section **found)
{
	const struct strings words = text_split(heading, " \t");
	const char *title = strings_join(&words, " ");
	const struct section_type *type = section_types;

	if ((*found = map_get(&config->sections_by_title, title)) != NULL)
		return NULL;
	while (type->word != NULL &&
	    !(type->named ? words.count == 2 && text_equal(words.items[0], type->word)
			  : text_equal(title, type->word)))
		type++;
	if (type->word == NULL)
		return unknown_section(file, title);
	*found = allocate(1, sizeof(**found));
	**found = (struct config_section){
		.type = type, .name = type->named ? words.items[1] : "", .file = file
	};
	*PUSH(&config->sections) = *found;
	map_put(&config->sections_by_title, title, *found);
	return NULL;
}

static const char *
find_key(const struct config_section *section, struct config_entry *entry)
{
	struct strings names = { 0 };

	for (entry->key = config_keys; entry->key->name != NULL; entry->key++)
		if (section_takes(section->type, entry->key) &&
		    text_equal(entry->key->name, entry->name))
			return NULL;
	for (const struct config_key *key = config_keys; key->name != NULL; key++)
		if (section_takes(section->type, key))
			strings_add(&names, key->name);
	return config_fault(section, entry,
	    text_format("there is no such key%s", text_suggestion(entry->name, &names)));
}

static const char *
add_entry(struct config_section *section, struct config_entry entry)
{
	const char *error = NULL;

	if (entry.name[0] == '[')
		return config_fault(
		    section, &entry, "a comment after a section's name must not hold '='");
	if (section->type->kind != SECTION_MAP && (error = find_key(section, &entry)) != NULL)
		return error;
	if (entry.is_continued && !value_is_list(entry.key->type))
		return config_fault(section, &entry, "only a list can go on in another line");
	FOR_EACH (struct config_entry, earlier, &section->entries) {
		if (text_equal(earlier->name, entry.name)) {
			*earlier = entry;
			return NULL;
		}
	}
	*PUSH(&section->entries) = entry;
	return NULL;
}

/* Takes the entry at *at, and with it KEY.2, KEY.3 and so on, in which a long list goes on. */
static struct config_entry
take_entry(const char *file, const struct ini_entries *entries, size_t *at)
{
	const struct ini_entry *first = &entries->items[*at];
	struct strings parts = { 0 };

	strings_add(&parts, first->value);
	while (*at + 1 < entries->count &&
	    text_equal(entries->items[*at + 1].section, first->section) &&
	    text_equal(
		entries->items[*at + 1].key, text_format("%s.%zu", first->key, parts.count + 1)))
		strings_add(&parts, entries->items[++*at].value);
	return (struct config_entry){ .file = file,
		.name = first->key,
		.value = strings_join(&parts, ", "),
		.is_continued = parts.count > 1 };
}

static const char *
read_file(struct config *config, const char *file)
{
	struct ini_entries entries = { 0 };
	const char *error = ini_read(file, &entries);

	strings_add(&config->files, file);
	for (size_t i = 0; error == NULL && i < entries.count; i++) {
		const struct ini_entry *entry = &entries.items[i];
		struct config_section *section;

		if (entry->section[0] == '\0' && entry->key != NULL)
			return text_format(
			    "%s: '%s' stands before any [section]", file, entry->key);
		error = find_section(config, file, entry->section, &section);
		if (error == NULL && entry->key != NULL)
			error = add_entry(section,
			    section->type->kind == SECTION_MAP
				? (struct config_entry){ .file = file,
				      .name = entry->key,
				      .value = entry->value }
				: take_entry(file, &entries, &i));
	}
	return error;
}

struct strings
config_site_names(void)
{
	struct strings names = { 0 };
	glob_t found;

	if (glob(path_in_prefix(SITES_DIRECTORY "/*.ini"), 0, NULL, &found) != 0)
		return names;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *name = basename(found.gl_pathv[i]);

		strings_add(&names, text_copy_bytes(name, strlen(name) - strlen(".ini")));
	}
	globfree(&found);
	return names;
}

static const char *
read_site(struct config *config, const char *site)
{
	const char *bundled =
	    path_in_prefix(text_format(SITES_DIRECTORY "/%s.ini", text_lower(site)));

	if (strchr(site, '/') == NULL && access(bundled, F_OK) == 0)
		return read_file(config, bundled);
	if (strchr(site, '/') != NULL || access(site, F_OK) == 0)
		return read_file(config, site);
	const struct strings names = config_site_names();

	return text_format("there is no site or file '%s'%s; the bundled sites are %s", site,
	    text_suggestion(site, &names),
	    names.count > 0 ? strings_join(&names, ", ") : "missing");
}

static const char *
read_if_there(struct config *config, const char *file)
{
	return file != NULL && access(file, F_OK) == 0 ? read_file(config, file) : NULL;
}

const char *
config_load(struct config *config, const char *site, const char *path)
{
	const char *variable = getenv("SLURMBOX_CONF"), *error = NULL;

	*config = (struct config){ .settings = { .timeout = DEFAULT_TIMEOUT, .test_only = true } };
	units_init(&config->units);
	if (path == NULL && variable != NULL && *variable != '\0')
		path = variable;
	if (site != NULL)
		error = read_site(config, site);
	if (error == NULL && path != NULL)
		error = read_file(config, path);
	/* The usual files speak of the cluster at hand, not of a site file's. */
	if (site == NULL && path == NULL &&
	    (error = read_if_there(config, SYSCONFDIR "/slurmbox.ini")) == NULL)
		error = read_if_there(config, path_in_user_config("config.ini"));
	return error != NULL ? error : config_check(config);
}

const char *
config_lookup(const struct config *config, const char *map, const char *key)
{
	const struct config_section *section = map_get(&config->sections_by_title, map);

	for (size_t i = 0; section != NULL && i < section->entries.count; i++)
		if (text_equal_nocase(section->entries.items[i].name, key))
			return section->entries.items[i].value;
	return NULL;
}
