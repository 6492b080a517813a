#include <inttypes.h>

#include "pbs/jobs/members.h"
#include "pbs/jobs/queued.h"

/* The controller tests each name against every record of the array, so few long ones are best. */
#define LONGEST_SLURM_NAME 30000

/* Joins it to the last run where it can. */
static void
append(struct members *members, struct index_range range, struct pbs_record *record)
{
	struct member_run *last = members->count > 0 ? &members->items[members->count - 1] : NULL;

	range.last -= (range.last - range.first) % range.stride;
	if (range.first == range.last)
		range.stride = 1;
	if (last != NULL && last->record == record && last->range.stride == 1 &&
	    range.stride == 1 && last->range.last + 1 == range.first)
		last->range.last = range.last;
	else
		*PUSH(members) = (struct member_run){ range, record };
}

void
members_add(struct members *members, const char *indexes, struct pbs_record *record)
{
	for (struct index_range range; index_range_next(&indexes, &range);)
		append(members, range, record);
}

int64_t
member_run_count(const struct member_run *run)
{
	return (run->range.last - run->range.first) / run->range.stride + 1;
}

/* Of two records that claim an index, the one for fewer members knows better. */
static int
by_index(const void *one_item, const void *other_item)
{
	const struct member_run *one = one_item, *other = other_item;
	int64_t difference = one->range.first - other->range.first;

	if (difference == 0)
		difference = one->record->job->members - other->record->job->members;
	return (difference > 0) - (difference < 0);
}

static bool
has_overlap(const struct members *members)
{
	for (size_t i = 1; i < members->count; i++)
		if (members->items[i].range.first <= members->items[i - 1].range.last)
			return true;
	return false;
}

void
members_sort(struct members *members)
{
	struct members singles = { 0 };
	struct arena scratch = { 0 };

	SORT(members, by_index);
	if (!has_overlap(members))
		return;
	/* Runs with steps may interleave, and only single indexes can then be put in order. */
	struct arena *outer = arena_enter(&scratch);

	FOR_EACH (const struct member_run, run, members)
		for (int64_t at = run->range.first; at <= run->range.last; at += run->range.stride)
			*PUSH(&singles) = (struct member_run){ { at, at, 1 }, run->record };
	SORT(&singles, by_index);
	arena_enter(outer);
	*members = (struct members){ 0 };
	FOR_EACH (const struct member_run, single, &singles)
		if (single == singles.items || single->range.first != single[-1].range.first)
			append(members, single->range, single->record);
	arena_release(&scratch);
}

/* The first run that reaches the index. */
static size_t
run_from(const struct members *members, int64_t index)
{
	size_t low = 0, high = members->count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (members->items[middle].range.last < index)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void
add_common(struct members *found, const struct member_run *run, const struct index_range *wanted)
{
	const bool is_wider = run->range.stride > wanted->stride;
	const struct index_range *coarse = is_wider ? &run->range : wanted;
	const struct index_range *fine = is_wider ? wanted : &run->range;
	const int64_t skipped = most_of(0, fine->first - coarse->first);
	const struct index_range span = { coarse->first +
		    divide_up(skipped, coarse->stride) * coarse->stride,
		least_of(coarse->last, fine->last), coarse->stride };

	if (fine->stride == 1 && span.first <= span.last) {
		append(found, span, run->record);
		return;
	}
	for (int64_t at = span.first; at <= span.last; at += span.stride)
		if ((at - fine->first) % fine->stride == 0)
			append(found, (struct index_range){ at, at, 1 }, run->record);
}

struct members
members_among(const struct members *members, const char *indexes, int64_t offset)
{
	struct members found = { 0 };

	for (struct index_range wanted; index_range_next(&indexes, &wanted);) {
		wanted.first -= offset;
		wanted.last -= offset;
		for (size_t i = run_from(members, wanted.first);
		     i < members->count && members->items[i].range.first <= wanted.last; i++)
			add_common(&found, &members->items[i], &wanted);
	}
	members_sort(&found);
	return found;
}

static struct members
without_records(const struct members *members)
{
	struct members joined = { 0 };

	FOR_EACH (const struct member_run, run, members)
		append(&joined, run->range, NULL);
	return joined;
}

static void
add_range(struct strbuf *text, const struct index_range *range)
{
	strbuf_separate(text, ",");
	strbuf_format(text, "%" PRId64, range->first);
	if (range->last > range->first)
		strbuf_format(text, "-%" PRId64, range->last);
	if (range->stride > 1)
		strbuf_format(text, ":%" PRId64, range->stride);
}

const char *
members_format(const struct members *members, int64_t offset)
{
	const struct members joined = without_records(members);
	struct strbuf text = { 0 };

	FOR_EACH (const struct member_run, run, &joined)
		add_range(&text,
		    &(struct index_range){
			run->range.first + offset, run->range.last + offset, run->range.stride });
	return joined.count > 0 ? strbuf_finish(&text) : NULL;
}

static void
finish_name(struct strbuf *indexes, int64_t array, struct strings *names)
{
	const char *text = strbuf_finish(indexes);

	if (strpbrk(text, ",-") != NULL)
		strings_add(names, text_format("%" PRId64 "_[%s]", array, text));
	else if (*text != '\0')
		strings_add(names, text_format("%" PRId64 "_%s", array, text));
}

void
members_add_slurm_names(const struct members *members, int64_t array, struct strings *names)
{
	const struct members joined = without_records(members);
	struct strbuf indexes = { 0 };

	FOR_EACH (const struct member_run, run, &joined) {
		/* scancel takes no steps. */
		const int64_t length =
		    run->range.stride == 1 ? run->range.last - run->range.first : 0;

		for (int64_t at = run->range.first; at <= run->range.last;
		     at += length + run->range.stride) {
			add_range(&indexes, &(struct index_range){ at, at + length, 1 });
			if (indexes.length > LONGEST_SLURM_NAME)
				finish_name(&indexes, array, names);
		}
	}
	finish_name(&indexes, array, names);
}
