/* When a job may run: its date and its array. */
#include <inttypes.h>
#include <string.h>

#include "core/values/array.h"
#include "pbs/syntax/values.h"
#include "pbs/translate/steps.h"

#define USUAL_MAX_ARRAY_SIZE 1001

static void
translate_date(struct job *job, const struct item *item, const char *option)
{
	const struct pbs_submission *submission = job->source->submission;
	const char *date;

	if (item == NULL)
		return;
	switch (pbs_date_parse(item->value, submission != NULL ? &submission->now : NULL, &date)) {
	case DATE_READ:
		job_set(job, item->line, option, date);
		break;
	case DATE_NEEDS_TODAY:
		job_drop(job, FINDING_START_DATE, item,
		    "its meaning depends on the day of submission; give --%s=YYYY-MM-DDTHH:MM",
		    option);
		break;
	case DATE_INVALID:
		job_refuse(job, item, "a date as [[[[CC]YY]MM]DD]hhmm[.SS]");
		break;
	}
}

/* The indexes with a number taken off each. Steps and %N stay. */
static const char *
lowered(const char *text, int64_t amount, int64_t *lowest)
{
	struct strbuf result = { 0 };

	*lowest = ARRAY_INDEX_LIMIT;
	for (char before = ','; *text != '\0';) {
		int64_t index;

		if ((before == ',' || before == '-') && number_scan(&text, INT32_MAX, &index)) {
			strbuf_format(&result, "%" PRId64, index - amount);
			*lowest = least_of(*lowest, index);
		} else {
			strbuf_add_char(&result, before = *text++);
		}
	}
	return strbuf_finish(&result);
}

/* PBS limits how many members an array has, and Slurm its highest index. */
static const char *
fit_indexes(struct job *job, const struct item *item, int64_t highest)
{
	const struct pbs_submission *submission = job->source->submission;
	int64_t size = UNSET, lowest;

	if (highest < USUAL_MAX_ARRAY_SIZE)
		return item->value;
	if (submission != NULL && submission->max_array_size != NULL)
		size = submission->max_array_size(submission->context);
	if (highest < size)
		return item->value;
	lowered(item->value, 0, &lowest);
	if (job->is_native || highest - lowest >= (size != UNSET ? size : USUAL_MAX_ARRAY_SIZE)) {
		job_report(job, FINDING_ARRAY_SIZE, item->line,
		    "Slurm refuses index %" PRId64 " unless its MaxArraySize is above that; "
		    "it is %d by default",
		    highest, USUAL_MAX_ARRAY_SIZE);
		return item->value;
	}
	job->first_index = lowest;
	job_report(job, FINDING_ARRAY_OFFSET, item->line,
	    "Slurm may refuse index %" PRId64
	    ", so it counts this array from 0; the script and its "
	    "logs still count from %" PRId64,
	    highest, lowest);
	if (submission != NULL)
		job_set(
		    job, item->line, "comment", text_format(FIRST_INDEX_MARK "%" PRId64, lowest));
	return lowered(item->value, lowest, &lowest);
}

static void
translate_array(struct job *job)
{
	const struct item *item = job_take_option(job, 't'), *other = job_take_option(job, 'J');
	struct array array;

	if (item == NULL || (other != NULL && other->line == 0)) {
		const struct item *weaker = item;

		item = other;
		other = weaker;
	}
	if (item == NULL)
		return;
	if (other != NULL && item->line > 0)
		job_drop(job, FINDING_CONFLICT, other, "%s gives the array", item_text(item));
	if (item->value[strspn(item->value, "0123456789-:,%")] != '\0' ||
	    array_parse(item->value, &array) != NULL) {
		job_refuse(
		    job, item, text_format("indexes up to %d, such as 1-10", ARRAY_INDEX_LIMIT));
		return;
	}
	const int64_t limit = job_count(job, job_take_attribute(job, "max_run_subjobs"), 1);
	const char *indexes = fit_indexes(job, item, array.highest);

	job->result->is_array = true;
	if (limit != UNSET)
		indexes = text_format("%.*s%%%" PRId64, (int)strcspn(indexes, "%"), indexes, limit);
	job_set(job, item->line, "array", indexes);
}

void
translate_schedule(struct job *job)
{
	translate_date(job, job_take_option(job, 'a'), "begin");
	translate_array(job);
}
