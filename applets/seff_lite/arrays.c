#include <inttypes.h>
#include <stdio.h>

#include "seff_lite/arrays.h"
#include "seff_lite/format.h"
#include "slurm/sacct/sacct.h"
#include "table/table.h"
#include "util/finding.h"
#include "util/number.h"
#include "util/prose.h"

#define LEVELS 8

/* More would bury a table of jobs that were not named. */
#define MOST_UNNAMED_ARRAYS 5
#define TASK_FIELDS \
	(SACCT(NAME) | SACCT(USER) | SACCT_BILLED_TIME | SACCT_RESOURCES | SACCT_MEASURES)
#define KEY_SIZE sizeof("9223372036854775807")

static bool
are_too_many(const struct arrays *arrays)
{
	return !arrays->are_named && arrays->count > MOST_UNNAMED_ARRAYS;
}

static struct named_array *
latest_array(const struct arrays *arrays, const struct job_id *id)
{
	char key[KEY_SIZE];

	snprintf(key, sizeof(key), "%" PRId64, id->job);
	return map_get(&arrays->by_job, key);
}

static void
add_task(struct named_array *array, const struct job_id *id, const struct run *run)
{
	const struct efficiency efficiency = efficiency_of(run);

	array_add(&array->rows, id, run, &efficiency);
}

void
arrays_add(struct arrays *arrays, const struct run *run)
{
	struct job_id id;

	if (are_too_many(arrays) || !job_id_parse(run->id, &id) || !job_id_is_array(&id))
		return;
	struct named_array *array = latest_array(arrays, &id);

	/* Tasks may rename themselves, so only times can show that the id came round again. */
	if (array == NULL || (run->submitted != UNSET && run_is_other_job(&array->span, run))) {
		array = *PUSH(arrays) = allocate(1, sizeof(*array));
		*array = (struct named_array){ .job = id.job, .span = run_copy(run) };
		map_put(&arrays->by_job, text_format("%" PRId64, id.job), array);
	}
	array->span.ended = most_of(array->span.ended, run->ended);
	if (arrays->are_named || arrays->slurm == NULL)
		add_task(array, &id, run);
}

/* The id may have been that of other jobs, long before or after the tasks that were listed. */
static void
take_task(const struct run *run, void *context)
{
	struct named_array *array = context;
	struct job_id id;

	/* A listed task that was requeued was submitted long after the others, but has their name.
	 */
	if (run_is_other_job(run, &array->span) && !text_equal(run->name, array->span.name))
		return;
	if (!job_id_parse(run->id, &id) || !job_id_is_array(&id) || id.job != array->job ||
	    run_is_other_job(&array->span, run))
		return;
	array->span.ended = most_of(array->span.ended, run->ended);
	add_task(array, &id, run);
}

/* A period or a filter leaves out tasks, and so does sacct those that were never free to start. */
static const char *
read_all_tasks(const struct slurm *slurm, struct named_array *array)
{
	const struct sacct_query query = { .jobs = text_format("%" PRId64, array->job),
		.fields = TASK_FIELDS,
		.every_run = true };

	return sacct_read(
	    slurm, &query, &(struct sacct_reader){ .on_run = take_task, .context = array });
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
		[MEASURE_GPU] = { "Peak GPU use", show_percent } };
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
print_array(const struct arrays *arrays, struct named_array *array)
{
	const struct array_summary summary = array_summarize(&array->rows);
	struct strings counts = { 0 };

	if (summary.tasks < 2)
		return;
	FOR_EACH (const struct state_count, count, &summary.states)
		strings_add(&counts,
		    text_format("%" PRId64 " %s", count->tasks,
			count->state != NULL ? count->state : "unknown"));
	putchar('\n');
	prose_print("Array %" PRId64 "%s, %" PRId64 " tasks%s: %s", array->job,
	    array->span.name != NULL ? text_format(" (%s)", array->span.name) : "", summary.tasks,
	    arrays->may_lack_tasks ? " that the filters chose" : "", strings_join(&counts, ", "));
	if (summary.failed != NULL && arrays->may_lack_tasks)
		prose_print(
		    "Name the job, %" PRId64 ", to see all the tasks to run again.", array->job);
	else if (summary.failed != NULL)
		prose_print("To run the failed ones again: --array=%s", summary.failed);
	print_spreads(&summary);
}

void
arrays_print(struct arrays *arrays)
{
	struct arena scratch = { 0 }, *outer = arena_enter(&scratch);

	for (size_t i = 0; i < arrays->count && !are_too_many(arrays); i++) {
		struct named_array *array = arrays->items[i];
		const char *error = arrays->are_named || arrays->slurm == NULL
		    ? NULL
		    : read_all_tasks(arrays->slurm, array);

		if (error != NULL)
			report(LEVEL_WARNING, "no summary of array %" PRId64 ": %s", array->job,
			    error);
		else
			print_array(arrays, array);
		arena_release(&scratch);
	}
	arena_enter(outer);
}
