#include "config/keys.h"
#include "core/cluster/cluster.h"

#define BIT(target) (1U << TARGET_##target)
#define TARIFF_BITS (BIT(RATE) | BIT(TARIFF) | BIT(RULE))

const struct section_type section_types[] = {
	{ "site", SECTION_SITE, false, BIT(SETTINGS) | BIT(CLUSTER) | BIT(DEFAULTS) | TARIFF_BITS },
	{ "unit", SECTION_UNIT, true, BIT(UNIT) },
	{ "nodes", SECTION_NODES, true, BIT(KIND) },
	{ "partition", SECTION_PARTITION, true, BIT(PARTITION) | BIT(DEFAULTS) | TARIFF_BITS },
	{ "qos", SECTION_QOS, true, BIT(QOS) | BIT(RULE) | BIT(LIMITS) },
	{ "account", SECTION_ACCOUNT, true, BIT(ACCOUNT) | BIT(LIMITS) },
	{ "pbs", SECTION_PBS, false, BIT(PBS) },
	{ "pbs queues", SECTION_MAP, false, 0 },
	{ "pbs accounts", SECTION_MAP, false, 0 },
	{ "pbs properties", SECTION_MAP, false, 0 },
	{ "pbs resources", SECTION_MAP, false, 0 },
	{ 0 },
};

#define SETTINGS(member) TARGET_SETTINGS, offsetof(struct settings, member)
#define PBS(member) TARGET_PBS, offsetof(struct settings, member)
#define CLUSTER(member) TARGET_CLUSTER, offsetof(struct cluster, member)
#define UNIT(member) TARGET_UNIT, offsetof(struct unit, member)
#define KIND(member) TARGET_KIND, offsetof(struct node_kind, member)
#define PARTITION(member) TARGET_PARTITION, offsetof(struct partition, member)
#define QOS(member) TARGET_QOS, offsetof(struct qos, member)
#define ACCOUNT(member) TARGET_ACCOUNT, offsetof(struct association, member)
#define DEFAULTS(member) TARGET_DEFAULTS, offsetof(struct job_defaults, member)
#define RATE(member) TARGET_RATE, offsetof(struct tariff, member)
#define TARIFF(member) TARGET_TARIFF, offsetof(struct tariff, member)
#define RULE(member) TARGET_RULE, offsetof(struct charge_rule, member)
#define LIMITS(member) TARGET_LIMITS, offsetof(struct limits, member)

#define ALLOCATION_UNITS "default,cpu,core,socket,node"
#define ROUNDINGS "none,down,up,nearest"

const struct config_key config_keys[] = {
	{ "unit", SETTINGS(unit), VALUE_TEXT, NULL },
	{ "timeout", SETTINGS(timeout), VALUE_POSITIVE, NULL },
	{ "test_only", SETTINGS(test_only), VALUE_BOOLEAN, NULL },
	{ "allowance", SETTINGS(allowance), VALUE_AMOUNT, NULL },
	{ "gpu_partitions", SETTINGS(gpu_partitions), VALUE_LIST, NULL },
	{ "dialect", PBS(pbs_dialect), VALUE_WORD, "torque,pro,nci" },

	{ "name", CLUSTER(name), VALUE_TEXT, NULL },
	{ "slurm_version", CLUSTER(version), VALUE_VERSION, NULL },
	{ "default_partition", CLUSTER(default_partition), VALUE_TEXT, NULL },
	{ "default_account", CLUSTER(accounts.default_account), VALUE_TEXT, NULL },
	{ "default_qos", CLUSTER(accounts.default_qos), VALUE_TEXT, NULL },
	{ "allocate", CLUSTER(allocation_unit), VALUE_CHOICE, ALLOCATION_UNITS },
	{ "allocate_memory", CLUSTER(allocates_memory), VALUE_BOOLEAN, NULL },
	{ "one_task_per_core", CLUSTER(one_task_per_core), VALUE_BOOLEAN, NULL },
	{ "pack_sockets", CLUSTER(packs_sockets), VALUE_BOOLEAN, NULL },
	{ "shares_span_gpus", CLUSTER(shares_span_gpus), VALUE_BOOLEAN, NULL },
	{ "enforce_partition_limits", CLUSTER(partition_limits), VALUE_CHOICE, "no,any,all" },
	{ "max_array_size", CLUSTER(max_array_size), VALUE_LIMIT, NULL },
	{ "max_array_tasks", CLUSTER(max_array_tasks), VALUE_LIMIT, NULL },
	{ "max_tasks_per_node", CLUSTER(max_tasks_per_node), VALUE_LIMIT, NULL },
	{ "licenses", CLUSTER(licenses), VALUE_TRES, NULL },
	{ "reset", CLUSTER(accounts.reset_period), VALUE_WORD,
	    "none,daily,weekly,monthly,quarterly,half-yearly,yearly" },

	{ "name", UNIT(name), VALUE_TEXT, NULL },
	{ "billing_units", UNIT(size), VALUE_ABOVE_ZERO, NULL },
	{ "price", UNIT(price), VALUE_ABOVE_ZERO, NULL },
	{ "per", UNIT(per), VALUE_TEXT, NULL },
	{ "pool", UNIT(pool), VALUE_TEXT, NULL },

	{ "count", KIND(count), VALUE_POSITIVE, NULL },
	{ "hosts", KIND(hosts), VALUE_HOSTS, NULL },
	{ "cpus", KIND(cpus), VALUE_POSITIVE, NULL },
	{ "sockets", KIND(sockets), VALUE_POSITIVE, NULL },
	{ "threads_per_core", KIND(threads_per_core), VALUE_POSITIVE, NULL },
	{ "memory", KIND(memory_mb), VALUE_SIZE, NULL },
	{ "tmp", KIND(tmp_mb), VALUE_SIZE, NULL },
	{ "features", KIND(features), VALUE_LIST, NULL },
	{ "gres", KIND(gres), VALUE_GRES, NULL },
	{ "pool", KIND(pool), VALUE_TEXT, NULL },

	{ "name", PARTITION(name), VALUE_TEXT, NULL },
	{ "nodes", PARTITION(kind_names), VALUE_LIST, NULL },
	{ "hidden", PARTITION(hidden), VALUE_BOOLEAN, NULL },
	{ "exclusive", PARTITION(exclusive), VALUE_BOOLEAN, NULL },
	{ "allocate", PARTITION(allocation_unit), VALUE_CHOICE, ALLOCATION_UNITS },
	{ "allow_accounts", PARTITION(accounts.allowed), VALUE_LIST, NULL },
	{ "deny_accounts", PARTITION(accounts.denied), VALUE_LIST, NULL },
	{ "allow_qos", PARTITION(qos_access.allowed), VALUE_LIST, NULL },
	{ "deny_qos", PARTITION(qos_access.denied), VALUE_LIST, NULL },
	{ "qos", PARTITION(qos), VALUE_TEXT, NULL },
	{ "default_time", PARTITION(default_minutes), VALUE_TIME_LIMIT, NULL },
	{ "max_time", PARTITION(max_minutes), VALUE_TIME_LIMIT, NULL },
	{ "max_time_by_nodes", PARTITION(max_minutes_by_nodes), VALUE_TIME_STEPS, NULL },
	{ "min_nodes", PARTITION(min_nodes), VALUE_POSITIVE, NULL },
	{ "max_nodes", PARTITION(max_nodes), VALUE_LIMIT, NULL },
	{ "max_cpus_per_node", PARTITION(max_cpus_per_node), VALUE_LIMIT, NULL },
	{ "max_cpus_per_socket", PARTITION(max_cpus_per_socket), VALUE_LIMIT, NULL },
	{ "max_ntasks_per_node", PARTITION(max_tasks_per_node), VALUE_LIMIT, NULL },
	{ "max_jobs", PARTITION(max_running_jobs), VALUE_LIMIT, NULL },
	{ "default_gres", PARTITION(default_gres), VALUE_GRES, NULL },

	{ "default_mem_per_cpu", DEFAULTS(mem_per_cpu), VALUE_SIZE, NULL },
	{ "default_mem_per_node", DEFAULTS(mem_per_node), VALUE_SIZE, NULL },
	{ "default_mem_per_gpu", DEFAULTS(mem_per_gpu), VALUE_SIZE, NULL },
	{ "default_cpus_per_gpu", DEFAULTS(cpus_per_gpu), VALUE_POSITIVE, NULL },
	{ "max_mem_per_cpu", DEFAULTS(max_mem_per_cpu), VALUE_SIZE, NULL },
	{ "max_mem_per_node", DEFAULTS(max_mem_per_node), VALUE_SIZE, NULL },

	{ "weights", RATE(weights), VALUE_WEIGHTS, NULL },
	{ "change_weights", RATE(weights), VALUE_WEIGHT_CHANGES, NULL },
	{ "combine", RATE(combine), VALUE_CHOICE, "sum,max,max_plus_gres" },
	{ "extras", RATE(extras), VALUE_RESOURCES, NULL },
	{ "round_terms", RATE(round_terms), VALUE_CHOICE, ROUNDINGS },
	{ "round_rate", RATE(round_rate), VALUE_CHOICE, ROUNDINGS },
	{ "node_share", RATE(node_share), VALUE_SHARE, NULL },
	{ "factor_from_nodes", TARIFF(size_factors), VALUE_FACTOR_STEPS, NULL },
	{ "pool", TARIFF(pool), VALUE_TEXT, NULL },
	{ "factor", RULE(factor), VALUE_REAL, NULL },
	{ "min_time", RULE(min_minutes), VALUE_TIME, NULL },
	{ "min_charge", RULE(min_charge), VALUE_AMOUNT, NULL },

	{ "flags", QOS(flags), VALUE_LIST, NULL },
	{ "limit_factor", QOS(limit_factor), VALUE_ABOVE_ZERO, NULL },
	{ "qos", ACCOUNT(qos), VALUE_LIST, NULL },
	{ "default_qos", ACCOUNT(default_qos), VALUE_TEXT, NULL },
	{ "max_time", LIMITS(max_minutes), VALUE_TIME_LIMIT, NULL },
	{ "max_time_in_all", LIMITS(group_minutes), VALUE_TIME_LIMIT, NULL },
	{ "max_jobs", LIMITS(max_running_jobs), VALUE_LIMIT, NULL },
	{ "max_jobs_per_account", LIMITS(account_running_jobs), VALUE_LIMIT, NULL },
	{ "max_jobs_in_all", LIMITS(group_running_jobs), VALUE_LIMIT, NULL },
	{ "max_submitted_jobs", LIMITS(max_submitted_jobs), VALUE_LIMIT, NULL },
	{ "max_submitted_jobs_per_account", LIMITS(account_submitted_jobs), VALUE_LIMIT, NULL },
	{ "max_submitted_jobs_in_all", LIMITS(group_submitted_jobs), VALUE_LIMIT, NULL },
	{ "max_per_job", LIMITS(per_job), VALUE_LIMITS, NULL },
	{ "max_per_node", LIMITS(per_node), VALUE_LIMITS, NULL },
	{ "max_per_user", LIMITS(per_user), VALUE_LIMITS, NULL },
	{ "max_per_account", LIMITS(per_account), VALUE_LIMITS, NULL },
	{ "max_in_all", LIMITS(group), VALUE_LIMITS, NULL },
	{ "max_minutes_per_job", LIMITS(minutes_per_job), VALUE_LIMITS, NULL },
	{ "max_running_minutes", LIMITS(group_running_minutes), VALUE_LIMITS, NULL },
	{ "max_running_minutes_each", LIMITS(user_running_minutes), VALUE_LIMITS, NULL },
	{ "max_running_minutes_per_account", LIMITS(account_running_minutes), VALUE_LIMITS, NULL },
	{ "min_per_job", LIMITS(least_per_job), VALUE_LIMITS, NULL },
	{ 0 },
};

bool
section_takes(const struct section_type *type, const struct config_key *key)
{
	return (type->targets & 1U << key->target) != 0;
}

struct key_targets
targets_of_cluster(struct cluster *cluster)
{
	return (struct key_targets){
		{ [TARGET_CLUSTER] = cluster, [TARGET_DEFAULTS] = &cluster->defaults }
	};
}

void
targets_add_tariff(struct key_targets *targets, struct partition *partition)
{
	targets->of[TARGET_RATE] = targets->of[TARGET_TARIFF] = &partition->tariff;
	targets->of[TARGET_RULE] = &partition->tariff.rule;
}

struct key_targets
targets_of_tariff(struct partition *partition)
{
	struct key_targets targets = { 0 };

	targets_add_tariff(&targets, partition);
	return targets;
}

struct key_targets
targets_of_partition(struct partition *partition)
{
	struct key_targets targets = targets_of_tariff(partition);

	targets.of[TARGET_PARTITION] = partition;
	targets.of[TARGET_DEFAULTS] = &partition->defaults;
	return targets;
}

struct key_targets
targets_of_qos(struct qos *qos)
{
	return (struct key_targets){
		{ [TARGET_QOS] = qos, [TARGET_RULE] = &qos->rule, [TARGET_LIMITS] = &qos->limits }
	};
}

struct key_targets
targets_of_account(struct association *account)
{
	return (struct key_targets){
		{ [TARGET_ACCOUNT] = account, [TARGET_LIMITS] = association_own_limits(account) }
	};
}
