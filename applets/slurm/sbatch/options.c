#include "slurm/sbatch/options.h"

#define BARE ARGUMENT_NONE
#define VALUE ARGUMENT_REQUIRED
#define MAYBE ARGUMENT_OPTIONAL
#define SBATCH (1U << SUBMITTER_SBATCH)
#define SALLOC (1U << SUBMITTER_SALLOC)
#define SRUN (1U << SUBMITTER_SRUN)
#define ALL (SBATCH | SALLOC | SRUN)

/* A short name that was one option's in this version still means that option. */
#define ABBREVIATION_VERSION 2205

const struct sbatch_option sbatch_options[] = {
	{ .name = "account", 'A', VALUE, ALL, FORM_TEXT, FIELD_ACCOUNT, "ACCOUNT" },
	{ .name = "array", 'a', VALUE, SBATCH, FORM_TEXT, FIELD_ARRAY, "ARRAY_INX" },
	{ .name = "bb", 0, VALUE, ALL, FORM_TEXT, FIELD_BURST_BUFFER, "BURST_BUFFER" },
	{ .name = "bbf", 0, VALUE, ALL, FORM_TEXT, FIELD_BURST_BUFFER },
	{ .name = "begin", 'b', VALUE, ALL, FORM_WHEN, FIELD_BEGIN },
	{ .name = "cluster", 0, VALUE, ALL, FORM_TEXT, FIELD_CLUSTERS },
	{ .name = "clusters", 'M', VALUE, ALL, FORM_TEXT, FIELD_CLUSTERS, "CLUSTERS" },
	{ .name = "constraint", 'C', VALUE, ALL, FORM_TEXT, FIELD_CONSTRAINT, "CONSTRAINT" },
	{ .name = "core-spec", 'S', VALUE, ALL, FORM_COUNT_OR_ZERO, FIELD_CORE_SPEC, "CORE_SPEC" },
	{ .name = "cores-per-socket", 0, VALUE, ALL, FORM_COUNT, FIELD_CORES_PER_SOCKET },
	{ .name = "cpus-per-gpu", 0, VALUE, ALL, FORM_COUNT, FIELD_CPUS_PER_GPU, "CPUS_PER_GPU" },
	{ .name = "cpus-per-task", 'c', VALUE, ALL, FORM_COUNT, FIELD_CPUS_PER_TASK },
	{ .name = "deadline", 0, VALUE, ALL, FORM_WHEN, FIELD_DEADLINE },
	{ .name = "dependency", 'd', VALUE, ALL, FORM_DEPENDENCY, FIELD_DEPENDENCY },
	{ .name = "distribution",
	    'm',
	    VALUE,
	    ALL,
	    FORM_DISTRIBUTION,
	    FIELD_DISTRIBUTION,
	    "DISTRIBUTION" },
	{ .name = "error", 'e', VALUE, SBATCH | SRUN, FORM_TEXT, FIELD_ERROR, "ERROR" },
	{ .name = "exclude", 'x', VALUE, ALL, FORM_HOSTS, FIELD_EXCLUDE },
	{ .name = "exclusive", 0, MAYBE, ALL, FORM_EXCLUSIVE, FIELD_EXCLUSIVE, "EXCLUSIVE" },
	{ .name = "extra-node-info", 'B', VALUE, ALL, FORM_LAYOUT, FIELD_SOCKET_LAYOUT },
	{ .name = "gpus", 'G', VALUE, ALL, FORM_TEXT, FIELD_GPUS, "GPUS" },
	{ .name = "gpus-per-node", 0, VALUE, ALL, FORM_TEXT, FIELD_GPUS_PER_NODE, "GPUS_PER_NODE" },
	{ .name = "gpus-per-socket",
	    0,
	    VALUE,
	    ALL,
	    FORM_TEXT,
	    FIELD_GPUS_PER_SOCKET,
	    "GPUS_PER_SOCKET" },
	{ .name = "gpus-per-task", 0, VALUE, ALL, FORM_TEXT, FIELD_GPUS_PER_TASK, "GPUS_PER_TASK" },
	{ .name = "gres", 0, VALUE, ALL, FORM_TEXT, FIELD_GRES, "GRES" },
	{ .name = "gres-flags", 0, VALUE, ALL, FORM_GRES_FLAGS, FIELD_GRES_FLAGS, "GRES_FLAGS" },
	{ .name = "hint", 0, VALUE, ALL, FORM_HINT, FIELD_HINT, "HINT" },
	{ .name = "hold", 'H', BARE, ALL, FORM_FLAG, FIELD_HOLD },
	{ .name = "ignore-pbs", 0, BARE, SBATCH, FORM_FLAG, FIELD_IGNORE_PBS, "IGNORE_PBS" },
	{ .name = "job-name", 'J', VALUE, ALL, FORM_TEXT, FIELD_JOB_NAME, "JOB_NAME" },
	{ .name = "licenses", 'L', VALUE, ALL, FORM_TEXT, FIELD_LICENSES },
	{ .name = "mem", 0, VALUE, ALL, FORM_SIZE, FIELD_MEM, "MEM_PER_NODE" },
	{ .name = "mem-per-cpu", 0, VALUE, ALL, FORM_SIZE, FIELD_MEM_PER_CPU, "MEM_PER_CPU" },
	{ .name = "mem-per-gpu", 0, VALUE, ALL, FORM_SIZE, FIELD_MEM_PER_GPU, "MEM_PER_GPU" },
	{ .name = "mincpus", 0, VALUE, ALL, FORM_COUNT, FIELD_MIN_CPUS },
	{ .name = "nice", 0, MAYBE, ALL, FORM_NICE, FIELD_NICE },
	{ .name = "nodefile", 'F', VALUE, ALL, FORM_HOST_FILE, FIELD_NODE_LIST },
	{ .name = "nodelist", 'w', VALUE, ALL, FORM_HOSTS, FIELD_NODE_LIST },
	{ .name = "nodes", 'N', VALUE, ALL, FORM_NODES, FIELD_NODES },
	{ .name = "ntasks", 'n', VALUE, ALL, FORM_COUNT, FIELD_TASKS },
	{ .name = "ntasks-per-core", 0, VALUE, ALL, FORM_COUNT, FIELD_TASKS_PER_CORE },
	{ .name = "ntasks-per-gpu", 0, VALUE, ALL, FORM_COUNT, FIELD_TASKS_PER_GPU },
	{ .name = "ntasks-per-node", 0, VALUE, ALL, FORM_COUNT, FIELD_TASKS_PER_NODE },
	{ .name = "ntasks-per-socket", 0, VALUE, ALL, FORM_COUNT, FIELD_TASKS_PER_SOCKET },
	{ .name = "ntasks-per-tres", 0, VALUE, ALL, FORM_COUNT, FIELD_TASKS_PER_GPU },
	{ .name = "output", 'o', VALUE, SBATCH | SRUN, FORM_TEXT, FIELD_OUTPUT, "OUTPUT" },
	{ .name = "overcommit", 'O', BARE, ALL, FORM_FLAG, FIELD_OVERCOMMIT, "OVERCOMMIT" },
	{ .name = "oversubscribe", 's', BARE, ALL, FORM_SHARED, FIELD_EXCLUSIVE },
	{ .name = "partition", 'p', VALUE, ALL, FORM_TEXT, FIELD_PARTITION, "PARTITION" },
	{ .name = "prefer", 0, VALUE, ALL, FORM_TEXT, FIELD_PREFER, .first_version = 2205 },
	{ .name = "qos", 'q', VALUE, ALL, FORM_TEXT, FIELD_QOS, "QOS" },
	{ .name = "reservation", 0, VALUE, ALL, FORM_TEXT, FIELD_RESERVATION, "RESERVATION" },
	{ .name = "segment",
	    0,
	    VALUE,
	    ALL,
	    FORM_COUNT_OR_ZERO,
	    FIELD_SEGMENT,
	    .first_version = 2405 },
	{ .name = "sockets-per-node", 0, VALUE, ALL, FORM_COUNT, FIELD_SOCKETS_PER_NODE },
	{ .name = "spread-job", 0, BARE, ALL, FORM_FLAG, FIELD_SPREAD, "SPREAD_JOB" },
	{ .name = "tasks-per-node", 0, VALUE, ALL, FORM_COUNT, FIELD_TASKS_PER_NODE },
	{ .name = "thread-spec", 0, VALUE, ALL, FORM_COUNT, FIELD_THREAD_SPEC, "THREAD_SPEC" },
	{ .name = "threads-per-core",
	    0,
	    VALUE,
	    ALL,
	    FORM_COUNT,
	    FIELD_THREADS_PER_CORE,
	    "THREADS_PER_CORE" },
	{ .name = "time", 't', VALUE, ALL, FORM_TIME, FIELD_TIME, "TIMELIMIT" },
	{ .name = "time-min", 0, VALUE, ALL, FORM_TIME, FIELD_TIME_MIN },
	{ .name = "tmp", 0, VALUE, ALL, FORM_SIZE, FIELD_TMP },
	{ .name = "tres-per-task",
	    0,
	    VALUE,
	    ALL,
	    FORM_TEXT,
	    FIELD_TRES_PER_TASK,
	    "TRES_PER_TASK",
	    .first_version = 2302 },
	{ .name = "uid", 0, VALUE, ALL, FORM_TEXT, FIELD_USER },
	{ .name = "use-min-nodes", 0, BARE, ALL, FORM_FLAG, FIELD_USE_MIN_NODES, "USE_MIN_NODES" },
	{ .name = "wrap", 0, VALUE, SBATCH, FORM_TEXT, FIELD_WRAP },
	{ .name = "mail-type", 0, VALUE, ALL, FORM_MAIL_TYPE },

	{ .name = "accel-bind", 0, VALUE, SRUN },
	{ .name = "acctg-freq", 0, VALUE, ALL },
	{ .name = "async", 0, BARE, SRUN, .first_version = 2605 },
	{ .name = "autocomplete", 0, VALUE, ALL, .first_version = 2302 },
	{ .name = "batch", 0, VALUE, SBATCH },
	{ .name = "bcast", 0, MAYBE, SRUN },
	{ .name = "bcast-exclude", 0, VALUE, SRUN },
	{ .name = "bell", 0, BARE, SALLOC },
	{ .name = "chdir", 'D', VALUE, ALL },
	{ .name = "cluster-constraint", 0, VALUE, ALL },
	{ .name = "comment", 0, VALUE, ALL },
	{ .name = "compress", 0, MAYBE, SRUN },
	{ .name = "consolidate-segments", 0, BARE, ALL, .first_version = 2511 },
	{ .name = "container", 0, VALUE, ALL, .first_version = 2108 },
	{ .name = "container-id", 0, VALUE, ALL, .first_version = 2302 },
	{ .name = "container-type", 0, VALUE, ALL, .first_version = 2605 },
	{ .name = "context", 0, VALUE, ALL, .first_version = 2108 },
	{ .name = "contiguous", 0, BARE, ALL },
	{ .name = "cpu-bind", 0, VALUE, SRUN },
	{ .name = "cpu-freq", 0, VALUE, ALL },
	{ .name = "cpu_bind", 0, VALUE, SRUN },
	{ .name = "debugger-test", 0, BARE, SRUN },
	{ .name = "delay-boot", 0, VALUE, ALL },
	{ .name = "disable-status", 'X', BARE, SRUN },
	{ .name = "epilog", 0, VALUE, SRUN },
	{ .name = "exact", 0, BARE, SRUN },
	{ .name = "export", 0, VALUE, SBATCH | SRUN },
	{ .name = "export-file", 0, VALUE, SBATCH },
	{ .name = "external", 0, BARE, SBATCH, .first_version = 2505 },
	{ .name = "external-launcher", 0, MAYBE, SRUN, .first_version = 2311 },
	{ .name = "extra", 0, VALUE, ALL, .first_version = 2302 },
	{ .name = "get-user-env", 0, MAYBE, SBATCH | SALLOC },
	{ .name = "gid", 0, VALUE, ALL },
	{ .name = "gpu-bind", 0, VALUE, ALL },
	{ .name = "gpu-freq", 0, VALUE, ALL },
	{ .name = "help", 'h', BARE, ALL },
	{ .name = "het-group", 0, VALUE, SRUN },
	{ .name = "ignore-signals", 0, VALUE, SRUN, .first_version = 2605 },
	{ .name = "immediate", 'I', MAYBE, SALLOC | SRUN },
	{ .name = "input", 'i', VALUE, SBATCH | SRUN },
	{ .name = "interactive", 0, BARE, SRUN },
	{ .name = "jobid", 0, VALUE, SRUN },
	{ .name = "kill-command", 'K', MAYBE, SALLOC },
	{ .name = "kill-on-bad-exit", 'K', MAYBE, SRUN },
	{ .name = "kill-on-invalid-dep", 0, VALUE, SBATCH },
	{ .name = "label", 'l', BARE, SRUN },
	{ .name = "mail-user", 0, VALUE, ALL },
	{ .name = "mcs-label", 0, VALUE, ALL },
	{ .name = "mem-bind", 0, VALUE, ALL },
	{ .name = "mem-update", 0, VALUE, ALL, .first_version = 2605 },
	{ .name = "mpi", 0, VALUE, SRUN },
	{ .name = "msg-timeout", 0, VALUE, SRUN },
	{ .name = "multi-prog", 0, BARE, SRUN },
	{ .name = "network", 0, VALUE, ALL },
	{ .name = "no-allocate", 'Z', BARE, SRUN },
	{ .name = "no-bell", 0, BARE, SALLOC },
	{ .name = "no-kill", 'k', MAYBE, ALL },
	{ .name = "no-requeue", 0, BARE, SBATCH },
	{ .name = "no-shell", 0, BARE, SALLOC },
	{ .name = "oom-kill-step", 0, MAYBE, ALL, .first_version = 2411 },
	{ .name = "open-mode", 0, VALUE, SBATCH | SRUN },
	{ .name = "overlap", 0, MAYBE, SRUN },
	{ .name = "pack-group", 0, VALUE, SRUN },
	{ .name = "parsable", 0, BARE, SBATCH | SRUN },
	{ .name = "power", 0, VALUE, ALL, .last_version = 2311 },
	{ .name = "preserve-env", 'E', BARE, SRUN },
	{ .name = "priority", 0, VALUE, ALL },
	{ .name = "profile", 0, VALUE, ALL },
	{ .name = "prolog", 0, VALUE, SRUN },
	{ .name = "propagate", 0, MAYBE, SBATCH | SRUN },
	{ .name = "pty", 0, MAYBE, SRUN },
	{ .name = "quiet", 'Q', BARE, ALL },
	{ .name = "quit-on-interrupt", 0, BARE, SRUN },
	{ .name = "reboot", 0, BARE, ALL },
	{ .name = "relative", 'r', VALUE, SRUN },
	{ .name = "requeue", 0, MAYBE, SBATCH },
	{ .name = "resources", 0, VALUE, ALL, .first_version = 2511 },
	{ .name = "resv-ports", 0, MAYBE, SRUN },
	{ .name = "resv-ports", 0, MAYBE, SBATCH | SALLOC, .first_version = 2405 },
	{ .name = "send-libs", 0, MAYBE, SRUN },
	{ .name = "signal", 0, VALUE, ALL, FORM_SIGNAL, FIELD_SIGNAL },
	{ .name = "slurmd-debug", 0, VALUE, SRUN },
	{ .name = "spread-segments", 0, BARE, ALL, .first_version = 2511 },
	{ .name = "stepmgr", 0, BARE, ALL, .first_version = 2405 },
	{ .name = "switches", 0, VALUE, ALL },
	{ .name = "task-epilog", 0, VALUE, SRUN },
	{ .name = "task-prolog", 0, VALUE, SRUN },
	{ .name = "test-only", 0, BARE, SBATCH | SRUN },
	{ .name = "threads", 'T', VALUE, SRUN },
	{ .name = "treewidth", 0, VALUE, SRUN, .first_version = 2311 },
	{ .name = "tres-bind", 0, VALUE, ALL, .first_version = 2311 },

	{ .name = "unbuffered", 'u', BARE, SRUN },
	{ .name = "usage", 0, BARE, ALL },
	{ .name = "verbose", 'v', BARE, ALL },
	{ .name = "version", 'V', BARE, ALL },
	{ .name = "wait", 'W', BARE, SBATCH },
	{ .name = "wait", 'W', VALUE, SRUN },
	{ .name = "wait-all-nodes", 0, VALUE, SBATCH | SALLOC },
	{ .name = "wait-for-children", 0, BARE, SRUN, .first_version = 2505 },
	{ .name = "wckey", 0, VALUE, ALL },
	{ .name = "whole", 0, BARE, SRUN },
	{ .name = "x11", 0, MAYBE, SALLOC | SRUN },
	{ 0 },
};

const char *
submitter_name(enum submitter submitter)
{
	static const char *const names[] = { "sbatch", "salloc", "srun" };

	return names[submitter];
}

bool
submitter_has(enum submitter submitter, const struct sbatch_option *option)
{
	return (option->submitters & 1U << submitter) != 0;
}

const struct sbatch_option *
sbatch_option_by_letter(enum submitter submitter, char letter)
{
	for (const struct sbatch_option *option = sbatch_options; option->name != NULL; option++)
		if (option->letter == letter && submitter_has(submitter, option))
			return option;
	return NULL;
}

const struct sbatch_option *
sbatch_option_by_name(enum submitter submitter, const char *name, struct strings *rivals)
{
	const struct sbatch_option *any = NULL, *old = NULL;
	size_t old_count = 0;

	*rivals = (struct strings){ 0 };
	for (const struct sbatch_option *option = sbatch_options; option->name != NULL; option++) {
		const char *rest =
		    option->name[0] == name[0] ? text_after(option->name, name) : NULL;

		if (rest == NULL || !submitter_has(submitter, option))
			continue;
		if (*rest == '\0')
			return option;
		any = option;
		strings_add(rivals, text_format("--%s", option->name));
		if (option->first_version <= ABBREVIATION_VERSION) {
			old = option;
			old_count++;
		}
	}
	if (rivals->count == 1)
		return any;
	return old_count == 1 ? old : NULL;
}

struct strings
sbatch_option_names(enum submitter submitter)
{
	struct strings names = { 0 };

	for (const struct sbatch_option *option = sbatch_options; option->name != NULL; option++)
		if (submitter_has(submitter, option))
			strings_add(&names, text_format("--%s", option->name));
	return names;
}
