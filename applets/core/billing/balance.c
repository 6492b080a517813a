#include <math.h>

#include "core/billing/balance.h"
#include "util/number.h"

bool
qos_has_funds(const struct qos *qos)
{
	return qos != NULL &&
	    (funds_are_limited(&qos->funds) || qos->limits.group_minutes != UNSET);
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
take_figures(struct balance *row, const struct balance_view *view, const struct budget *holder)
{
	row->limit = holder->fund->limit;
	row->used = holder->fund->used;
	row->reserved = holder->fund->held;
	row->queued = row->queued_jobs = NAN;
	if (view->backlog == NULL)
		return;
	const struct backlog_share share = backlog_of(view->backlog, holder);

	row->queued = tres_count(&share.minutes, row->tres);
	row->queued_jobs = share.jobs;
	row->queued_exact &= share.unpriced == 0;
}

/* Running jobs hold none of it. */
static const struct fund *
wall_fund(double limit, double used, bool hidden)
{
	struct fund *fund = allocate(1, sizeof(*fund));

	*fund = (struct fund){ WALL_POOL, limit, hidden ? NAN : used, hidden ? NAN : 0 };
	return fund;
}

static const struct fund *
own_fund(const struct association *association, const char *tres)
{
	const int64_t wall = association->limits->group_minutes;

	if (!text_equal(tres, WALL_POOL))
		return funds_find(&association->funds, tres);
	return wall_fund(wall != UNSET ? (double)wall : INFINITY,
	    association->use != NULL ? floor(association->use->wall_minutes) : 0,
	    association->usage_hidden);
}

static void
add_wall_budgets(struct budgets *budgets, const struct limit_list *limits)
{
	FOR_EACH (const struct limit, limit, limits)
		if (limit->rule->measure == MEASURE_TIME && limit->rule->scope == SCOPE_GROUP &&
		    isfinite(limit->value))
			*PUSH(budgets) = (struct budget){ .fund = wall_fund(limit->value,
							      limit->used, limit->is_use_hidden),
				.association = limit->association,
				.qos = limit->qos,
				.used = limit->used };
}

static void
take_own_figures(
    struct balance *row, const struct balance_view *view, const struct association *association)
{
	const struct fund unseen = { row->tres, association != NULL ? INFINITY : NAN, NAN, NAN };
	const struct fund *fund = association != NULL ? own_fund(association, row->tres) : NULL;

	take_figures(row, view,
	    &(struct budget){ .fund = fund != NULL ? fund : &unseen, .association = association });
}

/* Other accounts' jobs wait for the same money, so the limit that binds then may be another. */
static void
allow_for_backlog(struct balance *row, const struct backlog *backlog, const struct budgets *budgets)
{
	row->after_queued = row->available;
	row->queued_exact = !backlog->incomplete;
	FOR_EACH (const struct budget, budget, budgets) {
		if (!text_equal_nocase(budget->fund->tres, row->tres))
			continue;
		const struct backlog_share share = backlog_of(backlog, budget);

		row->after_queued = fmin(row->after_queued,
		    budget_available(budget) - tres_count(&share.minutes, row->tres));
		row->queued_exact &= share.unpriced == 0;
	}
}

static struct balance
row_for(const struct balance_view *view, const struct budgets *budgets, struct balance row)
{
	const struct budget *bound = budgets_tightest(budgets, row.tres);

	row.exact = !budgets->incomplete || (bound != NULL && bound->qos != NULL);
	FOR_EACH (const struct budget, budget, budgets)
		if (text_equal_nocase(budget->fund->tres, row.tres) && budget_is_hidden(budget))
			row.exact = false;
	row.available = row.exact ? INFINITY : NAN;
	if (bound != NULL) {
		row.bound = *bound;
		row.available = budget_available(bound);
	}
	if (row.lock.rule != NULL) {
		row.available = fmin(row.available, 0);
		row.exact = true;
	}
	row.after_queued = NAN;
	if (view->backlog != NULL)
		allow_for_backlog(&row, view->backlog, budgets);
	if (bound != NULL && (bound->qos != NULL || bound->association->user != NULL))
		take_figures(&row, view, bound);
	else
		take_own_figures(
		    &row, view, accounts_find_account(&view->cluster->accounts, row.account));
	return row;
}

/* A user with an association for each partition meets the same limit through several of them. */
static void
add_once(struct balances *rows, const struct balance *row)
{
	FOR_EACH (struct balance, earlier, rows) {
		if (earlier->bound.association == row->bound.association &&
		    earlier->bound.qos == row->bound.qos && earlier->lock.rule == row->lock.rule &&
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
	const struct limit_list limits = limits_in_force(view->cluster, charged_to);
	const struct limit *lock = limits_find_lock(&limits);
	struct budgets budgets = budgets_of(accounts, charged_to);
	struct strings resources = { 0 };

	add_wall_budgets(&budgets, &limits);
	if (lock != NULL)
		pattern.lock = *lock;
	FOR_EACH (const struct budget, budget, &budgets)
		if ((only == NULL || budget->qos == only) &&
		    (view->tres == NULL || text_equal_nocase(view->tres, budget->fund->tres)))
			strings_add_unique(&resources, budget->fund->tres);
	if (resources.count == 0 && only == NULL)
		strings_add(&resources, view->tres != NULL ? view->tres : DEFAULT_POOL);
	for (size_t i = 0; i < resources.count; i++) {
		pattern.tres = resources.items[i];
		const struct balance row = row_for(view, &budgets, pattern);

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
		take_own_figures(row, view, member);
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
