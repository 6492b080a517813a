#include <math.h>

#include "core/usage/ending.h"
#include "core/usage/evidence.h"
#include "util/number.h"

bool
run_was_interrupted(const struct run *run)
{
	return run_is(run, "REQUEUED") || run_is(run, "PREEMPTED") || run_is(run, "NODE_FAIL") ||
	    run_is(run, "BOOT_FAIL") || run_is(run, "RESIZING");
}

static void
add_telling_run(struct evidence *evidence, const struct run *run)
{
	const struct step_totals *steps = &run->steps;

	evidence->mixed |= evidence->telling++ > 0 && steps->most_tasks != evidence->tasks;
	evidence->tasks = most_of(evidence->tasks, steps->most_tasks);
	evidence->no_memory_sample |= isnan(run->usage.node_mem_mb);
	evidence->memory_unknown |= steps->memory_unknown;
	evidence->no_cpu_sample |= isnan(run->usage.cpu_s);
	evidence->first_node_only |= efficiency_of(run).first_node_only;
	evidence->by_mpirun |= steps->by_mpirun;
	evidence->names_unknown |= steps->names_unknown;
	evidence->tasks_unknown |= steps->tasks_unknown;
	evidence->busy_cpus = fmax(evidence->busy_cpus,
	    fmax(run->usage.cpu_s / (double)run->elapsed_s, steps->busiest_cpus));
}

static void
add_shape(struct evidence *evidence, const struct run *run)
{
	const int64_t nodes = most_of(1, run->nodes), first = run->steps.first_node_cpus;

	evidence->mixed |= evidence->nodes > 0 && nodes != evidence->nodes;
	evidence->nodes = nodes;
	evidence->uneven |=
	    first > 0 && run->cpus > 0 && saturating_multiply(first, nodes) != run->cpus;
	evidence->side_by_side |= run->steps.side_by_side;
	evidence->node_mem_mb = fmax(evidence->node_mem_mb, run->usage.node_mem_mb);
	evidence->beside_mem_mb =
	    fmax(evidence->beside_mem_mb, run->steps.batch_mem_mb + run->steps.tasks_mem_mb);
	evidence->over_memory |= run->usage.mem_mb > run->mem_mb;
}

struct failures {
	bool of_step, by_sigkill;
};

/* When Slurm itself ends a job, it ends the steps too, and with SIGKILL if they linger. */
static struct failures
failures_of(const struct run *run)
{
	struct failures failures = { 0 };

	if (!run_is(run, "COMPLETED") && !run_is(run, "FAILED"))
		return failures;
	failures.by_sigkill = was_killed(run->exit_code, run->signal);
	FOR_EACH (const struct step, step, &run->step_list) {
		if (step_has_failed(run, step)) {
			failures.of_step = true;
			failures.by_sigkill |= was_killed(step->exit_code, step->signal);
		}
	}
	return failures;
}

void
evidence_add(struct evidence *evidence, const struct run *run)
{
	if (!run_has_started(run))
		return;
	if (run_is_active(run)) {
		evidence->unfinished++;
		evidence->longest_unfinished_s =
		    most_of(evidence->longest_unfinished_s, run->elapsed_s);
		return;
	}
	const struct failures failures = failures_of(run);
	const bool timed_out = run_is(run, "TIMEOUT") && !run_was_stopped_early(run);

	evidence->runs++;
	if (run_was_interrupted(run))
		evidence->interrupted_s =
		    saturating_add(evidence->interrupted_s, most_of(0, run->elapsed_s));
	else
		evidence->longest_s = most_of(evidence->longest_s, run->elapsed_s);
	evidence->killed |= failures.by_sigkill;
	evidence->step_failed |= failures.of_step && run_is(run, "COMPLETED");
	evidence->timed_out |= timed_out;
	if (timed_out && run->limit_s != UNLIMITED)
		evidence->timed_out_limit_s = most_of(evidence->timed_out_limit_s, run->limit_s);
	if (run->resized || run_is(run, "RESIZING")) {
		evidence->resized = true;
		return;
	}
	add_shape(evidence, run);
	/* Under OverMemoryKill the record shows only a kill, and a peak above the limit. */
	if (run_ran_out_of_memory(run) ||
	    (failures.by_sigkill && run->usage.mem_mb > run->mem_mb)) {
		evidence->out_of_memory = true;
		evidence->starved_mem_mb =
		    fmax(evidence->starved_mem_mb, run->mem_mb / (double)most_of(1, run->nodes));
	} else if (!timed_out && (!run_is(run, "COMPLETED") || failures.of_step)) {
		evidence->cut_short = true;
	} else if (run->elapsed_s < SHORTEST_MEASURABLE_S) {
		evidence->too_short++;
	} else {
		add_telling_run(evidence, run);
	}
}

const char *
why_unmeasured(const struct evidence *evidence, bool no_sample)
{
	if (evidence->telling == 0)
		return "no run got far enough to tell";
	if (evidence->mixed)
		return "its runs differ in their nodes or tasks; ask about one of them";
	if (no_sample)
		return "its use was not recorded";
	if (evidence->first_node_only)
		return "only the first node was measured; start the program with srun";
	return NULL;
}
