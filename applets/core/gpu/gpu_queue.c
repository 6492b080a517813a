#include <stdlib.h>
#include <string.h>

#include "core/gpu/gpu_queue.h"
#include "util/number.h"

struct survey {
	const struct gpu_census *census;
	struct map types_by_partition, holders;
	struct gpu_queue backlog;
};

static struct type_queue *
queue_for(const struct survey *survey, const char *type)
{
	return map_get(&survey->backlog.types, gpu_find_type(survey->census, type)->name);
}

static struct gpu_holder *
holder_of(struct survey *survey, const char *user, const char *type)
{
	const char *name = type != NULL ? gpu_find_type(survey->census, type)->name : NULL;
	const char *key = text_format("%s %s", user != NULL ? user : "", name != NULL ? name : "");
	struct gpu_holder *holder = map_get(&survey->holders, key);

	if (holder == NULL) {
		holder = allocate(1, sizeof(*holder));
		*holder = (struct gpu_holder){ .user = user, .type = name };
		*PUSH(&survey->backlog.holders) = holder;
		map_put(&survey->holders, key, holder);
	}
	return holder;
}

static void
list_type_in_partitions(struct survey *survey, const char *type, const struct gpu_routes *routes)
{
	for (size_t i = 0; i < routes->count; i++) {
		const char *partition = routes->items[i]->partition->name;
		struct strings *types = map_get(&survey->types_by_partition, partition);

		if (types == NULL) {
			types = allocate(1, sizeof(*types));
			map_put(&survey->types_by_partition, partition, types);
		}
		strings_add_unique(types, type);
	}
}

static void
add_types(struct strings *types, const struct strings *more)
{
	for (size_t i = 0; more != NULL && i < more->count; i++)
		strings_add_unique(types, more->items[i]);
}

/* Those of the types that the request can be met with. */
static struct strings
types_for(const struct gres *request, const struct strings *types)
{
	struct strings named = { 0 };

	if (request->type == NULL)
		return *types;
	if (strings_have(types, request->type))
		strings_add(&named, request->type);
	return named;
}

static void
add_waiting_job(struct survey *survey, const struct gpu_job *job)
{
	struct strings offered = { 0 };

	for (size_t i = 0; i < job->partitions.count; i++)
		add_types(&offered, map_get(&survey->types_by_partition, job->partitions.items[i]));
	FOR_EACH (const struct gres, request, &job->gpus) {
		const struct strings types = types_for(request, &offered);
		const int64_t count = saturating_multiply(request->count, job->copies);

		if (types.count == 0)
			continue;
		struct gpu_holder *holder =
		    holder_of(survey, job->user, types.count == 1 ? types.items[0] : NULL);

		holder->waiting = saturating_add(holder->waiting, count);
		for (size_t i = 0; i < types.count; i++) {
			struct type_queue *backlog = queue_for(survey, types.items[i]);
			int64_t *sum = types.count == 1 ? &backlog->waiting : &backlog->waiting_any;

			*sum = saturating_add(*sum, count);
		}
	}
}

static void
expect_free(const struct survey *survey, const struct strings *types, int64_t when)
{
	for (size_t i = 0; i < types->count; i++) {
		struct type_queue *backlog = queue_for(survey, types->items[i]);

		backlog->next_free = least_of(backlog->next_free, when);
	}
}

static void
add_running_job(struct survey *survey, const struct gpu_job *job)
{
	struct strings in_use = { 0 }, usable = { 0 };
	int64_t counted_hosts = 0;

	for (size_t i = 0; i < job->hosts.count; i++) {
		const struct gpu_room *room = map_get(&survey->census->rooms, job->hosts.items[i]);

		if (room == NULL)
			continue;
		counted_hosts++;
		add_types(&in_use, &room->used_types);
		add_types(&usable, room->closed == NULL ? &room->used_types : NULL);
		expect_free(survey, &room->stranded_types, job->end);
	}
	FOR_EACH (const struct gres, held, &job->gpus) {
		const struct strings types = types_for(held, &in_use),
				     freed = types_for(held, &usable);

		if (types.count == 0)
			continue;
		struct gpu_holder *holder =
		    holder_of(survey, job->user, types.count == 1 ? types.items[0] : NULL);

		holder->used = saturating_add(holder->used,
		    divide_up(saturating_multiply(held->count, counted_hosts),
			(int64_t)job->hosts.count));
		holder->jobs++;
		if (types.count == 1)
			expect_free(survey, &freed, job->end);
	}
}

/* The nodes show all that is in use, but a job may be hidden, or not list its GPUs. */
static void
add_unseen(struct survey *survey)
{
	const struct gpu_census *census = survey->census;
	int64_t *seen = allocate(census->count, sizeof(*seen)), untyped = 0, unseen = 0;

	for (size_t i = 0; i < survey->backlog.holders.count; i++) {
		const struct gpu_holder *holder = survey->backlog.holders.items[i];

		if (holder->type == NULL)
			untyped = saturating_add(untyped, holder->used);
		for (size_t j = 0; j < census->count; j++)
			if (holder->type == census->items[j]->name)
				seen[j] = saturating_add(seen[j], holder->used);
	}
	for (size_t i = 0; i < census->count; i++) {
		const int64_t missing = most_of(0, census->items[i]->counts.used - seen[i]);

		if (untyped == 0 && missing > 0)
			holder_of(survey, NULL, census->items[i]->name)->used = missing;
		unseen += missing;
	}
	if (untyped > 0 && unseen > untyped)
		holder_of(survey, NULL, NULL)->used = unseen - untyped;
}

static int
compare_names(const char *one, const char *other)
{
	return one == NULL || other == NULL ? (one == NULL) - (other == NULL) : strcmp(one, other);
}

static int
compare_holders(const void *left, const void *right)
{
	const struct gpu_holder *one = *(struct gpu_holder *const *)left;
	const struct gpu_holder *other = *(struct gpu_holder *const *)right;
	const int by_user = compare_names(one->user, other->user);

	if (one->used != other->used)
		return one->used < other->used ? 1 : -1;
	return by_user != 0 ? by_user : compare_names(one->type, other->type);
}

struct gpu_queue
gpu_queue(const struct gpu_census *census, const struct gpu_jobs *jobs)
{
	struct survey survey = { .census = census };

	for (size_t i = 0; i < census->count; i++) {
		const struct gpu_type *type = census->items[i];
		struct type_queue *backlog = allocate(1, sizeof(*backlog));

		backlog->next_free = UNLIMITED;
		map_put(&survey.backlog.types, type->name, backlog);
		FOR_EACH (const struct gpu_stock, stock, &type->stocks)
			list_type_in_partitions(&survey, type->name, &stock->room->covered);
	}
	FOR_EACH (const struct gpu_job, job, jobs)
		(job->waiting ? add_waiting_job : add_running_job)(&survey, job);
	add_unseen(&survey);
	SORT(&survey.backlog.holders, compare_holders);
	return survey.backlog;
}
