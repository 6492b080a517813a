/* slurmbox config: shows the settings in effect, checks them, or writes them as a site file. */
#include <string.h>

#include "commands.h"
#include "common.h"
#include "config/describe.h"
#include "util/file.h"
#include "util/ini.h"
#include "util/prose.h"

struct options {
	struct common_options common;
	bool check, dump;
};

static const struct option_spec option_specs[] = {
	{ "check", 0, OPTION_FLAG, offsetof(struct options, check), NULL,
	    "only look for mistakes" },
	{ "dump", 0, OPTION_FLAG, offsetof(struct options, dump), NULL,
	    "write the cluster as a site file" },
	OPTION_JSON,
	OPTIONS_TABLE('o', 'n', 'P'),
	OPTION_CLUSTER,
	OPTIONS_CONFIG,
	OPTION_REFRESH,
	OPTION_COLOR,
	{ 0 },
};

static const struct live_query everything = {
	.partitions = true, .nodes = true, .licenses = true, .accounts = true
};

/* A config can be shown and checked without Slurm, only less fully. */
static void
read_what_there_is(struct session *session, bool check)
{
	const bool stands_alone =
	    config_describes_site(&session->config) && (check || session->options->site != NULL);

	if (stands_alone) {
		session_apply_config(session);
		return;
	}
	const char *error = session_try_slurm(session, &everything);

	if (error != NULL && !config_describes_site(&session->config))
		report(LEVEL_NOTE, "%s (%s)",
		    check ? "names were not checked against Slurm"
			  : "Slurm's own settings are left out",
		    error);
}

static void
print_doubts(const struct session *session)
{
	struct findings findings = { 0 };

	config_review(&session->config, &session->cluster, &findings);
	FOR_EACH (const struct finding, finding, &findings)
		finding_print(finding, false);
}

static void
print_checked(const struct config *config)
{
	if (config->files.count == 0)
		prose_print("there is no config file, and none is needed");
	for (size_t i = 0; i < config->files.count; i++)
		prose_print("%s: valid", file_display_name(config->files.items[i]));
}

static void
print_settings(const struct session *session)
{
	/* The value comes last, since one may be long. */
	static const struct column columns[] = { { .key = "section", .heading = "SECTION" },
		{ .key = "key", .heading = "KEY", .need = NEED_ALWAYS, .role = ROLE_ID },
		{ .key = "source", .heading = "SOURCE" },
		{ .key = "value", .heading = "VALUE", .need = NEED_ALWAYS, .role = ROLE_PROSE } };
	const struct description description = config_describe(&session->config, &session->cluster);
	struct table table;

	session_open_table(session, &table, columns, COUNT_OF(columns));
	FOR_EACH (const struct described_section, section, &description)
		FOR_EACH (const struct described_setting, setting, section)
			table_add(&table,
			    (struct cell[]){ { .text = section->title }, { .text = setting->key },
				{ .text = setting->source }, { .text = setting->value } });
	table_finish(&table);
}

static void
print_dump(struct session *session)
{
	session->slurm.refresh = true;
	session_read_cluster(session, &everything);
	const struct accounts *accounts = &session->cluster.accounts;
	const char *error =
	    accounts->usage_error != NULL ? accounts->usage_error : accounts->database_error;

	if (error != NULL)
		fail(STATUS_NO_SLURM,
		    "without QOS and accounts, a dump would give wrong prices: %s", error);
	const struct description description = config_describe(&session->config, &session->cluster);
	const char *text = description_format(&description);

	if (strlen(text) > INI_SIZE_LIMIT ||
	    text_split(text, "\n").count + description.count + 2 > INI_LINE_COUNT_LIMIT)
		report(LEVEL_WARNING,
		    "this is more than a config may hold; merge some of its [nodes] before use");
	printf("# A site file: price with it by job_estimate --site FILE. slurmbox.ini(5) has the "
	       "keys.\n\n%s",
	    text);
}

static int
run(int argc, char **argv)
{
	struct options options = { 0 };
	const struct strings operands = options_parse(&config_command, &options, argc, argv);
	struct session session;

	if (options.check && options.dump)
		usage_error(&config_command, "give --check or --dump, not both");
	if ((options.check || options.dump) &&
	    (options.common.table.format == OUTPUT_JSON ||
		options.common.table.format == OUTPUT_CSV))
		usage_error(&config_command, "%s does not go with --check or --dump",
		    options.common.table.format == OUTPUT_JSON ? "--json" : "--csv");
	if (operands.count > (options.common.config == NULL && !options.dump))
		usage_error(&config_command,
		    options.dump ? "--dump writes to stdout, and takes no file" : "give one file");
	if (operands.count == 1)
		options.common.config = operands.items[0];
	session_open(&session, &options.common);
	if (options.dump) {
		print_dump(&session);
		return STATUS_YES;
	}
	read_what_there_is(&session, options.check);
	print_doubts(&session);
	if (options.check)
		print_checked(&session.config);
	else
		print_settings(&session);
	return STATUS_YES;
}

const struct command config_command = {
	.name = "slurmbox config",
	.summary = "Show the settings in effect, check them, or write the cluster as a site file.",
	.usage = "[--check] [OPTION...] [FILE]\n--dump [OPTION...]",
	.options = option_specs,
	.examples = "slurmbox config\n"
		    "slurmbox config --check new.ini\n"
		    "slurmbox config --dump >cluster.ini",
	.main = run,
};
