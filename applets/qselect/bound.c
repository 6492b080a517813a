#include <time.h>

#include "pbs/jobs/status.h"
#include "pbs/layout/attribute.h"
#include "pbs/syntax/values.h"
#include "qselect/bound.h"
#include "slurm/client/timestamp.h"

enum order { LESS = 1, EQUAL = 2, GREATER = 4 };

static int64_t
walltime_of(const struct queued_job *job)
{
	return job->limit_seconds;
}

static int64_t
bytes_of(const struct queued_job *job)
{
	return pbs_memory_mb(job) != UNSET ? saturating_multiply(pbs_memory_mb(job), 1 << 20)
					   : UNSET;
}

static int64_t
cpus_of(const struct queued_job *job)
{
	return job->cpus;
}

static int64_t
nodes_of(const struct queued_job *job)
{
	return job->node_count;
}

static int64_t
gpus_of(const struct queued_job *job)
{
	return most_of(0, pbs_gpus(job));
}

static int64_t
submitted_at(const struct queued_job *job)
{
	return job->submitted;
}

static int64_t
eligible_at(const struct queued_job *job)
{
	return pbs_execution_time(job) == UNSET ? job->eligible : UNSET;
}

static int64_t
eligible_for(const struct queued_job *job)
{
	const int64_t until = job->phase == PHASE_WAITING ? time(NULL) : job->start;

	return eligible_at(job) != UNSET ? most_of(0, until - job->eligible) : 0;
}

static bool
read_count(const char *text, int64_t *count)
{
	return number_parse(text, INT32_MAX, count);
}

static bool
read_size(const char *text, int64_t *bytes)
{
	return pbs_size_parse(text, false, bytes);
}

/*
 * [[[[CC]YY]MM]DD]hhmm[.SS]. Most of these times lie behind, so what is left out is taken from
 * today and not, as in qsub -a, from the next such moment.
 */
static bool
read_date(const char *text, int64_t *seconds)
{
	const char *today = pbs_format_date("%Y%m%d", time(NULL)), *date;
	const int missing = (int)strlen("CCYYMMDDhhmm") - (int)strspn(text, "0123456789");

	if (missing < 0 || missing > (int)strlen(today) || missing % 2 != 0 ||
	    pbs_date_parse(text_format("%.*s%s", missing, today, text), NULL, &date) != DATE_READ)
		return false;
	*seconds = timestamp_seconds(date);
	return *seconds != UNSET;
}

struct measure {
	const char *names;
	int64_t (*of)(const struct queued_job *);
	bool (*read)(const char *, int64_t *);
};

static const struct measure resources[] = {
	{ "walltime", walltime_of, pbs_time_parse },
	{ "mem", bytes_of, read_size },
	{ "ncpus", cpus_of, read_count },
	{ "nodect", nodes_of, read_count },
	{ "ngpus,gpus", gpus_of, read_count },
	{ 0 },
}, times[] = {
	{ "a", pbs_execution_time, read_date },
	{ "c,q", submitted_at, read_date },
	{ "e", eligible_at, read_date },
	{ "g", eligible_for, pbs_time_parse },
	{ "m", pbs_changed_time, read_date },
	{ "s", pbs_start_time, read_date },
	{ "t", pbs_estimated_start, read_date },
	{ 0 },
};

/* Returns what follows it. With no operator, the value is to be equal. */
static const char *
read_operator(const char *text, unsigned *orders)
{
	static const struct {
		const char *word;
		unsigned orders;
	} operators[] = { { ".eq.", EQUAL }, { "=", EQUAL }, { ".ne.", LESS | GREATER },
		{ ".lt.", LESS }, { ".le.", LESS | EQUAL }, { ".gt.", GREATER },
		{ ".ge.", GREATER | EQUAL }, { "", EQUAL } };
	size_t i = 0;

	while (text_after(text, operators[i].word) == NULL)
		i++;
	*orders = operators[i].orders;
	return text + strlen(operators[i].word);
}

static bool
read_named(const struct measure *measure, const char *text, size_t length, struct bound *bound)
{
	while (
	    measure->names != NULL && !text_list_has(measure->names, text_copy_bytes(text, length)))
		measure++;
	*bound = (struct bound){ .measure = measure->of };
	return measure->names != NULL &&
	    measure->read(read_operator(text + length, &bound->orders), &bound->value);
}

bool
bound_read_resource(const char *text, struct bound *bound)
{
	return read_named(resources, text, strcspn(text, ".="), bound);
}

bool
bound_read_time(const char *text, struct bound *bound)
{
	return read_named(times, text, *text != '\0', bound);
}

bool
bound_read_priority(const char *text, struct bound *bound)
{
	*bound = (struct bound){ .measure = pbs_priority, .may_be_negative = true };
	text = read_operator(text, &bound->orders);
	if (!read_count(text + (*text == '-' || *text == '+'), &bound->value))
		return false;
	bound->value *= *text == '-' ? -1 : 1;
	return true;
}

bool
bound_holds(const struct bound *bound, const struct queued_job *job)
{
	const int64_t value = bound->measure(job);

	if (value == UNSET && !bound->may_be_negative)
		return false;
	if (value == bound->value)
		return (bound->orders & EQUAL) != 0;
	return (bound->orders & (value < bound->value ? LESS : GREATER)) != 0;
}
