/* The memory to ask for next time, and the option that asks for it. */
#include <math.h>

#include "core/usage/suggestion_parts.h"
#include "core/values/size.h"
#include "util/number.h"
#include "util/text.h"

#define MEMORY_MARGIN 1.2
/* Less memory than this above what killed a run is not worth another try. */
#define LEAST_GROWTH 1.05
#define LEAST_MEM_MB 128
#define LARGEST_MEM_MB 1e12

static int64_t
whole_mb(double mb)
{
	return (int64_t)ceil(fmin(LARGEST_MEM_MB, mb) - 1e-6);
}

/* Up to a figure that is easy to read, and at most a sixteenth more. */
static int64_t
round_memory(double mb)
{
	const double wanted = (double)most_of(LEAST_MEM_MB, whole_mb(mb));
	const double step = exp2(floor(log2(wanted / 16)));

	return (int64_t)(ceil(wanted / step) * step);
}

static int64_t
needed_memory(const struct evidence *evidence)
{
	return round_memory(fmax(evidence->node_mem_mb * MEMORY_MARGIN, evidence->beside_mem_mb));
}

static const char *
the_peak(const struct evidence *evidence)
{
	return text_format("the peak of %s%s plus 20%%",
	    size_format_mb(whole_mb(evidence->node_mem_mb)),
	    evidence->nodes > 1 ? " on a node" : "");
}

static const char *
why_not_more_memory(const struct known_job *job)
{
	if (job->asked->srun_fixes_memory)
		return "its srun has a memory option of its own; raise both by hand";
	if (job->evidence->side_by_side && job->asked->memory_form == MEMORY_FORM_UNKNOWN)
		return "its steps ran side by side, and may queue under --mem; raise the memory "
		       "option that it has";
	if (job->evidence->mixed && job->evidence->nodes != most_of(1, job->run->nodes))
		return "its runs differ in their nodes; ask about one of them";
	return NULL;
}

/* Another run may have been given more than the one that was killed, and have needed it. */
static void
raise_memory(struct suggestion *advice, const struct known_job *job)
{
	const struct evidence *evidence = job->evidence;
	const int64_t starved = whole_mb(evidence->starved_mem_mb);
	const char *obstacle =
	    starved > 0 ? why_not_more_memory(job) : "what it had is not recorded";

	if (obstacle != NULL) {
		advice->mem_note = text_format("it ran out of memory, but %s", obstacle);
		return;
	}
	advice->node_mem_mb = most_of(GROWTH_AFTER_KILL * starved, needed_memory(evidence));
	advice->least_mem_mb =
	    whole_mb(fmax((double)starved * LEAST_GROWTH, evidence->node_mem_mb));
	advice->mem_note = text_format("it ran out of memory at %s, so its need is a guess%s",
	    size_format_mb(starved),
	    advice->node_mem_mb > GROWTH_AFTER_KILL * starved
		? text_format(": %s", the_peak(evidence))
		: "");
}

static void
cover_excess(struct suggestion *advice, const struct known_job *job)
{
	const char *obstacle = why_not_more_memory(job);

	advice->mem_note = text_format("it used more than it held%s %s",
	    obstacle ? ", but" : ", so", obstacle != NULL ? obstacle : the_peak(job->evidence));
	if (obstacle != NULL)
		return;
	advice->node_mem_mb = needed_memory(job->evidence);
	advice->least_mem_mb = whole_mb(job->evidence->node_mem_mb);
}

static const char *
why_not_less_memory(const struct known_job *job, double held)
{
	const struct evidence *evidence = job->evidence;
	const char *unmeasured = why_unmeasured(evidence, evidence->no_memory_sample);

	if (evidence->memory_unknown && !evidence->side_by_side)
		return "MaxRSS is that of one task; the total needs NTasks or TRESUsageInTot";
	if (evidence->side_by_side)
		return "steps ran side by side, and their joint peak is not recorded";
	if (unmeasured != NULL)
		return unmeasured;
	if (evidence->killed)
		return "a run was ended by SIGKILL, perhaps for lack of memory";
	if (isnan(held))
		return "what it held is not recorded";
	/* The peak may include file cache, which fills any room, so it never asks for more. */
	if ((double)needed_memory(evidence) >= held)
		return "it was well used";
	if (job->asked->srun_fixes_memory)
		return "its srun has a memory option of its own";
	return NULL;
}

void
suggest_memory(struct suggestion *advice, const struct known_job *job)
{
	const struct evidence *evidence = job->evidence;
	const double held = job->run->mem_mb / (double)advice->nodes;

	if (job->run->holds_no_memory) {
		advice->mem_note = "this cluster does not allocate memory";
	} else if (evidence->out_of_memory) {
		raise_memory(advice, job);
	} else if (evidence->over_memory && (double)needed_memory(evidence) > held) {
		cover_excess(advice, job);
	} else if ((advice->mem_note = why_not_less_memory(job, held)) == NULL) {
		advice->node_mem_mb = needed_memory(evidence);
		advice->mem_note = the_peak(evidence);
	}
}

void
keep_memory_with_cpus(struct suggestion *advice, const struct run *run)
{
	if (advice->tasks != UNSET && advice->node_mem_mb == UNSET && run->mem_mb > 0) {
		advice->node_mem_mb = whole_mb(run->mem_mb / (double)advice->nodes);
		advice->keeps_memory = true;
	}
}

/*
 * --mem is the same on each node, but Slurm is free to put 15 of 16 tasks on one of two nodes. And
 * a step takes all of --mem, so that steps that ran side by side would wait for each other.
 */
void
suggestion_fit_memory(struct suggestion *advice, const struct evidence *evidence,
    const struct run *run, const struct asked *asked)
{
	const int64_t tasks = advice->tasks != UNSET ? advice->tasks : asked->tasks;
	const int64_t cpus = suggestion_cpus(advice, run);
	const bool may_be_uneven = advice->nodes > 1 && !asked->layout_is_fixed &&
	    (tasks > advice->nodes || (tasks == 0 && evidence->uneven));
	const bool can_be_even = tasks > 0 && tasks != UNLIMITED && tasks % advice->nodes == 0;

	advice->tasks_per_node = advice->cpu_mem_mb = UNSET;
	if (advice->node_mem_mb == UNSET)
		return;
	if (asked->memory_form == MEMORY_BY_CPU && cpus > 0 &&
	    (evidence->side_by_side || asked->reads_memory_by_cpu ||
		(may_be_uneven && !can_be_even))) {
		advice->cpu_mem_mb =
		    divide_up(saturating_multiply(advice->node_mem_mb, advice->nodes), cpus);
	} else if (may_be_uneven && can_be_even) {
		advice->tasks_per_node = tasks / advice->nodes;
	} else if (may_be_uneven && advice->least_mem_mb == UNSET) {
		advice->node_mem_mb = UNSET;
		advice->keeps_memory = false;
		advice->mem_note =
		    "Slurm may put most of its tasks on one node; use --ntasks-per-node";
		if (advice->tasks != UNSET && asked->memory_form != MEMORY_BY_NODE) {
			advice->tasks = advice->cpus_per_task = UNSET;
			advice->cpu_note = "its memory may shrink with them";
		}
	}
}
