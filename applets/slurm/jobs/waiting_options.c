/*
 * scontrol shows a job after the controller has filled in its defaults and its own guesses. This
 * tells the two apart as far as can be done, since a guess read back as a request changes the job.
 */
#include <string.h>

#include "core/values/size.h"
#include "core/values/tres.h"
#include "slurm/jobs/waiting_options.h"
#include "util/number.h"

static const struct {
	const char *key, *option;
	const char *unset; /* the value that Slurm shows when the option was not given */
} plain_keys[] = {
	{ "Partition", "partition", NULL },
	{ "Account", "account", NULL },
	{ "QOS", "qos", NULL },
	{ "TimeLimit", "time", "Partition_Limit" },
	{ "TimeMin", "time-min", NULL },
	{ "Reservation", "reservation", NULL },
	{ "Features", "constraint", NULL },
	{ "ReqNodeList", "nodelist", NULL },
	{ "ExcNodeList", "exclude", NULL },
	{ "Licenses", "licenses", NULL },

	{ "CPUs/Task", "cpus-per-task", "1" },
	{ "MinCPUsNode", "mincpus", "1" },
	{ "Socks/Node", "sockets-per-node", "*" },
	{ "MinTmpDiskNode", "tmp", "0" },
	{ "TresPerNode", "gres", NULL },

	{ "NtasksPerTRES", "ntasks-per-gpu", "0" },
};

static void
add_option(struct strings *options, const char *option, const char *value)
{
	if (value != NULL)
		strings_add(options, text_format("--%s=%s", option, value));
}

/* One of the colon-separated counts of a key such as ReqB:S:C:T, where 0 and * mean none. */
static const char *
count_in(const struct record *record, const char *key, size_t index)
{
	const struct strings counts = text_split(record_text(record, key), ":");

	return index < counts.count && !text_list_has("0,*", counts.items[index])
	    ? counts.items[index]
	    : NULL;
}

/* What follows "gpu:" in gres:gpu:a100:2, gres/gpu:2 or gres/gpu=2. */
static const char *
gpu_part(const char *value)
{
	const char *gpu = value != NULL ? strstr(value, "gpu") : NULL;

	if (gpu == NULL)
		return NULL;
	gpu += strlen("gpu");
	return *gpu == '\0' || *gpu == ',' ? "1" : text_copy_bytes(gpu + 1, strcspn(gpu + 1, ","));
}

/* A default for each GPU is shown like a request, but without "gres" before it. */
static const char *
asked_per_gpu(const struct record *record, const char *key)
{
	const char *value = record_text(record, key);

	return value != NULL && text_after(value, "gres") != NULL ? gpu_part(value) : NULL;
}

/* Slurm shows a size as 62.50G, which sbatch would not take. */
static const char *
in_mebibytes(const char *size)
{
	double bytes;

	return size != NULL && size_scan(&size, MIB, &bytes) ? text_format("%.0f", bytes / MIB)
							     : NULL;
}

static void
add_memory(struct strings *options, const struct record *record)
{
	const char *per_node = in_mebibytes(record_text(record, "MinMemoryNode"));
	const char *per_cpu = in_mebibytes(record_text(record, "MinMemoryCPU"));

	if (asked_per_gpu(record, "MemPerTres") != NULL)
		add_option(options, "mem-per-gpu", asked_per_gpu(record, "MemPerTres"));
	else if (per_cpu != NULL)
		add_option(options, "mem-per-cpu", per_cpu);
	else
		add_option(options, "mem", per_node);
}

/* scontrol raises the fewest nodes to its own guess at what the CPUs need. The TRES are as asked.
 */
static const char *
fewest_nodes(const struct record *record, const char *shown)
{
	const char *asked = record_text(record, "ReqTRES");
	struct tres tres = { 0 };
	int64_t count;

	if (asked == NULL || tres_parse(asked, &tres) != NULL ||
	    !number_parse(shown, INT32_MAX, &count))
		return shown;
	const double nodes = tres_count(&tres, "node");

	return nodes >= 1 && nodes < (double)count ? real_format(nodes) : shown;
}

static void
add_shape(struct strings *options, const struct record *record)
{
	const struct strings nodes = text_split(record_text(record, "NumNodes"), "-");
	const char *exclusive = record_text(record, "Exclusive"),
		   *tasks = record_text(record, "NumTasks");
	const char *gpus_per_task = gpu_part(record_text(record, "TresPerTask"));
	const char *cpus = record_text(record, "NumCPUs");
	int64_t cpu_count;

	/* A lone number is Slurm's own guess; what was asked for is shown as a range. */
	if (nodes.count == 2)
		add_option(options, "nodes",
		    text_format("%s-%s", fewest_nodes(record, nodes.items[0]), nodes.items[1]));
	/* Newer Slurm shows a node for each task as the most, though the job did not ask for it. */
	if (nodes.count == 2 && text_equal(nodes.items[1], tasks) &&
	    record_text(record, "ReqTRES") != NULL)
		strings_add(options, "--use-min-nodes");
	/* A job that names no tasks is shown with one for each of its fewest nodes. */
	if (nodes.count < 2 || !text_equal(nodes.items[0], tasks) || gpus_per_task != NULL)
		add_option(options, "ntasks",
		    text_equal(tasks, "1") && gpus_per_task == NULL ? NULL : tasks);
	add_option(options, "gpus-per-task", gpus_per_task);
	if (cpus != NULL && number_scan(&cpus, INT32_MAX, &cpu_count) &&
	    cpu_count < record_number(record, "NumTasks", 0))
		strings_add(options, "--overcommit");
	if (exclusive != NULL ? text_list_has("NODE,TOPO", exclusive)
			      : text_equal(record_text(record, "OverSubscribe"), "NO"))
		strings_add(options, "--exclusive");
}

struct strings
waiting_options(const struct record *record)
{
	struct strings list = { 0 }, *options = &list;

	for (size_t i = 0; i < COUNT_OF(plain_keys); i++)
		if (!text_equal(record_text(record, plain_keys[i].key), plain_keys[i].unset))
			add_option(
			    options, plain_keys[i].option, record_text(record, plain_keys[i].key));
	add_option(options, "ntasks-per-node", count_in(record, "NtasksPerN:B:S:C", 0));
	add_option(options, "ntasks-per-socket", count_in(record, "NtasksPerN:B:S:C", 2));
	add_option(options, "ntasks-per-core", count_in(record, "NtasksPerN:B:S:C", 3));
	add_option(options, "cores-per-socket", count_in(record, "ReqB:S:C:T", 2));
	add_option(options, "threads-per-core", count_in(record, "ReqB:S:C:T", 3));
	add_option(options, "gpus", gpu_part(record_text(record, "TresPerJob")));
	add_option(options, "gpus-per-socket", gpu_part(record_text(record, "TresPerSocket")));
	if (text_equal(record_text(record, "CPUs/Task"), "1"))
		add_option(options, "cpus-per-gpu", asked_per_gpu(record, "CpusPerTres"));
	add_memory(options, record);
	add_shape(options, record);
	return list;
}
