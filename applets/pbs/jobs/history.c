/* Jobs from the accounting, as the controller would have told of them. */
#include <unistd.h>

#include "pbs/jobs/lookup.h"
#include "slurm/sacct/sacct.h"

/* Reads 12, 12_3, 12_[4-99%5] or 12+1. */
static bool
read_run_id(const struct run *run, struct queued_job *job)
{
	const char *id = run->id;
	int64_t parent;

	job->array = job->het_leader = UNSET;
	if (!number_parse(run->raw_id, UINT32_MAX, &job->number) ||
	    !number_scan(&id, UINT32_MAX, &parent))
		return false;
	if (*id == '+')
		job->het_leader = parent;
	if (*id != '_')
		return true;
	id += strspn(id, "_[");
	job->array = parent;
	job->indexes = text_copy_bytes(id, strcspn(id, "%]"));
	job->members = index_count(job->indexes);
	return job->members > 0;
}

static struct queued_job
job_of_run(const struct run *run)
{
	return (struct queued_job){ .members = 1,
		.array_throttle = UNSET,
		.priority = UNSET,
		.name = run->name != NULL ? run->name : "",
		.user = run->user,
		.group = run->group,
		.account = run->account,
		.qos = run->qos,
		.cluster = run->cluster,
		.partition = run->partition,
		.phase = job_phase_of(run->state),
		.state = run->state,
		.nodes = run_has_started(run) ? run->node_list : NULL,
		.tres = run->allocated,
		.node_count = run->nodes,
		.cpus = run->cpus,
		.tasks = UNSET,
		.tasks_per_node = UNSET,
		.limit_seconds = run->limit_s,
		.elapsed_seconds = run->elapsed_s,
		.submitted = sacct_time(run->submit),
		.eligible = UNSET,
		.start = sacct_time(run->start),
		.end = sacct_time(run->end),
		.exit_code = run->exit_code,
		.exit_signal = run->signal,
		.directory = run->work_directory,
		.restarts = UNSET,
		.requeue = UNSET };
}

static void
take_run(const struct run *run, void *context)
{
	struct pbs_lookup *lookup = context;
	struct queued_job job = job_of_run(run);

	if (!read_run_id(run, &job) || job.phase != PHASE_ENDED) {
		map_put(&lookup->unsettled, pbs_key_of(job.array != UNSET ? job.array : job.number),
		    lookup);
		return;
	}
	struct pbs_record *record = pbs_record_of(&job);

	record->is_archived = true;
	/* One part's usage is not that of a heterogeneous job. */
	if (job.het_leader == UNSET) {
		record->cpu_s = run->usage.cpu_s;
		record->mem_mb = run->usage.mem_mb;
	}
	pbs_lookup_add_past(lookup, record);
}

static const char *
read_runs(
    const struct slurm *slurm, struct sacct_query query, bool usage, struct pbs_lookup *lookup)
{
	struct sacct_reader reader = { .on_run = take_run, .context = lookup };

	query.fields = SACCT(RAW_ID) | SACCT(NAME) | SACCT(USER) | SACCT(GROUP) | SACCT(ACCOUNT) |
	    SACCT(CLUSTER) | SACCT(PARTITION) | SACCT(QOS) | SACCT(STATE) | SACCT(EXIT_CODE) |
	    SACCT(SUBMIT) | SACCT(START) | SACCT(END) | SACCT(ELAPSED) | SACCT(LIMIT) |
	    SACCT(NODE_LIST) | SACCT(WORK_DIRECTORY) | SACCT_RESOURCES |
	    (usage ? SACCT_MEASURES : 0);
	query.allocations_only = !usage;
	query.epoch_times = true;
	const char *error = sacct_read(slurm, &query, &reader);

	pbs_lookup_settle(lookup);
	lookup->has_no_history =
	    error != NULL && strstr(error, "accounting storage is disabled") != NULL;
	return lookup->has_no_history ? NULL : error;
}

const char *
pbs_lookup_read_history(
    const struct slurm *slurm, const struct strings *numbers, bool usage, struct pbs_lookup *lookup)
{
	const char *error = NULL;

	for (size_t at = 0; error == NULL && at < numbers->count; at += PBS_MOST_NUMBERS_A_CALL) {
		const struct strings some = { .items = numbers->items + at,
			.count = (size_t)least_of(
			    PBS_MOST_NUMBERS_A_CALL, (int64_t)(numbers->count - at)) };

		error = read_runs(
		    slurm, (struct sacct_query){ .jobs = strings_join(&some, ",") }, usage, lookup);
	}
	return error;
}

const char *
pbs_lookup_read_recent(const struct slurm *slurm, const struct queue_query *filter, bool usage,
    struct pbs_lookup *lookup)
{
	const struct sacct_query query = {
		.users = filter->users.count > 0 ? strings_join(&filter->users, ",")
						 : text_format("%u", getuid()),
		.partitions =
		    filter->partitions.count > 0 ? strings_join(&filter->partitions, ",") : NULL,
		.since = text_format("now-%ddays", PBS_HISTORY_DAYS),
	};

	return read_runs(slurm, query, usage, lookup);
}
