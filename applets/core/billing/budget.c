#include <math.h>

#include "core/billing/budget.h"
#include "util/number.h"

/* Minutes. Past this, some 4000 years, a time that fits is as good as unlimited. */
#define LONGEST_TRIED INT32_MAX

/* What a whole job wants of one budget. */
struct draw {
	struct budget budget;
	double checked; /* what Slurm wants to be there before it starts the job */
	double charged; /* what the job will have spent at its time limit */
	double refused; /* what one component asks beyond a limit that sbatch checks, or 0 */
};

/* The search for the longest time judges a claim many times, and its budgets stay the same. */
struct funded_claims {
	const struct accounts *accounts;
	const struct claims *claims;
	struct budgets *budgets; /* of each claim */
};

struct draws {
	VECTOR(struct draw);
	bool uncertain;
};

const struct fund *
funds_find(const struct funds *funds, const char *tres)
{
	FOR_EACH (const struct fund, fund, funds)
		if (text_equal_nocase(fund->tres, tres))
			return fund;
	return NULL;
}

bool
funds_are_limited(const struct funds *funds)
{
	FOR_EACH (const struct fund, fund, funds)
		if (isfinite(fund->limit))
			return true;
	return false;
}

static const struct budget *
first_budget(const struct budgets *budgets, const char *tres)
{
	FOR_EACH (const struct budget, budget, budgets)
		if (text_equal_nocase(budget->fund->tres, tres))
			return budget;
	return NULL;
}

/* `seen` is the nearest association at or below the holder whose usage is known, or NULL. */
static void
add_limits(struct budgets *budgets, const struct funds *funds, struct budget holder,
    const struct association *seen)
{
	FOR_EACH (const struct fund, fund, funds) {
		if (isinf(fund->limit))
			continue;
		const struct budget *earlier = first_budget(budgets, fund->tres);
		const struct fund *known = fund;

		if (isnan(fund->used))
			known = seen != NULL ? funds_find(&seen->funds, fund->tres) : NULL;
		if (earlier != NULL && earlier->qos != NULL)
			continue;
		holder.fund = fund;
		holder.used = known != NULL ? known->used : 0;
		holder.held = known != NULL ? known->held : 0;
		*PUSH(budgets) = holder;
	}
}

struct budgets
budgets_of(const struct accounts *accounts, const struct job_account *charged_to)
{
	const struct qos_order order = qos_in_order(charged_to->qos, charged_to->partition_qos);
	const struct association *last = NULL, *seen = NULL;
	struct budgets budgets = { 0 };

	for (size_t i = 0; i < order.count; i++)
		add_limits(&budgets, &order.items[i]->funds,
		    (struct budget){ .qos = order.items[i] }, NULL);
	FOR_EACH_ABOVE (at, accounts, charged_to->association) {
		last = at.association;
		if (!last->usage_hidden)
			seen = last;
		add_limits(&budgets, &last->funds, (struct budget){ .association = last }, seen);
	}
	/* Output that was filtered by account lacks root, which is no place for a budget. */
	budgets.incomplete = last != NULL &&
	    (last->user != NULL || (last->parent != NULL && !text_equal(last->parent, "root")));
	return budgets;
}

const struct budget *
budgets_tightest(const struct budgets *budgets, const char *tres)
{
	const struct budget *tightest = NULL;

	FOR_EACH (const struct budget, budget, budgets)
		if (text_equal_nocase(budget->fund->tres, tres) &&
		    (tightest == NULL || budget_available(budget) < budget_available(tightest)))
			tightest = budget;
	return tightest;
}

double
budget_available(const struct budget *budget)
{
	return budget->fund->limit - budget->used - budget->held;
}

bool
budget_is_hidden(const struct budget *budget)
{
	return isnan(budget->fund->used);
}

const char *
budget_holder(const struct budget *budget)
{
	if (budget->qos != NULL)
		return budget->qos->name;
	return budget->association->user != NULL ? budget->association->user
						 : budget->association->account;
}

const char *
budget_holder_type(const struct budget *budget)
{
	if (budget->qos != NULL)
		return "qos";
	return budget->association->user != NULL ? "user" : "account";
}

/* Nothing for an unlimited time is nothing. */
static double
times(double one, double other)
{
	return one == 0 || other == 0 ? 0 : one * other;
}

static struct draw *
draw_on(struct draws *draws, const struct budget *budget)
{
	FOR_EACH (struct draw, draw, draws)
		if (draw->budget.fund == budget->fund)
			return draw;
	struct draw *draw = PUSH(draws);

	draw->budget = *budget;
	return draw;
}

static void
add_draws(struct draws *draws, const struct claim *claim, const struct budgets *budgets,
    int64_t time_limit)
{
	const struct qos *qos = claim->charged_to.qos;
	const double minutes = time_limit == UNLIMITED ? INFINITY : (double)time_limit;
	const double factor = qos == NULL || isnan(qos->usage_factor) ? 1 : qos->usage_factor;
	const double checked_minutes = qos_judged_minutes(qos, minutes);
	const bool denies = qos_has_flag(qos, "DenyOnLimit") ||
	    qos_has_flag(claim->charged_to.partition_qos, "DenyOnLimit");

	draws->uncertain |= budgets->incomplete;
	FOR_EACH (const struct budget, budget, budgets) {
		const char *tres = budget->fund->tres;
		const double rate = tres_count(&claim->counted, tres);
		const double asked = times(tres_count(&claim->requested, tres), minutes);

		if (rate == 0)
			continue;
		struct draw *draw = draw_on(draws, budget);

		draw->checked += times(rate, checked_minutes);
		draw->charged += times(rate, times(minutes, factor));
		/* sbatch looks no further than the first limit on each resource. */
		if (denies && asked > budget->fund->limit && budget == first_budget(budgets, tres))
			draw->refused = asked;
		draws->uncertain |= budget_is_hidden(budget) && factor > 0;
	}
}

/* At the claims' own times if the time limit is UNSET. */
static struct draws
draws_of(const struct funded_claims *funded, int64_t time_limit)
{
	struct draws draws = { 0 };

	FOR_EACH (const struct claim, claim, funded->claims)
		add_draws(&draws, claim, &funded->budgets[claim - funded->claims->items],
		    time_limit != UNSET ? time_limit : claim->minutes);
	return draws;
}

/* Slurm holds a job that is free of charge against the whole limit, as if nothing were used. */
static double
room_for(const struct draw *draw)
{
	return draw->charged == 0 ? draw->budget.fund->limit : budget_available(&draw->budget);
}

static enum outcome
outcome_of(const struct accounts *accounts, const struct draw *draw)
{
	const double used = draw->charged == 0 ? 0 : draw->budget.used;

	if (accounts->enforce_limits && draw->refused > 0)
		return OUTCOME_REFUSED;
	if (accounts->enforce_limits && draw->checked > 0 &&
	    (accounts->enforce_safe ? draw->checked > room_for(draw)
				    : used >= draw->budget.fund->limit))
		return OUTCOME_HELD;
	if (draw->charged <= room_for(draw))
		return OUTCOME_PAID;
	return accounts->enforce_limits && !accounts->enforce_safe ? OUTCOME_KILLED
								   : OUTCOME_OVERDRAWS;
}

static bool
fares_better(const struct funded_claims *funded, int64_t time_limit, enum outcome than)
{
	struct arena scratch = { 0 }, *outer = arena_enter(&scratch);
	const struct draws draws = draws_of(funded, time_limit);
	bool is_better = true;

	FOR_EACH (const struct draw, draw, &draws)
		is_better &= outcome_of(funded->accounts, draw) < than;
	arena_enter(outer);
	arena_release(&scratch);
	return is_better;
}

/* A search, since Slurm's rounding of factored times has no neat inverse. 0 if no time will do. */
static int64_t
longest_time(const struct funded_claims *funded, enum outcome than)
{
	int64_t good = 0, bad = LONGEST_TRIED;

	if (fares_better(funded, bad, than))
		return UNLIMITED;
	while (bad - good > 1) {
		const int64_t middle = good + (bad - good) / 2;

		*(fares_better(funded, middle, than) ? &good : &bad) = middle;
	}
	return good;
}

/* Not rounded, so that it also tells which of two budgets is the tighter. */
static double
copies_paid(const struct accounts *accounts, const struct draw *draw)
{
	const double room = room_for(draw);
	const bool checks = accounts->enforce_limits && accounts->enforce_safe;

	if (draw->charged == 0)
		return outcome_of(accounts, draw) == OUTCOME_PAID ? INFINITY : 0;
	/* The last copy too must find what Slurm checks for, which can exceed its cost. */
	if (checks && draw->checked > draw->charged)
		return (room - draw->checked) / draw->charged + 1;
	return room / draw->charged;
}

static const struct draw *
worst_draw(const struct accounts *accounts, const struct draws *draws)
{
	const struct draw *worst = draws->items;

	FOR_EACH (const struct draw, draw, draws) {
		const enum outcome outcome = outcome_of(accounts, draw);

		if (outcome > outcome_of(accounts, worst) ||
		    (outcome == outcome_of(accounts, worst) &&
			copies_paid(accounts, draw) < copies_paid(accounts, worst)))
			worst = draw;
	}
	return worst;
}

struct verdict
budget_check(const struct accounts *accounts, const struct claims *claims)
{
	const struct funded_claims funded = { accounts, claims,
		allocate(claims->count, sizeof(*funded.budgets)) };

	for (size_t i = 0; i < claims->count; i++)
		funded.budgets[i] = budgets_of(accounts, &claims->items[i].charged_to);
	const struct draws draws = draws_of(&funded, UNSET);

	if (draws.count == 0)
		return (struct verdict){ .uncertain = draws.uncertain };
	const struct draw *worst = worst_draw(accounts, &draws);
	const double copies = fmax(0, copies_paid(accounts, worst));
	struct verdict verdict = { .outcome = outcome_of(accounts, worst),
		.is_limited = true,
		.uncertain = draws.uncertain,
		.budget = worst->budget,
		.needed = worst->charged,
		.room = room_for(worst),
		.longest_started = longest_time(&funded, OUTCOME_HELD),
		.longest_paid = longest_time(&funded, OUTCOME_OVERDRAWS) };

	if (verdict.outcome == OUTCOME_PAID)
		verdict.copies_paid = copies < 0x1p62 ? (int64_t)copies : UNLIMITED;
	else if (verdict.outcome >= OUTCOME_HELD && accounts->enforce_safe)
		verdict.needed = worst->checked;
	return verdict;
}
