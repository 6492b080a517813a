#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "core/values/job_id.h"
#include "pbs/jobs/queued.h"

/* PBS's exit statuses for a job that did not end by itself. */
enum {
	EXIT_BY_SIGNAL = 256,
	EXIT_NOT_RUN = -1,
	EXIT_TORQUE_MEMORY = -10,
	EXIT_TORQUE_WALLTIME = -11,
	EXIT_PRO_MEMORY = -27,
	EXIT_PRO_WALLTIME = -29,
};

char
pbs_hold_type(const struct queued_job *job)
{
	const char *reason = job->reason != NULL ? job->reason : "";

	if (job->phase != PHASE_WAITING)
		return 'n';
	if (strstr(reason, "JobHeldAdmin") != NULL)
		return 'o';
	if (strcasestr(reason, "held") != NULL ||
	    text_list_has("REQUEUE_HOLD,RESV_DEL_HOLD,SPECIAL_EXIT", job->state))
		return 'u';
	return text_after(reason, "Dependency") != NULL ? 's' : 'n';
}

char
pbs_state_letter(const struct queued_job *job, enum pbs_dialect dialect)
{
	switch (job->phase) {
	case PHASE_WAITING:
		if (pbs_hold_type(job) != 'n')
			return 'H';
		return text_equal(job->reason, "BeginTime") ? 'W' : 'Q';
	case PHASE_RUNNING:
		return 'R';
	case PHASE_SUSPENDED:
		return 'S';
	case PHASE_ENDING:
		return 'E';
	case PHASE_ENDED:
		break;
	}
	return dialect == PBS_TORQUE ? 'C' : 'F';
}

int64_t
pbs_exit_status(const struct queued_job *job, enum pbs_dialect dialect)
{
	if (job->phase != PHASE_ENDED)
		return PBS_NO_EXIT_STATUS;
	if (text_equal(job->state, "TIMEOUT"))
		return dialect == PBS_TORQUE ? EXIT_TORQUE_WALLTIME : EXIT_PRO_WALLTIME;
	if (text_equal(job->state, "OUT_OF_MEMORY"))
		return dialect == PBS_TORQUE ? EXIT_TORQUE_MEMORY : EXIT_PRO_MEMORY;
	/* The controller and the accounting record different signals for one cancellation. */
	if (text_equal(job->state, "CANCELLED"))
		return EXIT_BY_SIGNAL + SIGTERM;
	if (job->exit_signal > 0)
		return EXIT_BY_SIGNAL + job->exit_signal;
	if (job->exit_code > 0)
		return job->exit_code;
	return text_equal(job->state, "COMPLETED") ? 0 : EXIT_NOT_RUN;
}

bool
pbs_queued_has_ended(const struct pbs_queued *queued)
{
	for (size_t i = 0; i < queued->records.count; i++)
		if (queued->records.items[i]->job->phase != PHASE_ENDED)
			return false;
	return true;
}

bool
pbs_queued_is_archived(const struct pbs_queued *queued)
{
	for (size_t i = 0; i < queued->records.count; i++)
		if (!queued->records.items[i]->is_archived)
			return false;
	return true;
}

struct ranges {
	VECTOR(struct index_range);
};

static bool
ranges_have(const struct ranges *ranges, int64_t index)
{
	FOR_EACH (const struct index_range, range, ranges)
		if (index >= range->first && index <= range->last &&
		    (index - range->first) % range->stride == 0)
			return true;
	return false;
}

/* Cuts the range to the span of the wanted ones, to find one member of a million at once. */
static void
clip(struct index_range *range, const struct ranges *wanted)
{
	int64_t first = INT64_MAX, last = 0;

	FOR_EACH (const struct index_range, other, wanted) {
		first = least_of(first, other->first);
		last = most_of(last, other->last);
	}
	range->last = least_of(range->last, last);
	if (first > range->first && first <= last)
		range->first += divide_up(first - range->first, range->stride) * range->stride;
}

static void
add_to_runs(struct ranges *runs, int64_t index)
{
	if (runs->count > 0 && runs->items[runs->count - 1].last == index - 1)
		runs->items[runs->count - 1].last = index;
	else
		*PUSH(runs) = (struct index_range){ index, index, 1 };
}

/* Writes them without steps, which scancel does not take. */
static const char *
common_indexes(const char *indexes, const struct ranges *wanted, int64_t *count)
{

	struct ranges runs = { 0 };
	struct strbuf text = { 0 };

	*count = 0;
	for (struct index_range range; index_range_next(&indexes, &range);) {
		clip(&range, wanted);
		for (int64_t index = range.first; index <= range.last; index += range.stride)
			if (ranges_have(wanted, index))
				add_to_runs(&runs, index);
	}
	FOR_EACH (const struct index_range, run, &runs) {
		*count += run->last - run->first + 1;
		strbuf_separate(&text, ",");
		strbuf_format(&text, "%" PRId64, run->first);
		if (run->last > run->first)
			strbuf_format(&text, "-%" PRId64, run->last);
	}
	return *count > 0 ? strbuf_finish(&text) : NULL;
}

bool
pbs_queued_narrow(const struct pbs_queued *whole, const char *indexes, struct pbs_queued *part)
{
	struct pbs_queued found = { .number = whole->number, .is_array = true, .is_part = true };
	struct ranges wanted = { 0 };

	for (struct index_range range; index_range_next(&indexes, &range);)
		*PUSH(&wanted) = range;
	for (size_t i = 0; whole->is_array && i < whole->records.count; i++) {
		const struct pbs_record *record = whole->records.items[i];
		int64_t count;
		const char *common = common_indexes(record->job->indexes, &wanted, &count);

		if (common == NULL)
			continue;
		struct pbs_record *copy = allocate(1, sizeof(*copy));

		*copy = *record;
		copy->job = allocate(1, sizeof(*copy->job));
		*copy->job = *record->job;
		copy->job->indexes = common;
		copy->job->members = count;
		*PUSH(&found.records) = copy;
	}
	*part = found;
	return found.records.count > 0;
}

static struct pbs_view
view_of_record(const struct pbs_record *record, struct pbs_job_id id, enum pbs_dialect dialect)
{
	return (struct pbs_view){ .id = id,
		.state = pbs_state_letter(record->job, dialect),
		.exit_status = pbs_exit_status(record->job, dialect),
		.record = record };
}

static struct pbs_view
view_of_array(const struct pbs_queued *array, enum pbs_dialect dialect)
{
	static const char by_activity[] = "RSEQWHCF";
	const struct pbs_job_id id = { array->number, true, UNSET };
	struct pbs_view view = view_of_record(array->records.items[0], id, dialect);
	bool has_begun = false, has_failed = false;

	for (size_t i = 0; i < array->records.count; i++) {
		const struct pbs_view member = view_of_record(array->records.items[i], id, dialect);

		has_begun |= member.record->job->nodes != NULL;
		has_failed |= member.exit_status != 0;
		if (strchr(by_activity, member.state) < strchr(by_activity, view.state))
			view = member;
	}
	view.array = array;
	if (view.exit_status != PBS_NO_EXIT_STATUS)
		view.exit_status = has_failed;
	else if (dialect != PBS_TORQUE && has_begun && view.state != 'H')
		view.state = 'B';
	else if (view.state == 'E')
		view.state = 'R'; /* callers take E for the end, and other members may wait */
	return view;
}

static void
hand_on(const struct pbs_view *view, pbs_view_handler *handler, void *context)
{
	struct arena scratch = { 0 };
	struct arena *outer = arena_enter(&scratch);

	handler(view, context);
	arena_enter(outer);
	arena_release(&scratch);
}

static void
hand_on_members(struct pbs_view view, pbs_view_handler *handler, void *context)
{
	const char *indexes = view.record->job->indexes;

	if (view.state == 'F')
		view.state = 'X';
	for (struct index_range range; index_range_next(&indexes, &range);)
		for (view.id.index = range.first; view.id.index <= range.last;
		     view.id.index += range.stride)
			hand_on(&view, handler, context);
}

void
pbs_queued_walk(const struct pbs_queued *queued, enum pbs_dialect dialect, bool members,
    pbs_view_handler *handler, void *context)
{
	const struct pbs_job_id id = { queued->number, queued->is_array, UNSET };
	struct pbs_view view;

	if (!queued->is_array) {
		view = view_of_record(queued->records.items[0], id, dialect);
		hand_on(&view, handler, context);
		return;
	}
	/* Above an array's members, only Pro has a line for the array itself. */
	if (!queued->is_part && (!members || dialect != PBS_TORQUE)) {
		view = view_of_array(queued, dialect);
		hand_on(&view, handler, context);
	}
	for (size_t i = 0; (members || queued->is_part) && i < queued->records.count; i++)
		hand_on_members(
		    view_of_record(queued->records.items[i], id, dialect), handler, context);
}
