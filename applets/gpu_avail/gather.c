#include <time.h>

#include "gpu_avail/gather.h"
#include "slurm/client/saved_output.h"
#include "slurm/cluster/scontrol.h"
#include "slurm/jobs/gpu_jobs.h"
#include "util/file.h"

/* A listing that has lost its line ends would pass for its first node. */
static bool
holds_several_nodes(const struct record *record)
{
	size_t count = 0;

	FOR_EACH (const struct record_field, field, record)
		count += text_equal(field->key, "CPUTot");
	return count > 1;
}

static void
take_saved_record(const struct record *record, void *context)
{
	struct cluster_reader *reader = context;

	if (holds_several_nodes(record))
		scontrol_keep_fault(
		    &reader->error, record, "several nodes run together; each must begin a line");
	scontrol_add_node(reader, record);
}

/* A listing does not say. But where Slurm does not, jobs hold none, or nodes are given none. */
static bool
seems_to_allocate_memory(const struct cluster *cluster)
{
	bool any_held = false, any_sign = false;

	FOR_EACH (const struct node, node, &cluster->nodes) {
		any_held |= node->memory_used_mb > 0;
		any_sign |= node->cpus_used > 0 || node->kind->memory_mb == 1;
	}
	return any_held || !any_sign;
}

struct saved_listing {
	struct record_reader records;
	const char *refusal; /* if a line is known to be another command's */
};

static void
take_saved_line(char *line, size_t length, void *context)
{
	struct saved_listing *listing = context;
	const struct cluster_reader *reader = listing->records.context;

	if (listing->refusal == NULL && reader->cluster->kinds.count == 0)
		listing->refusal = saved_output_refusal(line, OUTPUT_OF_NODES);
	record_reader_line(line, length, &listing->records);
}

static void
read_saved(struct session *session)
{
	const char *path = session->options->from, *name = file_display_name(path);
	struct cluster *cluster = &session->cluster;
	struct cluster_reader reader = { .cluster = cluster };
	struct saved_listing listing = { .records = {
					     .handler = take_saved_record, .context = &reader } };
	const char *error = file_read_lines(path, take_saved_line, &listing);

	record_reader_finish(&listing.records);
	if (error != NULL)
		fail(STATUS_BAD_INPUT, "%s", error);
	if ((error = reader.error) != NULL || (error = reader.use_error) != NULL)
		fail(STATUS_BAD_INPUT, "%s: %s", name, error);
	if (cluster->kinds.count == 0 && listing.refusal != NULL)
		fail(STATUS_BAD_INPUT, "%s: %s", name, listing.refusal);
	if (cluster->kinds.count == 0)
		fail(STATUS_BAD_INPUT, "%s: it lists no node; --from reads 'scontrol -d show node'",
		    name);
	scontrol_finish(&reader);
	if (cluster->partitions.count == 0) {
		cluster_add_partition(cluster, "")->kinds = cluster->kinds;
		cluster->default_partition = "";
	}
	cluster->allocates_memory = seems_to_allocate_memory(cluster);
	session_apply_config(session);
}

static void
read_live(struct session *session, struct process *queue_listing)
{
	struct live_query query = {
		.partitions = true, .nodes = true, .reservations = true, .accounts = true
	};

	if (queue_listing != NULL)
		*PUSH(&query.also) = queue_listing;
	session_ask_slurm(session, &query);
	if (session->cluster.use_error != NULL)
		fail(STATUS_NO_SLURM, "%s", session->cluster.use_error);
}

/* A slip on the command line is an error; a config that has outlived a partition is not. */
static struct strings
choose_partitions(const struct session *session, const struct strings *named)
{
	/* The config speaks of the local cluster. */
	if (named->count == 0 && session->slurm.cluster != NULL)
		return *named;
	const struct strings *chosen =
	    named->count > 0 ? named : &session->config.settings.gpu_partitions;

	for (size_t i = 0; i < chosen->count; i++) {
		const char *error = cluster_check_partition(&session->cluster, chosen->items[i]);

		if (error != NULL && chosen == named)
			fail(STATUS_BAD_INPUT, "%s", error);
		if (error != NULL)
			report(LEVEL_WARNING, "gpu_partitions in the config: %s", error);
	}
	return *chosen;
}

static void
read_gpu_queue(const struct cluster *cluster, struct queue *queue, const struct process *listing,
    struct gpu_facts *facts)
{
	const struct gpu_jobs_reader *reader = queue->context;
	const char *error = queue_finish(queue, listing);

	if (error != NULL || (error = reader->error) != NULL)
		fail(STATUS_NO_SLURM, "%s", error);
	facts->backlog = gpu_queue(&facts->census, &reader->jobs);
	facts->queue_read = true;
	facts->queue_whole = !cluster_hides(cluster, "jobs");
}

void
gather_gpu_facts(struct session *session, const struct strings *partitions, bool with_queue,
    struct gpu_facts *facts)
{
	const bool is_live = session->options->from == NULL;
	struct gpu_jobs_reader jobs = { 0 };
	struct queue queue;
	struct process *listing = is_live && with_queue
	    ? queue_call(&session->slurm,
		  &(struct queue_query){ .on_job = gpu_jobs_add, .context = &jobs }, &queue)
	    : NULL;

	*facts = (struct gpu_facts){ 0 };
	if (is_live)
		read_live(session, listing);
	else
		read_saved(session);
	facts->now = time(NULL);
	facts->partitions = choose_partitions(session, partitions);
	facts->census = gpu_count(&session->cluster, &facts->partitions, facts->now);
	if (listing != NULL)
		read_gpu_queue(&session->cluster, &queue, listing, facts);
}
