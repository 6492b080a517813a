/*
 * Works out what a job holds on each of the nodes that were chosen for it, in Slurm's steps:
 *
 * 1. Each node gets its least of each GRES, and the rest fills the first nodes.
 * 2. CPUs are set aside in the same way.
 * 3. Tasks are dealt round the nodes, as far as those CPUs reach.
 * 4. The CPUs of a node's tasks are rounded up to cores or sockets, and memory follows them.
 *
 * Nodes that hold the same are one group, so the work does not grow with their count.
 *
 * `-N 2 -n 7`, with two threads a core: 5 CPUs are set aside on the first node and one core on the
 * second. They get 5 and 2 tasks, so they hold 6 and 2 CPUs, and the job is billed for 8.
 */
#include "core/placement/layout.h"
#include "core/placement/gres_choice.h"
#include "core/placement/sockets.h"
#include "util/number.h"

/* A slot holds the amount of one want, the CPUs set aside for the job, or its tasks. */
#define CPU_SLOT GRES_WANT_LIMIT
#define TASK_SLOT (GRES_WANT_LIMIT + 1)

/* Nodes of one fit that each hold the same. */
struct group {
	const struct node_fit *fit;
	int64_t nodes;
	int64_t each[TASK_SLOT + 1];
	int64_t limit; /* of the slot being filled */
};

struct groups {
	VECTOR(struct group);
};

int64_t
layout_tasks_needed(const struct resolved_request *job)
{
	if (job->overcommit || job->tasks_per_node > 0)
		return job->tasks;
	if (job->tasks > 0 && has_quirk(job->cluster->version, QUIRK_TASK_COUNT_IS_KEPT))
		return most_of(job->tasks, job->min_cpus / job->cpus_per_task);
	return job->min_cpus / job->cpus_per_task;
}

static void
add_group(
    struct groups *groups, const struct group *model, int64_t nodes, size_t slot, int64_t amount)
{
	if (nodes == 0)
		return;
	struct group *group = PUSH(groups);

	*group = *model;
	group->nodes = nodes;
	group->each[slot] = amount;
}

/* Raises a slot to the total by filling node after node to its group's limit, as Slurm does. */
static void
fill(struct groups *groups, size_t slot, int64_t total)
{
	struct groups filled = { 0 };

	FOR_EACH (const struct group, group, groups)
		total -= least_of(total, saturating_multiply(group->nodes, group->each[slot]));
	if (total == 0)
		return;
	FOR_EACH (const struct group, group, groups) {
		const int64_t had = group->each[slot], room = most_of(0, group->limit - had);
		const int64_t full =
		    room == 0 ? group->nodes : least_of(group->nodes, total / room);
		const int64_t rest = full < group->nodes ? total - full * room : 0;

		add_group(&filled, group, full, slot, had + room);
		add_group(&filled, group, rest > 0, slot, had + rest);
		add_group(&filled, group, group->nodes - full - (rest > 0), slot, had);
		total -= full * room + rest;
	}
	*groups = filled;
}

static int64_t
gres_on_node(const struct resolved_request *job, const struct group *group, size_t slot)
{
	const int64_t per_task = job->wants[slot].per_task;

	return per_task > 0 && job->tasks_per_node == 0 && !job->overcommit
	    ? saturating_multiply(per_task, group->each[TASK_SLOT])
	    : group->each[slot];
}

static int64_t
gpus_on_node(const struct resolved_request *job, const struct group *group)
{
	int64_t gpus = 0;

	for (size_t i = 0; i < job->want_count; i++)
		if (is_gpu(&job->wants[i]))
			gpus = saturating_add(gpus, gres_on_node(job, group, i));
	return gpus;
}

static void
spread_gres(const struct resolved_request *job, struct groups *groups)
{
	for (size_t i = 0; i < job->want_count; i++) {
		const struct gres_want *want = &job->wants[i];

		FOR_EACH (struct group, group, groups) {
			group->each[i] =
			    want->per_task > 0 ? want->per_task : want_on_each_node(job, want);
			group->limit = want->per_task > 0
			    ? saturating_multiply(want->per_task, group->fit->tasks)
			    : group->fit->gres[i];
		}
		fill(groups, i,
		    most_of(want->per_job,
			job->tasks_per_node > 0 || job->overcommit
			    ? saturating_multiply(want->per_task, job->tasks)
			    : 0));
	}
}

/* The fewest tasks that fill whole cores. */
static int64_t
tasks_to_whole_cores(const struct resolved_request *job, const struct node_fit *fit)
{
	int64_t tasks = 1;

	while (tasks * (job->cpus_per_task % fit->threads) % fit->threads != 0)
		tasks++;
	return tasks;
}

static int64_t
least_cpus(const struct resolved_request *job, const struct group *group)
{
	return most_of(job->min_cpus_per_node,
	    saturating_multiply(job->cpus_per_gpu, gpus_on_node(job, group)));
}

/* The CPUs that the job's tasks and its GPUs call for, on all nodes together. */
static int64_t
cpus_in_all(const struct resolved_request *job, const struct groups *groups, bool with_minimum)
{
	int64_t for_gpus = 0, for_nodes = 0;

	FOR_EACH (const struct group, group, groups) {
		for_gpus = saturating_add(for_gpus,
		    saturating_multiply(group->nodes,
			saturating_multiply(job->cpus_per_gpu, gpus_on_node(job, group))));
		for_nodes = saturating_add(for_nodes,
		    saturating_multiply(
			group->nodes, most_of(job->min_cpus_per_node, job->tasks_per_node)));
	}
	return most_of(most_of(job->min_cpus, for_gpus), with_minimum ? for_nodes : 0);
}

/* Older Slurm counts on a node's last CPUs though no task fits there, and so gives too few. */
static bool
splits_tasks(const struct resolved_request *job)
{
	for (size_t i = 0; i < job->want_count; i++)
		if (job->wants[i].per_task > 0)
			return false;
	return has_quirk(job->cluster->version, QUIRK_GPU_CPUS_SET_ASIDE_BY_JOB) &&
	    !(job->cluster->allocates_memory && job->mem_per_cpu > 0);
}

/* The CPUs of the tasks that a node can hold, or of those that leave a thread of a core idle. */
static int64_t
room_for_cpus(const struct resolved_request *job, const struct node_fit *fit, bool wastes)
{
	const int64_t size = job->cpus_per_task;
	const bool takes_any = job->tasks_per_node > 0 || (job->cpus_per_gpu > 0 && size == 1);
	const int64_t tasks = takes_any ? fit->cpus / size : fit->tasks;

	return size * (wastes ? tasks - (tasks - 1) % tasks_to_whole_cores(job, fit) : tasks);
}

/* Slurm sets aside all that it can on the first nodes, but keeps a core or socket for each other.
 */
static void
set_aside_when_idle(const struct resolved_request *job, struct groups *groups, int64_t nodes)
{
	const int64_t total = cpus_in_all(job, groups, false);

	if (job->allocation_unit == ALLOCATE_SOCKET && nodes <= job->min_nodes) {
		FOR_EACH (struct group, group, groups) {
			group->each[CPU_SLOT] = least_cpus(job, group);
			group->limit = least_of(room_for_cpus(job, group->fit, false),
			    cores_per_socket(group->fit->kind) * group->fit->threads);
		}
		fill(groups, CPU_SLOT, total);
	}
	FOR_EACH (struct group, group, groups) {
		group->limit = room_for_cpus(job, group->fit, false);
		if (splits_tasks(job))
			group->limit = most_of(group->limit, fit_most_cpus(job, group->fit));
		if (nodes <= job->min_nodes)
			group->each[CPU_SLOT] = most_of(
			    group->each[CPU_SLOT], least_of(group->limit, group->fit->threads));
	}
	fill(groups, CPU_SLOT, total);
}

/* On a busy cluster the CPUs may fall so that they waste no thread, or many. */
static void
set_aside_when_busy(const struct resolved_request *job, struct groups *groups, enum leaning leaning)
{
	const int64_t total = cpus_in_all(job, groups, false);

	for (int pass = leaning == LEAN_COSTLY ? 0 : 1; pass < 2; pass++) {
		FOR_EACH (struct group, group, groups) {
			group->limit = room_for_cpus(job, group->fit, pass == 0);
			group->each[CPU_SLOT] = most_of(group->each[CPU_SLOT],
			    leaning == LEAN_CHEAP ? group->limit : least_cpus(job, group));
		}
		fill(groups, CPU_SLOT, total);
	}
}

static void
set_cpus_aside(
    const struct resolved_request *job, struct groups *groups, int64_t nodes, enum leaning leaning)
{
	if (leaning == LEAN_USUAL)
		set_aside_when_idle(job, groups, nodes);
	else
		set_aside_when_busy(job, groups, leaning);
	FOR_EACH (struct group, group, groups)
		group->each[CPU_SLOT] = least_of(fit_most_cpus(job, group->fit),
		    most_of(group->each[CPU_SLOT], least_cpus(job, group)));
}

static int64_t
tasks_after_rounds(const struct resolved_request *job, const struct group *group, int64_t rounds)
{
	const int64_t a_round = most_of(1, group->fit->threads / job->cpus_per_task);

	return most_of(group->each[TASK_SLOT], least_of(group->limit, rounds * a_round));
}

/* Deals tasks round the nodes, a core at a time, up to each group's limit. */
static void
deal_tasks(const struct resolved_request *job, struct groups *groups, int64_t total)
{
	int64_t rounds = 0, too_many = UINT16_MAX + 1;

	while (too_many - rounds > 1) {
		const int64_t middle = (rounds + too_many) / 2;
		int64_t dealt = 0;

		FOR_EACH (const struct group, group, groups)
			dealt = saturating_add(dealt,
			    saturating_multiply(
				group->nodes, tasks_after_rounds(job, group, middle)));
		*(dealt <= total ? &rounds : &too_many) = middle;
	}
	FOR_EACH (struct group, group, groups) {
		group->each[TASK_SLOT] = tasks_after_rounds(job, group, rounds);
		group->limit = tasks_after_rounds(job, group, rounds + 1);
	}
	fill(groups, TASK_SLOT, total);
}

/* Newer Slurm gives a node CPUs for all the GPUs that the job might have put there. */
static void
cover_gpus_on_each_node(const struct resolved_request *job, struct groups *groups, int64_t nodes)
{
	FOR_EACH (struct group, group, groups) {
		int64_t gpus = gpus_on_node(job, group);

		for (size_t i = 0; i < job->want_count; i++) {
			const int64_t per_job = job->wants[i].per_job,
				      on_node = group->fit->gres[i];

			if (is_gpu(&job->wants[i]) &&
			    saturating_multiply(nodes - 1, on_node) < per_job)
				gpus = most_of(
				    gpus, least_of(on_node, per_job - (job->min_nodes - 1)));
		}
		const int64_t cpus =
		    least_of(group->fit->cpus, saturating_multiply(job->cpus_per_gpu, gpus));

		group->each[CPU_SLOT] = most_of(group->each[CPU_SLOT], cpus);
		group->each[TASK_SLOT] = most_of(1, job->cpus_per_task == 1 ? cpus : 1);
	}
}

static int64_t
tasks_in_all(const struct resolved_request *job, const struct groups *groups, int64_t nodes)
{
	const bool is_kept = has_quirk(job->cluster->version, QUIRK_TASK_COUNT_IS_KEPT);

	if (job->tasks_per_node > 0 && (job->cpus_per_task > 1 || is_kept))
		return saturating_multiply(job->tasks_per_node, nodes);
	if (job->tasks > 0 && is_kept)
		return job->tasks;
	return cpus_in_all(job, groups, true) / job->cpus_per_task;
}

static void
spread_tasks(
    const struct resolved_request *job, struct groups *groups, int64_t nodes, enum leaning leaning)
{
	const int64_t size = job->cpus_per_task;
	const int64_t total = tasks_in_all(job, groups, nodes);

	set_cpus_aside(job, groups, nodes, leaning);
	if (job->overcommit)
		return;
	if (leaning == LEAN_USUAL &&
	    !has_quirk(job->cluster->version, QUIRK_GPU_CPUS_SET_ASIDE_BY_JOB))
		cover_gpus_on_each_node(job, groups, nodes);
	FOR_EACH (struct group, group, groups)
		group->limit = least_of(group->each[CPU_SLOT] / size,
		    job->tasks_per_node > 0 ? job->tasks_per_node : UNLIMITED);
	deal_tasks(job, groups, total);
	/* Tasks that are left over are dealt out all the same, and use what CPUs remain. */
	int64_t left = total;

	FOR_EACH (const struct group, group, groups)
		left -= least_of(left, saturating_multiply(group->nodes, group->each[TASK_SLOT]));
	FOR_EACH (struct group, group, groups) {
		group->each[TASK_SLOT] += left / most_of(1, nodes);
		group->limit = group->each[TASK_SLOT] + 1;
	}
	fill(groups, TASK_SLOT, total);
}

static struct tres
holdings_of_node(
    const struct resolved_request *job, const struct group *group, enum leaning leaning)
{
	const struct node_kind *kind = group->fit->kind;
	const int64_t gpus =
	    job->exclusive ? gres_count(&kind->gres, "gpu", NULL) : gpus_on_node(job, group);
	const int64_t for_gpus = has_quirk(job->cluster->version, QUIRK_GPU_CPUS_SET_ASIDE_BY_JOB)
	    ? 0
	    : saturating_multiply(gpus, job->cpus_per_gpu);
	const int64_t used =
	    most_of(for_gpus, saturating_multiply(group->each[TASK_SLOT], job->cpus_per_task));
	const int64_t cpus =
	    fit_billed_cpus(job, group->fit, least_of(used, group->each[CPU_SLOT]));
	struct tres each = { 0 };

	tres_set(&each, "cpu", (double)cpus);
	if (job->cluster->allocates_memory)
		tres_set(&each, "mem", (double)fit_memory(job, group->fit, cpus, gpus));
	tres_set(&each, "node", 1);
	if (job->exclusive)
		gres_choose_all(job, kind, &each);
	for (size_t i = 0; !job->exclusive && i < job->want_count; i++)
		gres_choose(
		    job, &job->wants[i], gres_on_node(job, group, i), &kind->gres, leaning, &each);
	if (number_or(job->component, FIELD_TMP, 0) > 0)
		tres_set(&each, "tmp", (double)number_or(job->component, FIELD_TMP, 0));
	return each;
}

struct allocation
layout_allocate(const struct resolved_request *job, const struct picks *picks, enum leaning leaning)
{
	struct allocation allocation = { .shared = job->licenses };
	struct groups groups = { 0 };
	int64_t nodes = 0;

	FOR_EACH (const struct pick, pick, picks) {
		add_group(&groups, &(struct group){ .fit = pick->fit }, pick->nodes, TASK_SLOT, 1);
		nodes += pick->nodes;
	}
	spread_gres(job, &groups);
	spread_tasks(job, &groups, nodes, leaning);
	FOR_EACH (const struct group, group, &groups) {
		struct node_use use = { group->fit->kind, group->nodes,
			holdings_of_node(job, group, leaning) };

		FOR_EACH (struct tres_item, item, &use.total)
			item->count *= (double)group->nodes;
		*PUSH(&allocation) = use;
	}
	return allocation;
}
