/* Memory: its defaults, its limits, and the CPUs that Slurm adds to cover it. */
#include <inttypes.h>

#include "core/placement/resolved_request.h"
#include "core/values/size.h"
#include "util/number.h"

static const struct setting *
memory_cause(const struct resolved_request *job)
{
	return BLAME(job->component, FIELD_MEM, FIELD_MEM_PER_CPU, FIELD_MEM_PER_GPU);
}

static void
assume_memory(struct resolved_request *job, int64_t mb, const char *per, const char *setting)
{
	if (job->cluster->allocates_memory)
		assume(&job->assumptions, "memory",
		    mb > 0 ? text_format("%s a %s", size_format_mb(mb), per) : "all of the node's",
		    mb > 0 ? text_format("the default, %s", setting)
			   : "the partition has no default");
}

static void
apply_defaults(struct resolved_request *job, const struct job_defaults *defaults)
{
	job->mem_per_cpu = most_of(0, defaults->mem_per_cpu);
	job->mem_per_node = most_of(0, defaults->mem_per_node);
	if (job->mem_per_gpu > 0)
		return;
	job->mem_per_gpu = job->default_mem_per_gpu;
	if (job->mem_per_gpu > 0)
		assume_memory(job, job->mem_per_gpu, "GPU", "DefMemPerGPU");
	else if (job->mem_per_cpu > 0)
		assume_memory(job, job->mem_per_cpu, "CPU", "DefMemPerCPU");
	else
		assume_memory(job, job->mem_per_node, "node", "DefMemPerNode");
}

static void
split_memory_per_cpu(struct resolved_request *job, int64_t most)
{
	const int64_t ratio = divide_up(job->mem_per_cpu, most);

	job->cpus_added = true;
	job->cpus_per_task = saturating_multiply(job->cpus_per_task, ratio);
	job->mem_per_cpu = divide_up(job->mem_per_cpu, ratio);
	if (job->tasks > 0)
		job->min_cpus = saturating_multiply(job->tasks, job->cpus_per_task);
	else
		job->min_cpus_per_node = job->cpus_per_task;
	assume(&job->assumptions, "CPUs",
	    text_format("%" PRId64 " a task, with %s each", job->cpus_per_task,
		size_format_mb(job->mem_per_cpu)),
	    text_format("MaxMemPerCPU is %s", size_format_mb(most)));
}

static void
share_among_tasks(struct resolved_request *job, int64_t cpus_per_node)
{
	const int64_t tasks = most_of(job->tasks, job->min_nodes);

	job->cpus_per_task = divide_up(saturating_multiply(cpus_per_node, job->min_nodes), tasks);
	job->min_cpus_per_node = saturating_multiply(job->cpus_per_task, tasks) / job->min_nodes;
}

static void
cover_memory_per_node(struct resolved_request *job, int64_t mb, int64_t most)
{
	const int64_t cpus = divide_up(mb, most);

	if (cpus <= job->min_cpus_per_node)
		return;
	job->cpus_added = true;
	job->min_cpus_per_node = cpus;
	if (job->tasks_per_node > 0)
		job->cpus_per_task = divide_up(cpus, job->tasks_per_node);
	else if (has_quirk(job->cluster->version, QUIRK_ADDED_CPUS_SHARED_EVENLY))
		share_among_tasks(job, cpus);
	assume(&job->assumptions, "CPUs", text_format("%" PRId64 " a node", cpus),
	    text_format("MaxMemPerCPU is %s", size_format_mb(most)));
}

/* The CPUs on one node, as the controller guesses them before it has chosen nodes. */
static int64_t
guessed_cpus_per_node(const struct resolved_request *job, const struct node_kind *first)
{
	int64_t tasks = most_of(1, job->tasks_per_node);

	if (job->exclusive)
		return first->cpus;
	if (job->max_nodes != UNLIMITED)
		tasks = most_of(tasks, divide_up(job->tasks, job->max_nodes));
	return most_of(job->min_cpus_per_node, saturating_multiply(tasks, job->cpus_per_task));
}

static void
apply_limits(
    struct resolved_request *job, const struct job_defaults *limits, struct findings *findings)
{
	/* Slurm measures "all of a node" by the partition's first. */
	const struct node_kind *first = job->partition->kinds.items[0];
	int64_t mb = job->mem_per_node > 0 ? job->mem_per_node : first->memory_mb;

	if (limits->max_mem_per_cpu > 0 && job->mem_per_cpu > limits->max_mem_per_cpu)
		split_memory_per_cpu(job, limits->max_mem_per_cpu);
	else if (limits->max_mem_per_cpu > 0 && job->mem_per_cpu == 0)
		cover_memory_per_node(job, mb, limits->max_mem_per_cpu);
	if (job->mem_per_cpu > 0)
		mb = saturating_multiply(job->mem_per_cpu, guessed_cpus_per_node(job, first));
	if (limits->max_mem_per_node > 0 && mb > limits->max_mem_per_node)
		refuse(findings, FINDING_PARTITION_LIMIT, memory_cause(job),
		    "the job asks for %s on a node, and partition %s allows %s (MaxMemPerNode)",
		    size_format_mb(mb), job->partition->name,
		    size_format_mb(limits->max_mem_per_node));
}

bool
resolve_memory(struct resolved_request *job, struct findings *findings)
{
	const struct component *component = job->component;
	const struct job_defaults defaults = partition_defaults(job->cluster, job->partition);

	job->mem_per_node = number_or(component, FIELD_MEM, 0);
	job->mem_per_cpu = number_or(component, FIELD_MEM_PER_CPU, 0);
	job->mem_per_gpu = number_or(component, FIELD_MEM_PER_GPU, 0);
	if (asks_for_gpus(job))
		job->default_mem_per_gpu = job->cluster->allocation_unit == ALLOCATE_NODE
		    ? 0
		    : most_of(0, defaults.mem_per_gpu);
	else if (is_given(component, FIELD_MEM_PER_GPU))
		return refuse(findings, FINDING_OPTIONS_CONFLICT, memory_cause(job),
		    "%s needs a request for GPUs", memory_cause(job)->spelling);
	if (!is_given(component, FIELD_MEM) && !is_given(component, FIELD_MEM_PER_CPU))
		apply_defaults(job, &defaults);
	apply_limits(job, &defaults, findings);
	return true;
}
