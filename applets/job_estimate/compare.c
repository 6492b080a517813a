/* --compare: the same job on every partition, GPU type and QOS that is open to the user. */
#include <math.h>

#include "core/estimate/variation.h"
#include "core/values/duration.h"
#include "job_estimate/job.h"
#include "util/escape.h"
#include "util/number.h"

struct row {
	const char *partition, *gpu_type, *qos;
	const char *flags;
	const char *reason; /* why it cannot run, or NULL */
	struct estimate estimate;
};

struct rows {
	VECTOR(struct row);
};

enum { PARTITION, GPU, QOS, COST, UNIT, BILLING, RUNNABLE, FLAGS, REASON, ADVICE, COLUMN_COUNT };

static const struct column columns[COLUMN_COUNT] = {
	[PARTITION] = { .key = "partition", "PARTITION" },
	[GPU] = { .key = "gpu_type", "GPU" },
	[QOS] = { .key = "qos", "QOS" },
	[COST] = { .key = "cost", "COST", COLUMN_NUMBER, .decimals = 4 },
	[UNIT] = { .key = "unit", "UNIT" },
	[BILLING] = { .key = "billing",
	    "BILLING",
	    COLUMN_NUMBER,
	    .optional = true,
	    .show = real_format },
	[RUNNABLE] = { .key = "runnable", "RUNNABLE", COLUMN_BOOLEAN, .optional = true },
	[FLAGS] = { .key = "flags", "FLAGS", .optional = true },
	[REASON] = { .key = "reason", "REASON", .optional = true },
	[ADVICE] = { .key = "how", "FLAGS, OR WHY NOT" },
};

/* A single NULL stands for "as the job has it". */
static struct strings
or_unchanged(struct strings choices)
{
	if (choices.count == 0)
		strings_add(&choices, NULL);
	return choices;
}

static struct row
try_row(const struct session *session, const struct job *job, struct row row)
{
	const struct job_part *original = &job->estimate.items[0];
	const struct strings gpus = row.gpu_type != NULL
	    ? options_for_gpu_type(original->component, row.gpu_type)
	    : (struct strings){ 0 };
	struct strings options = { 0 };
	struct findings findings = { 0 };

	strings_add(&options, text_format("--partition=%s", row.partition));
	for (size_t i = 0; i < gpus.count; i++)
		strings_add(&options, gpus.items[i]);
	if (row.qos != NULL)
		strings_add(&options, text_format("--qos=%s", row.qos));
	/* Partitions' default times differ, and would not be the same job. */
	if (!is_given(original->component, FIELD_TIME) && original->minutes != UNSET)
		strings_add(
		    &options, text_format("--time=%s", duration_format_minutes(original->minutes)));
	const struct request request = sbatch_vary(&job->request, &options);

	job_check(&session->cluster, &session->config.units, &request, &row.estimate, &findings);
	FOR_EACH (const struct finding, finding, &findings)
		if (finding->level == LEVEL_ERROR && row.reason == NULL)
			row.reason = finding->text;
	for (size_t i = 0; i < options.count; i++)
		options.items[i] = escape_shell(options.items[i]);
	row.flags = strings_join(&options, " ");
	return row;
}

static void
add_rows(const struct session *session, const struct job *job, const struct partition *partition,
    struct rows *rows)
{
	const struct job_part *original = &job->estimate.items[0];
	const struct strings types = or_unchanged(
	    options_for_gpu_type(original->component, "any").count > 0 ? gpu_types_in(partition)
								       : (struct strings){ 0 });
	const struct strings qos =
	    or_unchanged(qos_open_in(&session->cluster, partition, original->account));

	for (size_t i = 0; i < types.count; i++) {
		const size_t first = rows->count;
		bool fail_alike = qos.count > 1 && session->options->table.format != OUTPUT_JSON;

		for (size_t j = 0; j < qos.count; j++) {
			const struct row row = try_row(session, job,
			    (struct row){
				.partition = partition->name, types.items[i], qos.items[j] });

			*PUSH(rows) = row;
			fail_alike &=
			    row.reason != NULL && text_equal(row.reason, rows->items[first].reason);
		}
		/* A reader needs a reason that holds for every QOS only once. */
		if (fail_alike) {
			rows->count = first + 1;
			rows->items[first].qos = "any";
		}
	}
}

static double
rank(const struct row *row)
{
	return row->reason == NULL ? fmin(price_amount(&row->estimate.price), 1e300) : INFINITY;
}

static int
compare_rows(const void *one, const void *other)
{
	return (rank(one) > rank(other)) - (rank(one) < rank(other));
}

static void
print_row(const struct units *units, struct table *table, const struct row *row)
{
	const bool runs = row->reason == NULL;
	const struct charge *charge = runs ? &row->estimate.price.items[0] : NULL;
	const struct unit unit = unit_for_pool(units, runs ? charge->pool : DEFAULT_POOL);

	table_add(table,
	    (struct cell[COLUMN_COUNT]){
		[PARTITION] = { .text = row->partition },
		[GPU] = { .text = row->gpu_type },
		[QOS] = { .text = row->qos },
		[COST] = { .text = runs && isinf(charge->amount) ? "unlimited" : NULL,
		    .number = runs ? charge->amount / unit.size : NAN },
		[UNIT] = { .text = runs ? unit.name : NULL },
		[BILLING] = { .number = runs ? price_rate(&row->estimate.price) : NAN },
		[RUNNABLE] = { .number = runs },
		[FLAGS] = { .text = row->flags },
		[REASON] = { .text = row->reason },
		[ADVICE] = { .text = runs ? row->flags : row->reason,
		    .colour = runs ? COLOUR_NONE : COLOUR_DIM },
	    });
}

bool
job_compare(const struct session *session, const struct job *job)
{
	const struct cluster *cluster = &session->cluster;
	struct rows rows = { 0 };
	struct table table;

	if (job->estimate.count > 1)
		fail(STATUS_BAD_INPUT,
		    "--compare takes no heterogeneous job; compare one component's options at a "
		    "time");
	session_open_table(session, &table, columns, COLUMN_COUNT);
	FOR_EACH (const struct partition, partition, &cluster->partitions)
		if (partition == job->estimate.items[0].partition ||
		    (!partition->hidden &&
			partition_refusal(cluster, partition, NULL, NULL) == NULL))
			add_rows(session, job, partition, &rows);
	SORT(&rows, compare_rows);
	FOR_EACH (const struct row, row, &rows)
		print_row(&session->config.units, &table, row);
	table_finish(&table);
	return rows.count > 0 && rows.items[0].reason == NULL;
}
