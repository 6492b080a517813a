#include <inttypes.h>

#include "core/placement/node_fit.h"
#include "core/placement/sockets.h"
#include "core/values/size.h"
#include "util/number.h"

static const struct shortfall no_shortfall = { .lack = LACK_NOTHING };

/* With one task to a core, a task of several CPUs has whole cores to itself. */
static int64_t
cpus_taken_by_task(const struct resolved_request *job, const struct node_fit *fit)
{
	if (job->tasks_per_core != 1 || job->allocation_unit == ALLOCATE_CPU)
		return job->cpus_per_task;
	return saturating_multiply(divide_up(job->cpus_per_task, fit->threads), fit->threads);
}

int64_t
fit_billed_cpus(const struct resolved_request *job, const struct node_fit *fit, int64_t used)
{
	const struct node_kind *kind = fit->kind;

	if (job->exclusive)
		return kind->cpus;
	if (job->allocation_unit == ALLOCATE_CPU)
		return used;
	int64_t cores = divide_up(
	    most_of(
		used, saturating_multiply(used / job->cpus_per_task, cpus_taken_by_task(job, fit))),
	    fit->threads);

	if (job->allocation_unit == ALLOCATE_SOCKET)
		cores = saturating_multiply(
		    sockets_held(job, fit, used, cores), cores_per_socket(kind));
	return saturating_multiply(cores, kind->threads_per_core);
}

/* Threads that the job has declined are billed, but bring no memory. */
static int64_t
memory_for_cpus(const struct resolved_request *job, const struct node_fit *fit, int64_t billed_cpus)
{
	const int64_t threads = fit->kind->threads_per_core;

	if (job->threads_per_core > 0 && (job->allocation_unit != ALLOCATE_CPU || job->exclusive))
		billed_cpus = saturating_multiply(
		    divide_up(billed_cpus, threads), least_of(threads, job->threads_per_core));
	return saturating_multiply(billed_cpus, job->mem_per_cpu);
}

int64_t
fit_memory(const struct resolved_request *job, const struct node_fit *fit, int64_t billed_cpus,
    int64_t gpus)
{
	if (job->mem_per_gpu > 0)
		return saturating_multiply(gpus, job->mem_per_gpu);
	if (job->mem_per_cpu > 0)
		return memory_for_cpus(job, fit, billed_cpus);
	return job->mem_per_node > 0 ? job->mem_per_node : fit->kind->memory_mb;
}

static int64_t
least_tasks_on_node(const struct resolved_request *job)
{
	if (job->tasks_per_node > 0)
		return job->tasks_per_node;
	return job->max_nodes == 1 ? most_of(1, job->tasks) : 1;
}

int64_t
want_on_each_node(const struct resolved_request *job, const struct gres_want *want)
{
	if (want->per_task > 0)
		return saturating_multiply(want->per_task, least_tasks_on_node(job));
	if (want->per_node > 0)
		return want->per_node;
	return job->max_nodes == 1 ? want->per_job : 1;
}

/* A whole node brings its GPUs of other types too, but Slurm does not look for room for those. */
static int64_t
least_gpus_on_node(const struct resolved_request *job, const struct node_fit *fit)
{
	int64_t gpus = 0;

	for (size_t i = 0; i < job->want_count; i++)
		if (is_gpu(&job->wants[i]))
			gpus = saturating_add(gpus,
			    job->exclusive ? fit->gres[i] : want_on_each_node(job, &job->wants[i]));
	return gpus;
}

/* The tasks on a node, where the options leave Slurm no choice; else UNLIMITED. */
static int64_t
fixed_tasks_on_node(const struct resolved_request *job)
{
	const int64_t nodes = number_or(job->component, FIELD_MAX_NODES, UNLIMITED);

	if (job->tasks_per_node > 0)
		return job->tasks_per_node;
	if (job->tasks > 0 && nodes == 1)
		return job->tasks;
	return job->tasks == 1 || (job->tasks == nodes && job->min_nodes == nodes) ? 1 : UNLIMITED;
}

/* The CPUs that come with the most GPUs that the job can have on the node. */
static int64_t
most_cpus_for_gpus(const struct resolved_request *job, const struct node_fit *fit)
{
	int64_t gpus = 0;

	for (size_t i = 0; i < job->want_count; i++) {
		const struct gres_want *want = &job->wants[i];
		const int64_t most = want->per_node > 0 ? want->per_node : want->per_job;

		if (is_gpu(want))
			gpus = saturating_add(gpus,
			    least_of(fit->gres[i],
				want->per_task > 0
				    ? saturating_multiply(want->per_task, fixed_tasks_on_node(job))
				    : most));
	}
	return saturating_multiply(gpus, job->cpus_per_gpu);
}

int64_t
fit_most_cpus(const struct resolved_request *job, const struct node_fit *fit)
{
	int64_t tasks = fixed_tasks_on_node(job);

	if (job->want_count == 0 || job->exclusive || job->overcommit)
		return fit->cpus;
	for (size_t i = 0; i < job->want_count; i++)
		if (job->wants[i].per_task > 0)
			tasks = least_of(tasks, fit->gres[i] / job->wants[i].per_task);
	return least_of(fit->cpus,
	    most_of(saturating_multiply(tasks, job->cpus_per_task), most_cpus_for_gpus(job, fit)));
}

static int64_t
least_cpus_on_node(const struct resolved_request *job, const struct node_fit *fit)
{
	const int64_t tasks = job->overcommit ? 1 : least_tasks_on_node(job);
	const int64_t least =
	    most_of(job->min_cpus_per_node, number_or(job->component, FIELD_MIN_CPUS, 0));

	return most_of(most_of(least, saturating_multiply(tasks, job->cpus_per_task)),
	    saturating_multiply(job->cpus_per_gpu, least_gpus_on_node(job, fit)));
}

static struct shortfall
measure_gres(const struct resolved_request *job, struct node_fit *fit)
{
	for (size_t i = 0; i < job->want_count; i++) {
		const struct gres_want *want = &job->wants[i];

		fit->gres[i] = gres_count(&fit->kind->gres, want->name, want->type);
		if (is_gpu_share(want->name) && !job->cluster->shares_span_gpus)
			fit->gres[i] = divide_up(fit->gres[i],
			    most_of(1, gres_count(&fit->kind->gres, "gpu", want->type)));
		if (fit->gres[i] < want_on_each_node(job, want))
			return (struct shortfall){ LACK_GRES, want->cause,
				want->type != NULL ? text_format("%s:%s", want->name, want->type)
						   : want->name,
				want_on_each_node(job, want), fit->gres[i] };
	}
	return no_shortfall;
}

static struct shortfall
measure_layout(const struct resolved_request *job, const struct node_kind *kind)
{
	const struct component *component = job->component;
	const struct shortfall checks[] = {
		{ LACK_LAYOUT, BLAME(component, FIELD_SOCKETS_PER_NODE), "sockets",
		    job->sockets_per_node, kind->sockets },
		{ LACK_LAYOUT, BLAME(component, FIELD_CORES_PER_SOCKET), "cores a socket",
		    job->cores_per_socket, cores_per_socket(kind) },
		{ LACK_LAYOUT, BLAME(component, FIELD_THREADS_PER_CORE), "threads a core",
		    job->threads_per_core, kind->threads_per_core },
	};

	for (size_t i = 0; i < COUNT_OF(checks); i++)
		if (checks[i].needed > checks[i].had)
			return checks[i];
	return no_shortfall;
}

static struct shortfall
measure_cpus(const struct resolved_request *job, struct node_fit *fit)
{
	const struct node_kind *kind = fit->kind;
	const struct partition *partition = job->partition;
	const int64_t allowed = least_of(partition->max_cpus_per_node,
	    saturating_multiply(partition->max_cpus_per_socket, kind->sockets));
	const struct setting *cause = BLAME(job->component, FIELD_MIN_CPUS, FIELD_CPUS_PER_TASK,
	    FIELD_TASKS_PER_NODE, FIELD_CPUS_PER_GPU, FIELD_TASKS, FIELD_MEM, FIELD_MEM_PER_CPU);

	fit->threads = kind->threads_per_core;
	if (job->threads_per_core > 0)
		fit->threads = least_of(fit->threads, job->threads_per_core);
	if (job->tasks_per_core > 0)
		fit->threads = least_of(
		    fit->threads, saturating_multiply(job->tasks_per_core, job->cpus_per_task));
	fit->cpus = least_of(cores_of(kind) * fit->threads, allowed);
	/* A socket with a core that is kept for the system does not count as a free one. */
	if (job->allocation_unit == ALLOCATE_SOCKET && !job->exclusive &&
	    cores_of(kind) % kind->sockets != 0)
		fit->cpus = least_of(fit->cpus,
		    cores_of(kind) % kind->sockets * cores_per_socket(kind) * fit->threads);
	if (job->tasks_per_socket > 0)
		fit->cpus = least_of(fit->cpus,
		    saturating_multiply(
			job->tasks_per_socket * kind->sockets, cpus_taken_by_task(job, fit)));
	if (job->exclusive && allowed < kind->cpus)
		return (struct shortfall){ LACK_CPUS, BLAME(job->component, FIELD_EXCLUSIVE),
			"CPUs (MaxCPUsPerNode)", kind->cpus, allowed };
	if (fit->cpus < least_cpus_on_node(job, fit))
		return (struct shortfall){ LACK_CPUS, cause,
			fit->cpus < kind->cpus ? "usable CPUs" : "CPUs",
			least_cpus_on_node(job, fit), fit->cpus };
	return no_shortfall;
}

static struct shortfall
measure_memory(const struct resolved_request *job, struct node_fit *fit)
{
	const int64_t had = fit->kind->memory_mb;
	const int64_t per_gpu = job->mem_per_gpu > 0 ? job->mem_per_gpu : job->default_mem_per_gpu;
	const int64_t gpus = least_gpus_on_node(job, fit);
	int64_t needed = most_of(job->mem_per_node, job->mem_per_cpu);

	if (job->cluster->allocates_memory) {
		needed = most_of(needed, saturating_multiply(gpus, per_gpu));
		needed = most_of(needed,
		    memory_for_cpus(
			job, fit, fit_billed_cpus(job, fit, least_cpus_on_node(job, fit))));
	}
	if (needed > had)
		return (struct shortfall){ LACK_MEMORY,
			BLAME(job->component, FIELD_MEM, FIELD_MEM_PER_CPU, FIELD_MEM_PER_GPU,
			    FIELD_EXCLUSIVE, FIELD_CPUS_PER_TASK, FIELD_TASKS),
			"memory", needed, had };
	if (job->cluster->allocates_memory && job->mem_per_cpu > 0 && !job->exclusive) {
		const int64_t cores = had / memory_for_cpus(job, fit, fit->kind->threads_per_core);

		fit->cpus = least_of(fit->cpus,
		    job->allocation_unit == ALLOCATE_CPU
			? had / job->mem_per_cpu
			: saturating_multiply(cores, fit->threads));
	}
	for (size_t i = 0; job->cluster->allocates_memory && per_gpu > 0 && i < job->want_count;
	     i++)
		if (is_gpu(&job->wants[i]))
			fit->gres[i] = least_of(fit->gres[i], had / per_gpu);
	return no_shortfall;
}

static struct shortfall
measure_tasks(const struct resolved_request *job, struct node_fit *fit)
{
	const int64_t allowed = job->overcommit ? UNLIMITED : job->cluster->max_tasks_per_node;

	fit->cpus = least_of(fit->cpus, fit->sockets * cores_per_socket(fit->kind) * fit->threads);
	fit->tasks = least_of(
	    allowed, job->overcommit ? INT32_MAX : fit->cpus / cpus_taken_by_task(job, fit));
	for (size_t i = 0; i < job->want_count; i++) {
		if (is_gpu(&job->wants[i]) && job->cpus_per_gpu > 0)
			fit->gres[i] = least_of(fit->gres[i], fit->cpus / job->cpus_per_gpu);
		if (job->wants[i].per_task > 0)
			fit->tasks = least_of(fit->tasks, fit->gres[i] / job->wants[i].per_task);
	}
	if (job->cpus_per_gpu > 0 && !job->exclusive && !job->overcommit &&
	    job->allocation_unit != ALLOCATE_SOCKET &&
	    has_quirk(job->cluster->version, QUIRK_GPU_CPUS_LIMIT_TASKS)) {
		const int64_t cpus =
		    divide_up(least_of(fit->cpus, most_cpus_for_gpus(job, fit)), fit->threads) *
		    fit->threads;

		fit->tasks = least_of(
		    fit->tasks, most_of(least_tasks_on_node(job), cpus / job->cpus_per_task));
	}
	const int64_t needed =
	    least_of(least_tasks_on_node(job), job->tasks > 0 ? job->tasks : UNLIMITED);

	if (fit->tasks < needed)
		return (struct shortfall){ LACK_CPUS,
			BLAME(job->component, FIELD_TASKS_PER_NODE, FIELD_TASKS),
			fit->sockets < fit->kind->sockets ? "tasks beside its GPUs" : "tasks",
			needed, fit->tasks };
	if (job->tasks_per_node > 0)
		fit->tasks = least_of(fit->tasks, job->tasks_per_node);
	return no_shortfall;
}

struct shortfall
fit_measure(const struct resolved_request *job, struct node_fit *fit)
{
	const struct setting *disk = &job->component->settings[FIELD_TMP];
	/* A site file need not say what disk its nodes have. */
	const bool disk_known = cluster_is_complete(job->cluster) || fit->kind->tmp_mb > 0;

	if (disk_known && disk->number > fit->kind->tmp_mb)
		return (struct shortfall){ LACK_DISK, disk, "local disk", disk->number,
			fit->kind->tmp_mb };
	const int64_t near =
	    job->binds_to_gpus && !job->exclusive ? sockets_near_gpus(job, fit->kind) : 0;
	struct shortfall shortfall = measure_gres(job, fit);

	fit->sockets = near > 0 ? near : fit->kind->sockets;
	if (shortfall.lack == LACK_NOTHING)
		shortfall = measure_layout(job, fit->kind);
	if (shortfall.lack == LACK_NOTHING)
		shortfall = measure_cpus(job, fit);
	if (shortfall.lack == LACK_NOTHING)
		shortfall = measure_memory(job, fit);
	return shortfall.lack == LACK_NOTHING ? measure_tasks(job, fit) : shortfall;
}

const char *
shortfall_describe(const struct resolved_request *job, const struct shortfall *shortfall)
{
	const char *name = job->partition->name;

	if (shortfall->lack == LACK_MEMORY || shortfall->lack == LACK_DISK)
		return text_format("no node is large enough: the job needs %s of %s on a node, and "
				   "those that it could use in partition %s have at most %s",
		    size_format_mb(shortfall->needed), shortfall->what, name,
		    size_format_mb(shortfall->had));
	if (shortfall->had == 0 && shortfall->lack == LACK_GRES)
		return text_format(
		    "no node that the job could use in partition %s has %s", name, shortfall->what);
	return text_format(
	    "no node is large enough: the job needs %" PRId64
	    " %s on a node, and those that it could use in partition %s have at most %" PRId64,
	    shortfall->needed, shortfall->what, name, shortfall->had);
}
