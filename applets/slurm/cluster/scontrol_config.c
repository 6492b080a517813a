#include <string.h>

#include "core/values/duration.h"
#include "slurm/cluster/scontrol.h"
#include "util/number.h"

static void
read_version(struct cluster *cluster, const char *text)
{
	int64_t year, month;

	if (number_scan(&text, 99, &year) && *text++ == '.' && number_scan(&text, 12, &month))
		cluster->version = (int)(year * 100 + month);
}

static void
read_select_parameters(struct cluster *cluster, const char *list)
{
	const char *flags = text_lower(list);

	cluster->allocates_memory = strstr(flags, "_memory") != NULL;
	cluster->one_task_per_core = text_list_has(flags, "cr_one_task_per_core");
	cluster->shares_span_gpus = text_list_has(flags, "multiple_sharing_gres_pj");
	cluster->packs_sockets = text_list_has(flags, "cr_core_default_dist_block");
	if (cluster->allocation_unit != ALLOCATE_NODE)
		cluster->allocation_unit = scontrol_allocation_unit(list) != ALLOCATE_INHERIT
		    ? scontrol_allocation_unit(list)
		    : ALLOCATE_CORE;
}

enum allocation_unit
scontrol_allocation_unit(const char *parameters)
{
	if (text_list_has(parameters, "CR_CPU") || text_list_has(parameters, "CR_CPU_MEMORY"))
		return ALLOCATE_CPU;
	if (text_list_has(parameters, "CR_CORE") || text_list_has(parameters, "CR_CORE_MEMORY"))
		return ALLOCATE_CORE;
	if (text_list_has(parameters, "CR_SOCKET") || text_list_has(parameters, "CR_SOCKET_MEMORY"))
		return ALLOCATE_SOCKET;
	return ALLOCATE_INHERIT;
}

/* The number after "name=" in a comma-separated list. */
static void
read_parameter(const char *list, const char *name, int64_t *number)
{
	const struct strings items = text_split(list, ",");

	for (size_t i = 0; i < items.count; i++) {
		const char *value =
		    text_after(text_lower(items.items[i]), text_format("%s=", name));

		number_parse(value, INT32_MAX, number);
	}
}

void
scontrol_job_defaults(const char *list, struct job_defaults *defaults)
{
	read_parameter(list, "defcpupergpu", &defaults->cpus_per_gpu);
	read_parameter(list, "defmempergpu", &defaults->mem_per_gpu);
}

void
scontrol_memory_setting(struct job_defaults *defaults, const char *key, const char *value)
{
	int64_t mb;

	if (!number_parse(value, INT64_C(1) << 53, &mb) || mb == 0)
		return;
	if (text_equal(key, "DefMemPerCPU"))
		defaults->mem_per_cpu = mb;
	else if (text_equal(key, "DefMemPerNode"))
		defaults->mem_per_node = mb;
	else if (text_equal(key, "MaxMemPerCPU"))
		defaults->max_mem_per_cpu = mb;
	else if (text_equal(key, "MaxMemPerNode"))
		defaults->max_mem_per_node = mb;
}

static void
read_accounting_setting(struct accounts *accounts, const char *key, const char *value)
{
	int64_t seconds;

	if (text_equal(key, "AccountingStorageType")) {
		accounts->stored = strstr(value, "slurmdbd") != NULL;
	} else if (text_equal(key, "AccountingStorageEnforce")) {
		accounts->enforce_associations = text_list_has(value, "associations");
		accounts->enforce_limits = text_list_has(value, "limits");
		accounts->enforce_qos = text_list_has(value, "qos");
		accounts->enforce_safe = text_list_has(value, "safe");
	} else if (text_equal(key, "PriorityDecayHalfLife") &&
	    duration_parse_seconds(value, &seconds)) {
		accounts->half_life_minutes = seconds / 60;
	} else if (text_equal(key, "PriorityUsageResetPeriod") &&
	    !text_list_has("NONE,NOW", value)) {
		accounts->reset_period = text_lower(value);
	}
}

static void
read_setting(struct cluster *cluster, const char *key, const char *value)
{
	scontrol_memory_setting(&cluster->defaults, key, value);
	if (text_equal(key, "ClusterName")) {
		cluster->name = text_copy(value);
	} else if (text_list_has("SlurmctldHost[0],SlurmctldPort", key)) {
		cluster->controller =
		    text_format("%s%s;", cluster->controller ? cluster->controller : "", value);
	} else if (text_equal(key, "SLURM_VERSION")) {
		read_version(cluster, value);
	} else if (text_equal(key, "SelectType") && strstr(value, "linear") != NULL) {
		cluster->allocation_unit = ALLOCATE_NODE;
	} else if (text_equal(key, "SelectTypeParameters")) {
		read_select_parameters(cluster, value);
	} else if (text_equal(key, "PriorityFlags")) {
		cluster->combine = text_list_has(value, "MAX_TRES") ? COMBINE_MAX : COMBINE_SUM;
		if (text_list_has(value, "MAX_TRES_GRES"))
			cluster->combine = COMBINE_MAX_PLUS_GRES;
	} else if (text_equal(key, "EnforcePartLimits")) {
		cluster->partition_limits =
		    text_equal_nocase(value, "ANY") ? ENFORCE_ANY : ENFORCE_ALL;
		if (text_equal_nocase(value, "NO"))
			cluster->partition_limits = ENFORCE_NO;
	} else if (text_equal(key, "AllowSpecResourcesUsage")) {
		cluster->allows_core_spec = text_list_has("yes,1", value);
	} else if (text_equal(key, "JobDefaults")) {
		scontrol_job_defaults(value, &cluster->defaults);
	} else if (text_equal(key, "SlurmUser")) {
		cluster->slurm_user = text_copy(value);
	} else if (text_equal(key, "MaxArraySize")) {
		number_parse(value, INT32_MAX, &cluster->max_array_size);
	} else if (text_equal(key, "MaxTasksPerNode")) {
		number_parse(value, INT32_MAX, &cluster->max_tasks_per_node);
	} else if (text_equal(key, "SchedulerParameters")) {
		read_parameter(value, "max_array_tasks", &cluster->max_array_tasks);
	} else if (text_equal(key, "AccountingStorageTRES")) {
		cluster->tracked_tres = text_split(value, ",");
	} else if (text_equal(key, "JobSubmitPlugins") && !text_equal(value, "(null)")) {
		cluster->submit_plugins = text_copy(value);
	} else if (text_equal(key, "CliFilterPlugins") && !text_equal(value, "(null)")) {
		cluster->cli_filters = text_copy(value);
	} else if (text_equal(key, "SchedulerType")) {
		cluster->backfills = strstr(value, "backfill") != NULL;
	} else if (text_equal(key, "PreemptType")) {
		cluster->preempts =
		    text_after(value, "preempt/") != NULL && !text_equal(value, "preempt/none");
	} else if (text_equal(key, "PrivateData")) {
		cluster->private_data = text_split(value, ",");
		cluster->accounts.usage_private = text_list_has(value, "usage");
	} else {
		read_accounting_setting(&cluster->accounts, key, value);
	}
}

void
scontrol_config_line(char *line, size_t length, void *context)
{
	struct cluster_reader *reader = context;
	char *equals = memchr(line, '=', length);

	if (equals == NULL)
		return;
	*equals = '\0';
	line[strcspn(line, " ")] = '\0';
	if (text_equal(line, "PriorityType"))
		reader->hides_combine = strstr(equals + 1, "basic") != NULL;
	read_setting(reader->cluster, line, equals + 1 + strspn(equals + 1, " "));
}
