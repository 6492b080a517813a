#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

#include "core/values/size.h"
#include "pbs/jobs/queued.h"
#include "pbs/translate/translate.h"
#include "qalter/settings.h"

/* The value is the option's own, unless one is given here. */
static const struct {
	const char *option, *setting, *value;
} plain[] = {
	{ "account", "Account", NULL },
	{ "begin", "StartTime", NULL },
	{ "constraint", "Features", NULL },
	{ "deadline", "Deadline", NULL },
	{ "dependency", "Dependency", NULL },
	{ "exclusive", "OverSubscribe", "NO" },
	{ "gpus", "TresPerJob", NULL },
	{ "gpus-per-task", "TresPerTask", NULL },
	{ "gres", "Gres", NULL },
	{ "job-name", "JobName", NULL },
	{ "licenses", "Licenses", NULL },
	{ "mail-type", "MailType", NULL },
	{ "mail-user", "MailUser", NULL },
	{ "nice", "Nice", NULL },
	{ "no-requeue", "Requeue", "0" },
	{ "nodelist", "ReqNodeList", NULL },
	{ "partition", "Partition", NULL },
	{ "qos", "QOS", NULL },
	{ "requeue", "Requeue", "1" },
	{ "reservation", "ReservationName", NULL },
	{ "time", "TimeLimit", NULL },
	{ "time-min", "TimeMin", NULL },
	{ "wckey", "WCKey", NULL },
};

/* These only qualify another option. */
#define PASSED_OVER "array,kill-on-invalid-dep"

struct shape {
	int64_t nodes, tasks, tasks_per_node, cpus_per_task;
};

static int64_t *
count_for(struct shape *shape, const char *option)
{
	if (text_equal(option, "nodes"))
		return &shape->nodes;
	if (text_equal(option, "ntasks"))
		return &shape->tasks;
	if (text_equal(option, "ntasks-per-node"))
		return &shape->tasks_per_node;
	return text_equal(option, "cpus-per-task") ? &shape->cpus_per_task : NULL;
}

static void
add_number(struct update *settings, const char *name, int64_t number)
{
	strings_add(&settings->list, text_format("%s=%" PRId64, name, number));
}

/*
 * sbatch works these out from one another. An update does not, so each is stated. Only an operator
 * may change the tasks for each node, so the least CPUs on a node spread the tasks where they can.
 */
static void
add_shape(struct update *settings, struct shape shape, int64_t old_per_node)
{
	if (shape.nodes == 0 && shape.tasks_per_node == 0 && old_per_node > 0 &&
	    most_of(1, shape.tasks) % old_per_node == 0) {
		shape.tasks_per_node = old_per_node;
		shape.nodes = most_of(1, shape.tasks) / old_per_node;
	}
	if (shape.nodes == 1 && shape.tasks > 0)
		shape.tasks_per_node = shape.tasks;
	const int64_t cpus = most_of(1, shape.cpus_per_task);
	const int64_t per_node = most_of(1, shape.tasks_per_node);
	const int64_t nodes = most_of(1, shape.nodes);
	const int64_t tasks = shape.tasks > 0 ? shape.tasks : saturating_multiply(nodes, per_node);

	settings->changes_shape = true;
	settings->needs_operator = old_per_node > 0 && old_per_node != shape.tasks_per_node;
	strings_add(&settings->list,
	    text_format("NumNodes=%" PRId64 "-%" PRId64, nodes, shape.nodes > 0 ? nodes : tasks));
	add_number(settings, "NumTasks", tasks);
	if (settings->needs_operator)
		add_number(settings, "TasksPerNode", shape.tasks_per_node);
	add_number(settings, "CPUsPerTask", cpus);
	add_number(settings, "MinCPUsNode", saturating_multiply(per_node, cpus));
	add_number(settings, "NumCPUs", saturating_multiply(tasks, cpus));
}

/* Slurm would start a relative path where the job was submitted, and PBS where qalter runs. */
static const char *
absolute_pattern(const char *pattern)
{
	char directory[PATH_MAX];
	struct strbuf path = { 0 };

	if (*pattern == '/' || getcwd(directory, sizeof(directory)) == NULL)
		return pattern;
	for (const char *at = directory; *at != '\0'; at++)
		strbuf_add(&path, *at == '%' ? "%%" : text_copy_bytes(at, 1));
	strbuf_format(&path, "/%s", pattern);
	return strbuf_finish(&path);
}

static bool
add_memory(struct update *settings, const char *name, const char *size, int64_t shares)
{
	double bytes;

	if (!size_scan(&size, MIB, &bytes))
		return false;
	add_number(settings, name, divide_up(llround(bytes / MIB), most_of(1, shares)));
	return true;
}

static bool
add_setting(struct update *settings, const char *option, const char *value, int64_t nodes)
{
	if (text_equal(option, "mem"))
		return add_memory(settings, "MinMemoryNode", value, nodes);
	if (text_equal(option, "mem-per-cpu"))
		return add_memory(settings, "MinMemoryCPU", value, 1);
	if (text_list_has("output,error", option)) {
		strings_add(&settings->list,
		    text_format(
			"%s=%s", *option == 'o' ? "StdOut" : "StdErr", absolute_pattern(value)));
		return true;
	}
	if (text_list_has("gpus,gpus-per-task", option))
		value = text_format("gres:gpu:%s", value);
	for (size_t i = 0; i < COUNT_OF(plain); i++) {
		if (text_equal(option, plain[i].option)) {
			strings_add(&settings->list,
			    text_format("%s=%s", plain[i].setting,
				plain[i].value != NULL ? plain[i].value : value));
			return true;
		}
	}
	return text_list_has(PASSED_OVER, option);
}

/* The job's script looks for the mark. A depend=on:N goes with the old dependencies. */
void
replace_parents(
    struct update *settings, const struct strings *parents, const struct queued_job *job)
{
	const struct strings words = text_split(job->comment, " ");
	struct strings kept = { 0 };

	for (size_t i = 0; i < words.count; i++)
		if (text_after(words.items[i], PARENTS_MARK) == NULL &&
		    text_after(words.items[i], DEPEND_ON_MARK) == NULL)
			strings_add(&kept, words.items[i]);
	strings_add(&kept, text_format(PARENTS_MARK ":%s:", strings_join(parents, ":")));
	strings_add(&settings->list, text_format("Comment=%s", strings_join(&kept, " ")));
	for (size_t i = 0; i < settings->list.count; i++)
		if (text_after(settings->list.items[i], "StartTime=") != NULL)
			return;
	if (pbs_awaited_count(job) > 0)
		strings_add(&settings->list, "StartTime=now");
}

struct update
settings_of(const struct strings *options, bool states_shape, const struct queued_job *job)
{
	struct update settings = { 0 };
	struct shape shape = { 0 };

	for (size_t i = 0; i < options->count; i++) {
		char *value = text_copy(options->items[i] + strlen("--"));
		const char *option = strsep(&value, "=");
		int64_t *count = count_for(&shape, option);
		bool understood;

		if (count != NULL)
			understood = number_parse(value, INT32_MAX, count);
		else
			understood = add_setting(&settings, option, value != NULL ? value : "",
			    states_shape ? 1 : job->node_count);
		if (!understood)
			settings.unsupported = options->items[i];
	}
	if (states_shape)
		add_shape(&settings, shape, job->tasks_per_node);
	return settings;
}
