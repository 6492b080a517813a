#include <inttypes.h>
#include <math.h>

#include "core/values/job_id.h"
#include "seff_lite/format.h"
#include "seff_lite/single.h"
#include "util/number.h"
#include "util/prose.h"

#define UNKNOWN "unknown"
#define SECONDS_AN_HOUR 3600
/* Rounding and helper threads put a job that keeps to its limits a little over them. */
#define OVER_LIMIT 1.05

static PRINTF_LIKE(2, 3) void line(const char *label, const char *format, ...)
{
	const char *value;

	FORMAT_ARGUMENTS(value, format);
	prose_print("%s: %s", label, value);
}

static const char *
or_unknown(const char *text)
{
	return text != NULL ? text : UNKNOWN;
}

static const char *
shown(const char *(*show)(double), double value)
{
	return isnan(value) ? UNKNOWN : show(value);
}

static const char *
percent(double fraction)
{
	return text_format("%.2f%%", 100 * fraction);
}

/* "20.00% of WHOLE" */
static const char *
share(double fraction, const char *whole)
{
	if (isnan(fraction))
		return text_format(UNKNOWN ", of %s", whole);
	return text_format("%s of %s", percent(fraction), whole);
}

static void
print_identity(const struct run *run)
{
	struct job_id id;
	const bool is_task = job_id_parse(run->id, &id) && job_id_is_array(&id);

	line("Job ID", "%s", run->raw_id != NULL ? run->raw_id : run->id);
	if (is_task)
		line("Array Job ID", "%s", run->id);
	line("Cluster", "%s", or_unknown(run->cluster));
	line("User/Group", "%s/%s", or_unknown(run->user), or_unknown(run->group));
	if (run_is(run, "PENDING") || run_is_active(run) || run->exit_code == UNSET)
		line("State", "%s", or_unknown(run->state));
	else
		line("State", "%s (exit code %" PRId64 ")", or_unknown(run->state), run->exit_code);
	const int64_t cpus = run->cpus > 0 ? run->cpus : run->requested_cpus;

	if (cpus <= 0) {
		line("Cores", UNKNOWN);
	} else if (cpus == 1 || run->nodes <= 0) {
		line("Cores", "%" PRId64, cpus);
	} else {
		line("Nodes", "%" PRId64, run->nodes);
		line("Cores per node", "%" PRId64, cpus / run->nodes);
	}
}

static void
print_memory(const struct run *run, const struct efficiency *efficiency)
{
	const int64_t parts = run->mem_per_cpu ? run->cpus : run->nodes;

	line("Memory Utilized", "%s", shown(show_memory, efficiency->usage.mem_mb));
	if (isnan(run->mem_mb))
		line("Memory Efficiency", UNKNOWN " (no allocation of memory is recorded)");
	else
		line("Memory Efficiency", "%s (%s/%s)",
		    share(efficiency->of[RESOURCE_MEMORY], show_memory(run->mem_mb)),
		    show_memory(run->mem_mb / (double)most_of(1, parts)),
		    run->mem_per_cpu ? "core" : "node");
	if (run->steps.largest_share > 1 && !isnan(efficiency->usage.mem_mb))
		prose_print(
		    "The task which had the largest memory consumption differs by %s from the "
		    "average task max memory consumption",
		    percent(run->steps.largest_share));
}

/* seff rounds the CPU time to whole seconds before it divides. */
static void
print_use(const struct run *run, const struct efficiency *efficiency)
{
	const double cpu_s = round(efficiency->usage.cpu_s), held = efficiency->held[RESOURCE_CPU];
	const double elapsed = run->elapsed_s != UNSET ? (double)run->elapsed_s : NAN;

	line("CPU Utilized", "%s", shown(show_seconds, cpu_s));
	line("CPU Efficiency", "%s core-walltime",
	    share(cpu_s / held, shown(show_seconds, elapsed == 0 ? 0 : held)));
	line("Job Wall-clock time", "%s", shown(show_seconds, elapsed));
	print_memory(run, efficiency);
	if (run->limit_s == UNLIMITED)
		line("Time Limit Used", "there is no limit");
	else if (run->limit_s == UNSET)
		line("Time Limit Used", UNKNOWN " (no limit of its own is recorded)");
	else
		line("Time Limit Used", "%s",
		    share(efficiency->of[RESOURCE_TIME], show_seconds((double)run->limit_s)));
	if (run->suspended_s > 0)
		line("Time Suspended", "%s, which is charged too",
		    show_seconds((double)run->suspended_s));
	if (run->gpus <= 0)
		return;
	/* Slurm keeps only each task's highest sample. */
	line("GPU Efficiency", "%s GPU%s%s",
	    share(efficiency->of[RESOURCE_GPU], text_format("%" PRId64, run->gpus)),
	    text_plural((double)run->gpus),
	    isnan(efficiency->of[RESOURCE_GPU]) ? "" : " at its peak; the mean may be far lower");
	line("GPU Memory", "%s", shown(show_memory, efficiency->usage.gpu_mem_mb));
}

/* Few clusters measure energy, so the nodes are not asked for until one has. */
static enum sharing
find_sharing(const struct session *session, const struct pricing *pricing, const struct run *run)
{
	const enum sharing known = sharing_of(pricing, run);
	struct cluster cluster;
	bool no_slurm;

	if (known != SHARING_UNKNOWN || !cluster_is_from_slurm(&session->cluster) ||
	    live_read(&session->slurm, &(struct live_query){ .nodes = true }, &cluster,
		&no_slurm) != NULL)
		return known;
	const struct pricing with_nodes = pricing_of(&cluster, false);

	return sharing_of(&with_nodes, run);
}

static void
print_energy(const struct run *run, double joules, enum sharing sharing)
{
	static const char *const caveats[] = {
		[SHARING_UNKNOWN] = "; for whole nodes, which may have been shared with other jobs",
		[SHARING_NONE] = "",
		[SHARING_SOME] =
		    "; for whole nodes, which were shared, so it is not this job's alone",
	};

	line("Energy", "%.0f J (%.2f Wh%s)%s", joules, joules / SECONDS_AN_HOUR,
	    run->elapsed_s > 0 ? text_format(", mean %.0f W", joules / (double)run->elapsed_s) : "",
	    caveats[sharing]);
}

static void
print_cost(const struct units *units, const struct run *run, const struct run_cost *cost)
{
	static const char *const resources[] = { "CPU time", "memory", "peak GPU use" };

	if (isnan(cost->amount)) {
		line("Cost", UNKNOWN);
		line("Wasted", UNKNOWN);
		return;
	}
	line("Cost", "%s%s", show_cost(units, cost->pool, cost->amount),
	    run_is_active(run) ? " so far" : "");
	if (cost->overlooks_gpus)
		line("Wasted", UNKNOWN " (GPUs are charged for, and GPU use was not recorded)");
	else if (isnan(cost->wasted))
		line("Wasted", UNKNOWN);
	else if (cost->amount == 0)
		line("Wasted", "%s", show_cost(units, cost->pool, 0));
	else
		line("Wasted", "%s (%s of the cost, going by %s)",
		    show_cost(units, cost->pool, cost->wasted),
		    percent(cost->wasted / cost->amount), resources[cost->best_used]);
	if (cost->failed > 0)
		line("Spent on a Failed Run", "%s", show_cost(units, cost->pool, cost->failed));
}

static const char *
caveat(const struct run *run, const struct efficiency *efficiency)
{
	const bool measured = !isnan(efficiency->usage.cpu_s) || !isnan(efficiency->usage.mem_mb);

	if (run->provisional)
		return "the database has yet to be told all about it; try again in a moment";
	if (run_is_active(run))
		return measured
		    ? "it is still running; these are the figures so far"
		    : "it is still running, and sstat, which only tells its owner, gave no figures";
	if (run_is(run, "RESIZING") || run->resized)
		return "it was resized, and Slurm does not divide the usage between its sizes";
	if (run->steps.memory_unknown)
		return run->steps.side_by_side
		    ? "its steps overlapped, so its memory is not known without their Start and End"
		    : "MaxRSS is that of one task, so its memory is not known without NTasks or "
		      "TRESUsageInTot";
	if (!measured)
		return run->steps.count > 0
		    ? "Slurm recorded no usage for it"
		    : "it has no steps on record, and usage is kept by step";
	if (efficiency->first_node_only)
		return "only its first node was measured, as no step was started with srun on the "
		       "others";
	return NULL;
}

static void
print_notes(const struct run *run, const struct efficiency *efficiency)
{
	const char *note = run_has_started(run) ? caveat(run, efficiency) : NULL;

	if (note != NULL)
		line("Note", "%s", note);
	/* In a run of a few seconds, the rounding of its length is enough to pass the limit. */
	if (efficiency->usage.cpu_s >
	    OVER_LIMIT * (efficiency->held[RESOURCE_CPU] + (double)run->cpus))
		line("Note",
		    "it kept %.1f CPUs busy, more than the %" PRId64
		    " it held. This slows other jobs here, and a cluster that confines jobs would "
		    "slow this one",
		    efficiency->of[RESOURCE_CPU] * (double)run->cpus, run->cpus);
	if (efficiency->of[RESOURCE_MEMORY] > OVER_LIMIT && !run_ran_out_of_memory(run))
		line("Note",
		    "its peak was more than the memory it held. Unless its tasks share that "
		    "memory, a "
		    "cluster that enforces the limit would kill it");
}

void
single_print(const struct session *session, const struct pricing *pricing, const struct run *run,
    enum log_quoting quoting)
{
	const struct efficiency efficiency = efficiency_of(run);
	const struct run_cost cost = cost_of(pricing, run, &efficiency);

	print_identity(run);
	if (run_is(run, "PENDING")) {
		puts("Efficiency not available for jobs in the PENDING state.");
		return;
	}
	print_use(run, &efficiency);
	if (!isnan(efficiency.usage.energy_j))
		print_energy(run, efficiency.usage.energy_j, find_sharing(session, pricing, run));
	print_cost(&session->config.units, run, &cost);
	print_notes(run, &efficiency);
	/* The figures need not wait for the calls that find the log. */
	fflush(stdout);
	const struct job_ending ending =
	    job_ending(session->options->from == NULL ? &session->slurm : NULL, run, quoting);

	for (size_t i = 0; i < ending.lines.count; i++)
		prose_print("%s", ending.lines.items[i]);
}
