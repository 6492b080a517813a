#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "pbs/jobs/lookup.h"
#include "slurm/jobs/sacct.h"

/* So that a list of them fits in one argument. */
#define MOST_NUMBERS_A_CALL 8000
#define FIRST_RESERVED_NUMBER 0xfffffff0

static const char *
key_of(int64_t number)
{
	return text_format("%" PRId64, number);
}

bool
pbs_target_parse(const char *text, struct pbs_target *target)
{
	const char *open = strchr(text, '['), *close = open != NULL ? strchr(open, ']') : NULL;

	*target = (struct pbs_target){ .text = text };
	if (pbs_job_id_parse(text, &target->id)) {
		if (target->id.index != UNSET)
			target->indexes = key_of(target->id.index);
		return true;
	}
	if (close == NULL)
		return false;
	target->indexes = text_copy_bytes(open + 1, (size_t)(close - open - 1));
	return index_count(target->indexes) > 0 &&
	    pbs_job_id_parse(
		text_format("%s%s", text_copy_bytes(text, (size_t)(open + 1 - text)), close),
		&target->id);
}

struct strings
pbs_targets_numbers(const struct pbs_targets *targets)
{
	struct strings numbers = { 0 };
	struct map seen = { 0 };

	FOR_EACH (struct pbs_target, target, targets) {
		const char *key = key_of(target->id.number);

		/* Slurm's commands refuse a number that no job can have, and the rest with it. */
		if (map_get(&seen, key) == NULL && target->id.number > 0 &&
		    target->id.number < FIRST_RESERVED_NUMBER)
			strings_add(&numbers, key);
		map_put(&seen, key, target);
	}
	return numbers;
}

static void
add_component(struct queued_job *leader, const struct queued_job *component)
{
	leader->node_count = saturating_add(leader->node_count, most_of(0, component->node_count));
	leader->cpus = saturating_add(leader->cpus, most_of(0, component->cpus));
	leader->tasks = leader->tasks_per_node = UNSET;
	tres_add_all(&leader->tres, &component->tres, 1);
	if (leader->nodes != NULL && component->nodes != NULL)
		leader->nodes = text_format("%s,%s", leader->nodes, component->nodes);
}

static struct pbs_record *
add_job(struct pbs_lookup *lookup, struct queued_job *job)
{
	const int64_t parent = job->array != UNSET ? job->array : job->het_leader;
	const int64_t number = parent != UNSET ? parent : job->number;
	const char *key = key_of(number);
	struct pbs_queued *queued = map_get(&lookup->jobs_by_number, key);
	struct pbs_record *record = allocate(1, sizeof(*record));

	*record = (struct pbs_record){ .job = job, .cpu_s = NAN, .mem_mb = NAN };
	if (queued == NULL) {
		queued = allocate(1, sizeof(*queued));
		*queued = (struct pbs_queued){ .number = number, .is_array = job->array != UNSET };
		map_put(&lookup->jobs_by_number, key, queued);
		*PUSH(&lookup->jobs) = queued;
	}
	/* The accounting may have an older job of the same number, which is not a part of this. */
	if (queued->records.count == 0 || (queued->is_array && job->array != UNSET))
		*PUSH(&queued->records) = record;
	else if (!queued->is_array && job->het_leader != UNSET)
		add_component(queued->records.items[0]->job, job);
	map_put(
	    &lookup->records_by_number, job->number == number ? key : key_of(job->number), record);
	return record;
}

static int
compare(int64_t one, int64_t other)
{
	return (one > other) - (one < other);
}

static int
by_number(const void *one, const void *other)
{
	return compare((*(struct pbs_queued *const *)one)->number,
	    (*(struct pbs_queued *const *)other)->number);
}

static int64_t
first_index(const void *item)
{
	return strtoll((*(struct pbs_record *const *)item)->job->indexes, NULL, 10);
}

static int
by_index(const void *one, const void *other)
{
	return compare(first_index(one), first_index(other));
}

static void
put_in_order(struct pbs_lookup *lookup)
{
	SORT(&lookup->jobs, by_number);
	for (size_t i = 0; i < lookup->jobs.count; i++)
		SORT(&lookup->jobs.items[i]->records, by_index);
}

void
pbs_lookup_add_queue(struct pbs_lookup *lookup, struct queue *queue)
{
	FOR_EACH (struct queued_job, job, queue)
		add_job(lookup, job);
	put_in_order(lookup);
}

static bool
mixes_holds(const struct queue *queue)
{
	FOR_EACH (const struct queued_job, job, queue)
		if (job->members > 1 && job->reason != NULL && strchr(job->reason, ',') != NULL &&
		    strstr(job->reason, "JobHeld") != NULL)
			return true;
	return false;
}

/* It refuses the high numbers that a federation can give. */
static bool
squeue_takes(const struct strings *numbers)
{
	int64_t number;

	for (size_t i = 0; i < numbers->count; i++)
		if (!number_parse(numbers->items[i], INT32_MAX, &number))
			return false;
	return numbers->count <= MOST_NUMBERS_A_CALL;
}

const char *
pbs_lookup_read_queue(
    const struct slurm *slurm, struct queue_query query, struct pbs_lookup *lookup)
{
	struct queue queue;

	if (!squeue_takes(&query.numbers))
		query.numbers = (struct strings){ 0 };
	const char *error = queue_read(slurm, &query, &queue);

	/* Only a line for each member tells which of them are held. */
	if (error == NULL && mixes_holds(&queue)) {
		query.each_member = true;
		error = queue_read(slurm, &query, &queue);
	}
	if (error == NULL)
		pbs_lookup_add_queue(lookup, &queue);
	return error;
}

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
take_run(const struct run *passing, void *context)
{
	struct pbs_lookup *lookup = context;
	const struct run run = run_copy(passing);
	struct queued_job *job = allocate(1, sizeof(*job));

	*job = job_of_run(&run);
	const bool is_settled = read_run_id(&run, job) && job->phase == PHASE_ENDED;
	struct pbs_record *record = map_get(&lookup->records_by_number, key_of(job->number));

	if (record == NULL && !is_settled) {
		map_put(&lookup->unsettled, key_of(job->array != UNSET ? job->array : job->number),
		    job);
		return;
	}
	if (record == NULL) {
		record = add_job(lookup, job);
		record->is_archived = true;
	}
	/* One part's usage is not that of a heterogeneous job. */
	if (is_settled && record->job->phase == PHASE_ENDED && job->het_leader == UNSET) {
		record->cpu_s = run.usage.cpu_s;
		record->mem_mb = run.usage.mem_mb;
	}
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

	put_in_order(lookup);
	return error != NULL && strstr(error, "accounting storage is disabled") != NULL ? NULL
											: error;
}

const char *
pbs_lookup_read_history(
    const struct slurm *slurm, const struct strings *numbers, bool usage, struct pbs_lookup *lookup)
{
	const char *error = NULL;

	for (size_t at = 0; error == NULL && at < numbers->count; at += MOST_NUMBERS_A_CALL) {
		const struct strings some = { .items = numbers->items + at,
			.count =
			    (size_t)least_of(MOST_NUMBERS_A_CALL, (int64_t)(numbers->count - at)) };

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

static void
take_step(const char *job_id, const struct step *step, void *run)
{
	(void)job_id;
	run_add_step(run, step);
}

void
pbs_record_read_usage(const struct slurm *slurm, struct pbs_record *record)
{
	struct run run = run_unknown();
	struct sacct_reader reader = { .on_lone_step = take_step, .context = &run };

	if (sstat_read(slurm, key_of(record->job->number), &reader) == NULL) {
		record->cpu_s = run.usage.cpu_s;
		record->mem_mb = run.usage.mem_mb;
	}
}

bool
pbs_lookup_find(
    const struct pbs_lookup *lookup, const struct pbs_target *target, struct pbs_queued *found)
{
	const char *key = key_of(target->id.number);
	const struct pbs_queued *queued = map_get(&lookup->jobs_by_number, key);
	const struct pbs_record *member = map_get(&lookup->records_by_number, key);

	/* Each member of an array has a number of its own, which its job may have printed. */
	if (queued == NULL && member != NULL && member->job->array != UNSET && !target->id.is_array)
		return pbs_queued_narrow(
		    map_get(&lookup->jobs_by_number, key_of(member->job->array)),
		    member->job->indexes, found);
	if (queued == NULL || (target->id.is_array && !queued->is_array))
		return false;
	if (target->indexes != NULL)
		return pbs_queued_narrow(queued, target->indexes, found);
	*found = *queued;
	return true;
}

bool
pbs_lookup_is_unsettled(const struct pbs_lookup *lookup, const struct pbs_target *target)
{
	const char *key = key_of(target->id.number);

	return map_get(&lookup->unsettled, key) != NULL &&
	    map_get(&lookup->jobs_by_number, key) == NULL;
}
