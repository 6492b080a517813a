#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "pbs/jobs/lookup.h"

#define FIRST_RESERVED_NUMBER 0xfffffff0

const char *
pbs_key_of(int64_t number)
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
			target->indexes = pbs_key_of(target->id.index);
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
		const char *key = pbs_key_of(target->id.number);

		/* Slurm's commands refuse a number that no job can have, and the rest with it. */
		if (map_get(&seen, key) == NULL && target->id.number > 0 &&
		    target->id.number < FIRST_RESERVED_NUMBER)
			strings_add(&numbers, key);
		map_put(&seen, key, target);
	}
	return numbers;
}

int64_t
pbs_number_of(const struct queued_job *job)
{
	if (job->array != UNSET)
		return job->array;
	return job->het_leader != UNSET ? job->het_leader : job->number;
}

const struct pbs_queued *
pbs_lookup_get(const struct pbs_lookup *lookup, int64_t number)
{
	return map_get(&lookup->jobs_by_number, pbs_key_of(number));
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

static struct pbs_queued *
queued_for(struct pbs_lookup *lookup, int64_t number, bool is_array)
{
	const char *key = pbs_key_of(number);
	struct pbs_queued *queued = map_get(&lookup->jobs_by_number, key);

	if (queued == NULL) {
		queued = allocate(1, sizeof(*queued));
		*queued = (struct pbs_queued){ .number = number, .is_array = is_array };
		map_put(&lookup->jobs_by_number, key, queued);
		*PUSH(&lookup->jobs) = queued;
	}
	return queued;
}

static void
add_record(struct pbs_lookup *lookup, struct pbs_record *record)
{
	const struct queued_job *job = record->job;
	struct pbs_queued *queued = queued_for(lookup, pbs_number_of(job), job->array != UNSET);

	/* The accounting may have an older job of the same number, which is not a part of this. */
	if (queued->records.count == 0 || (queued->is_array && job->array != UNSET)) {
		*PUSH(&queued->records) = record;
		if (queued->is_array)
			members_add(&queued->members, job->indexes, record);
	} else if (!queued->is_array && job->het_leader != UNSET) {
		add_component(queued->records.items[0]->job, job);
	}
	map_put(&lookup->records_by_number, pbs_key_of(job->number), record);
}

struct pbs_record *
pbs_record_of(const struct queued_job *job)
{
	struct pbs_record *record = allocate(1, sizeof(*record));

	*record = (struct pbs_record){ allocate(1, sizeof(*job)), .cpu_s = NAN, .mem_mb = NAN };
	*record->job = queued_job_copy(job);
	return record;
}

void
pbs_lookup_add_job(struct pbs_lookup *lookup, const struct queued_job *job)
{
	struct pbs_queued *last =
	    lookup->jobs.count > 0 ? lookup->jobs.items[lookup->jobs.count - 1] : NULL;
	struct pbs_record *before = last != NULL && last->number == job->array && last->is_array
	    ? last->records.items[last->records.count - 1]
	    : NULL;

	/* Asked for each member, squeue repeats the one record that most of them share. */
	if (before != NULL && before->job->number == job->number) {
		before->job->members += job->members;
		members_add(&last->members, job->indexes, before);
	} else {
		add_record(lookup, pbs_record_of(job));
	}
}

void
pbs_lookup_add_queued(struct pbs_lookup *lookup, const struct pbs_queued *other)
{
	*queued_for(lookup, other->number, other->is_array) = *other;
	for (size_t i = 0; i < other->records.count; i++)
		map_put(&lookup->records_by_number,
		    pbs_key_of(other->records.items[i]->job->number), other->records.items[i]);
}

void
pbs_lookup_add_past(struct pbs_lookup *lookup, struct pbs_record *past)
{
	struct pbs_record *record =
	    map_get(&lookup->records_by_number, pbs_key_of(past->job->number));

	if (record == NULL) {
		add_record(lookup, past);
		return;
	}
	struct queued_job *job = record->job;

	if (job->phase == PHASE_ENDED) {
		record->cpu_s = past->cpu_s;
		record->mem_mb = past->mem_mb;
	} else if (job->phase == PHASE_ENDING && job->submitted == past->job->submitted) {
		/* While a job leaves its nodes, only the accounting tells how it has ended. */
		job->state = past->job->state;
		job->exit_code = past->job->exit_code;
		job->exit_signal = past->job->exit_signal;
	}
}

static int
by_number(const void *one_item, const void *other_item)
{
	const int64_t one = (*(struct pbs_queued *const *)one_item)->number;
	const int64_t other = (*(struct pbs_queued *const *)other_item)->number;

	return (one > other) - (one < other);
}

void
pbs_lookup_settle(struct pbs_lookup *lookup)
{
	SORT(&lookup->jobs, by_number);
	for (size_t i = 0; i < lookup->jobs.count; i++)
		pbs_queued_settle(lookup->jobs.items[i]);
}

/* It refuses the high numbers that a federation can give. */
static bool
squeue_takes(const struct strings *numbers)
{
	int64_t number;

	for (size_t i = 0; i < numbers->count; i++)
		if (!number_parse(numbers->items[i], INT32_MAX, &number))
			return false;
	return numbers->count > 0 && numbers->count <= PBS_MOST_NUMBERS_A_CALL;
}

struct reading {
	struct pbs_lookup *lookup;
	struct map *wanted; /* NULL if squeue has chosen them */
	bool is_mixed;
};

static bool
is_wanted(const struct map *wanted, int64_t number)
{
	char key[24];

	snprintf(key, sizeof(key), "%" PRId64, number);
	return map_get(wanted, key) != NULL;
}

static void
take_job(const struct queued_job *job, void *context)
{
	struct reading *reading = context;

	if (reading->wanted != NULL && !is_wanted(reading->wanted, job->number) &&
	    !is_wanted(reading->wanted, pbs_number_of(job)))
		return;
	reading->is_mixed |= pbs_mixes_holds(job);
	pbs_lookup_add_job(reading->lookup, job);
}

const char *
pbs_lookup_read_queue(
    const struct slurm *slurm, struct queue_query query, struct pbs_lookup *lookup)
{
	struct reading reading = { .lookup = lookup };
	struct map wanted = { 0 };
	struct queue queue;

	if (!squeue_takes(&query.numbers)) {
		for (size_t i = 0; i < query.numbers.count; i++)
			map_put(&wanted, query.numbers.items[i], lookup);
		reading.wanted = &wanted;
		query.numbers = (struct strings){ 0 };
	}
	query.on_job = take_job;
	query.context = &reading;
	const char *error = queue_read(slurm, &query, &queue);

	/* Only a line for each member tells which of them are held. */
	if (error == NULL && reading.is_mixed) {
		*lookup = (struct pbs_lookup){ 0 };
		query.each_member = true;
		error = queue_read(slurm, &query, &queue);
	}
	pbs_lookup_settle(lookup);
	return error;
}

bool
pbs_lookup_find(
    const struct pbs_lookup *lookup, const struct pbs_target *target, struct pbs_queued *found)
{
	const struct pbs_queued *queued = pbs_lookup_get(lookup, target->id.number);
	const struct pbs_record *member =
	    map_get(&lookup->records_by_number, pbs_key_of(target->id.number));

	/* Each member of an array has a number of its own, which its job may have printed. */
	if (queued == NULL && member != NULL && member->job->array != UNSET &&
	    !target->id.is_array) {
		const struct pbs_queued *array = pbs_lookup_get(lookup, member->job->array);

		return pbs_queued_narrow(array,
		    pbs_key_of(strtoll(member->job->indexes, NULL, 10) + array->offset), found);
	}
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
	return map_get(&lookup->unsettled, pbs_key_of(target->id.number)) != NULL &&
	    pbs_lookup_get(lookup, target->id.number) == NULL;
}

const char *
pbs_lookup_server(const struct pbs_lookup *lookup)
{
	return lookup->jobs.count > 0 ? lookup->jobs.items[0]->records.items[0]->job->cluster
				      : NULL;
}
