/* Nodes, tasks and CPUs. */
#include <inttypes.h>

#include "core/placement/resolved_request.h"
#include "util/number.h"

/* Only between these may --mincpus exceed the CPUs of --ntasks-per-node. */
#define MIN_CPUS_FREED_VERSION 2108
#define MIN_CPUS_BOUND_VERSION 2302
/* From here, --mincpus beside --ntasks chooses the nodes but adds no CPUs. */
#define MIN_CPUS_ONLY_FILTER_VERSION 2411

void
assume(struct assumptions *assumptions, const char *what, const char *value, const char *source)
{
	*PUSH(assumptions) = (struct assumption){ what, value, source };
}

static void
read_counts(struct demand *demand)
{
	const struct component *component = demand->component;
	const struct partition *partition = demand->partition;

	demand->min_nodes = most_of(1, number_or(component, FIELD_NODES, 1));
	demand->max_nodes = number_or(component, FIELD_MAX_NODES, UNLIMITED);
	demand->tasks = number_or(component, FIELD_TASKS, 0);
	demand->tasks_per_node = number_or(component, FIELD_TASKS_PER_NODE, 0);
	demand->tasks_per_socket = number_or(component, FIELD_TASKS_PER_SOCKET, 0);
	demand->tasks_per_core = number_or(component, FIELD_TASKS_PER_CORE, 0);
	demand->cpus_per_task = number_or(component, FIELD_CPUS_PER_TASK, 1);
	demand->cpus_per_task_given = is_given(component, FIELD_CPUS_PER_TASK);
	if (demand->tasks == 0 || is_older_than(demand->cluster, MIN_CPUS_ONLY_FILTER_VERSION))
		demand->min_cpus_per_node = number_or(component, FIELD_MIN_CPUS, 0);
	demand->sockets_per_node = number_or(component, FIELD_SOCKETS_PER_NODE, 0);
	demand->cores_per_socket = number_or(component, FIELD_CORES_PER_SOCKET, 0);
	demand->threads_per_core = number_or(component, FIELD_THREADS_PER_CORE, 0);
	demand->overcommit = number_or(component, FIELD_OVERCOMMIT, 0) != 0;
	demand->grain =
	    partition->grain != GRAIN_INHERIT ? partition->grain : demand->cluster->grain;
	demand->exclusive = number_or(component, FIELD_EXCLUSIVE, 0) != 0 || partition->exclusive ||
	    demand->grain == GRAIN_NODE ||
	    (demand->cluster->allows_core_spec &&
		BLAME(component, FIELD_CORE_SPEC, FIELD_THREAD_SPEC)->number > 0);
	if (demand->exclusive && number_or(component, FIELD_EXCLUSIVE, 0) == 0)
		assume(&demand->assumptions, "nodes", "whole",
		    partition->exclusive || demand->grain == GRAIN_NODE
			? "the partition shares no node"
			: "specialized cores need the node alone");
}

/* sbatch drops a hint that stands beside the options that it would set. */
static void
apply_hint(struct demand *demand)
{
	const char *hint = text_of(demand->component, FIELD_HINT);

	if (BLAME(demand->component, FIELD_TASKS_PER_CORE, FIELD_THREADS_PER_CORE,
		FIELD_SOCKET_LAYOUT)
		->text != NULL)
		return;
	if (text_list_has(hint, "nomultithread") || text_list_has(hint, "compute_bound") ||
	    text_list_has(hint, "memory_bound"))
		demand->threads_per_core = 1;
	if (text_list_has(hint, "memory_bound"))
		demand->cores_per_socket = 1;
	if (demand->cluster->one_task_per_core && !text_list_has(hint, "multithread"))
		demand->tasks_per_core = 1;
}

/* What sbatch concludes of tasks and nodes before the controller sees the job. */
static void
infer_tasks(struct demand *demand, bool nodes_given)
{
	const bool fixed_nodes =
	    demand->min_nodes == demand->max_nodes || demand->max_nodes == UNLIMITED;
	const int64_t layout[] = { demand->sockets_per_node, demand->cores_per_socket,
		demand->threads_per_core };

	if (demand->tasks == 0 && fixed_nodes && demand->tasks_per_node > 0) {
		demand->tasks = saturating_multiply(demand->min_nodes, demand->tasks_per_node);
	} else if (demand->tasks == 0 && fixed_nodes && nodes_given) {
		for (size_t i = 0; i < COUNT_OF(layout); i++)
			if (layout[i] > 0)
				demand->tasks = saturating_multiply(
				    most_of(demand->tasks, demand->min_nodes), layout[i]);
	} else if (demand->tasks > 0 && nodes_given) {
		if (demand->tasks < demand->min_nodes) {
			assume(&demand->assumptions, "nodes",
			    text_format("%" PRId64, demand->tasks),
			    "sbatch gives no more nodes than there are tasks");
			demand->min_nodes = demand->max_nodes = demand->tasks;
		}
		if (demand->max_nodes != UNLIMITED)
			demand->max_nodes = least_of(demand->max_nodes, demand->tasks);
	}
}

static bool
has_per_job_want(const struct demand *demand)
{
	for (size_t i = 0; i < demand->want_count; i++)
		if (demand->wants[i].per_job > 0)
			return true;
	return false;
}

/* With no -N, a job has no more nodes than it has tasks, or else GPUs, to put on them. */
static int64_t
most_useful_nodes(const struct demand *demand)
{
	int64_t nodes = demand->overcommit ? 1 : demand->tasks;

	if (demand->tasks_per_node > 0)
		nodes = divide_up(demand->tasks, demand->tasks_per_node);
	for (size_t i = 0; demand->tasks == 0 && i < demand->want_count; i++)
		nodes = most_of(nodes, demand->wants[i].per_job);
	return most_of(nodes, demand->min_nodes);
}

static void
make_room_for_tasks_per_node(struct demand *demand)
{
	if (!demand->overcommit && demand->tasks != 1)
		demand->min_cpus_per_node = most_of(demand->min_cpus_per_node,
		    saturating_multiply(demand->tasks_per_node, demand->cpus_per_task));
}

static void
settle_nodes(struct demand *demand)
{
	const bool spreads = number_or(demand->component, FIELD_SPREAD, 0) != 0;

	if (demand->partition->min_nodes > demand->min_nodes &&
	    demand->partition->min_nodes <= demand->max_nodes) {
		demand->min_nodes = demand->partition->min_nodes;
		assume(&demand->assumptions, "nodes", text_format("%" PRId64, demand->min_nodes),
		    "the partition's MinNodes");
	}
	demand->takes_most_nodes = spreads ||
	    (demand->max_nodes != UNLIMITED && !has_per_job_want(demand) &&
		number_or(demand->component, FIELD_USE_MIN_NODES, 0) == 0);
	if (demand->max_nodes == UNLIMITED)
		demand->max_nodes = most_useful_nodes(demand);
	if (demand->tasks_per_node > 0)
		demand->min_nodes = most_of(demand->min_nodes,
		    least_of(demand->max_nodes, divide_up(demand->tasks, demand->tasks_per_node)));
	for (size_t i = 0; i < demand->want_count; i++)
		if (demand->wants[i].per_job > 0)
			demand->max_nodes = least_of(demand->max_nodes, demand->wants[i].per_job);
}

static bool
check_min_cpus(const struct demand *demand, struct findings *findings)
{
	const struct setting *cause = &demand->component->settings[FIELD_MIN_CPUS];
	const int64_t of_tasks =
	    saturating_multiply(most_of(1, demand->tasks_per_node), demand->cpus_per_task);

	if (cause->text == NULL || cause->number <= of_tasks || demand->exclusive)
		return true;
	if (demand->want_count > 0)
		findings_add(findings, LEVEL_WARNING, "min-cpus", cause->place,
		    "beside GPUs, Slurm may ignore %s or hold the job for ever; use "
		    "--cpus-per-task",
		    cause->spelling);
	else if (demand->tasks_per_node > 0 && demand->min_cpus_per_node <= cause->number &&
	    (is_older_than(demand->cluster, MIN_CPUS_FREED_VERSION) ||
		!is_older_than(demand->cluster, MIN_CPUS_BOUND_VERSION)))
		return refuse(findings, "options-conflict", cause,
		    "%s is more than the %" PRId64 " CPU%s of a node's tasks, which this Slurm "
		    "refuses; use --cpus-per-task",
		    cause->spelling, of_tasks, text_plural((double)of_tasks));
	return true;
}

bool
demand_resolve(
    struct demand *demand, int64_t listed_nodes, int64_t counted_nodes, struct findings *findings)
{
	const struct component *component = demand->component;

	read_counts(demand);
	apply_hint(demand);
	demand->min_nodes = most_of(demand->min_nodes, listed_nodes);
	infer_tasks(demand,
	    is_given(component, FIELD_NODES) || listed_nodes > 0 ||
		is_given(component, FIELD_SOCKET_LAYOUT));
	demand->min_cpus = demand->overcommit
	    ? demand->min_nodes
	    : saturating_multiply(demand->tasks > 0            ? demand->tasks
		      : demand->max_nodes == demand->min_nodes ? demand->min_nodes
							       : 1,
		  demand->cpus_per_task);
	demand->min_cpus_per_node = most_of(demand->min_cpus_per_node, demand->cpus_per_task);
	if (!demand_resolve_gres(demand, findings))
		return false;
	make_room_for_tasks_per_node(demand);
	if (!demand_resolve_memory(demand, findings) || !demand_resolve_licenses(demand, findings))
		return false;
	if (!is_older_than(demand->cluster, EVEN_CPUS_VERSION))
		make_room_for_tasks_per_node(demand);
	demand->min_nodes = most_of(demand->min_nodes, least_of(counted_nodes, demand->max_nodes));
	settle_nodes(demand);
	if (demand->tasks_per_node > 0 &&
	    divide_up(demand->tasks, demand->tasks_per_node) > demand->max_nodes)
		return refuse(findings, "too-many-tasks",
		    BLAME(component, FIELD_TASKS, FIELD_TASKS_PER_NODE),
		    "%" PRId64 " tasks do not fit on %" PRId64 " node%s at %" PRId64 " a node",
		    demand->tasks, demand->max_nodes, text_plural((double)demand->max_nodes),
		    demand->tasks_per_node);
	return check_min_cpus(demand, findings);
}
