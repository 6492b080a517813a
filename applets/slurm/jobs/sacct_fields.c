#include <ctype.h>
#include <math.h>
#include <string.h>

#include "core/values/duration.h"
#include "core/values/size.h"
#include "slurm/client/timestamp.h"
#include "slurm/jobs/sacct_fields.h"
#include "util/number.h"
#include "util/text.h"

#define LARGEST_COUNT INT64_C(0xffffffff)
/* Slurm writes its "no value" and underflows of a counter as numbers near 2^64. */
#define LARGEST_MEASURE 1e18

struct parser {
	const struct sacct_row *row;
	enum sacct_field bad; /* SACCT_FIELD_COUNT while all is well */
};

static bool
is_digit(char character)
{
	return character >= '0' && character <= '9';
}

/* NULL also for a word in place of a number: Unknown, None, INVALID, Partition_Limit. */
static const char *
numeric(const struct parser *parser, enum sacct_field field)
{
	const char *text = parser->row->fields[field];

	return text == NULL || (!is_digit(*text) && isalpha((unsigned char)*text)) ? NULL : text;
}

/* A number with a suffix, and then one of the endings. Slurm writes 2048 nodes as 2K. */
static double
scaled(struct parser *parser, enum sacct_field field, double bare, const char *endings)
{
	const char *text = numeric(parser, field);
	double value;

	if (text == NULL)
		return NAN;
	if (size_scan(&text, bare, &value) &&
	    (*text == '\0' || text[strspn(text, endings)] == '\0'))
		return value < LARGEST_MEASURE ? value : NAN;
	parser->bad = field;
	return NAN;
}

static int64_t
count(struct parser *parser, enum sacct_field field)
{
	int64_t whole;

	if (parser->row->fields[field] == NULL)
		return UNSET;
	if (number_parse(parser->row->fields[field], LARGEST_COUNT, &whole))
		return whole;
	const double value = scaled(parser, field, 1, "");

	return value <= (double)LARGEST_COUNT ? llround(value) : UNSET;
}

static int64_t
count_of_either(struct parser *parser, enum sacct_field field, enum sacct_field other)
{
	return count(parser, parser->row->fields[field] != NULL ? field : other);
}

/* [D-][HH:]MM:SS[.mmm]. The CPU time of a large job is far beyond any time limit. */
static bool
scan_clock(const char **cursor, double *seconds)
{
	int64_t days = 0, part;
	double total = 0;

	if (!number_scan(cursor, INT64_MAX, &part))
		return false;
	if (**cursor == '-') {
		days = part;
		++*cursor;
		if (!number_scan(cursor, LARGEST_COUNT, &part))
			return false;
	}
	for (int colons = 0; **cursor == ':' && colons < 2; colons++) {
		total = (total + (double)part) * 60;
		++*cursor;
		if (!number_scan(cursor, LARGEST_COUNT, &part))
			return false;
	}
	int64_t fraction = 0, scale = 1;

	if (**cursor == '.')
		for (++*cursor; is_digit(**cursor) && scale < LARGEST_COUNT; ++*cursor, scale *= 10)
			fraction = 10 * fraction + (**cursor - '0');
	*seconds = (double)days * 86400 + total + (double)part + (double)fraction / (double)scale;
	return true;
}

static double
clock_time(struct parser *parser, enum sacct_field field)
{
	const char *text = numeric(parser, field);
	double seconds;

	if (text == NULL)
		return NAN;
	if (scan_clock(&text, &seconds) && *text == '\0')
		return seconds < LARGEST_MEASURE ? seconds : NAN;
	parser->bad = field;
	return NAN;
}

static int64_t
whole_seconds(struct parser *parser, enum sacct_field field)
{
	const double seconds = clock_time(parser, field);

	return seconds <= (double)LARGEST_COUNT ? (int64_t)seconds : UNSET;
}

static int64_t
elapsed(struct parser *parser)
{
	const int64_t seconds = whole_seconds(parser, SACCT_ELAPSED);

	return seconds != UNSET ? seconds : count(parser, SACCT_ELAPSED_RAW);
}

static int64_t
time_limit(struct parser *parser)
{
	const char *const *fields = parser->row->fields;
	const char *text = fields[fields[SACCT_LIMIT] != NULL ? SACCT_LIMIT : SACCT_LIMIT_RAW];
	int64_t seconds = UNSET;

	if (text != NULL && !duration_parse_seconds(text, &seconds) && is_digit(*text))
		parser->bad = text == fields[SACCT_LIMIT] ? SACCT_LIMIT : SACCT_LIMIT_RAW;
	return seconds;
}

static double
energy(struct parser *parser)
{
	const double joules = scaled(parser, SACCT_ENERGY, 1, "");
	const char *rounded = numeric(parser, SACCT_ENERGY_ROUNDED);
	double value;

	if (!isnan(joules) || !(rounded != NULL && real_scan(&rounded, &value)))
		return joules > 0 ? joules : NAN;
	/* Unlike Slurm's other suffixes, those of ConsumedEnergy are powers of 1000. */
	const double binary = size_scan_suffix(&rounded);

	return value > 0 ? value * (binary > 0 ? pow(1000, log2(binary) / 10) : 1) : NAN;
}

/* "CANCELLED by 1000" has the user's id after the state. */
static const char *
read_state(const char *text, const char **cancelled_by)
{
	if (text == NULL)
		return NULL;
	char *state = text_copy(text), *end = state;

	for (; *end != '\0' && *end != ' '; end++)
		if (*end >= 'a')
			*end = (char)toupper((unsigned char)*end);
	*cancelled_by = *end != '\0' ? text_after(end, " by ") : NULL;
	*end = '\0';
	return state;
}

static void
read_exit_code(struct parser *parser, int64_t *code, int64_t *signal)
{
	const char *text = numeric(parser, SACCT_EXIT_CODE);

	*code = *signal = UNSET;
	if (text != NULL &&
	    !(number_scan(&text, LARGEST_COUNT, code) && *text++ == ':' &&
		number_parse(text, LARGEST_COUNT, signal)))
		parser->bad = SACCT_EXIT_CODE;
}

static int64_t
whole(double value)
{
	return (int64_t)fmin(value, (double)LARGEST_COUNT);
}

/* A site may track GPUs by type only. */
static void
read_allocated(struct run *run)
{
	double typed_gpus = 0, gpus = NAN;

	FOR_EACH (const struct tres_item, item, &run->allocated) {
		if (item->name[0] == 'c' && text_equal(item->name, "cpu"))
			run->cpus = whole(item->count);
		else if (item->name[0] == 'n' && text_equal(item->name, "node"))
			run->nodes = whole(item->count);
		else if (item->name[0] == 'm' && text_equal(item->name, "mem"))
			run->mem_mb = item->count > 0 ? item->count : NAN;
		else if (item->name[0] == 'g' && text_equal(item->name, "gres/gpu"))
			gpus = item->count;
		else if (item->name[0] == 'g' && text_after(item->name, "gres/gpu:") != NULL)
			typed_gpus += item->count;
	}
	if (run->allocated.count > 0)
		run->gpus = whole(isnan(gpus) ? typed_gpus : gpus);
}

/* Before 21.08 it ends in c for each CPU or n for each node; since then it is the total. */
static void
read_requested_memory(struct parser *parser, struct run *run)
{
	const char *text = numeric(parser, SACCT_REQUESTED_MEM);

	if (text == NULL)
		return;
	const char last = text[strlen(text) - 1];

	run->mem_per_cpu = last == 'c';
	if (!isnan(run->mem_mb) || !run_has_started(run))
		return;
	const int64_t times = last == 'c' ? run->cpus : last == 'n' ? run->nodes : 1;
	const double mb = scaled(parser, SACCT_REQUESTED_MEM, MIB, "cn?") / MIB * (double)times;

	run->mem_mb = mb > 0 ? mb : NAN;
}

static const char *
fault(const struct parser *parser)
{
	if (parser->bad == SACCT_FIELD_COUNT)
		return NULL;
	return text_format("cannot understand '%.80s' as %s", parser->row->fields[parser->bad],
	    sacct_field_name(parser->bad));
}

const char *
sacct_parse_run(const struct sacct_row *row, struct run *run)
{
	const char *const *fields = row->fields;
	struct parser parser = { row, SACCT_FIELD_COUNT };

	*run = run_unknown();
	run->raw_id = fields[SACCT_RAW_ID];
	run->id = fields[SACCT_ID] != NULL ? fields[SACCT_ID] : run->raw_id;
	run->provisional = text_equal(fields[SACCT_NAME], "allocation") &&
	    text_equal(fields[SACCT_QOS], "Unknown");
	run->name = run->provisional ? NULL : fields[SACCT_NAME];
	run->user = fields[SACCT_USER];
	run->group = fields[SACCT_GROUP];
	run->account = fields[SACCT_ACCOUNT];
	run->cluster = fields[SACCT_CLUSTER];
	run->partition = fields[SACCT_PARTITION];
	run->qos = run->provisional ? NULL : fields[SACCT_QOS];
	run->work_directory = fields[SACCT_WORK_DIRECTORY];
	if (!text_equal(fields[SACCT_NODE_LIST], "None assigned"))
		run->node_list = fields[SACCT_NODE_LIST];
	run->submit = numeric(&parser, SACCT_SUBMIT);
	run->start = numeric(&parser, SACCT_START);
	run->end = numeric(&parser, SACCT_END);
	run->submitted = timestamp_seconds(run->submit);
	run->started = timestamp_seconds(run->start);
	run->ended = timestamp_seconds(run->end);
	run->submit_line = fields[SACCT_SUBMIT_LINE];
	run->log_out = fields[SACCT_LOG_OUT];
	run->log_error = fields[SACCT_LOG_ERROR];
	run->state = read_state(fields[SACCT_STATE], &run->cancelled_by);
	read_exit_code(&parser, &run->exit_code, &run->signal);
	run->suspended_s = whole_seconds(&parser, SACCT_SUSPENDED);
	run->uid = count(&parser, SACCT_UID);
	run->elapsed_s = elapsed(&parser);
	run->limit_s = time_limit(&parser);
	run->cpus = count_of_either(&parser, SACCT_CPUS, SACCT_NCPUS);
	run->requested_cpus = count(&parser, SACCT_REQUESTED_CPUS);
	run->nodes = count_of_either(&parser, SACCT_NODES, SACCT_ALLOCATED_NODES);
	if (fields[SACCT_ALLOCATED] != NULL &&
	    tres_parse(fields[SACCT_ALLOCATED], &run->allocated) != NULL)
		parser.bad = SACCT_ALLOCATED;
	read_allocated(run);
	read_requested_memory(&parser, run);
	const double cpu_s = clock_time(&parser, SACCT_CPU_TIME);

	run->usage.cpu_s = cpu_s > 0 ? cpu_s : NAN;
	run->usage.energy_j = energy(&parser);
	return fault(&parser);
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
			scan_clock(&value, &usage->cpu_s);
	}
}

const char *
sacct_parse_step(const struct sacct_row *row, const char *name, struct step *step)
{
	struct parser parser = { row, SACCT_FIELD_COUNT };
	const char *cancelled_by;

	*step = (struct step){ .id = text_copy(name), .usage = usage_unknown() };
	step->type = *name == 'e' ? STEP_EXTERN : STEP_BATCH;
	if (is_digit(*name))
		step->type = STEP_TASKS;
	if (row->fields[SACCT_NAME] != NULL)
		step->name = text_copy(row->fields[SACCT_NAME]);
	step->state = read_state(row->fields[SACCT_STATE], &cancelled_by);
	step->running = text_equal(step->state, "RUNNING") || text_equal(step->state, "SUSPENDED");
	step->out_of_memory = text_equal(step->state, "OUT_OF_MEMORY");
	read_exit_code(&parser, &step->exit_code, &step->signal);
	step->started = timestamp_seconds(row->fields[SACCT_START]);
	step->ended = timestamp_seconds(row->fields[SACCT_END]);
	step->cpus = count_of_either(&parser, SACCT_CPUS, SACCT_NCPUS);
	step->elapsed_s = elapsed(&parser);
	step->nodes = count_of_either(&parser, SACCT_NODES, SACCT_ALLOCATED_NODES);
	step->tasks = count(&parser, SACCT_TASKS);
	step->task_mem_mb = scaled(&parser, SACCT_MAX_RSS, 1, "") / MIB;
	step->usage.cpu_s = clock_time(&parser, SACCT_CPU_TIME);
	step->usage.energy_j = energy(&parser);
	read_usage(row->fields[SACCT_USAGE], &step->usage);
	return fault(&parser);
}
