/* Memory: its defaults, its limits, and the CPUs that Slurm adds to cover it. */
#include <inttypes.h>

#include "core/placement/resolved_request.h"
#include "core/values/size.h"
#include "util/number.h"

static const struct setting *
memory_cause(const struct demand *demand)
{
	return BLAME(demand->component, FIELD_MEM, FIELD_MEM_PER_CPU, FIELD_MEM_PER_GPU);
}

static void
assume_memory(struct demand *demand, int64_t mb, const char *per, const char *setting)
{
	if (demand->cluster->allocates_memory)
		assume(&demand->assumptions, "memory",
		    mb > 0 ? text_format("%s a %s", size_format_mb(mb), per) : "all of the node's",
		    mb > 0 ? text_format("the default, %s", setting)
			   : "the partition has no default");
}

static void
apply_defaults(struct demand *demand, const struct job_defaults *defaults)
{
	demand->mem_per_cpu = most_of(0, defaults->mem_per_cpu);
	demand->mem_per_node = most_of(0, defaults->mem_per_node);
	if (demand->mem_per_gpu > 0)
		return;
	demand->mem_per_gpu = demand->default_mem_per_gpu;
	if (demand->mem_per_gpu > 0)
		assume_memory(demand, demand->mem_per_gpu, "GPU", "DefMemPerGPU");
	else if (demand->mem_per_cpu > 0)
		assume_memory(demand, demand->mem_per_cpu, "CPU", "DefMemPerCPU");
	else
		assume_memory(demand, demand->mem_per_node, "node", "DefMemPerNode");
}

static void
split_memory_per_cpu(struct demand *demand, int64_t most)
{
	const int64_t ratio = divide_up(demand->mem_per_cpu, most);

	demand->cpus_per_task = saturating_multiply(demand->cpus_per_task, ratio);
	demand->mem_per_cpu = divide_up(demand->mem_per_cpu, ratio);
	if (demand->tasks > 0)
		demand->min_cpus = saturating_multiply(demand->tasks, demand->cpus_per_task);
	else
		demand->min_cpus_per_node = demand->cpus_per_task;
	assume(&demand->assumptions, "CPUs",
	    text_format("%" PRId64 " a task, with %s each", demand->cpus_per_task,
		size_format_mb(demand->mem_per_cpu)),
	    text_format("MaxMemPerCPU is %s", size_format_mb(most)));
}

static void
share_among_tasks(struct demand *demand, int64_t cpus_per_node)
{
	const int64_t tasks = most_of(demand->tasks, demand->min_nodes);

	demand->cpus_per_task =
	    divide_up(saturating_multiply(cpus_per_node, demand->min_nodes), tasks);
	demand->min_cpus_per_node =
	    saturating_multiply(demand->cpus_per_task, tasks) / demand->min_nodes;
}

static void
cover_memory_per_node(struct demand *demand, int64_t mb, int64_t most)
{
	const int64_t cpus = divide_up(mb, most);

	if (cpus <= demand->min_cpus_per_node)
		return;
	demand->min_cpus_per_node = cpus;
	if (demand->tasks_per_node > 0)
		demand->cpus_per_task = divide_up(cpus, demand->tasks_per_node);
	else if (!is_older_than(demand->cluster, EVEN_CPUS_VERSION))
		share_among_tasks(demand, cpus);
	assume(&demand->assumptions, "CPUs", text_format("%" PRId64 " a node", cpus),
	    text_format("MaxMemPerCPU is %s", size_format_mb(most)));
}

/* The CPUs on one node, as the controller guesses them before it has chosen nodes. */
static int64_t
guessed_cpus_per_node(const struct demand *demand, const struct node_kind *first)
{
	int64_t tasks = most_of(1, demand->tasks_per_node);

	if (demand->exclusive)
		return first->cpus;
	if (demand->max_nodes != UNLIMITED)
		tasks = most_of(tasks, divide_up(demand->tasks, demand->max_nodes));
	return most_of(
	    demand->min_cpus_per_node, saturating_multiply(tasks, demand->cpus_per_task));
}

static void
apply_limits(struct demand *demand, const struct job_defaults *limits, struct findings *findings)
{
	/* Slurm measures "all of a node" by the partition's first. */
	const struct node_kind *first = demand->partition->kinds.items[0];
	int64_t mb = demand->mem_per_node > 0 ? demand->mem_per_node : first->memory_mb;

	if (limits->max_mem_per_cpu > 0 && demand->mem_per_cpu > limits->max_mem_per_cpu)
		split_memory_per_cpu(demand, limits->max_mem_per_cpu);
	else if (limits->max_mem_per_cpu > 0 && demand->mem_per_cpu == 0)
		cover_memory_per_node(demand, mb, limits->max_mem_per_cpu);
	if (demand->mem_per_cpu > 0)
		mb = saturating_multiply(demand->mem_per_cpu, guessed_cpus_per_node(demand, first));
	if (limits->max_mem_per_node > 0 && mb > limits->max_mem_per_node)
		refuse(findings, "partition-limit", memory_cause(demand),
		    "the job asks for %s on a node, and partition %s allows %s (MaxMemPerNode)",
		    size_format_mb(mb), demand->partition->name,
		    size_format_mb(limits->max_mem_per_node));
}

bool
demand_resolve_memory(struct demand *demand, struct findings *findings)
{
	const struct component *component = demand->component;
	const struct job_defaults defaults = partition_defaults(demand->cluster, demand->partition);

	demand->mem_per_node = number_or(component, FIELD_MEM, 0);
	demand->mem_per_cpu = number_or(component, FIELD_MEM_PER_CPU, 0);
	demand->mem_per_gpu = number_or(component, FIELD_MEM_PER_GPU, 0);
	if (demand_has_gpus(demand))
		demand->default_mem_per_gpu =
		    demand->cluster->grain == GRAIN_NODE ? 0 : most_of(0, defaults.mem_per_gpu);
	else if (is_given(component, FIELD_MEM_PER_GPU))
		return refuse(findings, "options-conflict", memory_cause(demand),
		    "%s needs a request for GPUs", memory_cause(demand)->spelling);
	if (!is_given(component, FIELD_MEM) && !is_given(component, FIELD_MEM_PER_CPU))
		apply_defaults(demand, &defaults);
	apply_limits(demand, &defaults, findings);
	return true;
}
