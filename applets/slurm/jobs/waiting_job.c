#include <string.h>

#include "core/values/size.h"
#include "slurm/client/record.h"
#include "slurm/jobs/waiting_job.h"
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
add_option(struct waiting_job *job, const char *option, const char *value)
{
	if (value != NULL)
		strings_add(&job->options, text_format("--%s=%s", option, value));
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

	return gpu == NULL                    ? NULL
	    : gpu[3] == '\0' || gpu[3] == ',' ? "1"
					      : text_copy_bytes(gpu + 4, strcspn(gpu + 4, ","));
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
add_memory(struct waiting_job *job, const struct record *record)
{
	const char *per_node = in_mebibytes(record_text(record, "MinMemoryNode"));
	const char *per_cpu = in_mebibytes(record_text(record, "MinMemoryCPU"));

	if (asked_per_gpu(record, "MemPerTres") != NULL)
		add_option(job, "mem-per-gpu", asked_per_gpu(record, "MemPerTres"));
	else if (per_cpu != NULL)
		add_option(job, "mem-per-cpu", per_cpu);
	else
		add_option(job, "mem", per_node);
}

static void
add_shape(struct waiting_job *job, const struct record *record)
{
	const struct strings nodes = text_split(record_text(record, "NumNodes"), "-");
	const char *exclusive = record_text(record, "Exclusive"),
		   *tasks = record_text(record, "NumTasks");
	const char *gpus_per_task = gpu_part(record_text(record, "TresPerTask"));
	const char *cpus = record_text(record, "NumCPUs");
	int64_t cpu_count;

	/* A lone number is Slurm's own guess; what was asked for is shown as a range. */
	if (nodes.count == 2)
		add_option(job, "nodes", record_text(record, "NumNodes"));
	/* Newer Slurm shows a node for each task as the most, though the job did not ask for it. */
	if (nodes.count == 2 && text_equal(nodes.items[1], tasks))
		strings_add(&job->options, "--use-min-nodes");
	/* A job that names no tasks is shown with one for each of its fewest nodes. */
	if (nodes.count < 2 || !text_equal(nodes.items[0], tasks) || gpus_per_task != NULL)
		add_option(
		    job, "ntasks", text_equal(tasks, "1") && gpus_per_task == NULL ? NULL : tasks);
	add_option(job, "gpus-per-task", gpus_per_task);
	if (cpus != NULL && number_scan(&cpus, INT32_MAX, &cpu_count) &&
	    cpu_count < record_number(record, "NumTasks", 0))
		strings_add(&job->options, "--overcommit");
	if (exclusive != NULL ? text_list_has("NODE,TOPO", exclusive)
			      : text_equal(record_text(record, "OverSubscribe"), "NO"))
		strings_add(&job->options, "--exclusive");
}

static void
take_record(const struct record *record, void *context)
{
	struct waiting_job *job = context;
	const char *state = record_text(record, "JobState"), *user = record_text(record, "UserId");
	const char *reason = record_text(record, "Reason");

	if (!record_is(record, "JobId") || state == NULL || user == NULL)
		return;
	if (job->options.count == 0)
		job->state = text_copy(state);
	if (!text_equal(state, "PENDING"))
		return;
	/* Members of an array that have records of their own ask for the same as the first. */
	if (job->options.count > 0 && record_text(record, "HetJobId") == NULL) {
		job->indexes = text_format("%s,%s",
		    record_text(record, "ArrayTaskId") ? record_text(record, "ArrayTaskId") : "",
		    job->indexes ? job->indexes : "");
		return;
	}
	if (job->options.count > 0)
		strings_add(&job->options, ":");
	job->user = text_copy_bytes(user, strcspn(user, "("));
	job->reason = text_copy(reason != NULL ? reason : "None");
	job->indexes = record_text(record, "ArrayTaskId") != NULL
	    ? text_copy(record_text(record, "ArrayTaskId"))
	    : NULL;
	for (size_t i = 0; i < COUNT_OF(plain_keys); i++)
		if (!text_equal(record_text(record, plain_keys[i].key), plain_keys[i].unset))
			add_option(
			    job, plain_keys[i].option, record_text(record, plain_keys[i].key));
	add_option(job, "ntasks-per-node", count_in(record, "NtasksPerN:B:S:C", 0));
	add_option(job, "ntasks-per-socket", count_in(record, "NtasksPerN:B:S:C", 2));
	add_option(job, "ntasks-per-core", count_in(record, "NtasksPerN:B:S:C", 3));
	add_option(job, "cores-per-socket", count_in(record, "ReqB:S:C:T", 2));
	add_option(job, "threads-per-core", count_in(record, "ReqB:S:C:T", 3));
	add_option(job, "gpus", gpu_part(record_text(record, "TresPerJob")));
	add_option(job, "gpus-per-socket", gpu_part(record_text(record, "TresPerSocket")));
	if (text_equal(record_text(record, "CPUs/Task"), "1"))
		add_option(job, "cpus-per-gpu", asked_per_gpu(record, "CpusPerTres"));
	add_memory(job, record);
	add_shape(job, record);
}

const char *
waiting_job_read(const struct slurm *slurm, const char *id, struct waiting_job *job)
{
	struct record_reader records = { .handler = take_record, .context = job };
	struct process *call = slurm_call(slurm, "scontrol", "-a", "-o", "show", "job", id, NULL);

	*job = (struct waiting_job){ 0 };
	/* Else a long list of an array's indexes is cut short. */
	strings_add(&call->environment, "SLURM_BITSTR_LEN=0");
	call->on_line = record_reader_line;
	call->context = &records;
	const char *error = slurm_run(slurm, call);

	record_reader_finish(&records);
	add_option(job, "array", job->indexes);
	return error != NULL && strstr(error, "Invalid job id") == NULL ? error : NULL;
}
