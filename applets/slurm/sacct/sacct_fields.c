/*
 * Saved output has whatever columns its owner chose, so each figure is taken from the first column
 * that tells it: CPU time from TotalCPU or from UserCPU and SystemCPU, and so on.
 */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "core/values/duration.h"
#include "core/values/hostlist.h"
#include "core/values/size.h"
#include "slurm/sacct/sacct_fields.h"
#include "slurm/sacct/sacct_held.h"
#include "util/number.h"
#include "util/text.h"

/* What summer time, or the time zone of whoever saved the output, may add to End less Start. */
#define CLOCK_CHANGE_S 3600

/* What the rows of jobs and of steps tell alike. */
struct extent {
	int64_t started, ended, elapsed_s, suspended_s, cpus, nodes;
};

static int64_t
count_of_hosts(const char *list)
{
	struct strings hosts = { 0 };

	if (list == NULL || strchr(list, ' ') != NULL || hostlist_expand(list, &hosts) != NULL)
		return UNSET;
	return (int64_t)hosts.count;
}

/* Elapsed is End less Start less Suspended, and CPUTime is Elapsed times the CPUs. */
static void
complete_extent(struct field_parser *parser, struct extent *extent)
{
	const int64_t span = extent->started != UNSET && extent->ended >= extent->started
	    ? extent->ended - extent->started
	    : UNSET;

	if (extent->elapsed_s == UNSET && span != UNSET)
		extent->elapsed_s = most_of(0, span - most_of(0, extent->suspended_s));
	if (extent->suspended_s == UNSET && span > extent->elapsed_s &&
	    span - extent->elapsed_s != CLOCK_CHANGE_S)
		extent->suspended_s = span - extent->elapsed_s;
	if (extent->nodes == UNSET)
		extent->nodes = count_of_hosts(parser->row->fields[SACCT_NODE_LIST]);
	if (extent->elapsed_s != UNSET && extent->cpus != UNSET)
		return;
	const double held = fmax(field_clock(parser, SACCT_HELD_CPU_TIME),
	    field_scaled(parser, SACCT_HELD_CPU_TIME_RAW, 1, ""));

	if (held > 0 && extent->elapsed_s > 0)
		extent->cpus = whole_count(round(held / (double)extent->elapsed_s));
	else if (held >= 0 && extent->cpus > 0)
		extent->elapsed_s = whole_count(held / (double)extent->cpus);
}

/* The counts are those of AllocTRES, or UNSET. */
static struct extent
read_extent(struct field_parser *parser, int64_t cpus, int64_t nodes)
{
	struct extent extent = { .started = field_time(parser, SACCT_START),
		.ended = field_time(parser, SACCT_END),
		.elapsed_s = field_seconds(parser, SACCT_ELAPSED),
		.suspended_s = field_seconds(parser, SACCT_SUSPENDED),
		.cpus = field_count_of_either(parser, SACCT_CPUS, SACCT_NCPUS),
		.nodes = field_count_of_either(parser, SACCT_NODES, SACCT_ALLOCATED_NODES) };

	if (extent.elapsed_s == UNSET)
		extent.elapsed_s = field_count(parser, SACCT_ELAPSED_RAW);
	extent.cpus = cpus != UNSET ? cpus : extent.cpus;
	extent.nodes = nodes != UNSET ? nodes : extent.nodes;
	complete_extent(parser, &extent);
	return extent;
}

static double
cpu_time(struct field_parser *parser)
{
	if (parser->row->fields[SACCT_CPU_TIME] != NULL)
		return field_clock(parser, SACCT_CPU_TIME);
	return field_clock(parser, SACCT_USER_CPU_TIME) +
	    field_clock(parser, SACCT_SYSTEM_CPU_TIME);
}

static int64_t
time_limit(struct field_parser *parser)
{
	const char *const *fields = parser->row->fields;
	const char *text = fields[fields[SACCT_LIMIT] != NULL ? SACCT_LIMIT : SACCT_LIMIT_RAW];
	int64_t seconds = UNSET;

	if (text != NULL && !duration_parse_seconds(text, &seconds) && is_digit(*text))
		parser->bad = text == fields[SACCT_LIMIT] ? SACCT_LIMIT : SACCT_LIMIT_RAW;
	return seconds;
}

static double
energy(struct field_parser *parser)
{
	const double joules = field_scaled(parser, SACCT_ENERGY, 1, "");
	const char *rounded = field_numeric(parser, SACCT_ENERGY_ROUNDED);
	double value;

	if (!isnan(joules) || !(rounded != NULL && real_scan(&rounded, &value)))
		return joules > 0 ? joules : NAN;
	/* Unlike Slurm's other suffixes, those of ConsumedEnergy are powers of 1000. */
	const double binary = size_scan_suffix(&rounded);
	const double factor = binary > 0 ? pow(1000, log2(binary) / 10) : 1;

	return value > 0 ? value * factor : NAN;
}

/* "CANCELLED by 1000" has the user's id after the state. */
static const char *
read_state(const char *text, const char **cancelled_by)
{
	if (text == NULL)
		return NULL;
	if (text_equal(text, "COMPLETED"))
		return "COMPLETED";
	char *state = text_copy(*text == ' ' ? text + strspn(text, " ") : text), *end = state;

	for (; *end != '\0' && *end != ' '; end++)
		if (*end >= 'a')
			*end = (char)toupper((unsigned char)*end);
	*cancelled_by = *end != '\0' ? text_after(end, " by ") : NULL;
	*end = '\0';
	return state;
}

static void
read_exit_code(struct field_parser *parser, int64_t *code, int64_t *signal)
{
	const char *text = field_numeric(parser, SACCT_EXIT_CODE);

	*code = *signal = UNSET;
	if (text != NULL &&
	    !(number_scan(&text, LARGEST_COUNT, code) && *text++ == ':' &&
		number_parse(text, LARGEST_COUNT, signal)))
		parser->bad = SACCT_EXIT_CODE;
}

static void
read_names(struct field_parser *parser, struct run *run)
{
	const char *const *fields = parser->row->fields;

	run->raw_id = fields[SACCT_RAW_ID];
	run->id = fields[SACCT_ID] != NULL ? fields[SACCT_ID] : run->raw_id;
	run->uid = field_count(parser, SACCT_UID);
	run->qos_number = field_count(parser, SACCT_QOS_NUMBER);
	run->provisional = text_equal(fields[SACCT_NAME], "allocation") &&
	    (run->qos_number == 0 || text_equal(fields[SACCT_QOS], "Unknown"));
	run->name = run->provisional ? NULL : fields[SACCT_NAME];
	run->user = fields[SACCT_USER];
	run->group = fields[SACCT_GROUP];
	run->account = fields[SACCT_ACCOUNT];
	run->cluster = fields[SACCT_CLUSTER];
	run->partition = fields[SACCT_PARTITION];
	run->qos = run->provisional ? NULL : fields[SACCT_QOS];
	run->work_directory = fields[SACCT_WORK_DIRECTORY];
	run->submit_line = fields[SACCT_SUBMIT_LINE];
	run->log_out = fields[SACCT_LOG_OUT];
	run->log_error = fields[SACCT_LOG_ERROR];
	if (!text_equal(fields[SACCT_NODE_LIST], "None assigned"))
		run->node_list = fields[SACCT_NODE_LIST];
}

const char *
sacct_parse_run(const struct sacct_row *row, struct known_allocations *known, struct run *run)
{
	struct field_parser parser = { row, SACCT_FIELD_COUNT };

	*run = run_unknown();
	read_names(&parser, run);
	sacct_read_allocated(&parser, known, run);
	const struct extent extent = read_extent(&parser, run->cpus, run->nodes);
	const double cpu_s = cpu_time(&parser);

	run->submit = field_numeric(&parser, SACCT_SUBMIT);
	run->start = field_numeric(&parser, SACCT_START);
	run->end = field_numeric(&parser, SACCT_END);
	run->submitted = field_time(&parser, SACCT_SUBMIT);
	run->started = extent.started;
	run->ended = extent.ended;
	run->elapsed_s = extent.elapsed_s;
	run->suspended_s = extent.suspended_s;
	run->cpus = extent.cpus;
	run->nodes = extent.nodes;
	run->state = read_state(row->fields[SACCT_STATE], &run->cancelled_by);
	read_exit_code(&parser, &run->exit_code, &run->signal);
	run->limit_s = time_limit(&parser);
	run->requested_cpus = field_count(&parser, SACCT_REQUESTED_CPUS);
	sacct_read_requested(&parser, run);
	run->usage.cpu_s = cpu_s > 0 ? cpu_s : NAN;
	run->usage.energy_j = energy(&parser);
	return field_fault(&parser);
}

static void
scan_measure(const char *text, double unit, double *measure)
{
	double value;

	if (size_scan(&text, 1, &value) && value < LARGEST_MEASURE)
		*measure = value / unit;
}

/* Not a list of TRES counts: its cpu is a time, and its sizes are in bytes. */
static void
read_usage(const char *item, struct usage *usage)
{
	for (const char *value; item != NULL; item = strchr(item, ',')) {
		item += *item == ',';
		if (*item == 'm' && (value = text_after(item, "mem=")) != NULL)
			scan_measure(value, MIB, &usage->mem_mb);
		else if (*item == 'g' && (value = text_after(item, "gres/gpumem=")) != NULL)
			scan_measure(value, MIB, &usage->gpu_mem_mb);
		else if (*item == 'g' && (value = text_after(item, "gres/gpuutil=")) != NULL)
			scan_measure(value, 1, &usage->gpu_busy);
		/* 25.05.0 to 25.05.6 record no TotalCPU, and sstat has none. */
		else if (*item == 'c' && !(usage->cpu_s > 0) &&
		    (value = text_after(item, "cpu=")) != NULL)
			sacct_scan_clock(&value, &usage->cpu_s);
	}
}

/* A mean over the tasks tells the total where their number is known, and so does a lone task. */
static void
read_usage_by_task(struct field_parser *parser, struct step *step)
{
	const char *const *fields = parser->row->fields;
	const double tasks = step->type == STEP_BATCH ? 1 : real_or_nan(step->tasks);
	struct usage mean = usage_unknown(), most = usage_unknown();

	mean.mem_mb = field_scaled(parser, SACCT_MEAN_RSS, 1, "") / MIB;
	mean.cpu_s = field_clock(parser, SACCT_MEAN_CPU_TIME);
	read_usage(fields[SACCT_MEAN_USAGE], &mean);
	read_usage(fields[SACCT_MOST_USAGE], &most);
	if (tasks == 1)
		read_usage(fields[SACCT_MOST_USAGE], &mean);
	if (isnan(step->task_mem_mb))
		step->task_mem_mb = most.mem_mb;
	if (isnan(step->usage.cpu_s))
		step->usage.cpu_s = mean.cpu_s * tasks;
	step->usage.mem_mb = mean.mem_mb * tasks;
	step->usage.gpu_busy = mean.gpu_busy * tasks;
	step->usage.gpu_mem_mb = mean.gpu_mem_mb * tasks;
}

static struct extent
read_step_extent(struct field_parser *parser)
{
	const char *const *fields = parser->row->fields;
	struct tres held = { 0 };

	if ((fields[SACCT_CPUS] != NULL && fields[SACCT_NODES] != NULL) ||
	    tres_parse(fields[SACCT_ALLOCATED], &held) != NULL || tres_find(&held, "node") == NULL)
		return read_extent(parser, UNSET, UNSET);
	return read_extent(
	    parser, whole_count(tres_count(&held, "cpu")), whole_count(tres_count(&held, "node")));
}

const char *
sacct_parse_step(const struct sacct_row *row, const char *name, struct step *step)
{
	struct field_parser parser = { row, SACCT_FIELD_COUNT };
	const char *cancelled_by;

	*step = (struct step){ .id = text_copy(name), .usage = usage_unknown() };
	step->type = *name == 'e' ? STEP_EXTERN : STEP_BATCH;
	if (is_digit(*name))
		step->type = STEP_TASKS;
	if (row->fields[SACCT_NAME] != NULL)
		step->name = text_copy(row->fields[SACCT_NAME]);
	if (step->type == STEP_TASKS && row->fields[SACCT_SUBMIT_LINE] != NULL)
		step->submit_line = text_copy(row->fields[SACCT_SUBMIT_LINE]);
	step->state = read_state(row->fields[SACCT_STATE], &cancelled_by);
	step->running = text_equal(step->state, "RUNNING") || text_equal(step->state, "SUSPENDED");
	step->out_of_memory = text_equal(step->state, "OUT_OF_MEMORY");
	read_exit_code(&parser, &step->exit_code, &step->signal);
	const struct extent extent = read_step_extent(&parser);

	step->started = extent.started;
	step->ended = extent.ended;
	step->elapsed_s = extent.elapsed_s;
	step->cpus = extent.cpus;
	step->nodes = extent.nodes;
	step->tasks = field_count(&parser, SACCT_TASKS);
	step->task_mem_mb = field_scaled(&parser, SACCT_MAX_RSS, 1, "") / MIB;
	step->usage.cpu_s = cpu_time(&parser);
	step->usage.energy_j = energy(&parser);
	if (row->fields[SACCT_USAGE] != NULL)
		read_usage(row->fields[SACCT_USAGE], &step->usage);
	else
		read_usage_by_task(&parser, step);
	return field_fault(&parser);
}
