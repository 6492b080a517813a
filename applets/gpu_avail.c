/* gpu_avail: the GPUs that a short job of the user's could have now. */
#include <inttypes.h>

#include "commands.h"
#include "core/gpu/gpu_quote.h"
#include "gpu_avail/views.h"
#include "util/escape.h"
#include "util/number.h"

struct options {
	struct common_options common;
	struct strings partitions;
	const char *need;
	bool is_long, by_node, by_user;
};

#define AT(member) offsetof(struct options, member)
static const struct option_spec option_specs[] = {
	{ "long", 'l', OPTION_FLAG, AT(is_long), NULL,
	    "show a table, with prices, demand and flags" },
	{ "nodes", 'N', OPTION_FLAG, AT(by_node), NULL,
	    "list each node, and why its GPUs are not free" },
	{ "by-user", 0, OPTION_FLAG, AT(by_user), NULL,
	    "show who holds GPUs and who waits for them" },
	{ "partition", 'p', OPTION_LIST, AT(partitions), "PARTITION",
	    "count only these partitions" },
	{ "need", 0, OPTION_TEXT, AT(need), "[TYPE:]N",
	    "exit 1 unless a job of that many would start now" },
	OPTION_FROM("read saved 'scontrol -d show node'; - is stdin"),
	OPTION_JSON,
	OPTIONS_TABLE('o', 'n', 'P'),
	OPTION_UNITS,
	OPTION_CLUSTER,
	OPTIONS_CONFIG,
	OPTION_REFRESH,
	OPTION_COLOR,
	{ 0 },
};

struct need {
	const char *type; /* NULL for any */
	int64_t count;
};

/* It takes the argument of --gres too, which is what a user has at hand. */
static struct need
parse_need(const char *text)
{
	const struct strings parts = text_split(text, ":");
	const size_t first = parts.count > 1 && text_equal_nocase(parts.items[0], "gpu");
	struct need need = { 0 };

	if (parts.count == 0 || parts.count - first > 2 ||
	    !number_parse(parts.items[parts.count - 1], INT32_MAX, &need.count) || need.count == 0)
		usage_error(&gpu_avail_command,
		    "--need takes a count of 1 or more, such as 2 or a100:2, not '%s'", text);
	if (parts.count - first == 2)
		need.type = parts.items[first];
	return need;
}

static bool
is_met(const struct session *session, const struct gpu_facts *facts, struct need need)
{
	const struct gpu_census *census = &facts->census;
	struct strings names = { 0 };
	int64_t most = 0;

	for (size_t i = 0; i < census->count; i++) {
		const struct gpu_type *type = census->items[i];

		strings_add(&names, type->name);
		FOR_EACH (const struct gpu_stock, stock, &type->stocks)
			most = most_of(most, gpu_stock_free(type, stock, need.type));
	}
	if (need.type != NULL && gpu_find_type(census, need.type) == NULL)
		report(LEVEL_NOTE, "there is no GPU of type '%s'%s", need.type,
		    text_suggestion(need.type, &names));
	else if (most < need.count)
		report(LEVEL_NOTE, "no node has %" PRId64 " %s free; the most on one is %" PRId64,
		    need.count, need.type != NULL ? need.type : "GPUs", most);
	if (most < need.count)
		return false;
	const struct outlook outlook =
	    outlook_make(&session->cluster, &session->config.units, NULL, facts->now);
	const char *obstacle = gpu_need_obstacle(&outlook, census, need.type, need.count);

	if (obstacle != NULL)
		report(LEVEL_NOTE, "the GPUs are free, but %s", obstacle);
	return obstacle == NULL;
}

static gpu_view *
choose_view(const struct options *options)
{
	const struct table_style *style = &options->common.table;

	if (options->by_user && options->by_node)
		usage_error(&gpu_avail_command, "give --nodes or --by-user, not both");
	if (options->by_user && options->common.from != NULL)
		usage_error(
		    &gpu_avail_command, "--by-user needs Slurm: a listing of nodes names no jobs");
	if (options->by_user || options->by_node)
		return options->by_user ? view_users : view_nodes;
	if (options->is_long || style->columns != NULL)
		return view_long;
	return style->format != OUTPUT_TEXT ? view_counts : view_lines;
}

/* Of the partition that has most of them, since partitions may share nodes. */
static int64_t
count_hidden_nodes(const struct cluster *cluster)
{
	int64_t hidden = 0;

	FOR_EACH (const struct partition, partition, &cluster->partitions)
		hidden = most_of(hidden, partition->stated_nodes - partition_node_count(partition));
	return hidden;
}

static const char *
why_none(const struct cluster *cluster, const struct strings *partitions)
{
	int64_t gpus = 0;

	for (size_t i = 0; i < cluster->kinds.count; i++)
		gpus += gres_count(&cluster->kinds.items[i]->gres, "gpu", NULL);
	if (gpus == 0)
		return count_hidden_nodes(cluster) > 0 ? "the nodes that Slurm shows have no GPUs"
						       : "this cluster has no GPUs";
	if (partitions->count > 0)
		return text_format("there are no GPUs in %s", strings_join(partitions, ", "));
	return "there are no GPUs in the partitions that you may submit to";
}

static void
warn_of_unknown_accounts(const struct cluster *cluster, bool shows_prices)
{
	const struct accounts *accounts = &cluster->accounts;
	bool qos_matters = shows_prices;

	FOR_EACH (const struct partition, partition, &cluster->partitions)
		qos_matters |=
		    partition->qos_access.allowed.count + partition->qos_access.denied.count > 0;
	const char *error = accounts->usage_error;

	if (error == NULL && qos_matters)
		error = accounts->database_error;
	if (error != NULL)
		report(LEVEL_WARNING,
		    "your accounts or QOS are not known, so closed partitions may be counted%s: %s",
		    shows_prices ? ", and prices have no QOS factor" : "", error);
	else if (accounts->enforce_associations && accounts_of_user(accounts).count == 0)
		report(LEVEL_WARNING,
		    "you have no account on this cluster, so Slurm would take no job of yours");
}

/* What the counts alone would leave the user to find out from a job that waits. */
static void
report_catches(const struct cluster *cluster, const struct gpu_facts *facts)
{
	for (size_t i = 0; i < facts->partitions.count; i++) {
		const struct partition *partition =
		    cluster_find_partition(cluster, facts->partitions.items[i]);
		const char *refusal =
		    partition != NULL ? partition_access(cluster, partition).refusal : NULL;

		if (refusal != NULL)
			report(LEVEL_NOTE, "%s", refusal);
	}
	for (size_t i = 0; i < facts->census.count; i++) {
		const struct gpu_type *type = facts->census.items[i];

		if (type->free_by_reservation > 0)
			report(LEVEL_NOTE,
			    "%" PRId64
			    " of the free %s are reserved for you: give --reservation=%s",
			    type->free_by_reservation, type->name,
			    strings_join(&type->reservations, " or "));
	}
	if (count_hidden_nodes(cluster) > 0)
		report(LEVEL_WARNING,
		    "Slurm hides at least %" PRId64 " nodes, such as cloud nodes that are switched "
		    "off, so their GPUs are not counted",
		    count_hidden_nodes(cluster));
	if (facts->queue_read && !facts->queue_whole)
		report(LEVEL_NOTE,
		    "this cluster hides other users' jobs (PrivateData), so who holds "
		    "or waits for a GPU, and when it comes free, is not known");
}

static int
run(int argc, char **argv)
{
	struct options options = { 0 };
	const struct strings operands = options_parse(&gpu_avail_command, &options, argc, argv);
	struct session session;
	struct gpu_facts facts;

	if (operands.count > 0)
		usage_error(&gpu_avail_command,
		    "it takes no operand such as '%s'; -p names a partition", operands.items[0]);
	const struct need need =
	    options.need != NULL ? parse_need(options.need) : (struct need){ 0 };
	gpu_view *view = choose_view(&options);

	session_open(&session, &options.common);
	gather_gpu_facts(
	    &session, &options.partitions, view == view_long || view == view_users, &facts);
	if (facts.census.count > 0)
		view(&session, &facts);
	else if (view == view_lines)
		puts(escape_terminal(why_none(&session.cluster, &facts.partitions)));
	else
		report(LEVEL_NOTE, "%s", why_none(&session.cluster, &facts.partitions));
	/* The notes speak of the answer, so they follow it where both go to one file. */
	fflush(stdout);
	warn_of_unknown_accounts(&session.cluster, view == view_long);
	report_catches(&session.cluster, &facts);
	return need.count == 0 || is_met(&session, &facts, need) ? STATUS_YES : STATUS_NO;
}

const struct command gpu_avail_command = {
	.name = "gpu_avail",
	.summary = "Show the GPUs that a short job of yours could have now.",
	.usage = "[OPTION...]",
	.options = option_specs,
	.examples = "gpu_avail\n"
		    "gpu_avail -l -p gpu\n"
		    "gpu_avail --need a100:2 >/dev/null && sbatch train.sh\n"
		    "ssh login scontrol -d show node | gpu_avail --from - --nodes",
	.main = run,
};
