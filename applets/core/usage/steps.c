#include <math.h>

#include "core/usage/run.h"
#include "util/number.h"

struct usage
usage_unknown(void)
{
	return (struct usage){ NAN, NAN, NAN, NAN, NAN, NAN };
}

static void
add_memory(struct run *run, const struct step *step)
{
	const int64_t tasks = most_of(1, step->tasks);
	const int64_t nodes = most_of(1, step->nodes != UNSET ? step->nodes : run->nodes);
	const double total =
	    step->usage.mem_mb > 0 ? step->usage.mem_mb : step->task_mem_mb * (double)tasks;

	/* No process lives in no memory: a zero means that it was never sampled. */
	if (!(total > 0))
		return;
	const double on_node = fmin(total,
	    fmax(total / (double)nodes, step->task_mem_mb * (double)divide_up(tasks, nodes)));
	double *of_type =
	    step->type == STEP_TASKS ? &run->steps.tasks_mem_mb : &run->steps.batch_mem_mb;

	*of_type = fmax(*of_type, on_node);
	run->usage.node_mem_mb = fmax(run->usage.node_mem_mb, on_node);
	if (!(total <= run->usage.mem_mb)) {
		run->usage.mem_mb = total;
		run->steps.largest_share =
		    tasks > 1 ? step->task_mem_mb * (double)tasks / total : 0;
	}
}

/* The extern step sees the same GPUs as the others, and does no work of its own on them. */
static void
add_gpus(struct run *run, const struct step *step)
{
	const int64_t seconds = step->elapsed_s != UNSET ? step->elapsed_s : run->elapsed_s;

	if (step->usage.gpu_mem_mb > 0)
		run->usage.gpu_mem_mb = fmax(run->usage.gpu_mem_mb, step->usage.gpu_mem_mb);
	if (isnan(step->usage.gpu_busy) || step->type == STEP_EXTERN || run->elapsed_s <= 0)
		return;
	run->steps.gpu_s = fmax(0, run->steps.gpu_s) + step->usage.gpu_busy / 100 * (double)seconds;
	run->usage.gpu_busy = 100 * run->steps.gpu_s / (double)run->elapsed_s;
}

void
run_add_step(struct run *run, const struct step *step)
{
	struct step_totals *totals = &run->steps;

	totals->count++;
	totals->running += step->running;
	totals->out_of_memory |= step->out_of_memory;
	if (step->type != STEP_EXTERN)
		totals->most_nodes = most_of(totals->most_nodes,
		    step->type == STEP_BATCH   ? 1
			: step->nodes != UNSET ? step->nodes
					       : run->nodes);
	if (step->type == STEP_TASKS) {
		totals->most_tasks = most_of(totals->most_tasks, step->tasks);
		totals->tasks_s = saturating_add(totals->tasks_s, most_of(0, step->elapsed_s));
	}
	add_memory(run, step);
	add_gpus(run, step);
	if (step->usage.cpu_s > 0) {
		totals->cpu_s += step->usage.cpu_s;
		if (step->elapsed_s > 0)
			totals->busiest_cpus =
			    fmax(totals->busiest_cpus, step->usage.cpu_s / (double)step->elapsed_s);
	}
	/* A site that gathers nothing records zero, so only beside a sample is a zero believed. */
	if (totals->cpu_s > 0 || (run->usage.mem_mb > 0 && step->usage.cpu_s == 0))
		run->usage.cpu_s = fmax(run->usage.cpu_s, totals->cpu_s);
	/* Each step is told the energy of whole nodes, so steps that overlap cannot be added. */
	if (step->usage.energy_j > 0)
		run->usage.energy_j = fmax(run->usage.energy_j, step->usage.energy_j);
}

void
run_sum_steps(struct run *run)
{
	run->steps = (struct step_totals){ .gpu_s = NAN };
	run->usage.mem_mb = run->usage.node_mem_mb = NAN;
	FOR_EACH (const struct step, step, &run->step_list)
		run_add_step(run, step);
}
