#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/usage/state.h"
#include "seff_lite/selection.h"
#include "slurm/client/timestamp.h"
#include "util/file.h"
#include "util/finding.h"
#include "util/number.h"

#define USUAL_WINDOW "now-7days"
#define JOB_KEY_SIZE 24

static const char *
state_in_full(const char *word)
{
	const struct strings names = state_names();

	if (state_named(word) != NULL)
		return state_named(word);
	fail(STATUS_BAD_INPUT, "there is no job state '%s'%s; the states are %s", word,
	    text_suggestion(word, &names), strings_join(&names, ", "));
}

static const char *
timestamp(const char *option, const char *text)
{
	const char *parsed = text != NULL ? timestamp_parse(text, time(NULL)) : NULL;

	if (text != NULL && parsed == NULL)
		fail(STATUS_BAD_INPUT,
		    "%s takes a time such as 2026-12-25, 2026-12-25T14:30 or now-3days, not '%s'",
		    option, text);
	return parsed;
}

static void
want(struct selection *selection, const char *word)
{
	struct job_id id;

	if (!job_id_parse(word, &id) && !job_id_parse(job_id_in_file_name(word), &id))
		fail(STATUS_BAD_INPUT,
		    "'%.200s' is neither a job id, such as 12, 12_3 or 12+1, nor a log's name, "
		    "such as slurm-12.out",
		    word);
	const char *job = text_format("%" PRId64, id.job);
	const char *text = job;

	if (id.indices != NULL)
		text = word;
	else if (id.task != UNSET)
		text = text_format("%s_%" PRId64, job, id.task);
	else if (id.component != UNSET)
		text = text_format("%s+%" PRId64, job, id.component);
	if (map_get(&selection->by_text, text) != NULL)
		return;
	struct wanted *wanted = allocate(1, sizeof(*wanted));

	*wanted = (struct wanted){ text, id, false, map_get(&selection->by_job, job) };
	map_put(&selection->by_text, text, wanted);
	map_put(&selection->by_job, job, wanted);
	*PUSH(&selection->wanted) = wanted;
}

/* A comma parts ids, except between an array's brackets or in a log's name. */
static void
want_each(struct selection *selection, const char *list)
{
	const bool is_list = list[strspn(list, "0123456789_+,")] == '\0' && *list != '\0';
	const struct strings words = text_split(list, is_list ? "," : "");

	if (words.count == 0)
		want(selection, list);
	for (size_t i = 0; i < words.count; i++)
		want(selection, words.items[i]);
}

/* The heading and the rule under it, as squeue and sacct print them, are passed over. */
static void
want_line(char *line, size_t length, void *selection)
{
	const struct strings words = text_split(line, " \t");

	(void)length;
	for (size_t i = 0; i < words.count; i++)
		if (!text_list_has("JobID,JobIDRaw", words.items[i]) &&
		    words.items[i][strspn(words.items[i], "-")] != '\0')
			want_each(selection, words.items[i]);
}

/* An array's last task has the array's own number, which would name them all. */
static const char *
own_job(void)
{
	const char *array = getenv("SLURM_ARRAY_JOB_ID"), *task = getenv("SLURM_ARRAY_TASK_ID");
	const char *job = getenv("SLURM_JOB_ID");

	if (job == NULL || *job == '\0')
		return NULL;
	return array != NULL && task != NULL ? text_format("%s_%s", array, task) : job;
}

bool
selection_has_filters(const struct selection *selection)
{
	const struct filters *filters = &selection->filters;

	return filters->all_users || filters->since != NULL || filters->until != NULL ||
	    filters->users.count > 0 || filters->accounts.count > 0 ||
	    filters->partitions.count > 0 || filters->states.count > 0 || filters->names.count > 0;
}

/* Nearly every job of the week was running at some time in it, which is not what -s R asks. */
static bool
asks_about_now(const struct filters *filters)
{
	for (size_t i = 0; i < filters->states.count; i++)
		if (!state_is_passing(filters->states.items[i]))
			return false;
	return filters->states.count > 0 && filters->until == NULL;
}

static void
read_jobs(struct selection *selection, const struct strings *operands)
{
	for (size_t i = 0; i < selection->filters.jobs.count; i++)
		want_each(selection, selection->filters.jobs.items[i]);
	for (size_t i = 0; i < operands->count; i++) {
		const char *error = NULL;

		if (text_equal(operands->items[i], "-"))
			error = file_read_lines("-", want_line, selection);
		else
			want_each(selection, operands->items[i]);
		if (error != NULL)
			fail(STATUS_BAD_INPUT, "%s", error);
	}
	selection->names_jobs = operands->count > 0 || selection->wanted.count > 0;
}

struct selection
selection_read(const struct filters *given, const struct strings *operands, bool saved)
{
	struct selection selection = { .filters = *given,
		.is_live = !saved,
		.has_own_period = given->since != NULL || given->until != NULL };
	struct filters *filters = &selection.filters;
	const char *own = saved ? NULL : own_job();

	read_jobs(&selection, operands);
	if (own != NULL && !selection.names_jobs && !selection_has_filters(&selection)) {
		want(&selection, own);
		selection.names_jobs = true;
	}
	selection.own_job = own != NULL && selection.wanted.count == 1 &&
	    (text_equal(selection.wanted.items[0]->text, own) ||
		text_equal(selection.wanted.items[0]->text, getenv("SLURM_JOB_ID")));
	for (size_t i = 0; i < filters->states.count; i++)
		filters->states.items[i] = state_in_full(filters->states.items[i]);
	if (filters->since == NULL && !saved && !selection.names_jobs && !asks_about_now(filters))
		filters->since = USUAL_WINDOW;
	filters->since = timestamp("--starttime", filters->since);
	filters->until = timestamp("--endtime", filters->until);
	selection.since = timestamp_seconds(filters->since);
	selection.until = timestamp_seconds(filters->until);
	if (selection.until != UNSET && selection.since > selection.until)
		fail(STATUS_BAD_INPUT, "--endtime %s is before the start, %s; give an earlier -S",
		    filters->until, filters->since);
	return selection;
}

static bool
mark_found(struct selection *selection, const char *text)
{
	char key[JOB_KEY_SIZE];
	struct job_id id;
	bool any = false;

	if (!job_id_parse(text, &id))
		return false;
	snprintf(key, sizeof(key), "%" PRId64, id.job);
	struct wanted *exact = map_get(&selection->by_text, text);
	struct wanted *whole = map_get(&selection->by_text, key);

	/* The usual cases need no walk through what may be every task of an array. */
	if (exact != NULL && id.indices == NULL) {
		if (whole != NULL)
			whole->found = true;
		return exact->found = true;
	}
	for (struct wanted *wanted = map_get(&selection->by_job, key); wanted != NULL;
	     wanted = wanted->same_job)
		if (job_id_covers(&wanted->id, &id))
			any = wanted->found = true;
	return any;
}

bool
selection_names(struct selection *selection, const struct run *run)
{
	if (!selection->names_jobs)
		return true;
	struct wanted *by_number =
	    run->raw_id != NULL ? map_get(&selection->by_text, run->raw_id) : NULL;

	if (by_number != NULL)
		by_number->found = true;
	return mark_found(selection, run->id) || by_number != NULL;
}

bool
selection_found_any(const struct selection *selection)
{
	for (size_t i = 0; i < selection->wanted.count; i++)
		if (selection->wanted.items[i]->found)
			return true;
	return false;
}

static bool
allows(const struct strings *list, const char *value)
{
	return list->count == 0 || strings_have(list, value);
}

static bool
is_before(int64_t time, int64_t other)
{
	return time == UNSET || other == UNSET || time <= other;
}

/* As in sacct, a state that passes means that the run was in it at some time of a given period. */
static bool
was_in_state(const struct selection *selection, const struct run *run, const char *state)
{
	const int64_t left_queue = run->started != UNSET ? run->started : run->ended;

	if (!selection->is_live || !selection->has_own_period)
		return run_is(run, state);
	if (!state_is_passing(state))
		return run_is(run, state) && is_before(run->ended, selection->until);
	if (text_equal(state, "PENDING"))
		return is_before(selection->since + 1, left_queue);
	if (text_equal(state, "SUSPENDED"))
		return run_is(run, state) || run->suspended_s > 0;
	return run->started != UNSET && is_before(run->started, selection->until);
}

static bool
has_state(const struct selection *selection, const struct run *run)
{
	const struct strings *states = &selection->filters.states;

	for (size_t i = 0; i < states->count; i++)
		if (was_in_state(selection, run, states->items[i]))
			return true;
	return states->count == 0;
}

/* A job may wait in several. */
static bool
has_partition(const struct strings *partitions, const struct run *run)
{
	for (size_t i = 0; run->partition != NULL && i < partitions->count; i++)
		if (text_list_has(run->partition, partitions->items[i]))
			return true;
	return partitions->count == 0;
}

static bool
has_name(const struct strings *patterns, const struct run *run)
{
	for (size_t i = 0; run->name != NULL && i < patterns->count; i++)
		if (text_equal(patterns->items[i], run->name) ||
		    fnmatch(patterns->items[i], run->name, 0) == 0)
			return true;
	return patterns->count == 0;
}

/* Slurm itself is left to choose by user, since it takes user ids too. */
bool
selection_passes(const struct selection *selection, const struct run *run)
{
	const struct filters *filters = &selection->filters;
	const int64_t begun =
	    run->started != UNSET && !selection->is_live ? run->started : run->submitted;

	return (selection->is_live || filters->all_users || allows(&filters->users, run->user)) &&
	    allows(&filters->accounts, run->account) && has_partition(&filters->partitions, run) &&
	    has_state(selection, run) && has_name(&filters->names, run) &&
	    is_before(selection->since, run->ended) && is_before(begun, selection->until);
}

/* SLURM_TIME_FORMAT can make sacct print times in any form. */
static bool
has_standard_times(const struct run *run, uint64_t present)
{
	const char *time = run->end != NULL ? run->end : run->start;

	if (time == NULL)
		return !run_is(run, "COMPLETED") || (present & SACCT(END)) == 0;
	return timestamp_seconds(time) != UNSET;
}

const char *
selection_obstacle(const struct selection *selection, uint64_t present, const struct run *run)
{
	const struct filters *filters = &selection->filters;
	const struct {
		bool needed;
		enum sacct_field field;
	} columns[] = { { filters->users.count > 0, SACCT_USER },
		{ filters->accounts.count > 0, SACCT_ACCOUNT },
		{ filters->partitions.count > 0, SACCT_PARTITION },
		{ filters->states.count > 0, SACCT_STATE },
		{ filters->names.count > 0, SACCT_NAME }, { filters->since != NULL, SACCT_END },
		{ filters->until != NULL, SACCT_START } };

	for (size_t i = 0; i < COUNT_OF(columns); i++)
		if (columns[i].needed && (present & SACCT_BIT(columns[i].field)) == 0)
			return text_format(
			    "it has no %s column to filter by", sacct_field_name(columns[i].field));
	if ((filters->since != NULL || filters->until != NULL) && !has_standard_times(run, present))
		return "-S and -E need times such as 2026-12-25T14:30:00; save it without "
		       "SLURM_TIME_FORMAT";
	return NULL;
}
