/* Options that Slurm does not take, or not together. Most of this depends on its version. */
#include <inttypes.h>

#include "core/placement/resolved_request.h"
#include "core/values/duration.h"
#include "util/number.h"

static void
check_forms(const struct resolved_request *job, struct findings *findings)
{
	const struct setting *settings = job->component->settings;
	const char *exclusive = settings[FIELD_EXCLUSIVE].text;
	const struct {
		bool is_used;
		enum quirk quirk;
		enum field field;
	} forms[] = {
		{ job->node_counts.count > 0, QUIRK_NODES_MAY_BE_A_LIST, FIELD_NODES },
		{ text_equal_nocase(exclusive, "topo"), QUIRK_EXCLUSIVE_TAKES_TOPO,
		    FIELD_EXCLUSIVE },
		{ text_equal_nocase(exclusive, "allocation"), QUIRK_EXCLUSIVE_TAKES_ALLOCATION,
		    FIELD_EXCLUSIVE },
	};

	for (size_t i = 0; i < COUNT_OF(forms); i++)
		if (forms[i].is_used && !has_quirk(job->cluster->version, forms[i].quirk))
			refuse(findings, FINDING_BAD_VALUE, &settings[forms[i].field],
			    "%s needs a newer Slurm than this cluster has",
			    settings[forms[i].field].spelling);
}

static bool
names_gpus(const char *gres)
{
	struct gres_list list = { 0 };

	gres_parse(gres, &list);
	FOR_EACH (const struct gres, item, &list)
		if (text_equal_nocase(item->name, "gpu"))
			return true;
	return false;
}

static void
check_pairs(const struct resolved_request *job, struct findings *findings)
{
	const struct component *component = job->component;
	const int64_t segment = number_or(component, FIELD_SEGMENT, 0);
	const int64_t nodes =
	    number_or(component, job->node_counts.count > 0 ? FIELD_MAX_NODES : FIELD_NODES, 0);
	const struct {
		bool clash;
		enum quirk quirk;
		enum field one, other;
		const char *way_out;
	} pairs[] = {
		{ true, QUIRK_EXCLUSIVE_FORBIDS_OVERSUBSCRIBE, FIELD_EXCLUSIVE, FIELD_OVERRULED,
		    "remove one" },
		{ names_gpus(text_of(component, FIELD_GRES)), QUIRK_GPUS_PER_NODE_FORBIDS_GRES,
		    FIELD_GPUS_PER_NODE, FIELD_GRES, "ask for GPUs with only one" },
		{ segment > 0 && nodes > segment && nodes % segment != 0,
		    QUIRK_SEGMENT_MUST_DIVIDE_NODES, FIELD_SEGMENT, FIELD_NODES,
		    "the nodes must be a multiple of the segment" },
	};

	for (size_t i = 0; i < COUNT_OF(pairs); i++) {
		const struct setting *one = &component->settings[pairs[i].one],
				     *other = &component->settings[pairs[i].other];

		if (pairs[i].clash && one->spelling != NULL && other->spelling != NULL &&
		    has_quirk(job->cluster->version, pairs[i].quirk))
			refuse(findings, FINDING_OPTIONS_CONFLICT, one,
			    "this Slurm refuses %s with %s; %s", one->spelling, other->spelling,
			    pairs[i].way_out);
	}
}

static bool
has_gpus(const struct partition *partition)
{
	for (size_t i = 0; i < partition->kinds.count; i++)
		if (gres_count(&partition->kinds.items[i]->gres, "gpu", NULL) > 0)
			return true;
	return false;
}

static void
check_gpu_options(const struct resolved_request *job, struct findings *findings)
{
	const struct setting *cpus = &job->component->settings[FIELD_CPUS_PER_GPU];
	const struct setting *any = BLAME(job->component, FIELD_GPUS, FIELD_GPUS_PER_SOCKET,
	    FIELD_GPUS_PER_TASK, FIELD_CPUS_PER_GPU, FIELD_MEM_PER_GPU);

	/* select/linear knows GPUs only as a count on each node. */
	if (job->cluster->allocation_unit == ALLOCATE_NODE && any->text != NULL)
		refuse(findings, FINDING_BAD_GRES, any,
		    "this cluster allocates whole nodes and does not take %s; ask for GPUs with "
		    "--gres",
		    any->spelling);
	else if (cpus->spelling != NULL && !asks_for_gpus(job) &&
	    !(job->want_count == 0 &&
		has_quirk(job->cluster->version, QUIRK_CPUS_PER_GPU_ALONE_IGNORED) &&
		has_gpus(job->partition)))
		refuse(findings, FINDING_OPTIONS_CONFLICT, cpus,
		    "%s needs a request for GPUs, such as --gpus=1; for CPUs alone use "
		    "--cpus-per-task",
		    cpus->spelling);
}

void
check_options(const struct resolved_request *job, struct findings *findings)
{
	check_forms(job, findings);
	check_pairs(job, findings);
	check_gpu_options(job, findings);
	if (is_given(job->component, FIELD_TASKS) && !is_given(job->component, FIELD_NODES) &&
	    job->tasks < job->partition->min_nodes &&
	    has_quirk(job->cluster->version, QUIRK_MIN_NODES_NEED_TASKS))
		refuse(findings, FINDING_PARTITION_LIMIT, BLAME(job->component, FIELD_TASKS),
		    "partition %s needs at least %" PRId64
		    " nodes (MinNodes), and so as many tasks",
		    job->partition->name, job->partition->min_nodes);
}

bool
check_min_cpus(const struct resolved_request *job, struct findings *findings)
{
	const struct setting *cause = &job->component->settings[FIELD_MIN_CPUS];
	const int64_t of_tasks =
	    saturating_multiply(most_of(1, job->tasks_per_node), job->cpus_per_task);

	if (cause->text == NULL || cause->number <= of_tasks || job->exclusive)
		return true;
	if (job->want_count > 0)
		findings_add(findings, FINDING_MIN_CPUS, cause->place,
		    "beside GPUs, Slurm may ignore %s or hold the job for ever; use "
		    "--cpus-per-task",
		    cause->spelling);
	else if (job->tasks_per_node > 0 && job->min_cpus_per_node <= cause->number &&
	    !has_quirk(job->cluster->version, QUIRK_MIN_CPUS_MAY_EXCEED_TASKS))
		return refuse(findings, FINDING_OPTIONS_CONFLICT, cause,
		    "%s is more than the %" PRId64 " CPU%s of a node's tasks, which this Slurm "
		    "refuses; use --cpus-per-task",
		    cause->spelling, of_tasks, text_plural((double)of_tasks));
	return true;
}

int64_t
minutes_before_deadline(
    const struct component *component, int64_t minutes, bool is_open, struct findings *findings)
{
	const struct setting *deadline = &component->settings[FIELD_DEADLINE];

	if (deadline->spelling == NULL || deadline->number == UNSET)
		return minutes;
	const int64_t begin = most_of(0, number_or(component, FIELD_BEGIN, 0));
	const int64_t left = most_of(0, deadline->number - begin) / 60;
	const int64_t needed =
	    number_or(component, FIELD_TIME_MIN, is_open || minutes == UNLIMITED ? 1 : minutes);

	if (needed <= left)
		return least_of(minutes, left);
	refuse(findings, FINDING_OPTIONS_CONFLICT, deadline,
	    "the job needs %s, and %s leaves it %s; give a later deadline or less time",
	    duration_format_minutes(needed), deadline->spelling,
	    left > 0 ? duration_format_minutes(left) : "no time");
	return minutes;
}
