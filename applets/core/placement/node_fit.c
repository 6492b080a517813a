#include <inttypes.h>

#include "core/placement/node_fit.h"
#include "core/values/size.h"
#include "util/number.h"

/* The first version that can give one job shares of more than one GPU on a node. */
#define SHARES_OF_SEVERAL_GPUS_VERSION 2311

static const struct shortfall fits = { .lack = LACK_NOTHING };

static int64_t
cores_of(const struct node_kind *kind)
{
	return kind->cpus / kind->threads_per_core;
}

static int64_t
cores_per_socket(const struct node_kind *kind)
{
	return divide_up(cores_of(kind), kind->sockets);
}

/* With one task to a core, a task of several CPUs has whole cores to itself. */
static int64_t
cpus_taken_by_task(const struct demand *demand, const struct offer *offer)
{
	if (demand->tasks_per_core != 1 || demand->grain == GRAIN_CPU)
		return demand->cpus_per_task;
	return saturating_multiply(
	    divide_up(demand->cpus_per_task, offer->threads), offer->threads);
}

int64_t
offer_billed_cpus(const struct demand *demand, const struct offer *offer, int64_t used)
{
	const struct node_kind *kind = offer->kind;

	if (demand->exclusive)
		return kind->cpus;
	if (demand->grain == GRAIN_CPU)
		return used;
	int64_t cores = divide_up(most_of(used,
				      saturating_multiply(used / demand->cpus_per_task,
					  cpus_taken_by_task(demand, offer))),
	    offer->threads);

	if (demand->grain == GRAIN_SOCKET) {
		/* Single CPUs go round the sockets; larger tasks fill one first. */
		const int64_t sockets = demand->cpus_per_task == 1 || demand->cpus_per_gpu > 0
		    ? cores
		    : divide_up(cores, cores_per_socket(kind));

		cores = most_of(cores,
		    least_of(cores_of(kind), saturating_multiply(sockets, cores_per_socket(kind))));
	}
	return saturating_multiply(cores, kind->threads_per_core);
}

/* Threads that the job has declined are billed, but bring no memory. */
static int64_t
memory_for_cpus(const struct demand *demand, const struct offer *offer, int64_t billed_cpus)
{
	const int64_t threads = offer->kind->threads_per_core;

	if (demand->threads_per_core > 0 && (demand->grain != GRAIN_CPU || demand->exclusive))
		billed_cpus = saturating_multiply(
		    divide_up(billed_cpus, threads), least_of(threads, demand->threads_per_core));
	return saturating_multiply(billed_cpus, demand->mem_per_cpu);
}

int64_t
offer_memory(
    const struct demand *demand, const struct offer *offer, int64_t billed_cpus, int64_t gpus)
{
	if (demand->mem_per_gpu > 0)
		return saturating_multiply(gpus, demand->mem_per_gpu);
	if (demand->mem_per_cpu > 0)
		return memory_for_cpus(demand, offer, billed_cpus);
	return demand->mem_per_node > 0 ? demand->mem_per_node : offer->kind->memory_mb;
}

static int64_t
least_tasks_on_node(const struct demand *demand)
{
	if (demand->tasks_per_node > 0)
		return demand->tasks_per_node;
	return demand->max_nodes == 1 ? most_of(1, demand->tasks) : 1;
}

int64_t
want_on_each_node(const struct demand *demand, const struct gres_want *want)
{
	if (want->per_task > 0)
		return saturating_multiply(want->per_task, least_tasks_on_node(demand));
	if (want->per_node > 0)
		return want->per_node;
	return demand->max_nodes == 1 ? want->per_job : 1;
}

/* A whole node brings its GPUs of other types too, but Slurm does not look for room for those. */
static int64_t
least_gpus_on_node(const struct demand *demand, const struct offer *offer)
{
	int64_t gpus = 0;

	for (size_t i = 0; i < demand->want_count; i++)
		if (is_gpu(&demand->wants[i]))
			gpus = saturating_add(gpus,
			    demand->exclusive ? offer->gres[i]
					      : want_on_each_node(demand, &demand->wants[i]));
	return gpus;
}

static int64_t
least_cpus_on_node(const struct demand *demand, const struct offer *offer)
{
	const int64_t tasks = demand->overcommit ? 1 : least_tasks_on_node(demand);
	const int64_t least =
	    most_of(demand->min_cpus_per_node, number_or(demand->component, FIELD_MIN_CPUS, 0));

	return most_of(most_of(least, saturating_multiply(tasks, demand->cpus_per_task)),
	    saturating_multiply(demand->cpus_per_gpu, least_gpus_on_node(demand, offer)));
}

static struct shortfall
measure_gres(const struct demand *demand, struct offer *offer)
{
	for (size_t i = 0; i < demand->want_count; i++) {
		const struct gres_want *want = &demand->wants[i];

		offer->gres[i] = gres_count(&offer->kind->gres, want->name, want->type);
		if (is_gpu_share(want->name) &&
		    is_older_than(demand->cluster, SHARES_OF_SEVERAL_GPUS_VERSION))
			offer->gres[i] = divide_up(offer->gres[i],
			    most_of(1, gres_count(&offer->kind->gres, "gpu", want->type)));
		if (offer->gres[i] < want_on_each_node(demand, want))
			return (struct shortfall){ LACK_GRES, want->cause,
				want->type != NULL ? text_format("%s:%s", want->name, want->type)
						   : want->name,
				want_on_each_node(demand, want), offer->gres[i] };
	}
	return fits;
}

static struct shortfall
measure_layout(const struct demand *demand, const struct node_kind *kind)
{
	const struct component *component = demand->component;
	const struct shortfall checks[] = {
		{ LACK_LAYOUT, BLAME(component, FIELD_SOCKETS_PER_NODE), "sockets",
		    demand->sockets_per_node, kind->sockets },
		{ LACK_LAYOUT, BLAME(component, FIELD_CORES_PER_SOCKET), "cores a socket",
		    demand->cores_per_socket, cores_per_socket(kind) },
		{ LACK_LAYOUT, BLAME(component, FIELD_THREADS_PER_CORE), "threads a core",
		    demand->threads_per_core, kind->threads_per_core },
	};

	for (size_t i = 0; i < COUNT_OF(checks); i++)
		if (checks[i].needed > checks[i].had)
			return checks[i];
	return fits;
}

static struct shortfall
measure_cpus(const struct demand *demand, struct offer *offer)
{
	const struct node_kind *kind = offer->kind;
	const struct partition *partition = demand->partition;
	const int64_t allowed = least_of(partition->max_cpus_per_node,
	    saturating_multiply(partition->max_cpus_per_socket, kind->sockets));
	const struct setting *cause = BLAME(demand->component, FIELD_MIN_CPUS, FIELD_CPUS_PER_TASK,
	    FIELD_TASKS_PER_NODE, FIELD_CPUS_PER_GPU, FIELD_TASKS, FIELD_MEM, FIELD_MEM_PER_CPU);

	offer->threads = kind->threads_per_core;
	if (demand->threads_per_core > 0)
		offer->threads = least_of(offer->threads, demand->threads_per_core);
	if (demand->tasks_per_core > 0)
		offer->threads = least_of(offer->threads,
		    saturating_multiply(demand->tasks_per_core, demand->cpus_per_task));
	offer->cpus = least_of(cores_of(kind) * offer->threads, allowed);
	if (demand->tasks_per_socket > 0)
		offer->cpus = least_of(offer->cpus,
		    saturating_multiply(demand->tasks_per_socket * kind->sockets,
			cpus_taken_by_task(demand, offer)));
	if (demand->exclusive && allowed < kind->cpus)
		return (struct shortfall){ LACK_CPUS, BLAME(demand->component, FIELD_EXCLUSIVE),
			"CPUs (MaxCPUsPerNode)", kind->cpus, allowed };
	if (offer->cpus < least_cpus_on_node(demand, offer))
		return (struct shortfall){ LACK_CPUS, cause,
			offer->cpus < kind->cpus ? "usable CPUs" : "CPUs",
			least_cpus_on_node(demand, offer), offer->cpus };
	return fits;
}

static struct shortfall
measure_memory(const struct demand *demand, struct offer *offer)
{
	const int64_t had = offer->kind->memory_mb;
	const int64_t per_gpu =
	    demand->mem_per_gpu > 0 ? demand->mem_per_gpu : demand->default_mem_per_gpu;
	const int64_t gpus = least_gpus_on_node(demand, offer);
	int64_t needed = most_of(demand->mem_per_node, demand->mem_per_cpu);

	if (demand->cluster->allocates_memory) {
		needed = most_of(needed, saturating_multiply(gpus, per_gpu));
		needed = most_of(needed,
		    memory_for_cpus(demand, offer,
			offer_billed_cpus(demand, offer, least_cpus_on_node(demand, offer))));
	}
	if (needed > had)
		return (struct shortfall){ LACK_MEMORY,
			BLAME(demand->component, FIELD_MEM, FIELD_MEM_PER_CPU, FIELD_MEM_PER_GPU,
			    FIELD_EXCLUSIVE, FIELD_CPUS_PER_TASK, FIELD_TASKS),
			"memory", needed, had };
	if (demand->cluster->allocates_memory && demand->mem_per_cpu > 0 && !demand->exclusive) {
		const int64_t cores =
		    had / memory_for_cpus(demand, offer, offer->kind->threads_per_core);

		offer->cpus = least_of(offer->cpus,
		    demand->grain == GRAIN_CPU ? had / demand->mem_per_cpu
					       : saturating_multiply(cores, offer->threads));
	}
	for (size_t i = 0;
	     demand->cluster->allocates_memory && per_gpu > 0 && i < demand->want_count; i++)
		if (is_gpu(&demand->wants[i]))
			offer->gres[i] = least_of(offer->gres[i], had / per_gpu);
	return fits;
}

static struct shortfall
measure_tasks(const struct demand *demand, struct offer *offer)
{
	const int64_t allowed =
	    demand->overcommit ? UNLIMITED : demand->cluster->max_tasks_per_node;

	offer->tasks = least_of(allowed,
	    demand->overcommit ? INT32_MAX : offer->cpus / cpus_taken_by_task(demand, offer));
	for (size_t i = 0; i < demand->want_count; i++) {
		if (is_gpu(&demand->wants[i]) && demand->cpus_per_gpu > 0)
			offer->gres[i] =
			    least_of(offer->gres[i], offer->cpus / demand->cpus_per_gpu);
		if (demand->wants[i].per_task > 0)
			offer->tasks =
			    least_of(offer->tasks, offer->gres[i] / demand->wants[i].per_task);
	}
	const int64_t needed =
	    least_of(least_tasks_on_node(demand), demand->tasks > 0 ? demand->tasks : UNLIMITED);

	if (offer->tasks < needed)
		return (struct shortfall){ LACK_CPUS,
			BLAME(demand->component, FIELD_TASKS_PER_NODE, FIELD_TASKS), "tasks",
			needed, offer->tasks };
	if (demand->tasks_per_node > 0)
		offer->tasks = least_of(offer->tasks, demand->tasks_per_node);
	return fits;
}

struct shortfall
offer_measure(const struct demand *demand, struct offer *offer)
{
	const struct setting *disk = &demand->component->settings[FIELD_TMP];
	/* A site file need not say what disk its nodes have. */
	const bool disk_known = demand->cluster->live || offer->kind->tmp_mb > 0;

	if (disk_known && disk->number > offer->kind->tmp_mb)
		return (struct shortfall){ LACK_DISK, disk, "local disk", disk->number,
			offer->kind->tmp_mb };
	struct shortfall shortfall = measure_gres(demand, offer);

	if (shortfall.lack == LACK_NOTHING)
		shortfall = measure_layout(demand, offer->kind);
	if (shortfall.lack == LACK_NOTHING)
		shortfall = measure_cpus(demand, offer);
	if (shortfall.lack == LACK_NOTHING)
		shortfall = measure_memory(demand, offer);
	return shortfall.lack == LACK_NOTHING ? measure_tasks(demand, offer) : shortfall;
}

const char *
shortfall_describe(const struct demand *demand, const struct shortfall *shortfall)
{
	const char *name = demand->partition->name;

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
