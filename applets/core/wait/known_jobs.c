#include <inttypes.h>
#include <stdlib.h>

#include "core/values/job_id.h"
#include "core/wait/known_jobs.h"
#include "util/number.h"

#define JOB_AT(pointer) (*(const struct known_job *const *)(pointer))
#define ORDER(one, other) (((one) > (other)) - ((one) < (other)))

static int
by_number(const void *one, const void *other)
{
	return ORDER(JOB_AT(one)->number, JOB_AT(other)->number);
}

static int
by_end(const void *one, const void *other)
{
	return ORDER(JOB_AT(one)->end, JOB_AT(other)->end);
}

/* Of equal priority, the older job goes first. An array is as old as its first member. */
static int
turn_order(const struct known_job *job, const struct known_job *other)
{
	const int64_t number = job->array != 0 ? job->array : job->number;
	const int64_t other_number = other->array != 0 ? other->array : other->number;

	if (job->priority != other->priority)
		return ORDER(other->priority, job->priority);
	return ORDER(number, other_number);
}

static int
by_turn(const void *one, const void *other)
{
	return turn_order(JOB_AT(one), JOB_AT(other));
}

static struct job_list *
list_for(struct map *lists, const char *key)
{
	struct job_list *list = map_get(lists, key);

	if (list == NULL) {
		list = allocate(1, sizeof(*list));
		map_put(lists, text_copy(key), list);
	}
	return list;
}

static bool
is_in_line(const struct known_job *job)
{
	const char *reason = job->traits->reason;

	return job->traits->stage == STAGE_WAITING && job->priority > 0 && reason != NULL &&
	    (text_list_has("Priority,Resources", reason) || job->nodes != NULL);
}

static void
join_lines(struct known_jobs *jobs, const struct known_job *job)
{
	const char *partitions = job->traits->partitions;

	if (partitions != NULL && strchr(partitions, ',') == NULL) {
		struct job_list *line = list_for(&jobs->lines, partitions);

		*PUSH(line) = job;
		return;
	}
	const struct strings names = text_split(partitions, ",");

	for (size_t i = 0; i < names.count; i++) {
		struct job_list *line = list_for(&jobs->lines, names.items[i]);

		*PUSH(line) = job;
	}
}

static void
find_namesakes(struct known_jobs *jobs, const char *new_name)
{
	if (new_name != NULL)
		list_for(&jobs->names, new_name);
	for (size_t i = 0; i < jobs->all.count; i++) {
		const struct known_job *job = jobs->all.items[i];

		if (job->dependency != NULL && strstr(job->dependency, "singleton") != NULL)
			list_for(&jobs->names, job->name);
	}
	for (size_t i = 0; jobs->names.count > 0 && i < jobs->all.count; i++) {
		const struct known_job *job = jobs->all.items[i];
		struct job_list *namesakes = map_get(&jobs->names, job->name);

		if (namesakes != NULL && job->traits->stage != STAGE_ENDED)
			*PUSH(namesakes) = job;
	}
}

void
known_jobs_index(struct known_jobs *jobs, const char *new_name)
{
	struct job_list in_line = { 0 };

	SORT(&jobs->all, by_number);
	for (size_t i = 0; i < jobs->all.count; i++) {
		const struct known_job *job = jobs->all.items[i];

		if (job->array != 0) {
			struct job_list *members =
			    list_for(&jobs->arrays, text_format("%" PRIu32, job->array));

			*PUSH(members) = job;
		}
		if (job->traits->stage == STAGE_STARTED)
			*PUSH(&jobs->running) = job;
		else if (is_in_line(job))
			*PUSH(&in_line) = job;
	}
	find_namesakes(jobs, new_name);
	SORT(&jobs->running, by_end);
	SORT(&in_line, by_turn);
	for (size_t i = 0; i < in_line.count; i++)
		join_lines(jobs, in_line.items[i]);
}

const struct known_job *
known_jobs_find(const struct known_jobs *jobs, int64_t number)
{
	const struct known_job wanted = { .number = (uint32_t)number }, *key = &wanted;
	const void *found = jobs->all.count > 0 && number == wanted.number
	    ? bsearch(&key, jobs->all.items, jobs->all.count, sizeof(key), by_number)
	    : NULL;

	return found != NULL ? JOB_AT(found) : NULL;
}

struct job_list
known_jobs_named(const struct known_jobs *jobs, int64_t number, int64_t task)
{
	const struct job_list *members = map_get(&jobs->arrays, text_format("%" PRId64, number));
	const struct job_id wanted = { number, task, UNSET, NULL };
	struct job_list named = { 0 };

	if (members != NULL && task == UNSET)
		return *members;
	if (members == NULL && known_jobs_find(jobs, number) != NULL)
		*PUSH(&named) = known_jobs_find(jobs, number);
	for (size_t i = 0; members != NULL && i < members->count && named.count == 0; i++)
		if (job_id_covers(&wanted,
			&(struct job_id){ number, UNSET, UNSET, members->items[i]->indexes }))
			*PUSH(&named) = members->items[i];
	return named;
}

const struct known_job *
known_jobs_first_named(const struct known_jobs *jobs, const struct known_job *job)
{
	const struct job_list *namesakes =
	    job->name != NULL ? map_get(&jobs->names, job->name) : NULL;

	for (size_t i = 0; namesakes != NULL && i < namesakes->count; i++)
		if (text_equal(namesakes->items[i]->traits->user, job->traits->user))
			return namesakes->items[i];
	return NULL;
}

const struct job_list *
known_jobs_line(const struct known_jobs *jobs, const char *partition)
{
	static const struct job_list none;
	const struct job_list *line = map_get(&jobs->lines, partition);

	return line != NULL ? line : &none;
}

bool
job_is_ahead(const struct known_job *job, const struct known_job *other)
{
	return other == NULL || turn_order(job, other) < 0;
}

size_t
job_list_count_ahead(const struct job_list *line, const struct known_job *job)
{
	size_t ahead = 0;

	for (size_t end = line->count; ahead < end;) {
		const size_t middle = ahead + (end - ahead) / 2;

		if (job_is_ahead(line->items[middle], job))
			ahead = middle + 1;
		else
			end = middle;
	}
	return ahead;
}

const char *
known_job_id(const struct known_job *job)
{
	if (job->array == 0 || job->indexes == NULL)
		return text_format("%" PRIu32, job->number);
	return text_format(
	    job->members > 1 ? "%" PRIu32 "_[%s]" : "%" PRIu32 "_%s", job->array, job->indexes);
}
