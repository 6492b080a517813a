#include <math.h>

#include "check.h"
#include "core/billing/price.h"
#include "core/billing/unit.h"

static struct tariff
tariff_of(const char *weights, enum combine combine)
{
	struct tariff tariff = tariff_default();

	CHECK_TEXT(weights_parse(weights, &tariff.weights), NULL);
	tariff.combine = combine;
	return tariff;
}

static struct allocation
holding(const char *text, const struct node_kind *kind)
{
	struct tres tres = { 0 };

	CHECK_TEXT(tres_parse(text, &tres), NULL);
	return allocation_from_tres(&tres, kind);
}

static double
cost(const struct tariff *tariff, const struct qos *qos, const char *held, double minutes)
{
	static const struct node_kind kind = { .cpus = 64, .memory_mb = 262144 };
	const struct allocation allocation = holding(held, &kind);
	const struct price result = price(tariff, qos, &allocation, minutes);

	return price_amount(&result);
}

static double
rate(const char *weights, enum combine combine, const char *held)
{
	const struct tariff tariff = tariff_of(weights, combine);

	return cost(&tariff, NULL, held, 1);
}

TEST(with_no_weights_a_cpu_weighs_one)
{
	CHECK_NUMBER(rate(NULL, COMBINE_SUM, "cpu=6,mem=100G,gres/gpu=2"), 6);
}

TEST(terms_combine_in_slurms_three_ways)
{
	static const char weights[] = "CPU=1,Mem=0.5G,GRES/gpu=10,gres/gpu:a=20,license/m=100";
	static const char held[] = "cpu=4,mem=16G,gres/gpu=1,gres/gpu:a=1,license/m=1";

	CHECK_NUMBER(rate(weights, COMBINE_SUM, held), 4 + 8 + 10 + 20 + 100);
	CHECK_NUMBER(rate(weights, COMBINE_MAX, held), 20 + 100);
	CHECK_NUMBER(rate(weights, COMBINE_MAX_PLUS_GRES, held), 8 + 10 + 20 + 100);
}

TEST(an_extra_is_added_to_the_largest)
{
	struct tariff tariff = tariff_of("cpu=1,mem=1G,gres/nvme=2", COMBINE_MAX);

	strings_add(&tariff.extras, "gres/nvme");
	CHECK_NUMBER(cost(&tariff, NULL, "cpu=4,mem=8G,gres/nvme=1", 1), 10);
}

TEST(terms_and_the_rate_round_as_they_are_told)
{
	struct tariff tariff = tariff_of("cpu=0.1,node=0.6", COMBINE_SUM);

	CHECK_NUMBER(cost(&tariff, NULL, "cpu=30,node=1", 10), 30);
	tariff.round_rate = ROUND_NEAREST;
	CHECK_NUMBER(cost(&tariff, NULL, "cpu=30,node=1", 10), 40);
	tariff.round_rate = ROUND_NONE;
	CHECK_NUMBER(cost(&tariff, NULL, "cpu=30,node=1", 10), 36);
	tariff.round_terms = ROUND_UP;
	CHECK_NUMBER(cost(&tariff, NULL, "cpu=30,node=1", 10), 40);
	CHECK_NUMBER(cost(&tariff, NULL, "cpu=31,node=1", 10), 50);
}

TEST(a_share_is_the_largest_on_each_node_rounded_up_to_its_step)
{
	struct tariff tariff = tariff_of("cpu=1", COMBINE_SUM);

	tariff.node_share = 0;
	CHECK_NUMBER(cost(&tariff, NULL, "cpu=1,mem=20G,node=1", 1), 5);
	tariff.node_share = 0.25;
	CHECK_NUMBER(cost(&tariff, NULL, "cpu=16,mem=1G,node=1", 1), 16);
	CHECK_NUMBER(cost(&tariff, NULL, "cpu=34,mem=1G,node=2", 1), 64);
	tariff.node_share = 1;
	CHECK_NUMBER(cost(&tariff, NULL, "cpu=3,node=3", 1), 192);
}

TEST(a_share_of_an_unknown_node_is_unknown)
{
	struct tariff tariff = tariff_default();
	const struct allocation allocation = holding("cpu=1,node=1", NULL);

	tariff.node_share = 0;
	tariff.rule.min_charge = 5;
	CHECK_NUMBER(price(&tariff, NULL, &allocation, 1).items[0].amount, NAN);
}

TEST(factors_multiply_and_the_larger_minimum_holds)
{
	struct tariff tariff = tariff_of("node=1", COMBINE_SUM);
	struct qos qos = { .rule = { .factor = 3, .min_minutes = 20 } };

	tariff.rule = (struct charge_rule){ .factor = 2, .min_minutes = 10, .min_charge = 200 };
	*PUSH(&tariff.size_factors) = (struct size_step){ 4, 0.5 };
	CHECK_NUMBER(cost(&tariff, &qos, "node=3", 5), 3 * 20 * 6);
	CHECK_NUMBER(cost(&tariff, &qos, "node=4", 30), 4 * 30 * 3);
	CHECK_NUMBER(cost(&tariff, &qos, "node=1", 5), 200);
	CHECK_NUMBER(cost(&tariff, &qos, "node=1", INFINITY), INFINITY);
	qos.rule.factor = 0;
	CHECK_NUMBER(cost(&tariff, &qos, "node=1", INFINITY), 0);
	qos.rule.factor = NAN;
	CHECK_NUMBER(cost(&tariff, &qos, "node=1", 5), NAN);
}

TEST(a_recorded_rate_stands_unless_the_config_has_its_own)
{
	struct tariff tariff = tariff_of("cpu=5", COMBINE_SUM);

	CHECK_NUMBER(cost(&tariff, NULL, "billing=7,cpu=2", 10), 70);
	tariff.own_rate = true;
	CHECK_NUMBER(cost(&tariff, NULL, "billing=7,cpu=2", 10), 100);
}

TEST(each_pool_is_charged_apart)
{
	const struct tariff tariff = tariff_of("node=1", COMBINE_SUM);
	struct allocation allocation = holding("node=2", &(struct node_kind){ 0 });
	struct price sum = { 0 };

	*PUSH(&allocation) = holding("node=3", &(struct node_kind){ .pool = "gpu" }).items[0];
	const struct price once = price(&tariff, NULL, &allocation, 10);

	price_add(&sum, &once, 2);
	CHECK_NUMBER(sum.count, 2);
	CHECK_TEXT(sum.items[1].pool, "gpu");
	CHECK_NUMBER(sum.items[0].amount, 40);
	CHECK_NUMBER(sum.items[1].amount, 60);
}

TEST(a_tariff_charges_for_what_it_weighs)
{
	const struct tariff tariff = tariff_of("cpu=0,gres/gpu:a=1", COMBINE_SUM);

	CHECK(tariff_charges_for(&tariff, "gres/gpu"));
	CHECK(!tariff_charges_for(&tariff, "cpu"));
	CHECK(!tariff_charges_for(&tariff, "mem"));
}

TEST(weights_read_back_exactly_as_they_are_written)
{
	const struct tariff tariff =
	    tariff_of("cpu=1/7,mem=187/20G,tmp=0.1T,node=1e-7", COMBINE_SUM);
	const struct tariff again = tariff_of(weights_format(&tariff.weights), COMBINE_SUM);

	CHECK_NUMBER(again.weights.count, 4);
	FOR_EACH (const struct tres_item, weight, &tariff.weights)
		CHECK(tres_count(&again.weights, weight->name) == weight->count);
}

TEST(a_pool_is_shown_in_a_unit_that_can_express_it)
{
	struct units units;

	units_init(&units);
	CHECK_TEXT(units_describe(&units, DEFAULT_POOL, 120), "120 slurm-billing-units");
	*PUSH(&units) = (struct unit){ .name = "SU", .size = 30 };
	*PUSH(&units) = (struct unit){ .name = "GPUh", .size = 60, .pool = "gpu" };
	units.site_default = "SU";
	CHECK_TEXT(units_describe(&units, DEFAULT_POOL, 120), "4 SU");
	CHECK_TEXT(units_describe(&units, "gpu", 120), "2 GPUh");
	CHECK_TEXT(units_describe(&units, "gres/gpu", 120), "120 gpu-minutes");
	units.chosen = "gpuH";
	CHECK_TEXT(units_describe(&units, DEFAULT_POOL, 120), "4 SU");
	units.chosen = "billing-hours";
	CHECK_TEXT(units_describe(&units, "gpu", 120), "2 billing-hours");
	CHECK_TEXT(units_describe(&units, "cpu", 120), "120 cpu-minutes");
}
