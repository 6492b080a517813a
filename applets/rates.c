/* slurmbox rates: the price list of partitions, types of GPU and QOS. */
#include <math.h>

#include "commands.h"
#include "common.h"
#include "core/billing/rates.h"
#include "util/number.h"

struct options {
	struct common_options common;
	struct strings partitions;
};

static const struct option_spec option_specs[] = {
	{ "partition", 'p', OPTION_LIST, offsetof(struct options, partitions), "PARTITION",
	    "list only these partitions" },
	OPTION_UNITS,
	OPTION_JSON,
	OPTIONS_TABLE('o', 'n', 'P'),
	OPTION_CLUSTER,
	OPTIONS_CONFIG,
	OPTION_REFRESH,
	OPTION_COLOR,
	{ 0 },
};

static const struct column columns[] = {
	{ .key = "partition", .heading = "PARTITION" },
	{ .key = "item", .heading = "ITEM" },
	{ .key = "name", .heading = "NAME" },
	{ .key = "price_per_hour",
	    .heading = "PRICE/H",
	    .type = COLUMN_NUMBER,
	    .show = strbuf_add_rounded,
	    .role = ROLE_AMOUNT },
	{ .key = "unit", .heading = "UNIT" },
	{ .key = "factor", .heading = "FACTOR", .type = COLUMN_NUMBER, .show = strbuf_add_rounded },
	{ .key = "pool", .heading = "POOL", .optional = true },
	{ .key = "terms", .heading = "TERMS", .need = NEED_HIGH, .role = ROLE_PROSE },
};

/* What does not apply to a row is blank, since a dash would say that it is not known. */
static struct cell
text_or_blank(const struct table *table, const char *text)
{
	const char *blank = table->style.format == OUTPUT_JSON ? NULL : "";

	return (struct cell){ .text = text != NULL && *text != '\0' ? text : blank, .number = NAN };
}

static void
add_partition(struct table *table, const struct session *session, const struct partition *partition)
{
	const struct units *units = &session->config.units;
	const struct rates rates = rates_of(&session->cluster, partition);
	const struct strings terms = rates_terms(&session->cluster, partition, units);
	const bool for_reader = table->style.format == OUTPUT_TEXT;

	FOR_EACH (const struct rate, rate, &rates) {
		const struct unit unit = unit_for_pool(units, rate->pool);

		table_add(table,
		    (struct cell[]){ { .text = partition->name }, { .text = rate->item },
			text_or_blank(table, rate->name), { .number = rate->hourly / unit.size },
			{ .text = unit.name }, text_or_blank(table, NULL), { .text = rate->pool },
			text_or_blank(table,
			    rate == rates.items || !for_reader ? strings_join(&terms, "; ")
							       : NULL) });
	}
}

/* Those that any of the user's accounts may use; empty if that is not known. */
static struct strings
open_qos(const struct accounts *accounts)
{
	struct strings names = { 0 };

	for (size_t i = 0; accounts->enforce_qos && i < accounts->associations.count; i++) {
		const struct association *association = accounts->associations.items[i];

		for (size_t j = 0; text_equal_nocase(association->user, accounts->user) &&
		     j < association->qos.count;
		     j++)
			strings_add_unique(&names, association->qos.items[j]);
	}
	return names;
}

static void
add_qos(struct table *table, const struct session *session)
{
	const struct accounts *accounts = &session->cluster.accounts;
	const struct strings open = open_qos(accounts);
	const struct cell blank = text_or_blank(table, NULL);
	const char *usual = association_default_qos(
	    accounts, accounts_find_association(accounts, accounts->default_account, NULL));

	FOR_EACH (const struct qos, qos, &accounts->qos) {
		struct strings terms =
		    rates_minimums(&qos->rule, DEFAULT_POOL, &session->config.units);

		if (text_equal_nocase(qos->name, usual))
			strings_add(&terms, "the default");
		if (open.count == 0 || strings_have(&open, qos->name))
			table_add(table,
			    (struct cell[]){ blank, { .text = "qos" }, { .text = qos->name }, blank,
				blank, { .number = qos->rule.factor }, blank,
				text_or_blank(table, strings_join(&terms, "; ")) });
	}
}

static void
report_background(const struct session *session)
{
	const struct accounts *accounts = &session->cluster.accounts;
	const char *error =
	    accounts->usage_error != NULL ? accounts->usage_error : accounts->database_error;
	const double allowance = session->config.settings.allowance;

	fflush(stdout);
	if (error != NULL)
		report(LEVEL_WARNING, "the factors of QOS are not known: %s", error);
	if (allowance > 0)
		report(LEVEL_NOTE, "a user's allowance is %s%s%s",
		    units_describe(&session->config.units, DEFAULT_POOL, allowance),
		    accounts->reset_period != NULL ? ", reset " : "",
		    accounts->reset_period != NULL ? accounts->reset_period : "");
}

static int
run(int argc, char **argv)
{
	struct options options = { 0 };
	const struct strings operands = options_parse(&rates_command, &options, argc, argv);
	struct session session;
	struct table table;

	if (operands.count > 0)
		usage_error(&rates_command,
		    "it takes no operand such as '%s'; -p names a partition", operands.items[0]);
	session_open(&session, &options.common);
	session_read_cluster(
	    &session, &(struct live_query){ .partitions = true, .nodes = true, .accounts = true });
	for (size_t i = 0; i < options.partitions.count; i++) {
		const char *error =
		    cluster_check_partition(&session.cluster, options.partitions.items[i]);

		if (error != NULL)
			fail(STATUS_BAD_INPUT, "%s", error);
	}
	session_open_table(&session, &table, columns, COUNT_OF(columns));
	FOR_EACH (const struct partition, partition, &session.cluster.partitions)
		if (options.partitions.count > 0
			? strings_have(&options.partitions, partition->name)
			: !partition->hidden)
			add_partition(&table, &session, partition);
	add_qos(&table, &session);
	table_finish(&table);
	report_background(&session);
	return STATUS_YES;
}

const struct command rates_command = {
	.name = "slurmbox rates",
	.summary = "Show the price list: partitions, types of GPU and QOS.",
	.usage = "[OPTION...]",
	.options = option_specs,
	.examples = "slurmbox rates\n"
		    "slurmbox rates -p gpu --units billing-hours\n"
		    "slurmbox rates --site roar",
	.main = run,
};
