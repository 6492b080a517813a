#include "pbsnodes/host.h"
#include "core/values/hostlist.h"
#include "pbs/jobs/status.h"
#include "slurm/client/timestamp.h"

static const char *
kept_text(const struct record *record, const char *key)
{
	const char *text = record_text(record, key);

	return text != NULL ? text_trim(text) : NULL;
}

static void
take_node(const struct record *record, const struct node *node, void *context)
{
	struct hosts *hosts = context;
	struct host *host = allocate(1, sizeof(*host));

	*host = (struct host){ .address = kept_text(record, "NodeHostName"),
		.system = kept_text(record, "OS"),
		.load = kept_text(record, "CPULoad"),
		.partitions = kept_text(record, "Partitions"),
		.comment = kept_text(record, "Comment"),
		.all_cpus = record_number(record, "CPUTot", UNSET),
		.free_memory_mb = record_number(record, "FreeMem", UNSET),
		.last_used = timestamp_seconds(record_text(record, "LastBusyTime")) };
	map_put(&hosts->by_name, text_copy(node->name), host);
}

static void
take_job(const struct queued_job *job, void *context)
{
	const struct hosts *hosts = context;
	struct tenant tenant = { .id = { pbs_number_of(job), job->array != UNSET, UNSET },
		.cpus = most_of(1, pbs_cpus_per_node(job)),
		.is_suspended = job->phase == PHASE_SUSPENDED };
	struct arena scratch = { 0 };
	struct arena *outer = arena_enter(&scratch);
	struct strings names = { 0 };

	if (number_parse(job->indexes, UINT32_MAX, &tenant.id.index))
		tenant.id.index += pbs_index_offset(job);
	hostlist_expand(job->nodes, &names);
	arena_enter(outer);
	for (size_t i = 0; i < names.count; i++) {
		struct host *host = map_get(&hosts->by_name, names.items[i]);

		if (host != NULL)
			*PUSH(&host->tenants) = tenant;
	}
	arena_release(&scratch);
}

void
hosts_read(struct q_session *session, bool with_jobs, struct hosts *hosts)
{
	const struct queue_query query = { .on_nodes = true, .on_job = take_job, .context = hosts };
	struct queue queue;

	*hosts = (struct hosts){ 0 };
	q_read_cluster(session,
	    &(struct live_query){
		.partitions = true, .nodes = true, .on_node = take_node, .context = hosts });
	FOR_EACH (const struct node, node, &session->base.cluster.nodes) {
		struct host *host = map_get(&hosts->by_name, node->name);

		host->node = node;
		*PUSH(hosts) = host;
	}
	if (with_jobs)
		q_require(session, queue_read(&session->base.slurm, &query, &queue));
}

const char *
host_state(const struct host *host, enum pbs_dialect dialect)
{
	const struct node *node = host->node;
	const char *outage = node->state->outage;
	const bool is_torque = dialect == PBS_TORQUE;

	/* PBS calls a node offline when an operator has closed it, and down when it has failed. */
	if (outage != NULL) {
		if (strstr(outage, "drain") != NULL || strstr(outage, "maint") != NULL)
			return "offline";
		return strstr(node->state->text, "drain") != NULL ? "down,offline" : "down";
	}
	if (node->cpus_used >= node->kind->cpus)
		return is_torque ? "job-exclusive" : "job-busy";
	if (node->owner != NULL && node->cpus_used > 0)
		return "job-exclusive";
	if (node->state->reserved)
		return is_torque ? "reserve" : "resv-exclusive";
	return node->state->asleep && !is_torque ? "sleep" : "free";
}

const char *
host_comment(const struct host *host)
{
	const char *reason = host->node->reason;
	const char *stamp = reason != NULL ? strrchr(reason, '[') : NULL;

	/* Slurm adds who gave the reason, and when: " [root@2026-01-31T12:00:00]". */
	if (stamp != NULL && stamp > reason && strchr(stamp, '@') != NULL &&
	    text_ends_with(stamp, "]"))
		return text_copy_bytes(reason, (size_t)(stamp - reason - 1));
	return reason != NULL ? reason : host->comment;
}

int64_t
host_gpus(const struct host *host)
{
	return gres_count(&host->node->kind->gres, "gpu", NULL);
}

int64_t
host_free_gpus(const struct host *host)
{
	if (host_gpus(host) == 0)
		return 0;
	return host->node->gres_left != NULL ? gres_count(host->node->gres_left, "gpu", NULL)
					     : UNSET;
}
