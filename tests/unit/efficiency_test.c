#include <math.h>

#include "check.h"
#include "core/usage/array_summary.h"
#include "core/usage/suggestion.h"
#include "core/usage/totals.h"
#include "slurm/client/timestamp.h"
#include "util/number.h"

/* An hour of ten on 8 CPUs and 16G, with a batch step that kept so many CPUs busy. */
static struct run
hour_run(const char *state, double busy_cpus, double peak_mb)
{
	struct run run = run_unknown();
	struct step step = { STEP_BATCH, .elapsed_s = 3600, .nodes = 1, .tasks = 1,
		.task_mem_mb = peak_mb, .usage = usage_unknown() };

	run.id = "1";
	run.state = state;
	run.partition = "main";
	run.elapsed_s = 3600;
	run.limit_s = 36000;
	run.cpus = 8;
	run.nodes = 1;
	run.gpus = 0;
	run.mem_mb = 16384;
	tres_parse("billing=800,cpu=8,mem=16G,node=1", &run.allocated);
	step.usage.cpu_s = busy_cpus * 3600;
	run_add_step(&run, &step);
	return run;
}

static struct cluster
cluster_with(const char *weights)
{
	struct cluster cluster;

	cluster_init(&cluster);
	cluster.source = FROM_SLURM;
	weights_parse(weights, &cluster_add_partition(&cluster, "main")->tariff.weights);
	return cluster;
}

static struct run_cost
cost_on(const struct cluster *cluster, const struct run *run)
{
	const struct pricing pricing = pricing_of(cluster, false);
	const struct efficiency efficiency = efficiency_of(run);

	return cost_of(&pricing, run, &efficiency);
}

TEST(waste_goes_by_the_best_used_of_what_is_charged_for)
{
	const struct run run = hour_run("COMPLETED", 2, 12288);
	const struct cluster by_cpu = cluster_with("cpu=100"),
			     by_both = cluster_with("cpu=1,mem=1G");
	const struct cluster by_node = cluster_with("node=800"),
			     by_gpu = cluster_with("gres/gpu=1");

	CHECK_NUMBER(cost_on(&by_cpu, &run).amount, 48000);
	CHECK_NUMBER(cost_on(&by_cpu, &run).wasted, 36000);
	CHECK_NUMBER(cost_on(&by_both, &run).wasted, 12000);
	CHECK_NUMBER(cost_on(&by_node, &run).wasted, 12000);
	CHECK_NUMBER(cost_on(&by_gpu, &run).wasted, NAN);
}

TEST(use_beyond_the_allocation_wastes_nothing)
{
	const struct run run = hour_run("COMPLETED", 9, 100);
	const struct cluster cluster = cluster_with("cpu=100");

	CHECK_NUMBER(efficiency_of(&run).of[RESOURCE_CPU], 9.0 / 8);
	CHECK_NUMBER(cost_on(&cluster, &run).wasted, 0);
}

TEST(a_run_that_never_started_pays_no_minimum)
{
	struct cluster cluster = cluster_with("cpu=100");
	struct run run = run_unknown();

	cluster.partitions.items[0].tariff.rule.min_charge = 500;
	run.partition = "main";
	run.elapsed_s = 0;
	run.cpus = 1;
	CHECK_NUMBER(cost_on(&cluster, &run).amount, 0);
}

TEST(the_qos_factor_counts_and_is_not_guessed)
{
	struct cluster cluster = cluster_with("cpu=100");
	struct run run = hour_run("COMPLETED", 8, 100);
	const struct efficiency efficiency = efficiency_of(&run);
	const struct pricing blind = pricing_of(&cluster, true);

	run.qos = "premium";
	CHECK_NUMBER(cost_of(&blind, &run, &efficiency).amount, NAN);
	accounts_add_qos(&cluster.accounts, "premium")->rule.factor = 2;
	CHECK_NUMBER(cost_on(&cluster, &run).amount, 96000);
}

TEST(the_nodes_tell_shares_and_sharing)
{
	struct cluster cluster = cluster_with("node=60");
	struct node_kind *kind = cluster_add_kind(&cluster, "small");
	struct run run = hour_run("COMPLETED", 8, 100);

	kind->cpus = 32;
	kind->memory_mb = 32768;
	strings_add(&kind->hosts, "n1");
	cluster.partitions.items[0].tariff.node_share = 0;
	cluster.partitions.items[0].tariff.own_rate = true;
	const struct pricing pricing = pricing_of(&cluster, false);

	CHECK_NUMBER(cost_on(&cluster, &run).amount, NAN);
	CHECK(sharing_of(&pricing, &run) == SHARING_UNKNOWN);
	run.node_list = "n1";
	CHECK_NUMBER(cost_on(&cluster, &run).amount, 30 * 60);
	CHECK(sharing_of(&pricing, &run) == SHARING_SOME);
	run.cpus = 32;
	CHECK(sharing_of(&pricing, &run) == SHARING_NONE);
}

TEST(finished_steps_alone_do_not_measure_a_running_job)
{
	struct run run = hour_run("RUNNING", 2, 100);

	run.steps.running = 1;
	CHECK_NUMBER(efficiency_of(&run).of[RESOURCE_CPU], NAN);
	CHECK_NUMBER(efficiency_of(&run).of[RESOURCE_TIME], 0.1);
}

TEST(totals_weigh_runs_by_what_they_held_and_skip_the_unmeasured)
{
	const struct cluster cluster = cluster_with("cpu=100");
	struct run runs[] = { hour_run("COMPLETED", 8, 1), hour_run("FAILED", 0, 1),
		hour_run("COMPLETED", NAN, NAN) };
	struct totals totals = { 0 };

	runs[1].elapsed_s *= 3;
	for (size_t i = 0; i < COUNT_OF(runs); i++) {
		const struct efficiency efficiency = efficiency_of(&runs[i]);
		const struct run_cost cost = cost_on(&cluster, &runs[i]);

		totals_add(&totals, &runs[i], &efficiency, &cost);
	}
	CHECK_NUMBER(totals_efficiency(&totals, RESOURCE_CPU), 0.25);
	CHECK_NUMBER(totals_efficiency(&totals, RESOURCE_GPU), NAN);
	CHECK_NUMBER(totals_cost(&totals), 5 * 48000);
	CHECK_NUMBER(totals_wasted(&totals), 3 * 48000);
	CHECK_NUMBER(totals.without_waste, 1);
	CHECK_NUMBER(totals.failed, 1);
}

static struct suggestion
advice_from(struct run run, const struct run *other)
{
	struct evidence evidence = { 0 };

	evidence_add(&evidence, &run);
	if (other != NULL)
		evidence_add(&evidence, other);
	return suggest(&evidence, &run, &(struct asked){ 0 });
}

TEST(a_serial_run_gets_one_cpu_and_its_margins)
{
	const struct suggestion advice = advice_from(hour_run("COMPLETED", 1.01, 5120), NULL);

	CHECK_NUMBER(advice.tasks, 1);
	CHECK_NUMBER(advice.cpus_per_task, 1);
	CHECK_NUMBER(advice.node_mem_mb, 6144);
	CHECK_NUMBER(advice.minutes, 75);
}

TEST(fewer_cpus_get_more_time_or_are_not_advised)
{
	struct run run = hour_run("COMPLETED", 2, 5120);

	CHECK_NUMBER(advice_from(run, NULL).cpus_per_task, 2);
	CHECK_NUMBER(advice_from(run, NULL).minutes, 110);
	run.limit_s = 4000;
	CHECK_NUMBER(advice_from(run, NULL).cpus_per_task, UNSET);
}

TEST(full_memory_is_kept_when_the_cpus_shrink)
{
	CHECK_NUMBER(advice_from(hour_run("COMPLETED", 1, 16300), NULL).node_mem_mb, 16384);
	CHECK_NUMBER(advice_from(hour_run("COMPLETED", 8, 16300), NULL).node_mem_mb, UNSET);
}

TEST(what_killed_a_run_is_doubled)
{
	const struct run good = hour_run("COMPLETED", 8, 100),
			 starved = hour_run("OUT_OF_MEMORY", 8, 100);
	struct run late = hour_run("TIMEOUT", 8, 100);

	late.limit_s = 3600;
	CHECK_NUMBER(advice_from(good, &starved).node_mem_mb, 32768);
	CHECK_NUMBER(advice_from(good, &starved).minutes, UNSET);
	CHECK_NUMBER(advice_from(late, NULL).minutes, 120);
}

TEST(a_sigkill_may_have_been_for_memory)
{
	struct run killed = hour_run("FAILED", 8, 100);

	killed.exit_code = 137;
	CHECK_NUMBER(advice_from(hour_run("COMPLETED", 8, 100), &killed).node_mem_mb, UNSET);
}

TEST(no_advice_comes_from_what_was_not_seen)
{
	struct run brief = hour_run("COMPLETED", 0, 10), wide = hour_run("COMPLETED", 1, 10);
	struct run crowded = hour_run("COMPLETED", 1, 10);
	const struct run partly_seen[] = { hour_run("COMPLETED", NAN, NAN), (wide.nodes = 2, wide),
		(crowded.steps.side_by_side = true, crowded) };

	brief.elapsed_s = 59;
	CHECK(advice_from(brief, NULL).refusal != NULL);
	CHECK(advice_from(hour_run("FAILED", 1, 10), NULL).refusal != NULL);
	CHECK(advice_from(hour_run("RUNNING", 1, 10), NULL).refusal != NULL);
	for (size_t i = 0; i < COUNT_OF(partly_seen); i++) {
		const struct suggestion advice = advice_from(partly_seen[i], NULL);

		CHECK_NUMBER(advice.node_mem_mb, UNSET);
		CHECK_NUMBER(advice.cpus_per_task, UNSET);
		CHECK_NUMBER(advice.minutes, 75);
	}
}

TEST(tasks_are_never_fewer)
{
	struct run run = hour_run("COMPLETED", 1, 100);

	run.steps.most_tasks = 4;
	CHECK_NUMBER(advice_from(run, NULL).tasks, 4);
	CHECK_NUMBER(advice_from(run, NULL).cpus_per_task, 1);
	run.steps.most_tasks = 8;
	CHECK_NUMBER(advice_from(run, NULL).tasks, UNSET);
}

static void
add_task(struct array_rows *rows, const char *text, const char *state, int64_t seconds)
{
	struct run run = run_unknown();
	struct job_id id;

	run.state = state;
	run.elapsed_s = seconds;
	CHECK(job_id_parse(text, &id));
	const struct efficiency efficiency = efficiency_of(&run);

	array_add(rows, &id, &run, &efficiency);
}

TEST(an_array_counts_each_task_by_its_last_run)
{
	struct array_rows rows = { 0 };

	add_task(&rows, "7_1", "NODE_FAIL", 999);
	for (int task = 20; task >= 1; task--)
		add_task(&rows, text_format("7_%d", task),
		    task == 3 || task >= 19 ? "FAILED" : "COMPLETED", task);
	add_task(&rows, "7_[21-30,40-60:10%5]", "CANCELLED", 0);
	const struct array_summary summary = array_summarize(&rows);
	const struct spread *spread = &summary.spreads[MEASURE_ELAPSED];

	CHECK_NUMBER(summary.tasks, 33);
	CHECK_NUMBER(summary.states.count, 3);
	CHECK_TEXT(summary.failed, "3,19-30,40-60:10");
	CHECK_NUMBER(spread->min, 1);
	CHECK_NUMBER(spread->median, 10.5);
	CHECK_NUMBER(spread->p95, 19);
	CHECK_NUMBER(spread->max, 20);
	CHECK_NUMBER(spread->bins[0], 2);
	CHECK_NUMBER(summary.spreads[MEASURE_MEMORY].count, 0);
}

static bool
covers(const char *wanted, const char *other)
{
	struct job_id ids[2];

	return job_id_parse(wanted, &ids[0]) && job_id_parse(other, &ids[1]) &&
	    job_id_covers(&ids[0], &ids[1]);
}

TEST(job_ids)
{
	struct job_id id;

	CHECK(covers("12", "12_3") && covers("12", "12+1") && covers("12.batch", "12"));
	CHECK(covers("12_5", "12_[1-9:2%4]") && covers("12_[1-5]", "12_3") &&
	    covers("12_[1-5]", "12_[5-9]"));
	CHECK(!covers("12_4", "12_[1-9:2]") && !covers("12+0", "12+1") && !covers("1", "12"));
	CHECK(!job_id_parse("12x", &id) && !job_id_parse("12_", &id) &&
	    !job_id_parse("12_[3-1]", &id));
	CHECK(!job_id_parse("0", &id) && !job_id_parse("99999999999", &id) &&
	    !job_id_parse("12.out", &id));
}

TEST(ids_in_the_names_of_logs)
{
	CHECK_TEXT(job_id_in_file_name("run5/slurm-12_3.out.1"), "12_3");
	CHECK_TEXT(job_id_in_file_name("sweep_12_3.err"), "12_3");
	CHECK_TEXT(job_id_in_file_name("run2_123.log"), "123");
	CHECK_TEXT(job_id_in_file_name("train.o12"), "12");
	CHECK_TEXT(job_id_in_file_name("12x"), NULL);
	CHECK_TEXT(job_id_in_file_name("7/job.sh"), NULL);
}

TEST(timestamps)
{
	struct tm local = {
		.tm_year = 126, .tm_mon = 0, .tm_mday = 20, .tm_hour = 9, .tm_isdst = -1
	};
	const time_t now = mktime(&local);

	CHECK_TEXT(timestamp_parse("now", now), "2026-01-20T09:00:00");
	CHECK_TEXT(timestamp_parse("now-7days", now), "2026-01-13T09:00:00");
	CHECK_TEXT(timestamp_parse("NOW-90", now), "2026-01-20T08:58:30");
	CHECK_TEXT(timestamp_parse("now+1week", now), "2026-01-27T09:00:00");
	CHECK_TEXT(timestamp_parse("2025-03-04T05:06", now), "2025-03-04T05:06:00");
	CHECK_TEXT(timestamp_parse("2:30pm", now), "2026-01-20T14:30:00");
	CHECK_TEXT(timestamp_parse("12/25", now), "2025-12-25T00:00:00");
	CHECK_TEXT(timestamp_parse("0115", now), "2026-01-15T00:00:00");
	CHECK_TEXT(timestamp_parse("011524", now), "2024-01-15T00:00:00");
	CHECK_TEXT(timestamp_parse("tomorrow", now), "2026-01-21T00:00:00");
	CHECK_TEXT(timestamp_parse("2026-02-30", now), NULL);
	CHECK_TEXT(timestamp_parse("now-1month", now), NULL);
	CHECK_TEXT(timestamp_parse("now-2000000000weeks", now), NULL);
}
