#include <inttypes.h>
#include <math.h>
#include <signal.h>

#include "core/usage/suggestion.h"
#include "core/values/duration.h"
#include "core/values/size.h"
#include "util/number.h"
#include "util/text.h"

#define MEMORY_MARGIN 1.2
#define TIME_MARGIN 1.25
#define GROWTH_AFTER_KILL 2
#define LEAST_MEM_MB 128
#define LARGEST_MEM_MB 1e12
#define TIME_STEP_MINUTES 5
/* A program on one core shows a little more than one, through its helpers and rounding. */
#define CPU_SLACK 0.05
/* Cores that are used better than this are left alone. */
#define WELL_USED 0.75

static void
add_telling_run(struct evidence *evidence, const struct run *run)
{
	evidence->telling++;
	evidence->no_memory_sample |= isnan(run->usage.node_mem_mb);
	evidence->no_cpu_sample |= isnan(run->usage.cpu_s);
	evidence->first_node_only |= efficiency_of(run).first_node_only;
	/* Each step's length is rounded to whole seconds. */
	evidence->steps_overlap |= run->steps.tasks_s > run->elapsed_s + run->steps.count;
	evidence->busy_cpus = fmax(evidence->busy_cpus,
	    fmax(run->usage.cpu_s / (double)run->elapsed_s, run->steps.busiest_cpus));
}

void
evidence_add(struct evidence *evidence, const struct run *run)
{
	const bool completed = run_is(run, "COMPLETED"), timed_out = run_is(run, "TIMEOUT");

	if (!run_has_started(run))
		return;
	if (run_is_active(run)) {
		evidence->unfinished++;
		return;
	}
	evidence->runs++;
	evidence->longest_s = most_of(evidence->longest_s, run->elapsed_s);
	evidence->tasks = most_of(evidence->tasks, run->steps.most_tasks);
	evidence->node_mem_mb = fmax(evidence->node_mem_mb, run->usage.node_mem_mb);
	evidence->beside_mem_mb =
	    fmax(evidence->beside_mem_mb, run->steps.batch_mem_mb + run->steps.tasks_mem_mb);
	/* Where Slurm does not notice it, a lack of memory shows as a bare SIGKILL. */
	evidence->killed |=
	    run_is(run, "FAILED") && (run->signal == SIGKILL || run->exit_code == 128 + SIGKILL);
	if (run_ran_out_of_memory(run)) {
		evidence->out_of_memory = true;
		evidence->starved_mem_mb =
		    fmax(evidence->starved_mem_mb, run->mem_mb / (double)most_of(1, run->nodes));
	} else if (!completed && !timed_out) {
		evidence->cut_short = true;
	} else if (run->elapsed_s < SHORTEST_MEASURABLE_S) {
		evidence->too_short++;
	} else {
		add_telling_run(evidence, run);
	}
	evidence->timed_out |= timed_out;
	if (timed_out && run->limit_s != UNLIMITED)
		evidence->timed_out_limit_s = most_of(evidence->timed_out_limit_s, run->limit_s);
}

/* Up to a figure that is easy to read, and at most a sixteenth more. */
static int64_t
round_memory(double mb)
{
	const double wanted = fmin(LARGEST_MEM_MB, fmax(LEAST_MEM_MB, ceil(mb - 1e-6)));
	const double step = exp2(floor(log2(wanted / 16)));

	return (int64_t)(ceil(wanted / step) * step);
}

static const char *
why_unmeasured(const struct evidence *evidence, bool no_sample)
{
	if (evidence->telling == 0)
		return "no run got far enough to tell";
	if (no_sample)
		return "its use was not recorded";
	if (evidence->first_node_only)
		return "only the first node was measured; start the program with srun";
	return NULL;
}

static void
raise_memory(struct suggestion *advice, const struct evidence *evidence, int64_t ceiling)
{
	const int64_t starved = llround(fmin(LARGEST_MEM_MB, evidence->starved_mem_mb));

	if (starved == 0) {
		advice->mem_note = "it ran out of memory, but what it had is not recorded";
	} else if (starved >= ceiling) {
		advice->mem_note = "it ran out of memory, and no node in the partition has more";
	} else {
		advice->node_mem_mb = least_of(ceiling, GROWTH_AFTER_KILL * starved);
		advice->mem_note = text_format(
		    "it ran out of memory at %s, so its need is a guess", size_format_mb(starved));
	}
}

static void
suggest_memory(struct suggestion *advice, const struct evidence *evidence, const struct run *run,
    int64_t ceiling)
{
	const double held = run->mem_mb / (double)advice->nodes;
	const int64_t needed =
	    round_memory(fmax(evidence->node_mem_mb * MEMORY_MARGIN, evidence->beside_mem_mb));

	if (evidence->out_of_memory) {
		raise_memory(advice, evidence, ceiling);
		return;
	}
	if ((advice->mem_note = why_unmeasured(evidence, evidence->no_memory_sample)) != NULL)
		return;
	if (evidence->killed)
		advice->mem_note = "a run was ended by SIGKILL, perhaps for lack of memory";
	else if (evidence->steps_overlap)
		advice->mem_note = "steps ran side by side, and their joint peak is not recorded";
	else if (isnan(held))
		advice->mem_note = "what it held is not recorded";
	/* The peak may include file cache, which fills any room, so it never asks for more. */
	else if ((double)needed >= held)
		advice->mem_note = "it was well used";
	if (advice->mem_note != NULL)
		return;
	advice->node_mem_mb = needed;
	advice->mem_note = text_format("the peak of %s%s plus 20%%",
	    size_format_mb((int64_t)ceil(evidence->node_mem_mb)),
	    advice->nodes > 1 ? " on a node" : "");
}

/*
 * How much longer it can take on fewer CPUs: at worst, the mean came from one CPU for some of the
 * time and all of them for the rest.
 */
static double
slowdown(double busy, double held, double cpus)
{
	const double on_all = fmax(0, (busy - 1 - CPU_SLACK) / (held - 1));

	return 1 - on_all + on_all * held / cpus;
}

/* Returns by how much the run may be slower for it. */
static double
suggest_cpus(struct suggestion *advice, const struct evidence *evidence, const struct run *run)
{
	const int64_t tasks = most_of(advice->nodes, evidence->tasks);

	if ((advice->cpu_note = why_unmeasured(evidence, evidence->no_cpu_sample)) != NULL)
		return 1;
	const double needed = fmax(1, fmax(evidence->busy_cpus - CPU_SLACK, (double)run->gpus));
	const double per_task = ceil(needed / (double)tasks), cpus = per_task * (double)tasks;

	if (run->cpus <= 0)
		advice->cpu_note = "what it held is not recorded";
	else if (evidence->steps_overlap)
		advice->cpu_note = "steps ran side by side, and would wait for each other on fewer";
	else if (evidence->busy_cpus >= WELL_USED * (double)run->cpus)
		advice->cpu_note = "they were well used";
	else if (cpus >= (double)run->cpus)
		advice->cpu_note = "its tasks cannot do with fewer";
	if (advice->cpu_note != NULL)
		return 1;
	const double slower = slowdown(evidence->busy_cpus, (double)run->cpus, cpus);

	if (slower > 1 &&
	    (evidence->timed_out ||
		(run->limit_s > 0 &&
		    slower * (double)evidence->longest_s > (double)run->limit_s))) {
		advice->cpu_note = "on fewer it might not end in time";
		return 1;
	}
	advice->tasks = tasks;
	advice->cpus_per_task = (int64_t)per_task;
	advice->cpu_note =
	    text_format("%.1f of %" PRId64 " CPUs were busy", evidence->busy_cpus, run->cpus);
	return slower;
}

static void
raise_time(struct suggestion *advice, const struct evidence *evidence, int64_t ceiling)
{
	const int64_t reached = divide_up(evidence->timed_out_limit_s, 60);

	if (reached == 0) {
		advice->time_note = "it ran out of time, but its limit is not recorded";
	} else if (reached >= ceiling) {
		advice->time_note = "it ran out of time, and the partition allows no more";
	} else {
		advice->minutes = least_of(ceiling, GROWTH_AFTER_KILL * reached);
		advice->time_note = text_format("it ran out of time at %s, so its need is a guess",
		    duration_format_minutes(reached));
	}
}

static void
suggest_time(struct suggestion *advice, const struct evidence *evidence, const struct run *run,
    int64_t ceiling, double slower)
{
	const double steps =
	    ceil((double)evidence->longest_s * slower * TIME_MARGIN / 60 / TIME_STEP_MINUTES);
	const int64_t minutes = (int64_t)fmin(INT32_MAX, steps * TIME_STEP_MINUTES);

	if (evidence->timed_out) {
		raise_time(advice, evidence, ceiling);
	} else if (evidence->out_of_memory || evidence->killed) {
		advice->time_note = "a run was killed before its end";
	} else if (run->limit_s != UNSET && minutes * 60 >= run->limit_s) {
		advice->time_note = "the limit is close enough";
	} else {
		advice->minutes = least_of(minutes, ceiling);
		advice->time_note = text_format("%s %s plus 25%%%s",
		    evidence->runs > 1 ? "the longest run's" : "its",
		    duration_format_seconds(evidence->longest_s),
		    slower > 1 ? ", and room for running on fewer CPUs" : "");
	}
}

static const char *
refusal(const struct evidence *evidence)
{
	if (evidence->runs == 0)
		return evidence->unfinished > 0 ? "it is still running" : "it has not run";
	if (evidence->telling > 0 || evidence->out_of_memory || evidence->timed_out)
		return NULL;
	if (evidence->too_short > 0)
		return "a run of less than a minute is too short to measure";
	return "it did not complete, so what it needs is not known";
}

struct suggestion
suggest(const struct evidence *evidence, const struct run *run, const struct ceilings *ceilings)
{
	struct suggestion advice = { .nodes = most_of(1, run->nodes),
		.tasks = UNSET,
		.cpus_per_task = UNSET,
		.node_mem_mb = UNSET,
		.minutes = UNSET,
		.refusal = refusal(evidence) };

	if (advice.refusal != NULL)
		return advice;
	suggest_memory(&advice, evidence, run, ceilings->node_mem_mb);
	suggest_time(
	    &advice, evidence, run, ceilings->minutes, suggest_cpus(&advice, evidence, run));
	/* Memory that went by the CPU would shrink with the CPUs. */
	if (advice.cpus_per_task != UNSET && advice.node_mem_mb == UNSET && run->mem_mb > 0) {
		advice.node_mem_mb =
		    (int64_t)ceil(fmin(LARGEST_MEM_MB, run->mem_mb) / (double)advice.nodes);
		advice.mem_note = text_format("as before: %s", advice.mem_note);
	}
	return advice;
}
