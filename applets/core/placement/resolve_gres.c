/* GPUs and other generic resources, and what they imply for tasks, nodes and CPUs. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "core/placement/resolved_request.h"
#include "util/number.h"

enum scope { PER_NODE, PER_SOCKET, PER_TASK, PER_JOB };

bool
asks_for_gpus(const struct resolved_request *job)
{
	for (size_t i = 0; i < job->want_count; i++)
		if (is_gpu(&job->wants[i]))
			return true;
	return false;
}

static struct gres_want *
want_for(struct resolved_request *job, const struct gres *gres, const struct setting *cause)
{
	for (size_t i = 0; i < job->want_count; i++) {
		struct gres_want *want = &job->wants[i];

		if (text_equal_nocase(want->name, gres->name) &&
		    (want->type == NULL || gres->type == NULL ||
			text_equal_nocase(want->type, gres->type)))
			return want;
	}
	if (job->want_count == GRES_WANT_LIMIT)
		return NULL;
	job->wants[job->want_count] =
	    (struct gres_want){ .name = gres->name, .type = gres->type, .cause = cause };
	return &job->wants[job->want_count++];
}

static bool
add_want(struct resolved_request *job, const struct gres *gres, enum scope scope,
    const struct setting *cause, struct findings *findings)
{
	if (gres->count == 0)
		return true;
	struct gres_want *want = want_for(job, gres, cause);

	if (want == NULL)
		return refuse(findings, FINDING_BAD_GRES, cause,
		    "the limit is %d kinds of generic resource", GRES_WANT_LIMIT);
	if (!text_equal_nocase(want->type, gres->type))
		return refuse(findings, FINDING_BAD_GRES, cause,
		    "%s and %s must both name a type, or neither", want->cause->spelling,
		    cause->spelling);
	if (scope == PER_SOCKET && job->sockets_per_node == 0)
		return refuse(findings, FINDING_BAD_GRES, cause, "%s needs --sockets-per-node",
		    cause->spelling);
	if (scope == PER_JOB)
		want->per_job = gres->count;
	else if (scope == PER_TASK)
		want->per_task = gres->count;
	else
		want->per_node = saturating_multiply(
		    gres->count, scope == PER_SOCKET ? job->sockets_per_node : 1);
	return true;
}

static bool
read_item(struct resolved_request *job, const char *item, enum scope scope,
    const struct setting *cause, struct findings *findings)
{
	const char *cpus = text_after(item, "cpu");
	struct gres_list list = { 0 };
	const char *error = gres_parse(item, &list);
	int64_t count;

	if (scope == PER_TASK && cpus != NULL && (*cpus == '=' || *cpus == ':') &&
	    number_parse(cpus + 1, UINT16_MAX, &count) && count > 0) {
		job->cpus_per_task = count;
		job->cpus_per_task_given = true;
		return true;
	}
	if (error != NULL || list.count != 1)
		return refuse(findings, FINDING_BAD_GRES, cause,
		    "%s: '%s' is not NAME[:TYPE][:COUNT]", cause->spelling, item);
	if (text_after(item, "license/") != NULL) {
		tres_add(&job->licenses, list.items[0].name,
		    (double)list.items[0].count * (double)most_of(1, job->tasks));
		return true;
	}
	const char *type = list.items[0].type;

	if (type != NULL && isdigit((unsigned char)*type) && text_ends_with(item, type) &&
	    has_quirk(job->cluster->version, QUIRK_DIGIT_TYPE_NEEDS_COUNT))
		refuse(findings, FINDING_BAD_GRES, cause,
		    "this Slurm takes '%s' for a count; write %s:1", type, type);
	return add_want(job, &list.items[0], scope, cause, findings);
}

static bool
read_wants(struct resolved_request *job, struct findings *findings)
{
	static const struct {
		enum field field;
		enum scope scope;
		const char *prefix;
	} sources[] = {
		{ FIELD_GPUS, PER_JOB, "gpu:" },
		{ FIELD_GPUS_PER_NODE, PER_NODE, "gpu:" },
		{ FIELD_GRES, PER_NODE, "" },
		{ FIELD_GPUS_PER_SOCKET, PER_SOCKET, "gpu:" },
		{ FIELD_GPUS_PER_TASK, PER_TASK, "gpu:" },
		{ FIELD_TRES_PER_TASK, PER_TASK, "" },
	};

	for (size_t i = 0; i < COUNT_OF(sources); i++) {
		const struct setting *cause = &job->component->settings[sources[i].field];
		const struct strings items =
		    text_split(text_equal_nocase(cause->text, "none") ? NULL : cause->text, ",");

		for (size_t j = 0; j < items.count; j++)
			if (!read_item(job, text_format("%s%s", sources[i].prefix, items.items[j]),
				sources[i].scope, cause, findings))
				return false;
	}
	return true;
}

static void
add_default_gres(struct resolved_request *job, struct findings *findings)
{
	static const struct setting by_default = { .spelling = "the partition's default GPU" };
	const struct gres_list *defaults = &job->partition->default_gres;

	if (asks_for_gpus(job) || defaults->count == 0 ||
	    (job->want_count > 0 && is_gpu_share(job->wants[0].name)))
		return;
	FOR_EACH (const struct gres, gres, defaults)
		add_want(job, gres, PER_NODE, &by_default, findings);
	assume(&job->assumptions, "gres", gres_format(defaults), "the partition's default");
}

static bool
apply_tasks_per_gpu(struct resolved_request *job, struct findings *findings)
{
	const struct setting *cause = &job->component->settings[FIELD_TASKS_PER_GPU];
	const struct setting *rival =
	    BLAME(job->component, FIELD_GPUS_PER_TASK, FIELD_GPUS_PER_SOCKET, FIELD_TASKS_PER_NODE);
	int64_t gpus = 0;

	if (cause->spelling == NULL)
		return true;
	if (rival->text != NULL)
		return refuse(findings, FINDING_OPTIONS_CONFLICT, cause,
		    "%s cannot be used with %s", cause->spelling, rival->spelling);
	for (size_t i = 0; i < job->want_count; i++)
		if (is_gpu(&job->wants[i]))
			gpus = saturating_add(gpus,
			    most_of(job->wants[i].per_job,
				saturating_multiply(job->wants[i].per_node, job->min_nodes)));
	if (gpus == 0) {
		if (job->tasks == 0 && job->min_nodes == job->max_nodes)
			job->tasks = saturating_multiply(job->min_nodes, cause->number);
		if (job->tasks == 0 || job->tasks % cause->number != 0)
			return refuse(findings, FINDING_OPTIONS_CONFLICT, cause,
			    "%s needs GPUs, or an --ntasks that is a multiple of it",
			    cause->spelling);
		gpus = job->tasks / cause->number;
		if (!add_want(job, &(struct gres){ .name = "gpu", .count = gpus }, PER_JOB, cause,
			findings))
			return false;
	}
	if (job->want_count > 0 && job->wants[0].per_node > 0)
		job->max_nodes = job->min_nodes;
	job->tasks = saturating_multiply(gpus, cause->number);
	job->min_cpus = most_of(job->min_cpus, saturating_multiply(job->tasks, job->cpus_per_task));
	return true;
}

/* Where a total and a share of it are both given, their ratio fixes a third count. */
static bool
fix_by_ratio(int64_t total, int64_t share, int64_t *count)
{
	if (total == 0 || share == 0)
		return true;
	if (total % share != 0 || (*count != 0 && *count != total / share))
		return false;
	*count = total / share;
	return true;
}

static const char *
reconcile(struct resolved_request *job, struct gres_want *want)
{
	int64_t nodes = 0;

	if (!fix_by_ratio(want->per_job, want->per_node, &nodes) ||
	    (nodes > 0 && (nodes < job->min_nodes || nodes > job->max_nodes)))
		return "the count for the job is not the count for a node times the nodes";
	if (nodes > 0)
		job->min_nodes = job->max_nodes = nodes;
	if (want->per_task > 0 && job->tasks == 0 && job->min_nodes == job->max_nodes &&
	    !job->cpus_per_task_given && want->per_job == 0)
		job->tasks = job->min_nodes;
	if (!fix_by_ratio(want->per_job, want->per_task, &job->tasks))
		return "the count for the job is not the count for a task times the tasks";
	if (want->per_task > 0 && job->tasks == 0)
		return "a count for each task needs --ntasks or --gpus";
	if (!fix_by_ratio(want->per_node, want->per_task, &job->tasks_per_node))
		return "the count for a node is not the count for a task times the tasks on a node";
	if (want->per_job > 0 && want->per_job < job->min_nodes)
		return "there are fewer than there are nodes, and each node needs one";
	if (want->per_task > 0 || want->per_node > 0)
		want->per_job = 0;
	return NULL;
}

static bool
settle_cpus_per_gpu(struct resolved_request *job, struct findings *findings)
{
	const struct setting *given = &job->component->settings[FIELD_CPUS_PER_GPU];
	const int64_t by_default = partition_defaults(job->cluster, job->partition).cpus_per_gpu;

	if (given->spelling != NULL && job->cpus_per_task_given)
		return refuse(findings, FINDING_OPTIONS_CONFLICT, given,
		    "%s cannot be used with --cpus-per-task", given->spelling);
	if (!asks_for_gpus(job) || job->cluster->allocation_unit == ALLOCATE_NODE)
		return true;
	job->cpus_per_gpu = given->number;
	if (given->spelling == NULL && by_default > 0 && !job->cpus_per_task_given &&
	    !(is_given(job->component, FIELD_TASKS_PER_GPU) && job->wants[0].per_node > 0)) {
		job->cpus_per_gpu = by_default;
		assume(&job->assumptions, "CPUs", text_format("%" PRId64 " a GPU", by_default),
		    "the default, DefCpuPerGPU");
	}
	for (size_t i = 0; i < job->want_count; i++) {
		if (!is_gpu(&job->wants[i]) || job->wants[i].per_task == 0)
			continue;
		job->cpus_per_task = most_of(job->cpus_per_task,
		    saturating_multiply(job->wants[i].per_task, job->cpus_per_gpu));
	}
	return true;
}

bool
resolve_gres(struct resolved_request *job, struct findings *findings)
{
	const int64_t cpus_per_task = job->cpus_per_task, tasks = job->tasks;

	if (!read_wants(job, findings) || !apply_tasks_per_gpu(job, findings))
		return false;
	add_default_gres(job, findings);
	for (size_t i = 0; i < job->want_count; i++) {
		const char *conflict = is_gpu_share(job->wants[i].name) && asks_for_gpus(job)
		    ? "a job takes whole GPUs or shares of them, not both"
		    : reconcile(job, &job->wants[i]);

		if (conflict != NULL)
			return refuse(findings, FINDING_OPTIONS_CONFLICT, job->wants[i].cause,
			    "%s: %s", job->wants[i].cause->spelling, conflict);
	}
	if (!settle_cpus_per_gpu(job, findings))
		return false;
	if (!job->overcommit && (job->cpus_per_task != cpus_per_task || job->tasks != tasks))
		job->min_cpus = saturating_multiply(most_of(1, job->tasks), job->cpus_per_task);
	return true;
}
