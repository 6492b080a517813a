/*
 * CPU time adds up over all steps. Memory is a peak for each step: the run's is the largest step's,
 * as in seff, or the sum of the steps that ran at one time, if that is more.
 */
#include <math.h>
#include <signal.h>

#include "core/usage/run.h"
#include "util/number.h"
#include "util/text.h"

struct usage
usage_unknown(void)
{
	return (struct usage){ NAN, NAN, NAN, NAN, NAN, NAN };
}

/* By the start of the name, since sacct's table cuts names short. */
static bool
is_named_like(const struct step *step, const char *const *names, size_t count)
{
	for (size_t i = 0; step->name != NULL && i < count; i++)
		if (step->name[0] == names[i][0] && text_after(step->name, names[i]) != NULL)
			return true;
	return false;
}

static bool
is_open_mpi_helper(const struct step *step)
{
	static const char *const names[] = { "orted", "prted" };

	return is_named_like(step, names, COUNT_OF(names));
}

static bool
is_mpirun_helper(const struct step *step)
{
	static const char *const names[] = { "hydra_", "pmi_proxy", "mpispawn", "mpirun", "mpiexec",
		"mpid", "charmrun" };

	return is_open_mpi_helper(step) || is_named_like(step, names, COUNT_OF(names));
}

static int64_t
nodes_of(const struct run *run, const struct step *step)
{
	if (step->type == STEP_BATCH)
		return 1;
	return most_of(1, step->nodes != UNSET ? step->nodes : run->nodes);
}

/* UNSET if it is not recorded, and there was room for more than one. */
static int64_t
tasks_of(const struct run *run, const struct step *step)
{
	if (step->tasks > 0)
		return step->tasks;
	return step->type != STEP_TASKS || step->cpus == 1 || run->cpus == 1 ? 1 : UNSET;
}

struct memory {
	double total, on_node;
};

/* Zero if it is not known. No process lives in no memory, so Slurm's zero means that too. */
static struct memory
memory_of(const struct run *run, const struct step *step)
{
	const int64_t tasks = tasks_of(run, step), nodes = nodes_of(run, step);
	/* MaxRSS is that of the largest task. */
	const double total =
	    step->usage.mem_mb > 0 ? step->usage.mem_mb : step->task_mem_mb * real_or_nan(tasks);

	if (!(total > 0))
		return (struct memory){ 0, 0 };
	if (tasks == UNSET)
		return (struct memory){ total, total };
	return (struct memory){ total,
		fmin(total,
		    fmax(total / (double)nodes,
			step->task_mem_mb * (double)divide_up(tasks, nodes))) };
}

static void
raise_peak(struct run *run, struct memory memory, double largest_share)
{
	run->usage.node_mem_mb = fmax(run->usage.node_mem_mb, memory.on_node);
	if (!(memory.total <= run->usage.mem_mb)) {
		run->usage.mem_mb = memory.total;
		run->steps.largest_share = largest_share;
	}
}

static void
forget_memory(struct run *run)
{
	run->steps.memory_unknown = true;
	run->usage.mem_mb = run->usage.node_mem_mb = NAN;
}

static void
add_memory(struct run *run, const struct step *step)
{
	struct step_totals *totals = &run->steps;
	struct memory memory = memory_of(run, step);

	if (memory.total == 0 && step->task_mem_mb > 0)
		forget_memory(run);
	if (memory.total == 0 || totals->memory_unknown)
		return;
	const double share =
	    step->tasks > 1 ? step->task_mem_mb * (double)step->tasks / memory.total : 0;
	double *of_type = step->type == STEP_TASKS ? &totals->tasks_mem_mb : &totals->batch_mem_mb;

	*of_type = fmax(*of_type, memory.on_node);
	/* Open MPI starts no helper on mpirun's own node: the ranks there are in the batch step. */
	if (nodes_of(run, step) < run->nodes && is_open_mpi_helper(step))
		memory.total += totals->batch_mem_mb;
	raise_peak(run, memory, share);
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
		totals->most_nodes = most_of(totals->most_nodes, nodes_of(run, step));
	if (step->type == STEP_BATCH)
		totals->first_node_cpus = most_of(0, step->cpus);
	if (step->type == STEP_TASKS) {
		totals->most_tasks = most_of(totals->most_tasks, step->tasks);
		totals->tasks_s = saturating_add(totals->tasks_s, most_of(0, step->elapsed_s));
		totals->by_mpirun |= is_mpirun_helper(step);
		totals->names_unknown |= step->name == NULL && step->tasks == nodes_of(run, step);
		totals->tasks_unknown |= tasks_of(run, step) == UNSET;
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

/* A step's start, or with a negative count its end. */
struct change {
	int64_t moment, count;
	struct memory memory;
};

struct changes {
	VECTOR(struct change);
};

/* One step's end is often the next one's start, to the second. */
static int
by_moment(const void *first, const void *second)
{
	const struct change *one = first, *other = second;

	if (one->moment != other->moment)
		return one->moment < other->moment ? -1 : 1;
	return (int)(one->count - other->count);
}

/*
 * Without its times, a step counts for the part of the run that it must have covered: one of 40
 * minutes in an hour ran from minute 20 to minute 40.
 */
static void
add_changes(struct changes *changes, const struct run *run, const struct step *step, bool timed)
{
	const struct memory memory = memory_of(run, step);
	int64_t start = run->elapsed_s - step->elapsed_s, end = step->elapsed_s;

	if (timed) {
		start = step->started;
		end = step->ended != UNSET ? step->ended : UNLIMITED;
	}
	if (start >= end)
		return;
	*PUSH(changes) = (struct change){ start, 1, memory };
	*PUSH(changes) = (struct change){ end, -1, memory };
}

static void
add_overlaps(struct run *run, int64_t steps, bool timed)
{
	struct arena scratch = { 0 }, *outer = arena_enter(&scratch);
	struct changes changes = { 0 };
	struct memory held = { 0, 0 };
	int64_t at_once = 0, most_at_once = 0;

	FOR_EACH (const struct step, step, &run->step_list)
		if (step->type == STEP_TASKS)
			add_changes(&changes, run, step, timed);
	SORT(&changes, by_moment);
	FOR_EACH (const struct change, change, &changes) {
		at_once += change->count;
		most_at_once = most_of(most_at_once, at_once);
		held.total += (double)change->count * change->memory.total;
		held.on_node += (double)change->count * change->memory.on_node;
		if (at_once > 1 && run->usage.mem_mb > 0)
			raise_peak(run, held, 0);
	}
	run->steps.side_by_side |= most_at_once > 1;
	if (!timed && most_at_once < steps && run->usage.mem_mb > 0)
		forget_memory(run);
	arena_enter(outer);
	arena_release(&scratch);
}

void
run_sum_steps(struct run *run)
{
	int64_t steps = 0, last_end = 0;
	bool timed = true, in_turn = true;

	run->steps = (struct step_totals){ .gpu_s = NAN };
	run->usage.mem_mb = run->usage.node_mem_mb = NAN;
	FOR_EACH (const struct step, step, &run->step_list) {
		run_add_step(run, step);
		if (step->type != STEP_TASKS)
			continue;
		steps++;
		timed &= step->started > 0 && (step->ended != UNSET || step->running);
		in_turn &= step->started >= last_end;
		last_end = step->ended != UNSET ? step->ended : UNLIMITED;
	}
	/* Each step's length is rounded to whole seconds. */
	run->steps.side_by_side = !timed && steps > 1 && run->elapsed_s != UNSET &&
	    run->steps.tasks_s > run->elapsed_s + run->steps.count;
	if (run->steps.side_by_side || (timed && !in_turn))
		add_overlaps(run, steps, timed);
}

bool
step_has_failed(const struct run *run, const struct step *step)
{
	if (step->type != STEP_TASKS)
		return step->out_of_memory && run_is(run, "COMPLETED");
	if (step->state == NULL)
		return step->exit_code > 0 || step->signal > 0;
	return !step->running && !text_equal(step->state, "COMPLETED") &&
	    !text_equal(step->state, "PENDING");
}

bool
was_killed(int64_t exit_code, int64_t signal)
{
	return signal == SIGKILL || exit_code == SHELL_SIGNAL_BASE + SIGKILL;
}
