/* What the commands do alike: their shared options, and opening the config and the cluster. */
#ifndef COMMON_H
#define COMMON_H

#include "config/config.h"
#include "slurm/cluster/live.h"
#include "table/table.h"
#include "util/options.h"

/* The first member of each command's options, so that these entries serve any of their tables. */
struct common_options {
	const char *config, *site, *units, *cluster, *color, *from, *timeout;
	bool refresh;
	struct table_style table;
};

/* clang-format off */
#define COMMON(member) offsetof(struct common_options, member)
#define OPTIONS_CONFIG \
	{ "config", 0, OPTION_TEXT, COMMON(config), "FILE", "read this config, not the usual ones" }, \
	{ "site", 0, OPTION_TEXT, COMMON(site), "SITE", "use a bundled site file, or a path" }, \
	{ "timeout", 0, OPTION_TEXT, COMMON(timeout), "SECONDS", "wait this long for an answer from Slurm" }
#define OPTION_UNITS { "units", 0, OPTION_TEXT, COMMON(units), "UNIT", "show amounts in this unit" }
#define OPTION_CLUSTER { "clusters", 'M', OPTION_TEXT, COMMON(cluster), "NAME", "ask another cluster" }
#define OPTION_REFRESH { "refresh", 0, OPTION_FLAG, COMMON(refresh), NULL, "do not use cached answers" }
#define OPTION_COLOR { "color", 0, OPTION_OPTIONAL, COMMON(color), "WHEN", "auto, always or never" }
#define OPTION_JSON { "json", 0, OPTION_FORMAT, COMMON(table.format), NULL, "print one JSON object a line" }
#define OPTION_FROM(help) { "from", 0, OPTION_TEXT, COMMON(from), "FILE", help }
/* Each letter is 0 where it is not free. */
#define OPTIONS_TABLE(o, n, P) \
	{ "columns", o, OPTION_TEXT, COMMON(table.columns), "[+]COL,...", "choose or add columns" }, \
	{ "noheader", n, OPTION_FLAG, COMMON(table.no_header), NULL, "print no header" }, \
	{ "pipe", P, OPTION_FORMAT, COMMON(table.format), NULL, "separate columns with |" }, \
	{ "csv", 0, OPTION_FORMAT, COMMON(table.format), NULL, "print a table for a spreadsheet" }
/* clang-format on */

struct session {
	struct config config;
	struct slurm slurm;
	struct cluster cluster;
	const char *user_read; /* whose accounts the cluster has; NULL for the caller */
	const struct common_options *options;
};

/* Applies --color, loads the config and checks --units. Exits on a fault in any of them. */
void session_open(struct session *, const struct common_options *);
/* Lays the config over the cluster as it stands: empty, or filled from saved output. */
void session_apply_config(struct session *);
/* Asks Slurm and lays the config over its answer. On an error text the config alone is applied. */
const char *session_try_slurm(struct session *, const struct live_query *);
/* Likewise, but exits if Slurm does not answer. */
void session_ask_slurm(struct session *, const struct live_query *);
/* For pricing: the --site file, else Slurm, else a config that describes a site; or it exits. */
void session_read_cluster(struct session *, const struct live_query *);

/* table_init with the user's style. Exits on an unknown column. */
void session_open_table(
    const struct session *, struct table *, const struct column *, size_t count);
/* An option's value as an amount of 0 or more, or it exits. */
double option_amount(const char *option, const char *value);

#endif
