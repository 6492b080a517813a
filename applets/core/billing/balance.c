#include <math.h>

#include "core/billing/balance.h"

bool
qos_has_funds(const struct qos *qos)
{
	return qos != NULL && funds_are_limited(&qos->funds);
}

struct balance_view
balance_view_of(const struct cluster *cluster)
{
	struct balance_view view = { .cluster = cluster };

	FOR_EACH (const struct partition, partition, &cluster->partitions) {
		const struct qos *qos = accounts_find_qos(&cluster->accounts, partition->qos);

		if (qos_has_funds(qos))
			*PUSH(&view.partition_funds) = (struct partition_fund){ partition, qos };
	}
	return view;
}

static void
take_figures(struct balance *row, const struct fund *fund)
{
	row->limit = fund->limit;
	row->used = fund->used;
	row->reserved = fund->held;
}

static void
take_own_figures(struct balance *row, const struct association *association)
{
	const struct fund unseen = { row->tres, association != NULL ? INFINITY : NAN, NAN, NAN };
	const struct fund *fund =
	    association != NULL ? funds_find(&association->funds, row->tres) : NULL;

	take_figures(row, fund != NULL ? fund : &unseen);
}

static struct balance
row_for(const struct accounts *accounts, const struct budgets *budgets, struct balance row)
{
	const struct budget *bound = budgets_tightest(budgets, row.tres);

	row.exact = !budgets->incomplete || (bound != NULL && bound->qos != NULL);
	FOR_EACH (const struct budget, budget, budgets)
		if (text_equal_nocase(budget->fund->tres, row.tres) && budget_is_hidden(budget))
			row.exact = false;
	row.available = bound != NULL ? budget_available(bound) : row.exact ? INFINITY : NAN;
	if (bound != NULL)
		row.bound = *bound;
	if (bound != NULL && (bound->qos != NULL || bound->association->user != NULL))
		take_figures(&row, bound->fund);
	else
		take_own_figures(&row, accounts_find_account(accounts, row.account));
	return row;
}

/* A user with an association for each partition meets the same limit through several of them. */
static void
add_once(struct balances *rows, const struct balance *row)
{
	FOR_EACH (struct balance, earlier, rows) {
		if (earlier->bound.fund == row->bound.fund &&
		    text_equal_nocase(earlier->tres, row->tres) &&
		    text_equal_nocase(earlier->account, row->account) &&
		    text_equal_nocase(earlier->qos, row->qos)) {
			if (earlier->partition == NULL || row->partition == NULL)
				earlier->partition = NULL;
			else if (!text_list_has(earlier->partition, row->partition))
				earlier->partition =
				    text_format("%s,%s", earlier->partition, row->partition);
			return;
		}
	}
	*PUSH(rows) = *row;
}

/* A row like `pattern` for each resource that is limited; with `only`, by that QOS. */
static void
add_rows(struct balances *rows, const struct balance_view *view,
    const struct job_account *charged_to, struct balance pattern, const struct qos *only)
{
	const struct accounts *accounts = &view->cluster->accounts;
	const struct budgets budgets = budgets_of(accounts, charged_to);
	struct strings resources = { 0 };

	FOR_EACH (const struct budget, budget, &budgets)
		if ((only == NULL || budget->qos == only) &&
		    (view->tres == NULL || text_equal_nocase(view->tres, budget->fund->tres)))
			strings_add_unique(&resources, budget->fund->tres);
	if (resources.count == 0 && only == NULL)
		strings_add(&resources, view->tres != NULL ? view->tres : DEFAULT_POOL);
	for (size_t i = 0; i < resources.count; i++) {
		pattern.tres = resources.items[i];
		const struct balance row = row_for(accounts, &budgets, pattern);

		add_once(rows, &row);
	}
}

static struct job_account
usual_job_account(const struct balance_view *view, const struct association *association)
{
	const struct accounts *accounts = &view->cluster->accounts;
	struct job_account charged_to = { association, view->qos, NULL };

	/* Saved output does not tell who may use which QOS. */
	if (charged_to.qos == NULL && cluster_is_complete(view->cluster))
		charged_to.qos =
		    accounts_find_qos(accounts, association_default_qos(accounts, association));
	if (view->partition != NULL)
		charged_to.partition_qos = accounts_find_qos(accounts, view->partition->qos);
	return charged_to;
}

static struct balance
usual_pattern(const struct balance_view *view, const struct association *association)
{
	return (struct balance){ .account = association->account,
		.qos = view->qos != NULL ? view->qos->name : NULL,
		.partition =
		    view->partition != NULL ? view->partition->name : association->partition };
}

static void
add_other_qos_rows(
    struct balances *rows, const struct balance_view *view, struct job_account charged_to)
{
	const struct qos *usual = charged_to.qos;
	const struct strings *names = &charged_to.association->qos;
	struct balance pattern = usual_pattern(view, charged_to.association);

	for (size_t i = 0; i < names->count; i++) {
		charged_to.qos = accounts_find_qos(&view->cluster->accounts, names->items[i]);
		pattern.qos = names->items[i];
		if (charged_to.qos != usual && qos_has_funds(charged_to.qos))
			add_rows(rows, view, &charged_to, pattern, charged_to.qos);
	}
}

static void
add_partition_rows(
    struct balances *rows, const struct balance_view *view, struct job_account charged_to)
{
	const struct association *association = charged_to.association;

	FOR_EACH (const struct partition_fund, fund, &view->partition_funds) {
		const struct balance pattern = { .account = association->account,
			.qos = fund->qos->name,
			.partition = fund->partition->name };

		charged_to.partition_qos = fund->qos;
		if ((association->partition == NULL ||
			text_equal_nocase(association->partition, pattern.partition)) &&
		    partition_refusal(view->cluster, fund->partition, pattern.account, NULL) ==
			NULL)
			add_rows(rows, view, &charged_to, pattern, fund->qos);
	}
}

void
balances_add(
    struct balances *rows, const struct balance_view *view, const struct association *association)
{
	const struct job_account charged_to = usual_job_account(view, association);

	add_rows(rows, view, &charged_to, usual_pattern(view, association), NULL);
	if (view->qos == NULL)
		add_other_qos_rows(rows, view, charged_to);
	if (view->partition == NULL)
		add_partition_rows(rows, view, charged_to);
}

void
balances_add_member(
    struct balances *rows, const struct balance_view *view, const struct association *member)
{
	const struct association *account = association_parent(&view->cluster->accounts, member);
	/* Only the caller's own list of QOS is read, so the others have their account's. */
	struct job_account charged_to =
	    usual_job_account(view, member->qos.count == 0 && account != NULL ? account : member);
	struct balances own = { 0 };

	charged_to.association = member;
	add_rows(&own, view, &charged_to, usual_pattern(view, member), NULL);
	FOR_EACH (struct balance, row, &own) {
		row->user = member->user;
		take_own_figures(row, member);
		*PUSH(rows) = *row;
	}
}

void
balances_add_qos(struct balances *rows, const struct balance_view *view, const struct qos *qos)
{
	add_rows(rows, view, &(struct job_account){ .qos = qos },
	    (struct balance){ .qos = qos->name }, qos);
}

double
balance_spent_fraction(const struct balance *row)
{
	const double spent = row->used + row->reserved;

	if (!row->exact || isinf(row->available))
		return NAN;
	return row->available <= 0 ? 1 : spent / (spent + row->available);
}
