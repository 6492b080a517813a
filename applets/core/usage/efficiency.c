#include <math.h>

#include "core/usage/efficiency.h"
#include "util/number.h"

static double
positive(int64_t number)
{
	return number > 0 && number != UNLIMITED ? (double)number : NAN;
}

struct efficiency
efficiency_of(const struct run *run)
{
	/* The accounting has nothing of a step until it ends, and does not divide it at a resize.
	 */
	const bool partial = (run_is_active(run) && run->steps.running > 0) ||
	    run_is(run, "RESIZING") || run->resized;
	const struct usage usage = partial ? usage_unknown() : run->usage;
	const double seconds = positive(run->elapsed_s);

	return (struct efficiency){ .usage = usage,
		.of = { [RESOURCE_CPU] = usage.cpu_s / (positive(run->cpus) * seconds),
		    [RESOURCE_MEMORY] = usage.mem_mb / run->mem_mb,
		    [RESOURCE_GPU] = usage.gpu_busy / 100 / positive(run->gpus),
		    [RESOURCE_TIME] = run_has_started(run) && run->elapsed_s != UNSET
			? (double)run->elapsed_s / positive(run->limit_s)
			: NAN },
		.held = { [RESOURCE_CPU] = positive(run->cpus) * seconds,
		    [RESOURCE_MEMORY] = run->mem_mb * seconds,
		    [RESOURCE_GPU] = positive(run->gpus) * seconds,
		    [RESOURCE_TIME] = positive(run->limit_s) },
		.first_node_only =
		    run->nodes > 1 && run->steps.most_nodes == 1 && !run->steps.by_mpirun };
}
