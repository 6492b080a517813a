#include "core/placement/sockets.h"
#include "util/number.h"

int64_t
cores_of(const struct node_kind *kind)
{
	return kind->cpus / kind->threads_per_core;
}

int64_t
cores_per_socket(const struct node_kind *kind)
{
	return most_of(1, divide_up(cores_of(kind), kind->sockets));
}

/* The most of a want that Slurm would put on one node. */
static int64_t
most_on_node(const struct resolved_request *job, const struct gres_want *want)
{
	const int64_t total =
	    most_of(want->per_job, saturating_multiply(want->per_task, job->tasks));

	if (want->per_node > 0)
		return want->per_node;
	if (has_quirk(job->cluster->version, QUIRK_GPU_CPUS_SET_ASIDE_BY_JOB))
		return total;
	if (want->per_task > 0 && job->tasks_per_node > 0)
		return saturating_multiply(want->per_task, job->tasks_per_node);
	return most_of(1, total - (job->min_nodes - 1));
}

/* Where the job does not say, newer Slurm concludes it from an even ratio of tasks to GPUs. */
static int64_t
cpus_for_each_gpu(const struct resolved_request *job, const struct gres_want *want)
{
	const int64_t gpus =
	    most_of(want->per_job, saturating_multiply(want->per_task, job->tasks));
	const int64_t cpus = saturating_multiply(job->tasks, job->cpus_per_task);

	if (job->cpus_per_gpu > 0 || gpus == 0 || job->tasks == 0 || want->per_node > 0 ||
	    !has_quirk(job->cluster->version, QUIRK_GPU_CPUS_LIMIT_TASKS))
		return job->cpus_per_gpu;
	return (job->tasks % gpus == 0 || gpus % job->tasks == 0) && cpus % gpus == 0 ? cpus / gpus
										      : 0;
}

int64_t
sockets_near_gpus(const struct resolved_request *job, const struct node_kind *kind)
{
	int64_t near = 0;

	for (size_t i = 0; i < job->want_count; i++) {
		const struct gres_want *want = &job->wants[i];
		const int64_t bound = gres_sockets(&kind->gres, want->name, want->type);
		const int64_t there = gres_count(&kind->gres, want->name, want->type);
		const int64_t cpus = cpus_for_each_gpu(job, want);

		if (!is_gpu(want) || bound == 0 || there < bound)
			continue;
		int64_t on_socket = divide_up(there, bound);

		/* A socket counts for no more GPUs than it has CPUs for. */
		if (cpus > 0)
			on_socket = least_of(
			    on_socket, cores_per_socket(kind) * kind->threads_per_core / cpus);
		if (on_socket == 0)
			return 0;
		near += least_of(bound, divide_up(most_on_node(job, want), on_socket));
	}
	return least_of(near, kind->sockets);
}

/* The CPUs that Slurm keeps together. Older versions take no count of a GPU's CPUs there. */
static int64_t
task_size(const struct resolved_request *job)
{
	for (size_t i = 0; i < job->want_count; i++)
		if (job->wants[i].per_task > 0 && job->cpus_per_gpu > 0 &&
		    has_quirk(job->cluster->version, QUIRK_GPU_CPUS_SET_ASIDE_BY_JOB))
			return 1;
	return job->cpus_per_task;
}

int64_t
sockets_held(
    const struct resolved_request *job, const struct node_fit *fit, int64_t cpus, int64_t cores)
{
	const int64_t whole = cores_per_socket(fit->kind), size = task_size(job);
	int64_t open = fit->sockets, each = whole;

	if (job->want_count > 0 && has_quirk(job->cluster->version, QUIRK_GRES_JOB_THINNED_OUT)) {
		const int64_t kept = most_of(1, divide_up(fit_most_cpus(job, fit), fit->threads));
		const int64_t near = sockets_near_gpus(job, fit->kind);

		if (near > 0)
			open = least_of(open, most_of(near, divide_up(kept, whole)));
		open = least_of(open, kept);
		each = least_of(whole, kept / open);
	}
	int64_t on_socket = size > 1 ? each * fit->threads / size * size : 0;

	if (job->packs_sockets ||
	    (job->tasks_per_node > 0 && job->want_count == 0 &&
		!has_quirk(job->cluster->version, QUIRK_NODE_TASKS_GO_ROUND_SOCKETS)))
		on_socket = each * fit->threads;
	else if (job->tasks_per_socket > 0)
		on_socket =
		    least_of(each * fit->threads, saturating_multiply(job->tasks_per_socket, size));
	const int64_t touched = on_socket > 0 ? divide_up(cpus, on_socket) : cores;

	return most_of(least_of(open, touched), divide_up(cores, whole));
}
