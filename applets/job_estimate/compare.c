/* --compare: the same job on every partition, GPU type and QOS that is open to the user. */
#include "core/values/duration.h"
#include "core/wait/words.h"
#include "job_estimate/job.h"
#include "slurm/client/timestamp.h"
#include "util/number.h"

struct row {
	const char *partition, *gpu_type, *qos;
	struct strings options;
	const char *reason;   /* why it cannot run, or NULL */
	double cost, billing; /* in the first pool */
	double amount;        /* over all pools */
	const char *pool;

	bool is_forecast, starts_now;
	const char *wait, *start; /* the cause of a wait, and Slurm's guess; each may be NULL */
};

struct rows {
	VECTOR(struct row);
};

enum {
	PARTITION,
	GPU,
	QOS,
	COST,
	UNIT,
	BILLING,
	RUNNABLE,
	START,
	FLAGS,
	REASON,
	ADVICE,
	STARTS_NOW,
	WAIT,
	EXPECTED_START,
	COLUMN_COUNT
};

static const struct column usual_columns[COLUMN_COUNT] = {
	[PARTITION] = { .key = "partition", "PARTITION", .need = NEED_HIGH },
	[GPU] = { .key = "gpu_type", "GPU", .need = NEED_HIGH },
	[QOS] = { .key = "qos", "QOS", .need = NEED_HIGH },
	[COST] = { .key = "cost", "COST", COLUMN_NUMBER, .decimals = 4 },
	[UNIT] = { .key = "unit", "UNIT" },
	[BILLING] = { .key = "billing",
	    "BILLING",
	    COLUMN_NUMBER,
	    .optional = true,
	    .show = strbuf_add_rounded },
	[RUNNABLE] = { .key = "runnable", "RUNNABLE", COLUMN_BOOLEAN, .optional = true },
	[START] = { .key = "start", "START", .need = NEED_ALWAYS, .role = ROLE_ID },
	[FLAGS] = { .key = "flags", "FLAGS", .optional = true },
	[REASON] = { .key = "reason", "REASON", .optional = true },
	[ADVICE] = { .key = "how", "FLAGS, OR WHY NOT", .need = NEED_ALWAYS, .role = ROLE_PROSE },
	[STARTS_NOW] = { .key = "starts_now", "NOW", COLUMN_BOOLEAN, .optional = true },
	[WAIT] = { .key = "wait", "WAIT", .optional = true },
	[EXPECTED_START] = { .key = "expected_start",
	    "EXPECTED",
	    .optional = true,
	    .role = ROLE_ID },
};

/* A single NULL stands for "as the job has it". */
static struct strings
or_unchanged(struct strings choices)
{
	if (choices.count == 0)
		strings_add(&choices, NULL);
	return choices;
}

/* With no type, a job can have GPUs that have none, and starts on whichever type is free. */
static struct strings
gpu_choices(const struct cluster *cluster, const struct partition *partition,
    const struct component *component)
{
	if (options_for_gpu_type(component, ANY_GPU_TYPE).count == 0)
		return (struct strings){ 0 };
	struct strings types = gpu_types_in(partition);
	bool has_untyped = false;

	for (size_t i = 0; i < partition->kinds.count; i++)
		FOR_EACH (const struct gres, gres, &partition->kinds.items[i]->gres)
			has_untyped |= text_equal_nocase(gres->name, "gpu") && gres->type == NULL &&
			    gres->count > 0;
	if (has_untyped || (types.count > 1 && cluster_knows_use(cluster)))
		strings_add(&types, ANY_GPU_TYPE);
	return types;
}

static struct strings
options_of(const struct job *job, const struct row *row)
{
	const struct job_part *original = &job->estimate.items[0];
	const struct strings gpus = row->gpu_type != NULL
	    ? options_for_gpu_type(original->component, row->gpu_type)
	    : (struct strings){ 0 };
	struct strings options = { 0 };

	strings_add(&options, text_format("--partition=%s", row->partition));
	for (size_t i = 0; i < gpus.count; i++)
		strings_add(&options, gpus.items[i]);
	if (row->qos != NULL)
		strings_add(&options, text_format("--qos=%s", row->qos));
	/* Partitions' default times differ, and would not be the same job. */
	if (!is_given(original->component, FIELD_TIME) && original->minutes != UNSET)
		strings_add(
		    &options, text_format("--time=%s", duration_format_minutes(original->minutes)));
	return options;
}

static struct trial
trial_of(const struct job *job, const struct row *row)
{
	return (
	    struct trial){ .request = sbatch_vary(
			       job->waiting != NULL ? &job->request : &job->asked, &row->options) };
}

static void
take_trial(const struct session *session, const struct job *job, const struct trial *trial,
    struct row *row)
{
	struct waiter waiter;

	row->reason = NULL;
	FOR_EACH (const struct finding, finding, &trial->findings)
		if (finding->level == LEVEL_ERROR && row->reason == NULL)
			row->reason = finding->text;
	FOR_EACH (const struct change, change, &trial->changes)
		if (text_equal(change->what, "partition"))
			row->reason =
			    text_format("a site plug-in sends it to partition %s", change->to);
	if (row->reason == NULL && !trial->estimate.priced)
		row->reason = "it cannot be priced";
	if (row->reason != NULL)
		return;
	struct estimate estimate = trial->estimate;

	row->cost = estimate.price.items[0].amount;
	row->amount = price_amount(&estimate.price);
	row->pool = estimate.price.items[0].pool;
	row->billing = price_rate(&estimate.price);
	estimate.obstacles.count = 0;
	const struct wait wait =
	    job_wait(session, job, &trial->request, &estimate, trial->start, &waiter);

	row->is_forecast =
	    cluster_knows_use(&session->cluster) && session->cluster.use_error == NULL;
	row->starts_now = wait.summary == NULL;
	row->wait = row->starts_now ? NULL : cause_name(wait.cause);
	if (wait.for_ever)
		row->reason = wait.summary;
	/* Slurm's test looks at no limit, so its "now" is no guess for a job that one holds. */
	else if (row->starts_now || !is_present(job_outlook(session, job, NULL), trial->start))
		row->start = trial->start;
}

static void
add_rows(const struct session *session, const struct job *job, const struct partition *partition,
    struct rows *rows)
{
	const struct job_part *original = &job->estimate.items[0];
	const enum output_format format = session->options->table.format;
	const struct strings types =
	    or_unchanged(gpu_choices(&session->cluster, partition, original->component));
	const struct strings qos =
	    or_unchanged(qos_open_in(&session->cluster, partition, original->account));

	for (size_t i = 0; i < types.count; i++) {
		const size_t first = rows->count;
		bool fail_alike = qos.count > 1 && (format == OUTPUT_TEXT || format == OUTPUT_PIPE);

		for (size_t j = 0; j < qos.count; j++) {
			struct row *row = PUSH(rows);

			*row = (struct row){
				.partition = partition->name, types.items[i], qos.items[j]
			};
			row->options = options_of(job, row);
			struct trial trial = trial_of(job, row);

			trial_check(session, &trial);
			take_trial(session, job, &trial, row);
			fail_alike &= row->reason != NULL &&
			    text_equal(row->reason, rows->items[first].reason);
		}
		/* A reader needs a reason that holds for every QOS only once. */
		if (fail_alike) {
			rows->count = first + 1;
			rows->items[first].qos = "any";
		}
	}
}

static double
cost_rank(const struct row *row)
{
	return row->reason == NULL ? fmin(row->amount, 1e300) : INFINITY;
}

static int
by_cost(const void *one, const void *other)
{
	return (cost_rank(one) > cost_rank(other)) - (cost_rank(one) < cost_rank(other));
}

static int64_t
start_rank(const struct row *row)
{
	if (row->reason != NULL)
		return UNLIMITED;
	if (row->starts_now)
		return 0;
	return row->start != NULL ? timestamp_seconds(row->start) : UNLIMITED - 1;
}

static int
by_start(const void *one, const void *other)
{
	return (start_rank(one) > start_rank(other)) - (start_rank(one) < start_rank(other));
}

/* The rows are sorted, so if there are more than Slurm may be asked about, the cheapest are. */
static void
ask_slurm(const struct session *session, const struct job *job, struct rows *rows)
{
	size_t count = 0, unasked = 0;

	while (count < rows->count && rows->items[count].reason == NULL)
		count++;
	struct trial *trials = allocate(count, sizeof(*trials));

	for (size_t i = 0; i < count; i++)
		trials[i] = trial_of(job, &rows->items[i]);
	job_try(session, job, trials, count);
	for (size_t i = 0; i < count; i++) {
		take_trial(session, job, &trials[i], &rows->items[i]);
		unasked += findings_have(&trials[i].findings, FINDING_PLUGIN_UNSURE);
	}
	if (unasked > 0)
		report(LEVEL_WARNING,
		    "Slurm gave no word on %zu of the rows, so a site plug-in may change those, "
		    "and their start is not known",
		    unasked);
}

static const char *
start_text(const struct session *session, const struct job *job, const struct row *row)
{
	if (row->reason != NULL || !row->is_forecast)
		return NULL;
	if (row->starts_now)
		return "now";
	if (row->start == NULL)
		return text_format("waits:%s", row->wait);
	return session->options->table.format == OUTPUT_TEXT
	    ? clock_text(timestamp_seconds(row->start), job_outlook(session, job, NULL)->now)
	    : row->start;
}

static void
print_row(const struct session *session, const struct job *job, struct table *table,
    const struct row *row)
{
	const bool runs = row->reason == NULL;
	const struct unit unit =
	    unit_for_pool(&session->config.units, runs ? row->pool : DEFAULT_POOL);
	const char *flags = options_as_flags(&row->options);

	table_add(table,
	    (struct cell[COLUMN_COUNT]){
		[PARTITION] = { .text = row->partition },
		[GPU] = { .text = text_equal(row->gpu_type, ANY_GPU_TYPE) &&
			    table->style.format != OUTPUT_TEXT
			? NULL
			: row->gpu_type },
		[QOS] = { .text = row->qos },
		[COST] = { .text = runs && isinf(row->cost) ? "unlimited" : NULL,
		    .number = runs ? row->cost / unit.size : NAN },
		[UNIT] = { .text = runs ? unit.name : NULL },
		[BILLING] = { .number = runs ? row->billing : NAN },
		[RUNNABLE] = { .number = runs },
		[START] = { .text = start_text(session, job, row),
		    .colour = runs && row->starts_now ? COLOUR_GREEN : COLOUR_NONE },
		[FLAGS] = { .text = flags },
		[REASON] = { .text = row->reason },
		[ADVICE] = { .text = runs ? flags : row->reason,
		    .colour = runs ? COLOUR_NONE : COLOUR_DIM },
		[STARTS_NOW] = { .number = cluster_knows_use(&session->cluster) &&
			    (row->is_forecast || !runs)
			? (double)(runs && row->starts_now)
			: NAN },
		[WAIT] = { .text = runs ? row->wait : NULL },
		[EXPECTED_START] = { .text = runs ? row->start : NULL },
	    });
}

bool
job_compare(const struct session *session, const struct job *job, bool sorts_by_start)
{
	const struct cluster *cluster = &session->cluster;
	struct column *columns =
	    memcpy(allocate(1, sizeof(usual_columns)), usual_columns, sizeof(usual_columns));
	struct rows rows = { 0 };
	struct table table;

	if (job->estimate.count > 1)
		fail(STATUS_BAD_INPUT,
		    "--compare takes no heterogeneous job; compare one component's options at a "
		    "time");
	/* Scripts count the columns of --pipe, so there it comes only if starts are asked about. */
	columns[START].optional = !cluster_knows_use(cluster) ||
	    (session->options->table.format == OUTPUT_PIPE && !sorts_by_start &&
		!job->inquiry->wants_start);
	session_open_table(session, &table, columns, COLUMN_COUNT);
	FOR_EACH (const struct partition, partition, &cluster->partitions)
		if (partition == job->estimate.items[0].partition ||
		    (!partition->hidden &&
			partition_refusal(cluster, partition, NULL, NULL) == NULL))
			add_rows(session, job, partition, &rows);
	SORT(&rows, by_cost);
	if (job->inquiry->wants_start || cluster_has_plugins(cluster)) {
		ask_slurm(session, job, &rows);
		SORT(&rows, by_cost);
	}
	if (sorts_by_start)
		SORT(&rows, by_start);
	FOR_EACH (const struct row, row, &rows)
		print_row(session, job, &table, row);
	table_finish(&table);
	return rows.count > 0 && rows.items[0].reason == NULL;
}
