/* The INI files: what Slurm cannot know, overrides of what it does, or a whole site. */
#ifndef CONFIG_CONFIG_H
#define CONFIG_CONFIG_H

#include "config/keys.h"
#include "core/billing/unit.h"
#include "core/cluster/cluster.h"
#include "util/finding.h"

struct config_entry {
	const char *file;
	const struct config_key *key; /* NULL in a map, whose keys are the site's own words */
	const char *name, *value;
	bool is_continued; /* in KEY.2 */
};

struct config_section {
	const struct section_type *type;
	const char *name; /* in lower case; "" where the type has none */
	const char *file; /* the first that has it */
	struct {
		VECTOR(struct config_entry);
	} entries; /* each key once: a later file's value replaces an earlier one's */
};

struct config {
	struct strings files; /* weakest first */
	struct {
		VECTOR(struct config_section *);
	} sections;
	struct map sections_by_title;
	struct settings settings;
	struct units units;
};

/*
 * Reads the site file, if one is named, then the named config or $SLURMBOX_CONF; with neither, the
 * system's file and the user's. Returns an error text that names file, section and key.
 */
const char *config_load(struct config *, const char *site, const char *path);
/* The names of the bundled site files. */
struct strings config_site_names(void);
/* "[partition gpu]" */
const char *config_section_title(const struct config_section *);

/* The value of a key in a map such as [pbs queues], or NULL. The key matches in any letter case. */
const char *config_lookup(const struct config *, const char *map, const char *key);

/* Whether it lists nodes and partitions, and so is enough to price with. */
bool config_describes_site(const struct config *);
/*
 * Lays the config over what was read from Slurm, or builds the cluster if it is not live. Warns of
 * a section that names nothing in a part of a live cluster that was read.
 */
void config_apply(const struct config *, struct cluster *, struct findings *);
/* After config_apply: warns of what is valid, but is unlikely to be meant. */
void config_review(const struct config *, const struct cluster *, struct findings *);

#endif
