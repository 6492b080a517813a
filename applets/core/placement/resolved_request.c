/*
 * Turns the options of one component into the counts that the controller works with. The order is
 * Slurm's, since each step sees what the earlier ones concluded:
 *
 * 1. sbatch concludes tasks from nodes, and limits nodes by tasks.
 * 2. GPUs and other GRES may fix the tasks, the nodes and the CPUs of a task (resolve_gres.c).
 * 3. Memory gets its default, and MaxMemPerCPU adds CPUs (resolve_memory.c).
 * 4. The least and the most nodes are settled.
 *
 * Under MaxMemPerCPU=4G, `-n 4 --mem-per-cpu=10G` becomes 4 tasks of 3 CPUs with 3414M for each
 * CPU: 12 CPUs in all, on 1 to 4 nodes, of which Slurm takes the fewest.
 */
#include <inttypes.h>
#include <string.h>

#include "core/placement/resolved_request.h"
#include "util/number.h"

void
assume(struct assumptions *assumptions, const char *what, const char *value, const char *source)
{
	*PUSH(assumptions) = (struct assumption){ what, value, source };
}

static void
read_counts(struct resolved_request *job)
{
	const struct component *component = job->component;
	const struct partition *partition = job->partition;

	job->min_nodes = most_of(1, number_or(component, FIELD_NODES, 1));
	job->max_nodes = number_or(component, FIELD_MAX_NODES, UNLIMITED);
	job->tasks = number_or(component, FIELD_TASKS, 0);
	job->tasks_per_node = number_or(component, FIELD_TASKS_PER_NODE, 0);
	job->tasks_per_socket = number_or(component, FIELD_TASKS_PER_SOCKET, 0);
	job->tasks_per_core = number_or(component, FIELD_TASKS_PER_CORE, 0);
	job->cpus_per_task = number_or(component, FIELD_CPUS_PER_TASK, 1);
	job->cpus_per_task_given = is_given(component, FIELD_CPUS_PER_TASK);
	if (job->tasks == 0 || has_quirk(job->cluster->version, QUIRK_MIN_CPUS_ADDS_CPUS))
		job->min_cpus_per_node = number_or(component, FIELD_MIN_CPUS, 0);
	job->sockets_per_node = number_or(component, FIELD_SOCKETS_PER_NODE, 0);
	job->cores_per_socket = number_or(component, FIELD_CORES_PER_SOCKET, 0);
	job->threads_per_core = number_or(component, FIELD_THREADS_PER_CORE, 0);
	job->overcommit = number_or(component, FIELD_OVERCOMMIT, 0) != 0;
	job->allocation_unit = partition->allocation_unit != ALLOCATE_INHERIT
	    ? partition->allocation_unit
	    : job->cluster->allocation_unit;
	job->exclusive = number_or(component, FIELD_EXCLUSIVE, 0) != 0 || partition->exclusive ||
	    job->allocation_unit == ALLOCATE_NODE ||
	    (job->cluster->allows_core_spec &&
		BLAME(component, FIELD_CORE_SPEC, FIELD_THREAD_SPEC)->number > 0);
	if (job->exclusive && number_or(component, FIELD_EXCLUSIVE, 0) == 0)
		assume(&job->assumptions, "nodes", "whole",
		    partition->exclusive || job->allocation_unit == ALLOCATE_NODE
			? "the partition shares no node"
			: "specialized cores need the node alone");
}

static void
read_layout(struct resolved_request *job)
{
	const char *flags = text_of(job->component, FIELD_GRES_FLAGS);
	const char *nodes = text_of(job->component, FIELD_NODES);
	/* NODES[:SOCKETS[:CORES]][,pack] */
	const struct strings ways = text_split(text_of(job->component, FIELD_DISTRIBUTION), ":,");

	job->binds_to_gpus = text_list_has(flags, "enforce-binding");
	job->packs_sockets = job->cluster->packs_sockets;
	if (ways.count > 1 && text_list_has("block,cyclic,fcyclic", ways.items[1]))
		job->packs_sockets = text_equal_nocase(ways.items[1], "block");
	else if (ways.count > 0 && text_after(ways.items[0], "plane") != NULL)
		job->packs_sockets = true;
	if (nodes != NULL && strpbrk(nodes, ",:") != NULL)
		ranges_parse(nodes, &job->node_counts);
}

/* sbatch drops a hint that stands beside the options that it would set. */
static void
apply_hint(struct resolved_request *job)
{
	const char *hint = text_of(job->component, FIELD_HINT);

	if (BLAME(job->component, FIELD_TASKS_PER_CORE, FIELD_THREADS_PER_CORE, FIELD_SOCKET_LAYOUT)
		->text != NULL)
		return;
	if (job->sockets_per_node + job->cores_per_socket > 0 &&
	    has_quirk(job->cluster->version, QUIRK_SOCKET_OPTIONS_DROP_HINT))
		return;
	if (text_list_has(hint, "nomultithread") || text_list_has(hint, "compute_bound") ||
	    text_list_has(hint, "memory_bound"))
		job->threads_per_core = 1;
	if (text_list_has(hint, "memory_bound"))
		job->cores_per_socket = 1;
	if (job->cluster->one_task_per_core && !text_list_has(hint, "multithread"))
		job->tasks_per_core = 1;
}

/* What sbatch concludes of tasks and nodes before the controller sees the job. */
static void
infer_tasks(struct resolved_request *job, bool nodes_given)
{
	const bool fixed_nodes = job->min_nodes == job->max_nodes || job->max_nodes == UNLIMITED;
	const int64_t layout[] = { job->sockets_per_node, job->cores_per_socket,
		job->threads_per_core };

	if (job->tasks == 0 && fixed_nodes && job->tasks_per_node > 0) {
		job->tasks = saturating_multiply(job->min_nodes, job->tasks_per_node);
	} else if (job->tasks == 0 && fixed_nodes && nodes_given) {
		for (size_t i = 0; i < COUNT_OF(layout); i++)
			if (layout[i] > 0)
				job->tasks = saturating_multiply(
				    most_of(job->tasks, job->min_nodes), layout[i]);
	} else if (job->tasks > 0 && nodes_given) {
		if (job->tasks < job->min_nodes) {
			assume(&job->assumptions, "nodes", text_format("%" PRId64, job->tasks),
			    "sbatch gives no more nodes than there are tasks");
			job->min_nodes = job->max_nodes = job->tasks;
		}
		if (job->max_nodes != UNLIMITED)
			job->max_nodes = least_of(job->max_nodes, job->tasks);
	}
}

static int64_t
least_cpus(const struct resolved_request *job)
{
	const int64_t without_tasks = job->max_nodes == job->min_nodes ? job->min_nodes : 1;

	if (job->overcommit)
		return job->min_nodes;
	return saturating_multiply(job->tasks > 0 ? job->tasks : without_tasks, job->cpus_per_task);
}

static bool
has_per_job_want(const struct resolved_request *job)
{
	for (size_t i = 0; i < job->want_count; i++)
		if (job->wants[i].per_job > 0)
			return true;
	return false;
}

/* With no -N, a job has no more nodes than it has tasks, or else GPUs, to put on them. */
static int64_t
most_useful_nodes(const struct resolved_request *job)
{
	int64_t nodes = job->overcommit ? 1 : job->tasks;

	if (job->tasks_per_node > 0)
		nodes = divide_up(job->tasks, job->tasks_per_node);
	for (size_t i = 0; job->tasks == 0 && i < job->want_count; i++)
		nodes = most_of(nodes, job->wants[i].per_job);
	return most_of(nodes, job->min_nodes);
}

static void
make_room_for_tasks_per_node(struct resolved_request *job)
{
	if (!job->overcommit && job->tasks != 1)
		job->min_cpus_per_node = most_of(job->min_cpus_per_node,
		    saturating_multiply(job->tasks_per_node, job->cpus_per_task));
}

static void
settle_nodes(struct resolved_request *job)
{
	const bool spreads = number_or(job->component, FIELD_SPREAD, 0) != 0;

	if (job->partition->min_nodes > job->min_nodes &&
	    job->partition->min_nodes <= job->max_nodes) {
		job->min_nodes = job->partition->min_nodes;
		assume(&job->assumptions, "nodes", text_format("%" PRId64, job->min_nodes),
		    "the partition's MinNodes");
	}
	job->takes_most_nodes = spreads ||
	    (job->max_nodes != UNLIMITED && !has_per_job_want(job) &&
		number_or(job->component, FIELD_USE_MIN_NODES, 0) == 0);
	if (job->max_nodes == UNLIMITED)
		job->max_nodes = most_useful_nodes(job);
	if (job->tasks_per_node > 0)
		job->min_nodes = most_of(job->min_nodes,
		    least_of(job->max_nodes, divide_up(job->tasks, job->tasks_per_node)));
	for (size_t i = 0; i < job->want_count; i++)
		if (job->wants[i].per_job > 0)
			job->max_nodes = least_of(job->max_nodes, job->wants[i].per_job);
}

bool
resolve_request(struct resolved_request *job, int64_t listed_nodes, int64_t counted_nodes,
    struct findings *findings)
{
	const struct component *component = job->component;

	read_counts(job);
	read_layout(job);
	apply_hint(job);
	job->min_nodes = most_of(job->min_nodes, listed_nodes);
	infer_tasks(job,
	    is_given(component, FIELD_NODES) || listed_nodes > 0 ||
		is_given(component, FIELD_SOCKET_LAYOUT));
	job->min_cpus = least_cpus(job);
	job->min_cpus_per_node = most_of(job->min_cpus_per_node, job->cpus_per_task);
	if (!resolve_gres(job, findings))
		return false;
	check_options(job, findings);
	make_room_for_tasks_per_node(job);
	if (!resolve_memory(job, findings) || !resolve_licenses(job, findings))
		return false;
	if (has_quirk(job->cluster->version, QUIRK_ADDED_CPUS_SHARED_EVENLY))
		make_room_for_tasks_per_node(job);
	job->min_nodes = most_of(job->min_nodes, least_of(counted_nodes, job->max_nodes));
	settle_nodes(job);
	if (job->tasks_per_node > 0 && divide_up(job->tasks, job->tasks_per_node) > job->max_nodes)
		return refuse(findings, FINDING_TOO_MANY_TASKS,
		    BLAME(component, FIELD_TASKS, FIELD_TASKS_PER_NODE),
		    "%" PRId64 " tasks do not fit on %" PRId64 " node%s at %" PRId64 " a node",
		    job->tasks, job->max_nodes, text_plural((double)job->max_nodes),
		    job->tasks_per_node);
	return check_min_cpus(job, findings);
}
