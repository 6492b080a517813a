#include <math.h>

#include "get_balance/answer.h"
#include "get_balance/report.h"
#include "util/number.h"

#define VALUE_DECIMALS 6
/* Half of the last of them, so that a value as it is printed is never more than there is. */
#define VALUE_ROUNDING 5e-7

/* With --queued, the question is about what the waiting jobs leave. */
static double
amount_left(const struct selection *selection, const struct balance *row)
{
	return selection->view->backlog != NULL ? row->after_queued : row->available;
}

static const char *
partitions_of(const struct balance *row)
{
	return row->partition != NULL ? row->partition : "the other partitions";
}

/* The row that a job would meet if it named nothing but the account. */
static struct balance
main_row(const struct units *units, const struct selection *selection, const char *account)
{
	const struct balances rows = selection_main_rows(selection, units, account);
	const char *usual = selection->view->cluster->default_partition;
	const struct balance *chosen = rows.items;
	struct strings resources = { 0 }, others = { 0 };

	FOR_EACH (const struct balance, row, &rows) {
		strings_add_unique(&resources, row->tres);
		if (usual != NULL && row->partition != NULL && text_list_has(row->partition, usual))
			chosen = row;
	}
	if (resources.count != 1)
		fail(STATUS_BAD_INPUT, "account '%s' has limits on %s; choose one with --tres",
		    account, strings_join(&resources, " and "));
	FOR_EACH (const struct balance, row, &rows) {
		const double left = amount_left(selection, row);

		if (!isnan(left) && left != amount_left(selection, chosen))
			strings_add(&others,
			    text_format("%s in %s",
				isinf(left) ? "no limit" : units_describe(units, row->tres, left),
				partitions_of(row)));
	}
	if (others.count > 0)
		report(LEVEL_WARNING,
		    "this is for %s; account '%s' has %s (choose one with --partition)",
		    partitions_of(chosen), account, strings_join(&others, ", "));
	return *chosen;
}

static struct strings
accounts_in_question(const struct selection *selection, bool every_account)
{
	const char *usual = selection->view->cluster->accounts.default_account;
	struct strings accounts = { 0 };

	if (selection->is_named || every_account || selection->accounts.count == 1)
		return selection->accounts;
	if (usual == NULL)
		fail(
		    STATUS_BAD_INPUT, "there is no default account, so name the one that is meant");
	strings_add(&accounts, usual);
	return accounts;
}

void
print_value(double amount)
{
	struct strbuf text = { 0 };

	if (isfinite(amount))
		strbuf_add_real(&text, amount, VALUE_DECIMALS);
	else
		strbuf_add(&text, amount > 0 ? "unlimited" : "0");
	puts(strbuf_finish(&text));
}

int
answer_question(const struct session *session, const struct selection *selection,
    const struct balance_question *question)
{
	const struct units *units = &session->config.units;
	const struct strings accounts = accounts_in_question(selection, question->every_account);
	struct balance_report caveats = { .session = session };
	int status = STATUS_YES;

	fflush(stdout);
	for (size_t i = 0; i < accounts.count; i++) {
		const struct balance row = main_row(units, selection, accounts.items[i]);
		const double available =
		    amount_left(selection, &row) / unit_for_pool(units, row.tres).size;

		if (isnan(available))
			fail(STATUS_NO_SLURM, "the limits of account '%s' are hidden", row.account);
		if (question->prints_value)
			print_value(available);
		if (available + VALUE_ROUNDING < question->need) {
			report(LEVEL_ERROR, "account '%s' has %s%s available%s, less than %s",
			    row.account, row.exact ? "" : "at most ",
			    units_describe(units, row.tres, amount_left(selection, &row)),
			    selection->view->backlog != NULL ? " after its waiting jobs" : "",
			    real_format(question->need));
			status = STATUS_NO;
		}
		report_notice(&caveats, &row);
	}
	if (question->prints_value)
		report_caveats(&caveats, LEVEL_WARNING);
	arena_release(&caveats.arena);
	return status;
}
