/*
 * squeue prints the fields of one table, each followed by a separator that is chosen at random.
 * A record is cut up where it lies, so that reading a job copies nothing but the names of its TRES.
 */
#include <bsd/stdlib.h>
#include <string.h>

#include "core/values/duration.h"
#include "core/values/job_id.h"
#include "slurm/jobs/queue.h"

#define RECORD_LIMIT ((size_t)LINE_LIMIT_MIB << 20)

enum field_type {
	FIELD_TEXT, /* a user's own words, in which "N/A" means just that */
	FIELD_WORD,
	FIELD_NUMBER,
	FIELD_DURATION,
	FIELD_TRES,
	FIELD_EXIT,
};

#define AT(member) offsetof(struct queued_job, member)
static const struct field {
	const char *name;
	enum field_type type;
	enum queue_fields from; /* the table is in this order */
	size_t offset;
} fields[] = {
	{ "JobID", FIELD_NUMBER, QUEUE_BASIC, AT(number) },
	{ "ArrayJobID", FIELD_NUMBER, QUEUE_BASIC, AT(array) },
	{ "ArrayTaskID", FIELD_WORD, QUEUE_BASIC, AT(indexes) },
	{ "HetJobID", FIELD_NUMBER, QUEUE_BASIC, AT(het_leader) },
	{ "Name", FIELD_TEXT, QUEUE_BASIC, AT(name) },
	{ "UserName", FIELD_WORD, QUEUE_BASIC, AT(user) },
	{ "Account", FIELD_WORD, QUEUE_BASIC, AT(account) },
	{ "QOS", FIELD_WORD, QUEUE_BASIC, AT(qos) },
	{ "Cluster", FIELD_WORD, QUEUE_BASIC, AT(cluster) },
	{ "Partition", FIELD_WORD, QUEUE_BASIC, AT(partition) },
	{ "State", FIELD_WORD, QUEUE_BASIC, AT(state) },
	{ "Reason", FIELD_WORD, QUEUE_BASIC, AT(reason) },
	{ "NodeList", FIELD_WORD, QUEUE_BASIC, AT(nodes) },
	{ "tres-alloc", FIELD_TRES, QUEUE_BASIC, AT(tres) },
	{ "tres-per-job", FIELD_WORD, QUEUE_BASIC, AT(tres_per_job) },
	{ "tres-per-node", FIELD_WORD, QUEUE_BASIC, AT(tres_per_node) },
	{ "tres-per-task", FIELD_WORD, QUEUE_BASIC, AT(tres_per_task) },
	{ "NumNodes", FIELD_NUMBER, QUEUE_BASIC, AT(node_count) },
	{ "NumCPUs", FIELD_NUMBER, QUEUE_BASIC, AT(cpus) },
	{ "NumTasks", FIELD_NUMBER, QUEUE_BASIC, AT(tasks) },
	{ "NTPerNode", FIELD_NUMBER, QUEUE_BASIC, AT(tasks_per_node) },
	{ "TimeLimit", FIELD_DURATION, QUEUE_BASIC, AT(limit_seconds) },
	{ "TimeUsed", FIELD_DURATION, QUEUE_BASIC, AT(elapsed_seconds) },
	{ "SubmitTime", FIELD_NUMBER, QUEUE_BASIC, AT(submitted) },
	{ "EligibleTime", FIELD_NUMBER, QUEUE_BASIC, AT(eligible) },
	{ "StartTime", FIELD_NUMBER, QUEUE_BASIC, AT(start) },
	{ "EndTime", FIELD_NUMBER, QUEUE_BASIC, AT(end) },
	{ "exit_code", FIELD_EXIT, QUEUE_BASIC, AT(exit_code) },
	{ "Comment", FIELD_WORD, QUEUE_BASIC, AT(comment) },
	{ "PriorityLong", FIELD_NUMBER, QUEUE_SCHEDULING, AT(priority) },
	{ "Reservation", FIELD_WORD, QUEUE_SCHEDULING, AT(reservation) },
	{ "Licenses", FIELD_WORD, QUEUE_SCHEDULING, AT(licenses) },
	{ "Dependency", FIELD_WORD, QUEUE_SCHEDULING, AT(dependency) },
	{ "Feature", FIELD_WORD, QUEUE_SCHEDULING, AT(features) },
	{ "ReqNodes", FIELD_WORD, QUEUE_SCHEDULING, AT(required_nodes) },
	{ "SchedNodes", FIELD_WORD, QUEUE_SCHEDULING, AT(scheduled_nodes) },
	{ "OverSubscribe", FIELD_WORD, QUEUE_SCHEDULING, AT(sharing) },
	{ "GroupName", FIELD_WORD, QUEUE_ALL, AT(group) },
	{ "AllocNodes", FIELD_WORD, QUEUE_ALL, AT(submit_host) },
	{ "WorkDir", FIELD_WORD, QUEUE_ALL, AT(directory) },
	{ "STDOUT", FIELD_WORD, QUEUE_ALL, AT(output) },
	{ "STDERR", FIELD_WORD, QUEUE_ALL, AT(errors) },
	{ "RestartCnt", FIELD_NUMBER, QUEUE_ALL, AT(restarts) },
	{ "Requeue", FIELD_NUMBER, QUEUE_ALL, AT(requeue) },
	{ "Nice", FIELD_WORD, QUEUE_ALL, AT(nice) },
};

static size_t
field_count(const struct queue *queue)
{
	size_t count = COUNT_OF(fields);

	while (fields[count - 1].from > queue->fields)
		count--;
	return count;
}

enum job_phase
job_phase_of(const char *state)
{
	if (text_equal(state, "RUNNING"))
		return PHASE_RUNNING;
	if (text_list_has("PENDING,REQUEUED,REQUEUE_FED,REQUEUE_HOLD,RESV_DEL_HOLD,SPECIAL_EXIT,"
			  "EXPEDITING",
		state))
		return PHASE_WAITING;
	if (text_list_has("SUSPENDED,STOPPED", state))
		return PHASE_SUSPENDED;
	if (text_list_has("COMPLETING,STAGE_OUT", state))
		return PHASE_ENDING;
	if (text_list_has("COMPLETED,CANCELLED,FAILED,TIMEOUT,NODE_FAIL,PREEMPTED,BOOT_FAIL,"
			  "DEADLINE,OUT_OF_MEMORY,REVOKED",
		state))
		return PHASE_ENDED;
	/* A state from a later Slurm must not make a job look finished. */
	return PHASE_RUNNING;
}

int64_t
index_count(const char *cursor)
{
	int64_t count = 0;

	for (struct index_range range; index_range_next(&cursor, &range);)
		count += (range.last - range.first) / range.stride + 1;
	return *cursor == '\0' ? count : 0;
}

/* Older versions print the status as wait(2) gives it, later ones as CODE:SIGNAL. */
static void
read_exit(struct queued_job *job, const char *text)
{
	int64_t first;

	job->exit_code = job->exit_signal = UNSET;
	if (!number_scan(&text, INT32_MAX, &first))
		return;
	if (*text == ':') {
		job->exit_code = first;
		number_parse(text + 1, UINT8_MAX, &job->exit_signal);
	} else {
		job->exit_code = (first >> 8) & 0xff;
		job->exit_signal = first & 0x7f;
	}
}

static bool
read_field(struct queued_job *job, const struct field *field, const char *text)
{
	void *member = (char *)job + field->offset;
	const bool is_missing =
	    *text == '\0' || text_equal(text, "N/A") || text_equal(text, "(null)");

	switch (field->type) {
	case FIELD_TEXT:
	case FIELD_WORD:
		*(const char **)member = is_missing && field->type == FIELD_WORD ? NULL : text;
		break;
	case FIELD_NUMBER:
		*(int64_t *)member = UNSET;
		number_parse(text, INT64_C(1) << 40, member);
		break;
	case FIELD_DURATION:
		if (!duration_parse_seconds(text, member))
			*(int64_t *)member = UNSET;
		break;
	case FIELD_TRES:
		return is_missing || tres_parse(text, member) == NULL;
	case FIELD_EXIT:
		read_exit(job, text);
		break;
	}
	return true;
}

static bool
count_members(struct queued_job *job)
{
	job->array_throttle = UNSET;
	if (job->indexes == NULL) {
		job->array = UNSET;
		job->members = 1;
		return true;
	}
	const char *throttle = strchr(job->indexes, '%');

	if (throttle != NULL) {
		number_parse(throttle + 1, UINT32_MAX, &job->array_throttle);
		job->indexes = text_copy_bytes(job->indexes, (size_t)(throttle - job->indexes));
	}
	job->members = index_count(job->indexes);
	return job->members > 0 && job->array != UNSET;
}

struct queued_job
queued_job_copy(const struct queued_job *job)
{
	struct queued_job copy = *job;

	for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++) {
		if (field->type != FIELD_TEXT && field->type != FIELD_WORD)
			continue;
		const char **text = (void *)((char *)&copy + field->offset);

		if (*text != NULL)
			*text = text_copy(*text);
	}
	copy.tres = (struct tres){ 0 };
	FOR_EACH (const struct tres_item, item, &job->tres)
		*PUSH(&copy.tres) = (struct tres_item){ text_copy(item->name), item->count };
	return copy;
}

/* Most fields are a few bytes long, and strstr takes longer than that to get started. */
static char *
find_separator(char *text, const char *separator, size_t gap)
{
	while ((text = strchr(text, *separator)) != NULL && strncmp(text, separator, gap) != 0)
		text++;
	return text;
}

/* Ends each field of the record where its separator was. False if it makes no sense. */
static bool
read_record(const struct queue *queue, char *text, struct queued_job *job)
{
	const size_t count = field_count(queue), gap = strlen(queue->separator);
	bool is_sound = true;

	*job = (struct queued_job){ .priority = UNSET, .restarts = UNSET, .requeue = UNSET };
	for (size_t i = 0; i < count; i++) {
		char *end = find_separator(text, queue->separator, gap);

		*end = '\0';
		is_sound &= read_field(job, &fields[i], text);
		text = end + gap;
	}
	if (!is_sound || *text != '\0' || job->number == UNSET || job->state == NULL)
		return false;
	job->phase = job_phase_of(job->state);
	if (text_equal(job->reason, "None"))
		job->reason = NULL;
	return count_members(job);
}

static void
take_record(struct queue *queue, char *text)
{
	struct arena scratch = { 0 };
	struct arena *outer = arena_enter(&scratch);
	struct queued_job job;
	const bool is_sound = read_record(queue, text, &job);

	arena_enter(outer);
	queue->records++;
	if (!is_sound)
		queue->error = text_format("cannot understand its record of job '%.40s'", text);
	else if (text_equal(job.state, "REVOKED"))
		; /* it runs on another cluster of a federation */
	else if (queue->on_job != NULL)
		queue->on_job(&job, queue->context);
	else
		*PUSH(queue) = queued_job_copy(&job);
	arena_release(&scratch);
}

void
queue_line(char *line, size_t length, void *context)
{
	struct queue *queue = context;
	const size_t gap = strlen(queue->separator);

	if (queue->error != NULL)
		return;
	/* A name may hold newlines, so a record ends with its last field and not with its line. */
	strbuf_separate(&queue->pending, "\n");
	strbuf_add_bytes(&queue->pending, line, length);
	for (char *at = line; (at = find_separator(at, queue->separator, gap)) != NULL; at += gap)
		queue->pending_fields++;
	if (queue->pending.length > RECORD_LIMIT)
		queue->error = text_format("a job's record is over %d MiB", LINE_LIMIT_MIB);
	if (queue->pending_fields >= field_count(queue)) {
		take_record(queue, queue->pending.text);
		strbuf_truncate(&queue->pending, 0);
		queue->pending_fields = 0;
	}
}

static void
add_filter(struct process *call, const char *option, const struct strings *values)
{
	if (values->count > 0)
		strings_add(&call->argv, text_format("--%s=%s", option, strings_join(values, ",")));
}

struct process *
queue_call(const struct slurm *slurm, const struct queue_query *query, struct queue *queue)
{
	struct process *call = slurm_call(slurm, "squeue", "--noheader", "--all", "--sort=i", NULL);
	struct strings format = { 0 };

	/* Any fixed separator could stand in another user's job name. */
	*queue = (struct queue){ .separator = text_format("|%08x|", arc4random()),
		.fields = query->fields,
		.on_job = query->on_job,
		.context = query->context };
	for (size_t i = 0; i < field_count(queue); i++)
		strings_add(&format, text_format("%s:0%s", fields[i].name, queue->separator));
	add_filter(call, "Format", &format);
	add_filter(call, "jobs", &query->numbers);
	add_filter(call, "user", &query->users);
	add_filter(call, "partition", &query->partitions);
	if (query->ended)
		strings_add(&call->argv, "--states=all");
	else if (query->on_nodes)
		strings_add(
		    &call->argv, "--states=RUNNING,SUSPENDED,STOPPED,CONFIGURING,COMPLETING");
	if (query->each_member)
		strings_add(&call->argv, "--array");
	strings_add(&call->environment, "SLURM_TIME_FORMAT=%s");
	strings_add(&call->environment, "SLURM_BITSTR_LEN=0");
	call->on_line = queue_line;
	call->context = queue;
	return call;
}

const char *
queue_finish(struct queue *queue, const struct process *call)
{
	const bool is_cut = queue->pending.length > 0;

	strbuf_release(&queue->pending);
	/* Asked for just one job, squeue takes its absence for a failure. */
	if (call->status > 0 && queue->records == 0 &&
	    strstr(call->errors, "Invalid job id specified") != NULL)
		return NULL;
	if (call->status != 0)
		return slurm_error(call);
	if (queue->error != NULL)
		return text_format("squeue: %s", queue->error);
	return is_cut ? "squeue: its answer ends in the middle of a job" : NULL;
}

const char *
queue_read(const struct slurm *slurm, const struct queue_query *query, struct queue *queue)
{
	struct process *call = queue_call(slurm, query, queue);

	slurm_run(slurm, call);
	return queue_finish(queue, call);
}
