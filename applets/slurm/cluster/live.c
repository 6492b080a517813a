#include <limits.h>
#include <unistd.h>

#include "slurm/cluster/assoc_mgr.h"
#include "slurm/cluster/database.h"
#include "slurm/cluster/live.h"
#include "slurm/cluster/reservation.h"
#include "slurm/cluster/scontrol.h"

struct reading {
	const struct slurm *slurm;
	const struct live_query *query;
	struct cluster_reader reader;
	struct assoc_mgr_reader usage;
	struct calls calls;
	struct process *config;
	struct {
		VECTOR(struct record_reader *);
	} record_readers;
};

static void
take_record(const struct record *record, void *context)
{
	struct reading *reading = context;
	const struct node *node = scontrol_add_node(&reading->reader, record);

	if (node != NULL && reading->query->on_node != NULL)
		reading->query->on_node(record, node, reading->query->context);
	scontrol_add_partition(&reading->reader, record);
	scontrol_add_license(&reading->reader, record);
}

static void
take_setting(char *line, size_t length, void *context)
{
	struct reading *reading = context;

	reading->config->answered |= length == 0 && reading->reader.cluster->version != 0;
	scontrol_config_line(line, length, &reading->reader);
}

/*
 * After the settings, which end in a blank line, scontrol pings every controller. A silent backup
 * costs it MessageTimeout, and under the rate limit the ping fails it. We need neither.
 */
static void
ask_for_config(struct reading *reading)
{
	reading->config = slurm_call(reading->slurm, "scontrol", "show", "config", NULL);
	reading->config->line_by_line = true;
	reading->config->on_line = take_setting;
	reading->config->context = reading;
	*PUSH(&reading->calls) = reading->config;
}

static void
ask_for_records(struct reading *reading, const char *what)
{
	struct process *call =
	    slurm_call(reading->slurm, "scontrol", "-a", "-d", "-o", "show", what, NULL);
	struct record_reader *records = allocate(1, sizeof(*records));

	*records = (struct record_reader){ .handler = take_record, .context = reading };
	call->on_line = record_reader_line;
	call->context = records;
	*PUSH(&reading->calls) = call;
	*PUSH(&reading->record_readers) = records;
}

/* Returns the call, or NULL if the query needs none. */
static struct process *
ask_for_usage(struct reading *reading)
{
	const struct live_query *query = reading->query;
	struct accounts *accounts = &reading->reader.cluster->accounts;

	if (!query->accounts && !query->qos_factors)
		return NULL;
	struct process *call = slurm_call(reading->slurm, "scontrol", "-o", "show", "assoc_mgr",
	    query->accounts ? "flags=assoc,qos" : "flags=qos", NULL);

	if (query->accounts)
		accounts->user = query->user != NULL ? query->user : slurm_user();
	/* The accounts' own rows pass this filter, so the user's parents come too. */
	if (accounts->user != NULL && !query->all_users)
		strings_add(&call->argv, text_format("users=%s", accounts->user));
	reading->usage.accounts = accounts;
	reading->usage.kept_tres = query->kept_tres;
	call->on_line = assoc_mgr_line;
	call->context = &reading->usage;
	*PUSH(&reading->calls) = call;
	return call;
}

/* One who may not see the top account's usage learns the limits above them from the database. */
static enum database_scope
scope_for(const struct live_query *query, const struct accounts *accounts)
{
	const bool is_hidden =
	    accounts->usage_private && accounts_find_account(accounts, "root") == NULL;

	if (!query->accounts)
		return DATABASE_QOS;
	return query->all_users || is_hidden ? DATABASE_ACCOUNTS : DATABASE_USER;
}

static void
finish_accounts(struct reading *reading, const struct process *usage, const char *unreadable)
{
	struct cluster *cluster = reading->reader.cluster;
	struct accounts *accounts = &cluster->accounts;
	const char *error = slurm_error(usage);

	if (error != NULL && accounts->usage_private)
		error = text_format(
		    "%s (under PrivateData, a user who has no account gets no answer)", error);
	if (error == NULL && unreadable != NULL)
		error = text_format("scontrol: cannot understand assoc_mgr: %s", unreadable);
	if (error != NULL || !accounts->stored)
		accounts_forget(accounts);
	if (!accounts->stored)
		return;
	accounts->usage_error = error;
	database_read(reading->slurm, scope_for(reading->query, accounts), cluster);
}

static const char *
short_host_name(void)
{
	char name[HOST_NAME_MAX + 1] = "";

	return gethostname(name, HOST_NAME_MAX) == 0 ? text_copy_bytes(name, strcspn(name, "."))
						     : NULL;
}

/* A NULL user is the caller. */
static bool
is_root_to_slurm(const struct cluster *cluster, const char *user)
{
	const char *owner = cluster->slurm_user != NULL ? cluster->slurm_user : "";

	if (user == NULL)
		return getuid() == 0 || text_ends_with(owner, text_format("(%u)", getuid()));
	return text_equal(user, "root") || text_after(owner, text_format("%s(", user)) != NULL;
}

static void
read_groups(const struct live_query *query, struct cluster *cluster)
{
	bool groups_matter = false;

	cluster->caller_is_root = getuid() == 0;
	cluster->user_is_root = is_root_to_slurm(cluster, query->user);
	FOR_EACH (const struct partition, partition, &cluster->partitions)
		groups_matter |= partition->groups.allowed.count > 0 && !cluster->user_is_root;
	for (size_t i = 0; cluster->reservations != NULL && i < cluster->reservations->count; i++) {
		const struct access_list *groups = &cluster->reservations->items[i].groups;

		groups_matter |= groups->allowed.count + groups->denied.count > 0;
	}
	if (groups_matter)
		cluster->user_groups = slurm_groups(query->user);
}

static void
run_calls(const struct reading *reading)
{
	struct slurm slurm = *reading->slurm;

	if (reading->query->patience > 0) {
		slurm.patience = reading->query->patience;
		slurm.hurried = true;
	}
	slurm_run_all(&slurm, reading->calls.items, reading->calls.count);
}

/* No working cluster is without these, so an answer that has none must not be taken for a fact. */
static const char *
check_not_empty(const struct live_query *query, const struct cluster *cluster)
{
	if (cluster->name == NULL)
		return "scontrol: its answer to 'show config' names no cluster";
	if (query->partitions && cluster->partitions.count == 0)
		return strings_have(&cluster->private_data, "partitions")
		    ? "scontrol: it shows no partitions; PrivateData hides those that you may not "
		      "use"
		    : "scontrol: it shows no partitions";
	if (query->nodes && cluster->kinds.count == 0)
		return "scontrol: it shows no nodes";
	return NULL;
}

const char *
live_read(const struct slurm *slurm, const struct live_query *query, struct cluster *cluster,
    bool *no_slurm)
{
	struct reading reading = { .slurm = slurm, .query = query, .reader.cluster = cluster };

	cluster_init(cluster);
	ask_for_config(&reading);
	if (query->partitions)
		ask_for_records(&reading, "partition");
	if (query->nodes)
		ask_for_records(&reading, "node");
	if (query->licenses)
		ask_for_records(&reading, "licenses");
	struct reservation_reader *reserved = allocate(1, sizeof(*reserved));
	struct process *reservations =
	    query->reservations ? reservation_call(slurm, reserved) : NULL;
	const size_t needed = reading.calls.count;
	const struct process *usage = ask_for_usage(&reading);

	if (reservations != NULL)
		*PUSH(&reading.calls) = reservations;
	for (size_t i = 0; i < query->also.count; i++)
		*PUSH(&reading.calls) = query->also.items[i];
	run_calls(&reading);
	for (size_t i = 0; i < reading.record_readers.count; i++)
		record_reader_finish(reading.record_readers.items[i]);
	const char *unreserved =
	    reservations != NULL ? reservation_finish(reserved, reservations) : NULL;
	const char *unreadable_usage = assoc_mgr_finish(&reading.usage);

	*no_slurm = reading.config->not_found;
	for (size_t i = 0; i < needed; i++)
		if (reading.calls.items[i]->status != 0)
			return slurm_error(reading.calls.items[i]);
	if (reading.reader.error != NULL)
		return text_format("scontrol: cannot understand %s", reading.reader.error);
	const char *empty = check_not_empty(query, cluster);

	if (empty != NULL)
		return empty;
	cluster->reservations =
	    reservations != NULL && unreserved == NULL ? &reserved->reservations : NULL;
	cluster->source = FROM_SLURM;
	cluster->submit_host = short_host_name();
	cluster->licenses_known = query->licenses;
	scontrol_finish(&reading.reader);
	if (unreserved != NULL)
		cluster->use_error = unreserved;
	read_groups(query, cluster);
	if (usage != NULL)
		finish_accounts(&reading, usage, unreadable_usage);
	return NULL;
}
