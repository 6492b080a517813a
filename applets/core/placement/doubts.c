/*
 * Rare mixtures of options and hardware on which Slurm contradicts itself: it refuses what fits,
 * holds a job for ever, or gives more than its own rules say. These are not followed, only told.
 */
#include "core/placement/doubts.h"
#include "core/placement/sockets.h"
#include "util/number.h"

struct doubt {
	bool applies;
	const struct setting *cause;
	const char *beside;
};

/* The GPUs that are asked for by the job or by the task, so that Slurm chooses their nodes. */
static int64_t
floating_gpus(const struct resolved_request *job)
{
	for (size_t i = 0; i < job->want_count; i++)
		if (is_gpu(&job->wants[i]) && job->wants[i].per_node == 0)
			return most_of(job->wants[i].per_job,
			    saturating_multiply(job->wants[i].per_task, job->tasks));
	return 0;
}

void
warn_of_doubts(
    const struct resolved_request *job, const struct allocation *usual, struct findings *findings)
{
	const struct component *component = job->component;
	const struct node_kind *kind = usual->items[0].kind;
	const int64_t nodes = allocation_nodes(usual), floating = floating_gpus(job);
	const bool thins_out =
	    job->want_count > 0 && has_quirk(job->cluster->version, QUIRK_GRES_JOB_THINNED_OUT);
	const bool gpus = asks_for_gpus(job), has_gpu_cpus = job->cpus_per_gpu > 0;
	const bool by_socket = job->allocation_unit == ALLOCATE_SOCKET && !job->exclusive;
	const bool is_uneven = usual->count > 1 || job->tasks % nodes != 0;
	const struct setting *gpu_option =
	    BLAME(component, FIELD_GPUS, FIELD_GPUS_PER_TASK, FIELD_GPUS_PER_NODE, FIELD_GRES);
	const struct setting *memory = BLAME(component, FIELD_MEM, FIELD_MEM_PER_CPU);
	const struct setting *threads = BLAME(component, FIELD_THREADS_PER_CORE, FIELD_HINT);
	const struct setting *layout =
	    BLAME(component, FIELD_TASKS_PER_SOCKET, FIELD_SOCKETS_PER_NODE, FIELD_CORES_PER_SOCKET,
		FIELD_TASKS_PER_CORE, FIELD_TASKS_PER_GPU, FIELD_GRES_FLAGS);
	static const char sockets[] = "where nodes are given out by the socket";
	static const char added[] = "where MaxMemPerCPU adds CPUs";
	const struct doubt doubts[] = {
		{ gpus && job->overcommit, BLAME(component, FIELD_OVERCOMMIT), "beside GPUs" },
		{ job->exclusive && job->want_count > 0 && is_gpu_share(job->wants[0].name),
		    gpu_option, "on a whole node" },
		{ gpus && job->tasks_per_socket > 0, layout, "beside GPUs" },
		{ job->binds_to_gpus && job->tasks == 0 && !has_gpu_cpus, layout,
		    "without a count of tasks" },
		{ has_gpu_cpus && !job->exclusive && job->threads_per_core > 0 &&
			job->threads_per_core < kind->threads_per_core,
		    threads, "beside a count of CPUs for each GPU" },
		{ has_gpu_cpus && !job->exclusive && nodes > 1 && floating > 0 &&
			(is_uneven || job->cpus_added),
		    gpu_option, "on several nodes, beside a count of CPUs for each GPU" },
		{ has_gpu_cpus && floating > 0 &&
			saturating_multiply(floating, job->cpus_per_gpu) < job->tasks,
		    gpu_option, "with fewer CPUs for its GPUs than there are tasks" },
		{ thins_out && !job->exclusive && sockets_near_gpus(job, kind) > 0 &&
			job->tasks_per_node > 1 && job->cpus_per_task > 1 &&
			job->cpus_per_task % kind->threads_per_core != 0,
		    BLAME(component, FIELD_CPUS_PER_TASK),
		    "beside GPUs, since it fills no whole cores" },
		{ job->cpus_added && job->tasks_per_socket + job->tasks_per_core > 0, layout,
		    added },
		{ job->cpus_added && job->mem_per_cpu == 0 && job->tasks % nodes != 0, memory,
		    added },
		{ job->cpus_added && has_gpu_cpus && (nodes > 1 || floating > 0), memory, added },
		{ by_socket && layout->text != NULL, layout, sockets },
		{ by_socket && cores_of(kind) % kind->sockets != 0,
		    BLAME(component, FIELD_PARTITION),
		    "where nodes keep cores for the system and are given out by the socket" },
		{ by_socket && gpus && nodes > 1 && (is_uneven || floating > 0), gpu_option,
		    "on several nodes that are given out by the socket" },
		{ by_socket && thins_out && job->mem_per_cpu > 0 && job->mem_per_gpu == 0 &&
			job->cpus_per_task > 1 && job->cluster->allocates_memory,
		    BLAME(component, FIELD_CPUS_PER_TASK, FIELD_MEM_PER_CPU), sockets },
	};

	for (size_t i = 0; i < COUNT_OF(doubts); i++) {
		if (!doubts[i].applies)
			continue;
		findings_add(findings, FINDING_PLACEMENT_UNSURE, doubts[i].cause->place,
		    "Slurm is hard to predict for %s %s, so this answer may be off; check it with "
		    "sbatch --test-only",
		    doubts[i].cause->spelling, doubts[i].beside);
		return;
	}
}
