#include <inttypes.h>
#include <stdio.h>

#include "seff_lite/arrays.h"
#include "seff_lite/format.h"
#include "util/escape.h"
#include "util/table.h"

#define LEVELS 8

void
arrays_add(struct arrays *arrays, const struct run *run, const struct efficiency *efficiency)
{
	struct job_id id;
	char key[24];

	if (!job_id_parse(run->id, &id) || !job_id_is_array(&id))
		return;
	snprintf(key, sizeof(key), "%" PRId64, id.job);
	struct named_array *array = map_get(&arrays->by_job, key);

	if (array == NULL) {
		array = *PUSH(arrays) = allocate(1, sizeof(*array));
		array->job = id.job;
		array->name = run->name != NULL ? escape_terminal(run->name) : NULL;
		map_put(&arrays->by_job, text_copy(key), array);
	}
	array_add(&array->rows, &id, run, efficiency);
}

/* A bin that holds anything shows, so that one stray task is seen. */
static const char *
histogram(const struct spread *spread)
{
	static const char *const blocks[LEVELS + 1] = { "·", "▁", "▂", "▃", "▄", "▅", "▆", "▇",
		"█" };
	static const char *const marks[LEVELS + 1] = { "_", ".", ".", ":", ":", "+", "+", "#",
		"#" };
	const char *const *levels = terminal_has_utf8() ? blocks : marks;
	struct strbuf text = { 0 };
	size_t tallest = 1;

	for (size_t i = 0; i < HISTOGRAM_BINS; i++)
		tallest = spread->bins[i] > tallest ? spread->bins[i] : tallest;
	for (size_t i = 0; i < HISTOGRAM_BINS; i++)
		strbuf_add(&text, levels[(spread->bins[i] * LEVELS + tallest - 1) / tallest]);
	return strbuf_finish(&text);
}

static const char *
show_percent(double fraction)
{
	return text_format("%.1f%%", 100 * fraction);
}

static void
print_spreads(const struct array_summary *summary)
{
	static const struct column columns[] = {
		{ .key = "measure", .heading = "", .type = COLUMN_TEXT },
		{ .key = "min", .heading = "MIN", .type = COLUMN_NUMBER },
		{ .key = "median", .heading = "MEDIAN", .type = COLUMN_NUMBER },
		{ .key = "p95", .heading = "P95", .type = COLUMN_NUMBER },
		{ .key = "max", .heading = "MAX", .type = COLUMN_NUMBER },
		{ .key = "histogram", .heading = "HISTOGRAM", .type = COLUMN_TEXT },
	};
	static const struct {
		const char *label;
		const char *(*show)(double);
	} measures[MEASURE_COUNT] = { [MEASURE_ELAPSED] = { "Elapsed", show_seconds },
		[MEASURE_MEMORY] = { "Peak memory", show_short_memory },
		[MEASURE_CPU] = { "CPU use", show_percent },
		[MEASURE_GPU] = { "GPU use", show_percent } };
	struct table table;

	if (summary->spreads[MEASURE_ELAPSED].count == 0)
		return;
	table_init(&table, columns, COUNT_OF(columns), &(struct table_style){ 0 });
	for (size_t i = 0; i < MEASURE_COUNT; i++) {
		const struct spread *spread = &summary->spreads[i];
		const bool varies =
		    !text_equal(measures[i].show(spread->min), measures[i].show(spread->max));
		const struct cell row[] = { { .text = measures[i].label },
			{ .text = measures[i].show(spread->min) },
			{ .text = measures[i].show(spread->median) },
			{ .text = measures[i].show(spread->p95) },
			{ .text = measures[i].show(spread->max) },
			{ .text = varies ? histogram(spread) : "" } };

		if (spread->count > 0)
			table_add(&table, row);
	}
	table_finish(&table);
}

static void
print_array(struct named_array *array)
{
	const struct array_summary summary = array_summarize(&array->rows);
	const char *separator = ": ";

	if (summary.tasks < 2)
		return;
	printf("\nArray %" PRId64 "%s, %" PRId64 " tasks", array->job,
	    array->name != NULL ? text_format(" (%s)", array->name) : "", summary.tasks);
	FOR_EACH (const struct state_count, count, &summary.states) {
		printf("%s%" PRId64 " %s", separator, count->tasks,
		    count->state != NULL ? escape_terminal(count->state) : "unknown");
		separator = ", ";
	}
	putchar('\n');
	if (summary.failed != NULL)
		printf("To run the failed ones again: --array=%s\n", summary.failed);
	print_spreads(&summary);
}

void
arrays_print(const struct arrays *arrays)
{
	struct arena scratch = { 0 }, *outer = arena_enter(&scratch);

	for (size_t i = 0; i < arrays->count; i++) {
		print_array(arrays->items[i]);
		arena_release(&scratch);
	}
	arena_enter(outer);
}
