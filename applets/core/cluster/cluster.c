#include "core/cluster/cluster.h"
#include "util/number.h"

static const struct job_defaults no_defaults = { UNSET, UNSET, UNSET, UNSET, UNSET, UNSET };

void
cluster_init(struct cluster *cluster)
{
	*cluster = (struct cluster){
		.allocation_unit = ALLOCATE_CORE,
		.allocates_memory = true,
		.defaults = no_defaults,
		.max_array_size = UNLIMITED,
		.max_array_tasks = UNLIMITED,
		.max_tasks_per_node = UNLIMITED,
	};
}

struct node_kind *
cluster_add_kind(struct cluster *cluster, const char *name)
{
	struct node_kind *kind = allocate(1, sizeof(*kind));

	*kind = (struct node_kind){ .name = name, .sockets = 1, .threads_per_core = 1 };
	*PUSH(&cluster->kinds) = kind;
	return kind;
}

struct tres
node_kind_tres(const struct node_kind *kind)
{
	struct tres node = { 0 };

	tres_set(&node, "cpu", (double)kind->cpus);
	tres_set(&node, "mem", (double)kind->memory_mb);
	tres_set(&node, "node", 1);
	FOR_EACH (const struct gres, gres, &kind->gres) {
		if (!text_equal_nocase(gres->name, "gpu"))
			continue;
		tres_add(&node, "gres/gpu", (double)gres->count);
		if (gres->type != NULL)
			tres_add(
			    &node, text_format("gres/gpu:%s", gres->type), (double)gres->count);
	}
	return node;
}

struct partition *
cluster_add_partition(struct cluster *cluster, const char *name)
{
	struct partition *partition = PUSH(&cluster->partitions);

	*partition = (struct partition){
		.name = name,
		.default_minutes = UNSET,
		.max_minutes = UNLIMITED,
		.max_nodes = UNLIMITED,
		.max_cpus_per_node = UNLIMITED,
		.max_cpus_per_socket = UNLIMITED,
		.max_tasks_per_node = UNLIMITED,
		.max_running_jobs = UNLIMITED,
		.defaults = no_defaults,
		.tariff = tariff_default(),
		.slurm_tariff = tariff_default(),
	};
	return partition;
}

struct partition *
cluster_find_partition(const struct cluster *cluster, const char *name)
{
	struct partition *found = NULL;

	FOR_EACH (struct partition, partition, &cluster->partitions) {
		if (text_equal(partition->name, name))
			return partition;
		if (text_equal_nocase(partition->name, name))
			found = partition;
	}
	return found;
}

struct strings
cluster_partition_names(const struct cluster *cluster)
{
	struct strings names = { 0 };

	FOR_EACH (const struct partition, partition, &cluster->partitions)
		if (!partition->hidden)
			strings_add(&names, partition->name);
	return names;
}

const char *
cluster_check_partition(const struct cluster *cluster, const char *name)
{
	const struct strings known = cluster_partition_names(cluster);

	if (cluster_find_partition(cluster, name) != NULL)
		return NULL;
	return text_format("there is no partition '%s'%s; the partitions are %s", name,
	    text_suggestion(name, &known), strings_join(&known, ", "));
}

const struct node_kind *
cluster_find_host(const struct cluster *cluster, const char *host)
{
	for (size_t i = 0; i < cluster->kinds.count; i++)
		if (strings_have(&cluster->kinds.items[i]->hosts, host))
			return cluster->kinds.items[i];
	return NULL;
}

bool
cluster_hides(const struct cluster *cluster, const char *what)
{
	return !cluster->caller_is_root && strings_have(&cluster->private_data, what);
}

/* A security label is a user, a group or an account, as the site chooses. */
bool
node_is_kept_for_others(const struct cluster *cluster, const struct node *node)
{
	const struct accounts *accounts = &cluster->accounts;

	if (node->owner != NULL && !text_equal(node->owner, accounts->user))
		return true;
	return node->label != NULL && !text_equal(node->label, accounts->user) &&
	    !strings_have(&cluster->user_groups, node->label) &&
	    accounts_find_association(accounts, node->label, NULL) == NULL;
}

int64_t
partition_node_count(const struct partition *partition)
{
	int64_t count = 0;

	for (size_t i = 0; i < partition->kinds.count; i++)
		count += partition->kinds.items[i]->count;
	return count;
}

struct job_defaults
partition_defaults(const struct cluster *cluster, const struct partition *partition)
{
	struct job_defaults defaults = partition->defaults;

	/* Per CPU and per node are two forms of one setting. */
	if (defaults.mem_per_cpu == UNSET && defaults.mem_per_node == UNSET) {
		defaults.mem_per_cpu = cluster->defaults.mem_per_cpu;
		defaults.mem_per_node = cluster->defaults.mem_per_node;
	}
	if (defaults.max_mem_per_cpu == UNSET && defaults.max_mem_per_node == UNSET) {
		defaults.max_mem_per_cpu = cluster->defaults.max_mem_per_cpu;
		defaults.max_mem_per_node = cluster->defaults.max_mem_per_node;
	}
	if (defaults.mem_per_gpu == UNSET)
		defaults.mem_per_gpu = cluster->defaults.mem_per_gpu;
	if (defaults.cpus_per_gpu == UNSET)
		defaults.cpus_per_gpu = cluster->defaults.cpus_per_gpu;
	return defaults;
}

bool
partition_gives_whole_nodes(const struct cluster *cluster, const struct partition *partition)
{
	return partition->exclusive || cluster->allocation_unit == ALLOCATE_NODE ||
	    partition->allocation_unit == ALLOCATE_NODE;
}

static bool
lists_account(const struct cluster *cluster, const struct strings *list, const char *account)
{
	if (!has_quirk(cluster->version, QUIRK_ACCOUNT_LISTS_COVER_CHILDREN))
		return strings_have(list, account);
	for (size_t i = 0; i < list->count; i++)
		if (account_is_within(&cluster->accounts, account, list->items[i]))
			return true;
	return false;
}

static bool
is_in_groups(const struct cluster *cluster, const struct strings *groups)
{
	for (size_t i = 0; i < cluster->user_groups.count; i++)
		if (strings_have(groups, cluster->user_groups.items[i]))
			return true;
	return groups->count == 0 || cluster->user_groups.count == 0 || cluster->user_is_root;
}

const char *
partition_refusal(const struct cluster *cluster, const struct partition *partition,
    const char *account, const char *qos)
{
	const struct access_list *accounts = &partition->accounts,
				 *qos_access = &partition->qos_access;

	if (partition->state != NULL)
		return text_format(
		    "partition %s is in state %s", partition->name, partition->state);
	if (partition->root_only && !cluster->user_is_root)
		return text_format("partition %s takes jobs from root only", partition->name);
	if (!is_in_groups(cluster, &partition->groups.allowed))
		return text_format("partition %s is only for members of %s", partition->name,
		    strings_join(&partition->groups.allowed, ", "));
	if (account != NULL && accounts->allowed.count > 0 &&
	    !lists_account(cluster, &accounts->allowed, account))
		return text_format("partition %s does not take account %s, only %s",
		    partition->name, account, strings_join(&accounts->allowed, ", "));
	if (account != NULL && accounts->allowed.count == 0 &&
	    lists_account(cluster, &accounts->denied, account))
		return text_format(
		    "partition %s does not take account %s", partition->name, account);
	if (qos != NULL && qos_access->allowed.count > 0 &&
	    !strings_have(&qos_access->allowed, qos))
		return text_format("partition %s does not take QOS %s, only %s", partition->name,
		    qos, strings_join(&qos_access->allowed, ", "));
	if (qos != NULL && qos_access->allowed.count == 0 && strings_have(&qos_access->denied, qos))
		return text_format("partition %s does not take QOS %s", partition->name, qos);
	return NULL;
}
