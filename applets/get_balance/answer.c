#include <math.h>

#include "get_balance/answer.h"
#include "get_balance/report.h"
#include "util/number.h"

#define VALUE_DECIMALS 6
/* Half of the last of them, so that a value as it is printed is never more than there is. */
#define VALUE_ROUNDING 5e-7

/* Of an account that is limited in several resources, the one that the unit speaks of. */
static struct balance
main_row(const struct units *units, const struct selection *selection, const char *account)
{
	const struct balances rows = selection_rows(selection, account);
	const struct unit *unit =
	    units_find(units, units->chosen != NULL ? units->chosen : units->site_default);
	const char *wanted = unit != NULL && unit->pool != NULL ? unit->pool : DEFAULT_POOL;
	struct strings resources = { 0 };

	FOR_EACH (const struct balance, row, &rows) {
		if (!text_equal_nocase(row->qos, rows.items[0].qos))
			break;
		if (text_equal_nocase(row->tres, wanted))
			return *row;
		strings_add_unique(&resources, row->tres);
	}
	if (resources.count != 1)
		fail(STATUS_BAD_INPUT, "account '%s' has limits on %s; choose one with --tres",
		    account, strings_join(&resources, " and "));
	return rows.items[0];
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
	puts(isfinite(amount) ? strbuf_finish(&text) : "unlimited");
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
		const double available = row.available / unit_for_pool(units, row.tres).size;

		if (isnan(available))
			fail(STATUS_NO_SLURM, "the limits of account '%s' are hidden", row.account);
		if (question->prints_value)
			print_value(available);
		if (available + VALUE_ROUNDING < question->need) {
			report(LEVEL_ERROR, "account '%s' has %s%s available, less than %s",
			    row.account, row.exact ? "" : "at most ",
			    units_describe(units, row.tres, row.available),
			    real_format(question->need));
			status = STATUS_NO;
		}
		report_notice(&caveats, &row);
	}
	if (question->prints_value)
		report_caveats(&caveats, LEVEL_WARNING);
	return status;
}
