#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/usage/array_summary.h"
#include "util/number.h"

static const char *
lasting_state(struct array_rows *rows, const char *state)
{
	if (state == NULL)
		return NULL;
	for (size_t i = 0; i < rows->states.count; i++)
		if (text_equal(rows->states.items[i], state))
			return rows->states.items[i];
	return *PUSH(&rows->states) = text_copy(state);
}

void
array_add(struct array_rows *rows, const struct job_id *id, const struct run *run,
    const struct efficiency *efficiency)
{
	const bool timed = run_has_started(run) && run->elapsed_s != UNSET;
	struct array_row row = { .tasks = { id->task, id->task, 1 },

		.state = lasting_state(rows, run->state),
		.failed = run_has_failed(run),
		.measures = { [MEASURE_ELAPSED] = timed ? (float)run->elapsed_s : NAN,
		    [MEASURE_MEMORY] = (float)efficiency->usage.mem_mb,
		    [MEASURE_CPU] = (float)efficiency->of[RESOURCE_CPU],
		    [MEASURE_GPU] = (float)efficiency->of[RESOURCE_GPU] } };

	if (id->indices == NULL)
		*PUSH(rows) = row;
	for (const char *at = id->indices; at != NULL && index_range_next(&at, &row.tasks);)
		*PUSH(rows) = row;
}

static int
compare_rows(const void *left, const void *right)
{
	const struct array_row *one = left, *other = right;

	return (one->tasks.first > other->tasks.first) - (one->tasks.first < other->tasks.first);
}

static void
keep_last_runs(struct array_rows *rows)
{
	size_t kept = 0;

	SORT(rows, compare_rows);
	for (size_t i = 0; i < rows->count; i++)
		if (i + 1 == rows->count ||
		    rows->items[i + 1].tasks.first != rows->items[i].tasks.first ||
		    rows->items[i].tasks.last != rows->items[i].tasks.first)
			rows->items[kept++] = rows->items[i];
	rows->count = kept;
}

static void
count_tasks(struct array_summary *summary, const struct array_row *row)
{
	const int64_t tasks = (row->tasks.last - row->tasks.first) / row->tasks.stride + 1;
	size_t at = 0;

	while (at < summary->states.count && summary->states.items[at].state != row->state)
		at++;
	if (at == summary->states.count)
		PUSH(&summary->states)->state = row->state;
	summary->states.items[at].tasks = saturating_add(summary->states.items[at].tasks, tasks);
	summary->tasks = saturating_add(summary->tasks, tasks);
}

static void
add_range(struct strbuf *list, const struct index_range *range)
{
	strbuf_separate(list, ",");
	strbuf_format(list, "%" PRId64, range->first);
	if (range->last > range->first)
		strbuf_format(list, "-%" PRId64, range->last);
	if (range->stride > 1)
		strbuf_format(list, ":%" PRId64, range->stride);
}

static const char *
failed_indices(const struct array_rows *rows)
{
	struct index_range open = { .first = UNSET };
	struct strbuf list = { 0 };

	FOR_EACH (const struct array_row, row, rows) {
		if (!row->failed)
			continue;
		if (open.first != UNSET && open.stride == 1 && row->tasks.stride == 1 &&
		    row->tasks.first <= open.last + 1) {
			open.last = most_of(open.last, row->tasks.last);
			continue;
		}
		if (open.first != UNSET)
			add_range(&list, &open);
		open = row->tasks;
	}
	if (open.first == UNSET)
		return NULL;
	add_range(&list, &open);
	return strbuf_finish(&list);
}

static int
compare_values(const void *left, const void *right)
{
	const float one = *(const float *)left, other = *(const float *)right;

	return (one > other) - (one < other);
}

static struct spread
spread_of(const struct array_rows *rows, enum measure measure, float *values)
{
	size_t count = 0;

	FOR_EACH (const struct array_row, row, rows)
		if (isfinite(row->measures[measure]))
			values[count++] = row->measures[measure];
	if (count == 0)
		return (struct spread){ 0 };
	vector_sort(values, count, sizeof(*values), compare_values);
	struct spread spread = { .count = count,
		.min = values[0],
		.median = ((double)values[(count - 1) / 2] + values[count / 2]) / 2,
		.p95 = values[(95 * count + 99) / 100 - 1],
		.max = values[count - 1] };

	for (size_t i = 0; i < count; i++) {
		const double place = spread.max > spread.min
		    ? (values[i] - spread.min) / (spread.max - spread.min)
		    : 0;

		spread.bins[(size_t)fmin(HISTOGRAM_BINS - 1, place * HISTOGRAM_BINS)]++;
	}
	return spread;
}

struct array_summary
array_summarize(struct array_rows *rows)
{
	struct array_summary summary = { 0 };

	keep_last_runs(rows);
	float *values = allocate(rows->count, sizeof(*values));

	FOR_EACH (const struct array_row, row, rows)
		count_tasks(&summary, row);
	summary.failed = failed_indices(rows);
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
		summary.spreads[measure] = spread_of(rows, measure, values);
	return summary;
}
