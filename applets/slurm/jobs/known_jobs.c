#include <stddef.h>

#include "slurm/jobs/gpu_jobs.h"
#include "slurm/jobs/known_jobs.h"
#include "slurm/jobs/queue.h"

struct reader {
	struct queue queue; /* first, since it is the call's context */
	struct known_jobs jobs;
	struct map texts, traits; /* what many jobs have alike is kept once */
	struct strbuf key;
};

static const char *
keep_text(struct reader *reader, const char *text)
{
	char *kept = text != NULL ? map_get(&reader->texts, text) : NULL;

	if (text != NULL && kept == NULL) {
		kept = text_copy(text);
		map_put(&reader->texts, kept, kept);
	}
	return kept;
}

static enum job_stage
stage_of(enum job_phase phase)
{
	if (phase == PHASE_WAITING)
		return STAGE_WAITING;
	return phase == PHASE_ENDED ? STAGE_ENDED : STAGE_STARTED;
}

static const struct job_traits *
keep_traits(struct reader *reader, const struct queued_job *job)
{
	struct job_traits traits = { .stage = stage_of(job->phase) };
	const struct {
		const char *given, **kept;
	} texts[] = { { job->user, &traits.user }, { job->account, &traits.account },
		{ job->qos, &traits.qos }, { job->partition, &traits.partitions },
		{ job->licenses, &traits.licenses }, { job->state, &traits.state },
		{ job->reason, &traits.reason } };

	strbuf_truncate(&reader->key, 0);
	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		strbuf_add(&reader->key, texts[i].given != NULL ? texts[i].given : "");
		strbuf_add_char(&reader->key, '\n');
	}
	struct job_traits *kept = map_get(&reader->traits, reader->key.text);

	if (kept != NULL)
		return kept;
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		*texts[i].kept = keep_text(reader, texts[i].given);
	kept = memcpy(allocate(1, sizeof(traits)), &traits, sizeof(traits));
	map_put(&reader->traits, text_copy(reader->key.text), kept);
	return kept;
}

static const struct tres *
keep_tres(struct reader *reader, const struct queued_job *job)
{
	struct tres *kept = allocate(1, sizeof(*kept));

	kept->items = allocate(job->tres.count, sizeof(*kept->items));
	FOR_EACH (const struct tres_item, item, &job->tres)
		kept->items[kept->count++] =
		    (struct tres_item){ keep_text(reader, item->name), item->count };
	return kept;
}

static uint32_t
narrow(int64_t number)
{
	return number < 0 ? 0 : (uint32_t)least_of(number, UINT32_MAX);
}

static void
keep_job(const struct queued_job *job, void *context)
{
	struct reader *reader = context;
	const struct job_traits *traits = keep_traits(reader, job);
	const bool has_started = traits->stage == STAGE_STARTED;
	const char *nodes = has_started ? job->nodes : job->scheduled_nodes;
	struct known_job *kept = allocate(1, sizeof(*kept));

	*kept = (struct known_job){ .number = narrow(job->number),
		.array = job->indexes != NULL ? narrow(job->array) : 0,
		.priority = narrow(job->priority),
		.members = narrow(job->members),
		.traits = traits,
		.name = text_copy(job->name != NULL ? job->name : ""),
		.indexes = keep_text(reader, job->indexes),
		.dependency = job->dependency != NULL ? text_copy(job->dependency) : NULL,
		.nodes = nodes != NULL && traits->stage != STAGE_ENDED ? text_copy(nodes) : NULL,
		.tres = has_started ? keep_tres(reader, job) : NULL,
		.start = job->start,
		.end = queued_job_latest_end(job) };
	*PUSH(&reader->jobs.all) = kept;
}

struct process *
known_jobs_call(const struct slurm *slurm)
{
	struct reader *reader = allocate(1, sizeof(*reader));

	return queue_call(slurm,
	    &(struct queue_query){
		.ended = true, .fields = QUEUE_SCHEDULING, .on_job = keep_job, .context = reader },
	    &reader->queue);
}

const char *
known_jobs_finish(const struct process *call, const char *new_name, struct known_jobs *jobs)
{
	struct reader *reader = call->context;
	const char *error = queue_finish(&reader->queue, call);

	strbuf_release(&reader->key);
	*jobs = reader->jobs;
	known_jobs_index(jobs, new_name);
	return error;
}
