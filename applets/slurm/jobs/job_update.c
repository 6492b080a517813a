/*
 * Left out is what Slurm 22.05 takes without an error and then does wrong: another type of GPU is
 * added to the old one, amounts per GPU are ignored, a new partition resets the memory, and GPUs
 * that go by the task keep their old total. Only an operator may change TasksPerNode.
 */
#include <inttypes.h>

#include "slurm/jobs/job_update.h"
#include "util/number.h"

static const struct {
	const char *option, *setting;
} plain[] = {
	{ "--partition=", "Partition" },
	{ "--qos=", "QOS" },
	{ "--account=", "Account" },
	{ "--time=", "TimeLimit" },
	{ "--reservation=", "ReservationName" },
	{ "--begin=", "StartTime" },
	{ "--ntasks=", "NumTasks" },
	{ "--cpus-per-task=", "CPUsPerTask" },
};

static bool
has_option(const struct strings *options, const char *start)
{
	for (size_t i = 0; i < options->count; i++)
		if (text_after(options->items[i], start) != NULL)
			return true;
	return false;
}

static const char *
setting_for(const struct remedy *remedy, const char *option)
{
	const struct resolved_request *job = &remedy->estimate.items->resolved;
	const char *nodes = text_after(option, "--nodes=");

	if ((nodes != NULL || text_after(option, "--ntasks=") != NULL) &&
	    BLAME(job->component, FIELD_GPUS_PER_TASK, FIELD_TRES_PER_TASK, FIELD_TASKS_PER_GPU)
		    ->text != NULL)
		return NULL;
	for (size_t i = 0; i < COUNT_OF(plain); i++)
		if (text_after(option, plain[i].option) != NULL)
			return text_format(
			    "%s=%s", plain[i].setting, text_after(option, plain[i].option));
	if (nodes != NULL)
		return text_format("NumNodes=%s-%s", nodes, nodes);
	if (has_option(&remedy->options, "--partition="))
		return NULL;
	if (text_after(option, "--mem=") != NULL)
		return text_format("MinMemoryNode=%" PRId64, job->mem_per_node);
	if (text_after(option, "--mem-per-cpu=") != NULL)
		return text_format(
		    "MinMemoryCPU=%" PRId64, number_or(job->component, FIELD_MEM_PER_CPU, 0));
	return NULL;
}

/* The controller worked these out from the old request, and does not do so again. */
static void
add_derived(const struct remedy *remedy, struct strings *settings)
{
	const struct strings *options = &remedy->options;
	const struct component *component = remedy->estimate.items->component;
	const int64_t on_node = number_or(component, FIELD_TASKS_PER_NODE, 1);
	const int64_t each = number_or(component, FIELD_CPUS_PER_TASK, 1);
	const int64_t tasks =
	    number_or(component, FIELD_TASKS, on_node * number_or(component, FIELD_NODES, 1));
	const bool changes_node = has_option(options, "--cpus-per-task=");

	if (changes_node)
		strings_add(settings, text_format("MinCPUsNode=%" PRId64, on_node * each));
	if (has_option(options, "--nodes=") && !has_option(options, "--ntasks="))
		strings_add(settings, text_format("NumTasks=%" PRId64, tasks));
	if (changes_node || has_option(options, "--nodes=") || has_option(options, "--ntasks="))
		strings_add(
		    settings, text_format("NumCPUs=%" PRId64, saturating_multiply(tasks, each)));
}

const char *
job_update_settings(const struct remedy *remedy)
{
	struct strings settings = { 0 };

	for (size_t i = 0; i < remedy->options.count; i++) {
		const char *setting = setting_for(remedy, remedy->options.items[i]);

		if (setting == NULL)
			return NULL;
		strings_add(&settings, setting);
	}
	add_derived(remedy, &settings);
	return options_as_flags(&settings);
}
