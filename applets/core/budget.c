#include <math.h>

#include "core/budget.h"
#include "util/number.h"

/* Minutes. Past this, some 4000 years, a time that fits is as good as unlimited. */
#define LONGEST_TRIED INT32_MAX

/* What a whole job wants of one budget. */
struct claim {
	struct budget budget;
	double checked; /* what Slurm wants to be there before it starts the job */
	double charged; /* what the job will have spent at its time limit */
	double refused; /* what one component asks beyond a limit that sbatch checks, or 0 */
};

struct claims {
	VECTOR(struct claim);
	bool uncertain;
};

const struct fund *
funds_find(const struct funds *funds, const char *tres)
{
	FOR_EACH (const struct fund, fund, funds)
		if (text_same(fund->tres, tres))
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
		if (text_same(budget->fund->tres, tres))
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
		const struct fund *known = !isnan(fund->used) ? fund
		    : seen != NULL                            ? funds_find(&seen->funds, fund->tres)
							      : NULL;

		if (earlier != NULL && earlier->qos != NULL)
			continue;
		holder.fund = fund;
		holder.used = known != NULL ? known->used : 0;
		holder.held = known != NULL ? known->held : 0;
		*PUSH(budgets) = holder;
	}
}

struct budgets
budgets_of(const struct accounts *accounts, const struct payer *payer)
{
	const bool job_first = qos_has_flag(payer->qos, "OverPartQOS");
	const struct qos *const in_order[] = { job_first ? payer->qos : payer->partition_qos,
		job_first ? payer->partition_qos : payer->qos };
	const struct association *at = payer->association, *last = NULL, *seen = NULL;
	struct budgets budgets = { 0 };

	for (size_t i = 0; i < COUNT_OF(in_order); i++)
		if (in_order[i] != NULL)
			add_limits(&budgets, &in_order[i]->funds,
			    (struct budget){ .qos = in_order[i] }, NULL);
	for (int depth = 0; at != NULL && depth < ACCOUNT_DEPTH_LIMIT; depth++) {
		if (!at->usage_hidden)
			seen = at;
		add_limits(&budgets, &at->funds, (struct budget){ .association = at }, seen);
		last = at;
		at = association_parent(accounts, at);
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
		if (text_same(budget->fund->tres, tres) &&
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
	return budget->qos != NULL ? "qos" : budget->association->user != NULL ? "user" : "account";
}

/* Nothing for an unlimited time is nothing. */
static double
times(double one, double other)
{
	return one == 0 || other == 0 ? 0 : one * other;
}

static struct claim *
claim_on(struct claims *claims, const struct budget *budget)
{
	FOR_EACH (struct claim, claim, claims)
		if (claim->budget.fund == budget->fund)
			return claim;
	struct claim *claim = PUSH(claims);

	claim->budget = *budget;
	return claim;
}

static void
add_claims(struct claims *claims, const struct accounts *accounts, const struct demand *demand,
    int64_t time_limit)
{
	const struct qos *qos = demand->payer.qos;
	const struct budgets budgets = budgets_of(accounts, &demand->payer);
	const double minutes = time_limit == UNLIMITED ? INFINITY : (double)time_limit;
	const double factor = qos == NULL || isnan(qos->usage_factor) ? 1 : qos->usage_factor;
	const double checked_minutes =
	    qos_has_flag(qos, "UsageFactorSafe") ? floor(times(minutes, factor)) : minutes;
	const bool denies = qos_has_flag(qos, "DenyOnLimit") ||
	    qos_has_flag(demand->payer.partition_qos, "DenyOnLimit");

	claims->uncertain |= budgets.incomplete;
	FOR_EACH (const struct budget, budget, &budgets) {
		const char *tres = budget->fund->tres;
		const double rate = tres_count(&demand->counted, tres);
		const double asked = times(tres_count(&demand->requested, tres), minutes);

		if (rate == 0)
			continue;
		struct claim *claim = claim_on(claims, budget);

		claim->checked += times(rate, checked_minutes);
		claim->charged += times(rate, times(minutes, factor));
		/* sbatch looks no further than the first limit on each resource. */
		if (denies && asked > budget->fund->limit && budget == first_budget(&budgets, tres))
			claim->refused = asked;
		claims->uncertain |= budget_is_hidden(budget) && factor > 0;
	}
}

/* At the demands' own times if the time limit is UNSET. */
static struct claims
claims_of(const struct accounts *accounts, const struct demands *demands, int64_t time_limit)
{
	struct claims claims = { 0 };

	FOR_EACH (const struct demand, demand, demands)
		add_claims(
		    &claims, accounts, demand, time_limit != UNSET ? time_limit : demand->minutes);
	return claims;
}

/* Slurm holds a job that is free of charge against the whole limit, as if nothing were used. */
static double
room_for(const struct claim *claim)
{
	return claim->charged == 0 ? claim->budget.fund->limit : budget_available(&claim->budget);
}

static enum outcome
outcome_of(const struct accounts *accounts, const struct claim *claim)
{
	const double used = claim->charged == 0 ? 0 : claim->budget.used;

	if (accounts->enforce_limits && claim->refused > 0)
		return OUTCOME_REFUSED;
	if (accounts->enforce_limits && claim->checked > 0 &&
	    (accounts->enforce_safe ? claim->checked > room_for(claim)
				    : used >= claim->budget.fund->limit))
		return OUTCOME_HELD;
	if (claim->charged <= room_for(claim))
		return OUTCOME_PAID;
	return accounts->enforce_limits && !accounts->enforce_safe ? OUTCOME_KILLED
								   : OUTCOME_OVERDRAWS;
}

static bool
fares_better(const struct accounts *accounts, const struct demands *demands, int64_t time_limit,
    enum outcome than)
{
	const struct claims claims = claims_of(accounts, demands, time_limit);

	FOR_EACH (const struct claim, claim, &claims)
		if (outcome_of(accounts, claim) >= than)
			return false;
	return true;
}

/* A search, since Slurm's rounding of factored times has no neat inverse. 0 if no time will do. */
static int64_t
longest_time(const struct accounts *accounts, const struct demands *demands, enum outcome than)
{
	int64_t good = 0, bad = LONGEST_TRIED;

	if (fares_better(accounts, demands, bad, than))
		return UNLIMITED;
	while (bad - good > 1) {
		const int64_t middle = good + (bad - good) / 2;

		*(fares_better(accounts, demands, middle, than) ? &good : &bad) = middle;
	}
	return good;
}

/* Not rounded, so that it also tells which of two budgets is the tighter. */
static double
copies_paid(const struct accounts *accounts, const struct claim *claim)
{
	const double room = room_for(claim);
	const bool checks = accounts->enforce_limits && accounts->enforce_safe;

	if (claim->charged == 0)
		return outcome_of(accounts, claim) == OUTCOME_PAID ? INFINITY : 0;
	/* The last copy too must find there what Slurm checks for, which can be more than it costs.
	 */
	if (checks && claim->checked > claim->charged)
		return (room - claim->checked) / claim->charged + 1;
	return room / claim->charged;
}

static const struct claim *
worst_claim(const struct accounts *accounts, const struct claims *claims)
{
	const struct claim *worst = claims->items;

	FOR_EACH (const struct claim, claim, claims) {
		const enum outcome outcome = outcome_of(accounts, claim);

		if (outcome > outcome_of(accounts, worst) ||
		    (outcome == outcome_of(accounts, worst) &&
			copies_paid(accounts, claim) < copies_paid(accounts, worst)))
			worst = claim;
	}
	return worst;
}

struct verdict
budget_check(const struct accounts *accounts, const struct demands *demands)
{
	const struct claims claims = claims_of(accounts, demands, UNSET);

	if (claims.count == 0)
		return (struct verdict){ .uncertain = claims.uncertain };
	const struct claim *worst = worst_claim(accounts, &claims);
	const double copies = fmax(0, copies_paid(accounts, worst));
	struct verdict verdict = { .outcome = outcome_of(accounts, worst),
		.is_limited = true,
		.uncertain = claims.uncertain,
		.budget = worst->budget,
		.needed = worst->charged,
		.room = room_for(worst),
		.longest_started = longest_time(accounts, demands, OUTCOME_HELD),
		.longest_paid = longest_time(accounts, demands, OUTCOME_OVERDRAWS) };

	if (verdict.outcome == OUTCOME_PAID)
		verdict.copies_paid = copies < 0x1p62 ? (int64_t)copies : UNLIMITED;
	else if (verdict.outcome >= OUTCOME_HELD && accounts->enforce_safe)
		verdict.needed = worst->checked;
	return verdict;
}
