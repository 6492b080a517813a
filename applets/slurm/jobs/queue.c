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
	bool is_detail;
	size_t offset;
} fields[] = {
	{ "JobID", FIELD_NUMBER, false, AT(number) },
	{ "ArrayJobID", FIELD_NUMBER, false, AT(array) },
	{ "ArrayTaskID", FIELD_WORD, false, AT(indexes) },
	{ "HetJobID", FIELD_NUMBER, false, AT(het_leader) },
	{ "Name", FIELD_TEXT, false, AT(name) },
	{ "UserName", FIELD_WORD, false, AT(user) },
	{ "Account", FIELD_WORD, false, AT(account) },
	{ "QOS", FIELD_WORD, false, AT(qos) },
	{ "Cluster", FIELD_WORD, false, AT(cluster) },
	{ "Partition", FIELD_WORD, false, AT(partition) },
	{ "State", FIELD_WORD, false, AT(state) },
	{ "Reason", FIELD_WORD, false, AT(reason) },
	{ "NodeList", FIELD_WORD, false, AT(nodes) },
	{ "tres-alloc", FIELD_TRES, false, AT(tres) },
	{ "tres-per-job", FIELD_WORD, false, AT(tres_per_job) },
	{ "tres-per-node", FIELD_WORD, false, AT(tres_per_node) },
	{ "tres-per-task", FIELD_WORD, false, AT(tres_per_task) },
	{ "NumNodes", FIELD_NUMBER, false, AT(node_count) },
	{ "NumCPUs", FIELD_NUMBER, false, AT(cpus) },
	{ "NumTasks", FIELD_NUMBER, false, AT(tasks) },
	{ "NTPerNode", FIELD_NUMBER, false, AT(tasks_per_node) },
	{ "TimeLimit", FIELD_DURATION, false, AT(limit_seconds) },
	{ "TimeUsed", FIELD_DURATION, false, AT(elapsed_seconds) },
	{ "SubmitTime", FIELD_NUMBER, false, AT(submitted) },
	{ "EligibleTime", FIELD_NUMBER, false, AT(eligible) },
	{ "StartTime", FIELD_NUMBER, false, AT(start) },
	{ "EndTime", FIELD_NUMBER, false, AT(end) },
	{ "exit_code", FIELD_EXIT, false, AT(exit_code) },
	{ "GroupName", FIELD_WORD, true, AT(group) },
	{ "AllocNodes", FIELD_WORD, true, AT(submit_host) },
	{ "WorkDir", FIELD_WORD, true, AT(directory) },
	{ "STDOUT", FIELD_WORD, true, AT(output) },
	{ "STDERR", FIELD_WORD, true, AT(errors) },
	{ "Dependency", FIELD_WORD, true, AT(dependency) },
	{ "Feature", FIELD_WORD, true, AT(features) },
	{ "Comment", FIELD_WORD, true, AT(comment) },
	{ "RestartCnt", FIELD_NUMBER, true, AT(restarts) },
	{ "Requeue", FIELD_NUMBER, true, AT(requeue) },
};

static size_t
field_count(const struct queue *queue)
{
	size_t count = COUNT_OF(fields);

	while (!queue->details && fields[count - 1].is_detail)
		count--;
	return count;
}

enum job_phase
job_phase_of(const char *state)
{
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
		*(const char **)member =
		    is_missing && field->type == FIELD_WORD ? NULL : text_copy(text);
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

static void
read_record(struct queue *queue)
{
	struct queued_job job = { .restarts = UNSET, .requeue = UNSET };
	const size_t count = field_count(queue), gap = strlen(queue->separator);
	char *text = queue->pending.text;
	bool is_sound = true;

	for (size_t i = 0; i < count; i++) {
		char *end = strstr(text, queue->separator);

		*end = '\0';
		is_sound &= read_field(&job, &fields[i], text);
		text = end + gap;
	}
	if (!is_sound || *text != '\0' || job.number == UNSET || job.state == NULL ||
	    !count_members(&job)) {
		queue->error =
		    text_format("cannot understand its record of job '%.40s'", queue->pending.text);
		return;
	}
	job.phase = job_phase_of(job.state);
	if (text_equal(job.reason, "None"))
		job.reason = NULL;
	/* A job that is revoked here runs on another cluster of a federation. */
	if (!text_equal(job.state, "REVOKED"))
		*PUSH(queue) = job;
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
	for (const char *at = line; (at = strstr(at, queue->separator)) != NULL; at += gap)
		queue->pending_fields++;
	if (queue->pending.length > RECORD_LIMIT)
		queue->error = text_format("a job's record is over %d MiB", LINE_LIMIT_MIB);
	if (queue->pending_fields >= field_count(queue)) {
		read_record(queue);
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
		.details = query->details };
	for (size_t i = 0; i < field_count(queue); i++)
		strings_add(&format, text_format("%s:0%s", fields[i].name, queue->separator));
	add_filter(call, "Format", &format);
	add_filter(call, "jobs", &query->numbers);
	add_filter(call, "user", &query->users);
	add_filter(call, "partition", &query->partitions);
	if (query->ended)
		strings_add(&call->argv, "--states=all");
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
	if (call->status > 0 && queue->count == 0 &&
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

	processes_run(&call, 1, slurm->patience);
	return queue_finish(queue, call);
}
