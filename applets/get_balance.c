/* get_balance: what each account has left of its GrpTRESMins, as Slurm will enforce it. */
#include <math.h>

#include "commands.h"
#include "get_balance/answer.h"
#include "get_balance/history.h"
#include "get_balance/report.h"
#include "get_balance/selection.h"
#include "slurm/cluster/assoc_mgr.h"
#include "util/file.h"

struct options {
	struct common_options common;
	const char *user, *qos, *partition, *tres, *history, *need;
	bool all, by_user, value;
};

#define AT(member) offsetof(struct options, member)

static const struct option_spec option_specs[] = {
	{ "user", 'u', OPTION_TEXT, AT(user), "USER", "show another user's accounts" },
	{ "all", 'a', OPTION_FLAG, AT(all), NULL, "show every account" },
	{ "qos", 'q', OPTION_TEXT, AT(qos), "QOS", "show what jobs with this QOS draw on" },
	{ "partition", 'p', OPTION_TEXT, AT(partition), "PARTITION", "likewise for a partition" },
	{ "tres", 0, OPTION_TEXT, AT(tres), "NAME", "show one resource: billing, cpu, gres/gpu" },
	{ "by-user", 0, OPTION_FLAG, AT(by_user), NULL, "show who spent it" },
	{ "history", 0, OPTION_OPTIONAL, AT(history), "month|week",
	    "show past spending, and when it runs out" },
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
check_options(const struct options *options, const struct strings *names)
{
	const bool history = options->history != NULL, saved = options->common.from != NULL;
	const struct table_style *style = &options->common.table;

	if (history && *options->history != '\0' && !text_list_has("month,week", options->history))
		usage_error(&get_balance_command, "--history takes month or week, not '%s'",
		    options->history);
	if (options->user != NULL && text_split(options->user, ", ").count != 1)
		usage_error(&get_balance_command, "--user takes one name, not '%s'", options->user);
	refuse_together(options->all, options->user != NULL, "--all and --user");
	refuse_together(options->all, names->count > 0, "--all and the name of an account");
	refuse_together(history, options->by_user, "--history and --by-user");
	refuse_together(history, saved, "--history, which asks sacct, and --from");
	refuse_together(options->partition != NULL, saved, "--partition and --from");
	refuse_together(options->value, history || options->by_user || style->format == OUTPUT_JSON,
	    "--value and --history, --by-user or --json");
}

static void
read_saved(struct session *session, const struct options *options)
{
	const char *path = options->common.from;
	struct accounts *accounts = &session->cluster.accounts;
	struct assoc_mgr_reader reader = { .accounts = accounts };

	accounts->user = options->user;
	accounts->stored = true;
	const char *error = file_read_lines(path, assoc_mgr_line, &reader);
	const char *unreadable = assoc_mgr_finish(&reader);

	if (error != NULL)
		fail(STATUS_BAD_INPUT, "%s", error);
	if (unreadable != NULL)
		fail(STATUS_BAD_INPUT, "%s: %s", file_display_name(path), unreadable);
}

static bool
some_qos_has_funds(const struct accounts *accounts)
{
	FOR_EACH (const struct qos, qos, &accounts->qos)
		if (qos_has_funds(qos))
			return true;
	return false;
}

/* Which QOS an account uses is asked only for the user's own, unless another is named. */
static bool
names_foreign_account(const struct accounts *accounts, const struct strings *names)
{
	for (size_t i = 0; i < names->count; i++) {
		const struct association *own = accounts_find_account(accounts, names->items[i]);
		const struct strings usable = accounts_of_user(accounts);

		if (own != NULL && own->qos.count == 0 && !strings_have(&usable, own->account))
			return true;
	}
	return false;
}

static void
read_live(struct session *session, const struct options *options, const struct strings *names)
{
	const struct accounts *accounts = &session->cluster.accounts;
	struct live_query query = { .partitions = true,
		.accounts = true,
		.all_users = options->all || options->by_user,
		.user = options->user };

	session_ask_slurm(session, &query);
	if (accounts->database_error == NULL && some_qos_has_funds(accounts) &&
	    names_foreign_account(accounts, names)) {
		query.all_users = true;
		session_ask_slurm(session, &query);
	}
	if (accounts->usage_error != NULL)
		fail(STATUS_NO_SLURM, "%s", accounts->usage_error);
}

static _Noreturn void
refuse_name(const char *kind, const char *name, const struct strings *known)
{
	fail(STATUS_BAD_INPUT, "there is no %s '%s'%s", kind, name, text_suggestion(name, known));
}

static struct strings
resource_names(const struct cluster *cluster)
{
	const struct accounts *accounts = &cluster->accounts;
	struct strings names = cluster->tracked_tres;

	for (size_t i = 0; !cluster_is_complete(cluster) && i < accounts->associations.count; i++)
		FOR_EACH (const struct fund, fund, &accounts->associations.items[i]->funds)
			strings_add_unique(&names, fund->tres);
	FOR_EACH (const struct qos, qos, &accounts->qos)
		FOR_EACH (const struct fund, fund, &qos->funds)
			strings_add_unique(&names, fund->tres);
	return names;
}

static struct balance_view
make_view(const struct cluster *cluster, const struct options *options)
{
	struct balance_view view = balance_view_of(cluster);
	struct strings known = { 0 };

	if (options->qos != NULL &&
	    (view.qos = accounts_find_qos(&cluster->accounts, options->qos)) == NULL) {
		known = accounts_qos_names(&cluster->accounts);
		refuse_name("QOS", options->qos, &known);
	}
	if (options->partition != NULL &&
	    (view.partition = cluster_find_partition(cluster, options->partition)) == NULL) {
		known = cluster_partition_names(cluster);
		refuse_name("partition", options->partition, &known);
	}
	if (options->tres != NULL) {
		known = resource_names(cluster);
		view.tres = text_lower(options->tres);
		if (strings_have(&known, text_format("gres/%s", view.tres)))
			view.tres = text_format("gres/%s", view.tres);
		if (!strings_have(&known, view.tres))
			refuse_name("tracked resource", options->tres, &known);
	}
	return view;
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

static void
show_history(const struct session *session, const struct selection *selection, const char *period)
{
	struct balances all = { 0 };

	for (size_t i = 0; i < selection->accounts.count; i++) {
		const struct balances rows =
		    selection_rows(selection, selection->accounts.items[i]);

		FOR_EACH (const struct balance, row, &rows)
			*PUSH(&all) = *row;
	}
	history_print(
	    session, &all, text_equal_nocase(period, "week") ? PERIOD_WEEK : PERIOD_MONTH);
}

static int
run(int argc, char **argv)
{
	struct options options = { 0 };
	const struct strings operands = options_parse(&get_balance_command, &options, argc, argv);
	const struct strings names = text_split(strings_join(&operands, ","), ",");
	struct session session;
	const struct accounts *accounts = &session.cluster.accounts;
	struct selection selection;

	if (names.count < operands.count)
		usage_error(&get_balance_command, "the name of an account is empty");
	check_options(&options, &names);
	const struct balance_question question = { .prints_value = options.value,
		.need = options.need != NULL ? option_amount("--need", options.need) : -INFINITY,
		.every_account = options.all };

	session_open(&session, &options.common);
	if (options.common.from != NULL)
		read_saved(&session, &options);
	else
		read_live(&session, &options, &names);
	if (!accounts->stored) {
		report(LEVEL_NOTE, "this cluster has no accounting database, and so no budgets");
		if (options.value)
			print_value(INFINITY);
		return STATUS_YES;
	}
	const struct balance_view view = make_view(&session.cluster, &options);
	const char *error = selection_make(&selection, &view, &names, options.all);

	if (error != NULL)
		fail(STATUS_BAD_INPUT, "%s", error);
	if (options.history != NULL)
		show_history(&session, &selection, options.history);
	else if (!options.value)
		show_table(&session, &selection, options.by_user);
	if (options.value || options.need != NULL)
		return answer_question(&session, &selection, &question);
	return STATUS_YES;
}

const struct command get_balance_command = {
	.name = "get_balance",
	.summary = "Show what your accounts have left to spend, as Slurm will enforce it.",
	.usage = "[OPTION]... [ACCOUNT]...",
	.options = option_specs,
	.examples = "get_balance\n"
		    "get_balance physics --by-user --units billing-hours\n"
		    "get_balance physics --history\n"
		    "get_balance physics --need 50000 && sbatch job.sh",
	.main = run,
};
