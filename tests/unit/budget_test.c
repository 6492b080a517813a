#include <math.h>

#include "check.h"
#include "core/billing/balance.h"
#include "util/number.h"

/* root > physics > astro > alice, with a QOS for the job and one for its partition. */
struct world {
	struct cluster cluster;
	struct association *physics, *astro, *alice;
	struct qos *qos, *partition_qos;
};

static struct world *
new_world(void)
{
	struct world *world = allocate(1, sizeof(*world));
	struct accounts *accounts = &world->cluster.accounts;

	accounts->enforce_limits = accounts->enforce_safe = true;
	accounts_add_association(accounts, "root", NULL, NULL);
	world->physics = accounts_add_association(accounts, "physics", NULL, NULL);
	world->physics->parent = "root";
	world->astro = accounts_add_association(accounts, "astro", NULL, NULL);
	world->astro->parent = "physics";
	world->alice = accounts_add_association(accounts, "astro", "alice", NULL);
	accounts_add_qos(accounts, "job");
	world->partition_qos = accounts_add_qos(accounts, "partition");
	world->qos = accounts_find_qos(accounts, "job");
	return world;
}

static void
fund(struct funds *funds, const char *tres, double limit, double used, double held)
{
	*PUSH(funds) = (struct fund){ tres, limit, used, held };
}

/* A job of that many components, each with two CPUs that are billed 10 a minute. */
static struct verdict
judge_components(const struct world *world, int components, int64_t minutes)
{
	struct claim claim = { .charged_to = { world->alice, world->qos, world->partition_qos },
		.minutes = minutes };
	struct claims claims = { 0 };

	tres_parse("cpu=2,billing=10", &claim.counted);
	claim.requested = claim.counted;
	for (int i = 0; i < components; i++)
		*PUSH(&claims) = claim;
	return budget_check(&world->cluster.accounts, &claims);
}

static struct verdict
judge(const struct world *world, int64_t minutes)
{
	return judge_components(world, 1, minutes);
}

static const char *
holder_for(const struct world *world)
{
	const struct verdict verdict = judge(world, 1);

	return budget_holder(&verdict.budget);
}

TEST(an_exact_fit_starts_and_a_minute_more_waits)
{
	struct world *world = new_world();

	fund(&world->astro->funds, "billing", 1000, 300, 200);
	CHECK(judge(world, 50).outcome == OUTCOME_PAID);
	const struct verdict over = judge(world, 51);

	CHECK(over.outcome == OUTCOME_HELD);
	CHECK_NUMBER(over.needed - over.room, 10);
	CHECK_NUMBER(over.longest_started, 50);
	CHECK(judge(world, UNLIMITED).outcome == OUTCOME_HELD);
}

TEST(the_least_association_binds_until_a_qos_replaces_them)
{
	struct world *world = new_world();

	fund(&world->astro->funds, "billing", 1000, 0, 0);
	CHECK_TEXT(holder_for(world), "astro");
	fund(&world->physics->funds, "billing", 5000, 4500, 0);
	CHECK_TEXT(holder_for(world), "physics");
	fund(&world->alice->funds, "billing", 0, 0, 0);
	CHECK_TEXT(holder_for(world), "alice");
	fund(&world->qos->funds, "billing", 9000, 0, 0);
	CHECK_TEXT(holder_for(world), "job");
	fund(&world->partition_qos->funds, "billing", 20000, 0, 0);
	CHECK_TEXT(holder_for(world), "partition");
	strings_add(&world->qos->flags, "OverPartQOS");
	CHECK_TEXT(holder_for(world), "job");
}

TEST(a_qos_replaces_only_the_resource_that_it_limits)
{
	struct world *world = new_world();

	fund(&world->qos->funds, "billing", 9000, 0, 0);
	fund(&world->astro->funds, "cpu", 20, 0, 0);
	CHECK_TEXT(judge(world, 11).budget.fund->tres, "cpu");
	CHECK_NUMBER(judge(world, 11).longest_started, 10);
}

TEST(an_empty_fund_does_not_hold_a_job_that_takes_none_of_it)
{
	struct world *world = new_world();

	fund(&world->astro->funds, "gres/gpu", 10, 99, 0);
	CHECK(!judge(world, 1000).is_limited);
	CHECK(judge(world, 1000).outcome == OUTCOME_PAID);
}

TEST(the_factor_is_checked_only_under_usage_factor_safe)
{
	struct world *world = new_world();

	fund(&world->astro->funds, "billing", 1000, 0, 0);
	world->qos->usage_factor = 2;
	CHECK(judge(world, 100).outcome == OUTCOME_OVERDRAWS);
	CHECK_NUMBER(judge(world, 100).longest_paid, 50);
	strings_add(&world->qos->flags, "UsageFactorSafe");
	CHECK(judge(world, 51).outcome == OUTCOME_HELD);
	world->qos->usage_factor = 0.5;
	CHECK_NUMBER(judge(world, 300).longest_started, 201);
}

TEST(a_free_job_is_held_only_against_the_whole_limit)
{
	struct world *world = new_world();

	fund(&world->astro->funds, "billing", 1000, 5000, 0);
	world->qos->usage_factor = 0;
	CHECK(judge(world, 100).outcome == OUTCOME_PAID);
	CHECK(judge(world, 100).copies_paid == UNLIMITED);
	CHECK(judge(world, 101).outcome == OUTCOME_HELD);
	strings_add(&world->qos->flags, "UsageFactorSafe");
	CHECK(judge(world, UNLIMITED).outcome == OUTCOME_PAID);
}

TEST(without_safe_a_job_starts_while_anything_is_unused)
{
	struct world *world = new_world();

	world->cluster.accounts.enforce_safe = false;
	fund(&world->astro->funds, "billing", 1000, 999, 500);
	CHECK(judge(world, 100).outcome == OUTCOME_KILLED);
	world->astro->funds.items[0].used = 1000;
	CHECK(judge(world, 1).outcome == OUTCOME_HELD);
	world->cluster.accounts.enforce_limits = false;
	CHECK(judge(world, 1).outcome == OUTCOME_OVERDRAWS);
}

TEST(deny_on_limit_refuses_what_is_over_the_first_whole_limit)
{
	struct world *world = new_world();

	strings_add(&world->qos->flags, "DenyOnLimit");
	fund(&world->astro->funds, "billing", 1000, 500, 0);
	fund(&world->physics->funds, "billing", 800, 500, 0);
	CHECK(judge(world, 100).outcome == OUTCOME_HELD);
	CHECK(judge(world, 101).outcome == OUTCOME_REFUSED);
}

TEST(components_add_up_and_copies_are_counted)
{
	struct world *world = new_world();

	fund(&world->astro->funds, "billing", 1000, 0, 0);
	CHECK_NUMBER(judge_components(world, 2, 60).longest_started, 50);
	CHECK_NUMBER(judge(world, 30).copies_paid, 3);
	/* Each costs 150, but the last must still find 300. */
	world->qos->usage_factor = 0.5;
	CHECK_NUMBER(judge(world, 30).copies_paid, 5);
}

TEST(hidden_usage_is_at_least_the_users_own)
{
	struct world *world = new_world();
	const struct balance_view view = balance_view_of(&world->cluster);
	struct balances rows = { 0 };

	world->astro->usage_hidden = true;
	fund(&world->astro->funds, "billing", 1000, NAN, NAN);
	fund(&world->alice->funds, "billing", INFINITY, 300, 100);
	CHECK(judge(world, 60).uncertain);
	CHECK(judge(world, 61).outcome == OUTCOME_HELD);
	balances_add(&rows, &view, world->alice);
	CHECK_NUMBER(rows.items[0].available, 600);
	CHECK_NUMBER(rows.items[0].used, NAN);
	CHECK(!rows.items[0].exact);
}

TEST(an_unknown_parent_is_not_the_absence_of_a_limit)
{
	struct world *world = new_world();
	const struct balance_view view = balance_view_of(&world->cluster);
	struct balances rows = { 0 };

	world->astro->parent = "unseen";
	balances_add(&rows, &view, world->alice);
	CHECK_NUMBER(rows.items[0].available, NAN);
	CHECK(judge(world, 1).uncertain);
}

TEST(a_loop_of_parents_ends)
{
	struct world *world = new_world();

	world->physics->parent = "astro";
	CHECK(judge(world, 1).uncertain);
}
