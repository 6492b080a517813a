/* get_balance: what each account has left of its GrpTRESMins, as Slurm will enforce it. */
#include <math.h>

#include "commands.h"
#include "get_balance/answer.h"
#include "get_balance/gather.h"
#include "get_balance/history.h"
#include "get_balance/report.h"
#include "get_balance/statement.h"
#include "slurm/client/timestamp.h"
#include "slurm/cluster/cluster_names.h"
#include "util/escape.h"
#include "util/number.h"

struct options {
	struct common_options common;
	struct balance_query query;
	const char *history, *need, *since, *until, *group_by;
	bool statement, value;
};

/* The options, checked and read. */
struct request {
	struct options options;
	const char *period_word; /* the operand that was taken for --history's value, or NULL */
	struct statement_request statement;
	struct balance_question question;
};

#define AT(member) offsetof(struct options, member)

static const struct option_spec option_specs[] = {
	{ "user", 'u', OPTION_TEXT, AT(query.user), "USER",
	    "show that user's accounts and spending" },
	{ "all", 'a', OPTION_FLAG, AT(query.all), NULL, "show every account" },
	{ "qos", 'q', OPTION_TEXT, AT(query.qos), "QOS", "show what jobs with this QOS draw on" },
	{ "partition", 'p', OPTION_TEXT, AT(query.partition), "PARTITION",
	    "the same for a partition" },
	{ "tres", 0, OPTION_TEXT, AT(query.tres), "NAME", "show one resource: billing, cpu, gpu" },
	{ "by-user", 0, OPTION_FLAG, AT(query.by_user), NULL, "show who spent it" },
	{ "queued", 0, OPTION_FLAG, AT(query.queued), NULL, "add what waiting jobs will cost" },
	{ "history", 0, OPTION_OPTIONAL, AT(history), "month|week",
	    "show past spending, and when it runs out" },
	{ "statement", 0, OPTION_FLAG, AT(statement), NULL, "show what was spent in a period" },
	{ "starttime", 'S', OPTION_TEXT, AT(since), "DATE",
	    "its start; by default the last reset" },
	{ "endtime", 'E', OPTION_TEXT, AT(until), "DATE", "its end; by default now" },
	{ "group-by", 0, OPTION_TEXT, AT(group_by), STATEMENT_GROUPS, "what its rows are" },
	{ "value", 0, OPTION_FLAG, AT(value), NULL, "print only the amount available" },
	{ "need", 0, OPTION_TEXT, AT(need), "AMOUNT", "exit 1 if less than this is available" },
	OPTION_UNITS,
	OPTION_JSON,
	OPTIONS_TABLE('o', 'n', 'P'),
	OPTION_FROM("read saved 'scontrol show assoc_mgr'; - is stdin"),
	OPTION_CLUSTER,
	OPTION_REFRESH,
	OPTION_COLOR,
	OPTIONS_CONFIG,
	{ 0 },
};

static void
refuse_together(bool one, bool other, const char *options)
{
	if (one && other)
		usage_error(&get_balance_command, "%s cannot be combined", options);
}

static void
check_options(const struct options *options)
{
	const struct balance_query *query = &options->query;
	const bool history = options->history != NULL, saved = options->common.from != NULL;
	const bool statement = options->statement;
	const enum output_format format = options->common.table.format;

	if (history && *options->history != '\0' && !text_list_has("month,week", options->history))
		usage_error(&get_balance_command, "--history takes month or week, not '%s'",
		    options->history);
	if (query->user != NULL && text_split(query->user, ", ").count != 1)
		usage_error(&get_balance_command, "--user takes one name, not '%s'", query->user);
	if (!statement &&
	    (options->since != NULL || options->until != NULL || options->group_by != NULL))
		usage_error(&get_balance_command, "-S, -E and --group-by need --statement");
	refuse_together(query->all, query->user != NULL, "--all and --user");
	refuse_together(query->all, query->accounts.count > 0, "--all and the name of an account");
	refuse_together(history, statement, "--history and --statement");
	refuse_together(history, saved, "--history, which asks sacct, and --from");
	refuse_together(statement, saved, "--statement, which asks sacct, and --from");
	refuse_together(query->queued, saved, "--queued, which asks for the jobs, and --from");
	refuse_together(
	    query->queued, history || statement, "--queued and --history or --statement");
	refuse_together(query->by_user, options->group_by != NULL, "--by-user and --group-by");
	refuse_together(query->partition != NULL, saved, "--partition and --from");
	refuse_together(options->value,
	    history || statement || query->by_user || format == OUTPUT_JSON || format == OUTPUT_CSV,
	    "--value and --history, --statement, --by-user, --json or --csv");
}

static int64_t
read_time(const char *option, const char *text)
{
	if (text == NULL)
		return UNSET;
	const int64_t seconds = timestamp_seconds(timestamp_parse(text, time(NULL)));

	if (seconds == UNSET)
		usage_error(&get_balance_command,
		    "%s takes a time such as 2026-07-01, 2026-07-01T12:00 or now-30days, not '%s'",
		    option, text);
	return seconds;
}

static struct statement_request
read_statement(const struct options *options)
{
	struct statement_request statement = { BY_USER, read_time("-S", options->since),
		read_time("-E", options->until), options->query.user };

	if (options->group_by != NULL &&
	    !statement_group_parse(options->group_by, &statement.group))
		usage_error(&get_balance_command, "--group-by takes one of %s, not '%s'",
		    STATEMENT_GROUPS, options->group_by);
	if (statement.since > time(NULL))
		usage_error(&get_balance_command, "-S is %s, which is in the future",
		    timestamp_format(statement.since));
	if (statement.until != UNSET && statement.since >= statement.until)
		usage_error(&get_balance_command, "-E (%s) must be after -S (%s)",
		    timestamp_format(statement.until), timestamp_format(statement.since));
	return statement;
}

static struct request
read_request(int argc, char **argv)
{
	struct request request = { 0 };
	struct options *options = &request.options;
	const struct strings operands = options_parse(&get_balance_command, options, argc, argv);

	for (size_t i = 0; i < operands.count; i++) {
		const struct strings names = text_split(operands.items[i], ",");

		if (names.count == 0)
			usage_error(&get_balance_command, "the name of an account is empty");
		/* getopt gives an optional value only after "=", but people write "--history week".
		 */
		if (text_equal(options->history, "") &&
		    text_list_has("month,week", operands.items[i])) {
			options->history = request.period_word = operands.items[i];
			continue;
		}
		for (size_t j = 0; j < names.count; j++)
			strings_add(&options->query.accounts, names.items[j]);
	}
	check_options(options);
	request.statement = read_statement(options);
	request.question = (struct balance_question){ .prints_value = options->value,
		.need = options->need != NULL ? option_amount("--need", options->need) : -INFINITY,
		.every_account = options->query.all };
	return request;
}

/* Saved output does not tell who may use a QOS, and nor does a database that is down. */
static void
add_unassigned_qos(struct balance_report *out, const struct selection *selection)
{
	const struct cluster *cluster = selection->view->cluster;
	struct balances rows = { 0 };

	if (cluster_is_complete(cluster) ? cluster->accounts.database_error == NULL
					 : selection->is_named)
		return;
	FOR_EACH (const struct qos, qos, &cluster->accounts.qos)
		balances_add_qos(&rows, selection->view, qos);
	FOR_EACH (const struct balance, row, &rows)
		report_add(out, row);
}

static void
show_table(const struct session *session, const struct selection *selection, bool by_user)
{
	const struct associations spenders =
	    by_user ? selection_spenders(selection) : (struct associations){ 0 };
	struct balance_report out;
	struct arena scratch = { 0 };

	report_open(&out, session, selection->view, by_user);
	struct arena *outer = arena_enter(&scratch);

	for (size_t i = 0; i < (by_user ? spenders.count : selection->accounts.count); i++) {
		struct balances rows = { 0 };

		if (by_user)
			balances_add_member(&rows, selection->view, spenders.items[i]);
		else
			rows = selection_rows(selection, selection->accounts.items[i]);
		FOR_EACH (const struct balance, row, &rows)
			report_add(&out, row);
		arena_release(&scratch);
	}
	arena_enter(outer);
	if (!by_user && selection->view->qos == NULL)
		add_unassigned_qos(&out, selection);
	report_finish(&out);
	if (!by_user && selection_omits_user_limits(selection))
		report(LEVEL_NOTE, "some users have limits of their own; --by-user shows them");
}

static int
show(const struct session *session, const struct selection *selection,
    const struct options *options, const struct request *request)
{
	const struct accounts *accounts = &session->cluster.accounts;

	/* One who has left may still have spent something, but the name may be misspelt too. */
	if ((options->statement || options->history != NULL) && options->query.user != NULL &&
	    !accounts->usage_private && accounts_of_user(accounts).count == 0)
		report(LEVEL_WARNING, "user %s has no account now", options->query.user);
	if (options->statement)
		statement_print(session, selection, &request->statement);
	else if (options->history != NULL)
		history_print(session, selection,
		    &(struct history_request){
			text_equal_nocase(options->history, "week") ? PERIOD_WEEK : PERIOD_MONTH,
			options->query.user, options->query.by_user });
	else if (!options->value)
		show_table(session, selection, options->query.by_user);
	if (options->value || options->need != NULL)
		return answer_question(session, selection, &request->question);
	return STATUS_YES;
}

/* Returns the exit status. For a name that the cluster lacks it sets `unknown` and shows nothing.
 */
static int
show_cluster(const struct request *request, struct options options, const char **unknown)
{
	struct balance_query *query = &options.query;
	struct session session;
	const struct accounts *accounts = &session.cluster.accounts;
	struct balance_view view;
	struct selection selection;

	session_open(&session, &options.common);
	const char *error = gather_cluster(&session, query);

	if (error != NULL)
		fail(STATUS_NO_SLURM, "%s", error);
	if (!accounts->stored && options.statement)
		fail(STATUS_NO_SLURM,
		    "this cluster has no accounting database, and so no statements");
	if (!accounts->stored) {
		report(LEVEL_NOTE, "this cluster has no accounting database, and so no budgets");
		if (options.value)
			print_value(INFINITY);
		return STATUS_YES;
	}
	if (!query->all && accounts_find_account(accounts, request->period_word) != NULL) {
		strings_add(&query->accounts, request->period_word);
		options.history = "";
	}
	if ((*unknown = gather_view(&session, query, &view)) != NULL ||
	    (*unknown = selection_make(&selection, &view, &query->accounts, query->all)) != NULL)
		return STATUS_BAD_INPUT;
	return show(&session, &selection, &options, request);
}

/* One after the other, as sshare shows them. An account need not be on all of them. */
static int
show_clusters(const struct request *request, const struct strings *clusters)
{
	struct options options = request->options;
	struct table_style *style = &options.common.table;
	int status = STATUS_BAD_INPUT;

	refuse_together(options.value || options.need != NULL || style->format == OUTPUT_CSV, true,
	    "several clusters and --value, --need or --csv");
	if (style->columns == NULL && (style->format == OUTPUT_PIPE || style->no_header))
		style->columns = "+cluster";
	for (size_t i = 0; i < clusters->count; i++) {
		const char *unknown = NULL;

		options.common.cluster = clusters->items[i];
		if (style->format == OUTPUT_TEXT && !style->no_header)
			printf("%sCLUSTER: %s\n", i > 0 ? "\n" : "",
			    escape_terminal(clusters->items[i]));
		fflush(stdout);
		if (show_cluster(request, options, &unknown) != STATUS_YES) {
			report(LEVEL_WARNING, "cluster %s: %s", clusters->items[i], unknown);
			continue;
		}
		status = STATUS_YES;
		style->no_header |= style->format == OUTPUT_PIPE;
	}
	return status;
}

static int
run(int argc, char **argv)
{
	struct request request = read_request(argc, argv);
	struct common_options *common = &request.options.common;
	const char *unknown = NULL;

	if (common->from == NULL && names_several_clusters(common->cluster)) {
		struct session session;
		struct strings clusters;

		session_open(&session, common);
		const char *error = cluster_names_read(&session.slurm, &clusters);

		if (error != NULL)
			fail(STATUS_NO_SLURM, "%s", error);
		if (clusters.count > 1)
			return show_clusters(&request, &clusters);
		common->cluster = clusters.items[0];
	}
	const int status = show_cluster(&request, request.options, &unknown);

	if (unknown != NULL)
		fail(status, "%s", unknown);
	return status;
}

const struct command get_balance_command = {
	.name = "get_balance",
	.summary = "Show what your accounts have left to spend, as Slurm will enforce it.",
	.usage = "[OPTION]... [ACCOUNT]...",
	.options = option_specs,
	.examples = "get_balance\n"
		    "get_balance physics --by-user --units billing-hours\n"
		    "get_balance physics --queued\n"
		    "get_balance physics --history week\n"
		    "get_balance physics --statement -S 2026-01-01 -E 2026-07-01 --csv\n"
		    "get_balance physics --need 50000 && sbatch job.sh",
	.main = run,
};
