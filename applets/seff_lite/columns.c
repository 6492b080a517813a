#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/values/duration.h"
#include "seff_lite/columns.h"
#include "seff_lite/format.h"
#include "util/number.h"

#define POOR_USE 0.25
#define FAIR_USE 0.6

enum run_column {
	RUN_ID,
	RUN_NAME,
	RUN_USER,
	RUN_ACCOUNT,
	RUN_PARTITION,
	RUN_QOS,
	RUN_STATE,
	RUN_EXIT_CODE,
	RUN_SIGNAL,
	RUN_START,
	RUN_ELAPSED,
	RUN_LIMIT,
	RUN_TIME_USE,
	RUN_NODES,
	RUN_CPUS,
	RUN_CPU_TIME,
	RUN_CPU_USE,
	RUN_MEM_USED,
	RUN_MEM_HELD,
	RUN_MEM_USE,
	RUN_GPUS,
	RUN_GPU_USE,
	RUN_GPU_MEM,
	RUN_ENERGY,
	RUN_ENERGY_SHARED,
	RUN_BILLING,
	RUN_COST,
	RUN_WASTED,
	RUN_UNIT,
	RUN_REASON,
	RUN_FAILED_COST,
	RUN_SUSPENDED,
	RUN_FAILED_STEPS,
	RUN_LOG,
	RUN_COLUMN_COUNT
};

static const struct column of_runs[RUN_COLUMN_COUNT] = {
	[RUN_ID] = { "job_id", "JOBID", COLUMN_TEXT, .optional = false },
	[RUN_NAME] = { "name", "NAME", COLUMN_TEXT, .optional = false },
	[RUN_USER] = { "user", "USER", COLUMN_TEXT, .optional = false },
	[RUN_ACCOUNT] = { "account", "ACCOUNT", COLUMN_TEXT, .optional = true },
	[RUN_PARTITION] = { "partition", "PARTITION", COLUMN_TEXT, .optional = true },
	[RUN_QOS] = { "qos", "QOS", COLUMN_TEXT, .optional = true },
	[RUN_STATE] = { "state", "STATE", COLUMN_TEXT, .need = NEED_HIGH, .role = ROLE_ID },
	[RUN_EXIT_CODE] = { "exit_code", "EXIT", COLUMN_NUMBER, .optional = true, .role = ROLE_ID },
	[RUN_SIGNAL] = { "signal", "SIGNAL", COLUMN_NUMBER, .optional = true },
	[RUN_START] = { "start", "START", COLUMN_TEXT, .optional = true, .role = ROLE_ID },
	[RUN_ELAPSED] = { "elapsed_s", "ELAPSED", COLUMN_NUMBER, .show = strbuf_add_duration },
	[RUN_LIMIT] = { "time_limit_s", "LIMIT", COLUMN_NUMBER, true, .show = strbuf_add_duration },
	[RUN_TIME_USE] = { "time_efficiency", "TIME%", COLUMN_NUMBER, .decimals = 1 },
	[RUN_NODES] = { "nodes", "NODES", COLUMN_NUMBER, .optional = true },
	[RUN_CPUS] = { "cpus", "CPUS", COLUMN_NUMBER, .need = NEED_LOW },
	[RUN_CPU_TIME] = { "cpu_s", "CPUTIME", COLUMN_NUMBER, true, .show = strbuf_add_duration },
	[RUN_CPU_USE] = { "cpu_efficiency", "CPU%", COLUMN_NUMBER, .decimals = 1,
	    .need = NEED_HIGH },
	[RUN_MEM_USED] = { "mem_used_mb", "PEAK", COLUMN_NUMBER, true,
	    .show = strbuf_add_short_memory },
	[RUN_MEM_HELD] = { "mem_alloc_mb", "MEM", COLUMN_NUMBER, .show = strbuf_add_short_memory,
	    .need = NEED_LOW },
	[RUN_MEM_USE] = { "mem_efficiency", "MEM%", COLUMN_NUMBER, .decimals = 1,
	    .need = NEED_HIGH },
	[RUN_GPUS] = { "gpus", "GPUS", COLUMN_NUMBER, .need = NEED_LOW },
	[RUN_GPU_USE] = { "gpu_efficiency", "GPU%", COLUMN_NUMBER, .decimals = 1,
	    .need = NEED_HIGH },
	[RUN_GPU_MEM] = { "gpu_mem_mb", "GPUMEM", COLUMN_NUMBER, true,
	    .show = strbuf_add_short_memory },
	[RUN_ENERGY] = { "energy_j", "JOULES", COLUMN_NUMBER, .optional = true },
	[RUN_ENERGY_SHARED] = { "energy_shared", "SHARED", COLUMN_BOOLEAN, .optional = true },
	[RUN_BILLING] = { "billing", "BILLING", COLUMN_NUMBER, true, .show = strbuf_add_rounded },
	[RUN_COST] = { "cost", "COST", COLUMN_NUMBER, .show = strbuf_add_amount },
	[RUN_WASTED] = { "wasted_cost", "WASTED", COLUMN_NUMBER, .show = strbuf_add_amount },
	[RUN_UNIT] = { "unit", "UNIT", COLUMN_TEXT, .optional = false },
	[RUN_REASON] = { "reason", "REASON", COLUMN_TEXT, .role = ROLE_PROSE },
	[RUN_FAILED_COST] = { "failed_cost", "FAILED_COST", COLUMN_NUMBER, true,
	    .show = strbuf_add_amount, .role = ROLE_AMOUNT },
	[RUN_SUSPENDED] = { "suspended_s", "SUSPENDED", COLUMN_NUMBER, true,
	    .show = strbuf_add_duration },
	[RUN_FAILED_STEPS] = { "failed_steps", "FAILED_STEPS", COLUMN_LIST, true, .role = ROLE_ID },
	[RUN_LOG] = { "log", "LOG", COLUMN_TEXT, true, .role = ROLE_PASTED },
};

enum group_column {
	GROUP_KEY,
	GROUP_RUNS,
	GROUP_FAILED,
	GROUP_TIME_USE,
	GROUP_CPU_USE,
	GROUP_MEM_USE,
	GROUP_GPU_USE,
	GROUP_COST,
	GROUP_WASTED,
	GROUP_WASTED_SHARE,
	GROUP_BAR,
	GROUP_FAILED_COST,
	GROUP_UNMEASURED,
	GROUP_UNIT,
	GROUP_COLUMN_COUNT
};

static const struct column of_groups[GROUP_COLUMN_COUNT] = {
	[GROUP_RUNS] = { "runs", "RUNS", COLUMN_NUMBER, .decimals = 0 },
	[GROUP_FAILED] = { "failed", "FAILED", COLUMN_NUMBER, .decimals = 0 },
	[GROUP_TIME_USE] = { "time_efficiency", "TIME%", COLUMN_NUMBER, .decimals = 1 },
	[GROUP_CPU_USE] = { "cpu_efficiency", "CPU%", COLUMN_NUMBER, .decimals = 1,
	    .need = NEED_HIGH },
	[GROUP_MEM_USE] = { "mem_efficiency", "MEM%", COLUMN_NUMBER, .decimals = 1,
	    .need = NEED_HIGH },
	[GROUP_GPU_USE] = { "gpu_efficiency", "GPU%", COLUMN_NUMBER, .decimals = 1,
	    .need = NEED_HIGH },
	[GROUP_COST] = { "cost", "COST", COLUMN_NUMBER, .show = strbuf_add_amount },
	[GROUP_WASTED] = { "wasted_cost", "WASTED", COLUMN_NUMBER, .show = strbuf_add_amount },
	[GROUP_WASTED_SHARE] = { "wasted_percent", "WASTED%", COLUMN_NUMBER, .decimals = 1 },
	[GROUP_BAR] = { "bar", "", COLUMN_BAR, .optional = false },
	[GROUP_FAILED_COST] = { "failed_cost", "FAILED_COST", COLUMN_NUMBER,
	    .show = strbuf_add_amount, .need = NEED_LOW, .role = ROLE_AMOUNT },
	[GROUP_UNMEASURED] = { "unmeasured", "UNMEASURED", COLUMN_NUMBER, .optional = true },
	[GROUP_UNIT] = { "unit", "UNIT", COLUMN_TEXT, .optional = false },
};

struct column *
run_columns(bool names_unit, size_t *count)
{
	struct column *columns = memcpy(allocate(1, sizeof(of_runs)), of_runs, sizeof(of_runs));

	columns[RUN_UNIT].optional = !names_unit;
	*count = RUN_COLUMN_COUNT;
	return columns;
}

struct column *
group_columns(const char *key, const char *heading, bool names_unit, bool is_aligned, size_t *count)
{
	struct column *columns =
	    memcpy(allocate(1, sizeof(of_groups)), of_groups, sizeof(of_groups));

	columns[GROUP_KEY] = (struct column){
		.key = key, .heading = heading, .type = COLUMN_TEXT, .role = ROLE_NAME
	};
	/* What --pipe prints by default is relied on by scripts. */
	columns[GROUP_FAILED_COST].optional = !is_aligned;
	columns[GROUP_UNIT].optional = !names_unit;
	*count = GROUP_COLUMN_COUNT;
	return columns;
}

static struct cell
use_cell(double fraction)
{
	struct cell cell = { .number = 100 * fraction };

	if (fraction < FAIR_USE)
		cell.colour = fraction < POOR_USE ? COLOUR_RED : COLOUR_YELLOW;
	return cell;
}

static void
fill_identity(struct cell *row, const struct run *run)
{
	const bool has_ended = !run_is_active(run) && !run_is(run, "PENDING");
	const struct strings failed_steps = failed_step_ids(run);

	row[RUN_ID].text = run->id;
	row[RUN_NAME].text = run->name;
	row[RUN_USER].text = run->user;
	row[RUN_ACCOUNT].text = run->account;
	row[RUN_PARTITION].text = run->partition;
	row[RUN_QOS].text = run->qos;
	row[RUN_STATE].text = run->state;
	row[RUN_STATE].colour = run_has_failed(run) ? COLOUR_RED : COLOUR_NONE;
	row[RUN_EXIT_CODE].number = has_ended ? real_or_nan(run->exit_code) : NAN;
	row[RUN_SIGNAL].number = has_ended ? real_or_nan(run->signal) : NAN;
	row[RUN_START].text = run->start;
	row[RUN_REASON].text = explain_end(run, NULL);
	row[RUN_FAILED_STEPS].text = failed_steps.count > 0 ? strings_join(&failed_steps, ",") : "";
	row[RUN_LOG].text = run->log;
}

const struct cell *
run_row(const struct pricing *pricing, const struct run *run, const struct efficiency *efficiency,
    const struct run_cost *cost, const struct unit *unit)
{
	struct cell *row = allocate(RUN_COLUMN_COUNT, sizeof(*row));
	const struct usage *usage = &efficiency->usage;
	const enum sharing sharing =
	    isnan(usage->energy_j) ? SHARING_UNKNOWN : sharing_of(pricing, run);

	fill_identity(row, run);
	row[RUN_ELAPSED].number = real_or_nan(run->elapsed_s);
	row[RUN_LIMIT].number = real_or_nan(run->limit_s);
	row[RUN_LIMIT].text = run->limit_s == UNLIMITED ? "UNLIMITED" : NULL;
	row[RUN_TIME_USE].number = 100 * efficiency->of[RESOURCE_TIME];
	row[RUN_NODES].number = real_or_nan(run->nodes);
	row[RUN_CPUS].number = real_or_nan(run->cpus);
	row[RUN_CPU_TIME].number = usage->cpu_s;
	row[RUN_CPU_USE] = use_cell(efficiency->of[RESOURCE_CPU]);
	row[RUN_MEM_USED].number = usage->mem_mb;
	row[RUN_MEM_HELD].number = run->mem_mb;
	row[RUN_MEM_USE] = use_cell(efficiency->of[RESOURCE_MEMORY]);
	row[RUN_GPUS].number = real_or_nan(run->gpus);
	row[RUN_GPU_USE] = use_cell(efficiency->of[RESOURCE_GPU]);
	row[RUN_GPU_MEM].number = usage->gpu_mem_mb;
	row[RUN_ENERGY].number = usage->energy_j;
	row[RUN_ENERGY_SHARED].number =
	    sharing == SHARING_UNKNOWN ? NAN : (double)(sharing == SHARING_SOME);
	row[RUN_BILLING].number = cost->rate;
	row[RUN_COST].number = cost->amount / unit->size;
	row[RUN_WASTED].number = cost->wasted / unit->size;
	row[RUN_FAILED_COST].number = cost->failed / unit->size;
	row[RUN_SUSPENDED].number = real_or_nan(run->suspended_s);
	row[RUN_UNIT].text = unit->name;
	return row;
}

const struct cell *
run_total_row(const struct totals *totals, const struct unit *unit)
{
	struct cell *row = allocate(RUN_COLUMN_COUNT, sizeof(*row));

	for (size_t i = 0; i < RUN_COLUMN_COUNT; i++)
		row[i].text = "";
	row[RUN_ID].text = "Total";
	row[RUN_NAME].text =
	    text_format("%" PRId64 " run%s", totals->runs, text_plural((double)totals->runs));
	row[RUN_STATE].text =
	    totals->failed > 0 ? text_format("%" PRId64 " failed", totals->failed) : "";
	row[RUN_ELAPSED] = (struct cell){ .number = totals->elapsed_s };
	row[RUN_TIME_USE] =
	    (struct cell){ .number = 100 * totals_efficiency(totals, RESOURCE_TIME) };
	row[RUN_CPU_USE] = use_cell(totals_efficiency(totals, RESOURCE_CPU));
	row[RUN_MEM_USE] = use_cell(totals_efficiency(totals, RESOURCE_MEMORY));
	row[RUN_GPU_USE] = use_cell(totals_efficiency(totals, RESOURCE_GPU));
	row[RUN_COST] = (struct cell){ .number = totals_cost(totals) / unit->size };
	row[RUN_WASTED] = (struct cell){ .number = totals_wasted(totals) / unit->size };
	row[RUN_FAILED_COST] = (struct cell){ .number = totals_failed_cost(totals) / unit->size };
	row[RUN_UNIT].text = unit->name;
	for (size_t i = 0; i < RUN_COLUMN_COUNT; i++)
		row[i].colour = COLOUR_BOLD;
	return row;
}

const struct cell *
group_row(const char *name, const struct totals *totals, const struct unit *unit)
{
	struct cell *row = allocate(GROUP_COLUMN_COUNT, sizeof(*row));
	const double share = totals->cost > 0 ? totals_wasted(totals) / totals->cost : NAN;

	row[GROUP_KEY].text = name;
	row[GROUP_RUNS].number = (double)totals->runs;
	row[GROUP_FAILED].number = (double)totals->failed;
	row[GROUP_TIME_USE].number = 100 * totals_efficiency(totals, RESOURCE_TIME);
	row[GROUP_CPU_USE] = use_cell(totals_efficiency(totals, RESOURCE_CPU));
	row[GROUP_MEM_USE] = use_cell(totals_efficiency(totals, RESOURCE_MEMORY));
	row[GROUP_GPU_USE] = use_cell(totals_efficiency(totals, RESOURCE_GPU));
	row[GROUP_COST].number = totals_cost(totals) / unit->size;
	row[GROUP_WASTED].number = totals_wasted(totals) / unit->size;
	row[GROUP_WASTED_SHARE].number = 100 * share;
	row[GROUP_BAR].number = share;
	row[GROUP_FAILED_COST].number = totals_failed_cost(totals) / unit->size;
	row[GROUP_UNMEASURED].number = (double)totals->without_waste;
	row[GROUP_UNIT].text = unit->name;
	return row;
}
