#include <inttypes.h>
#include <string.h>

#include "core/values/array.h"
#include "pbs/syntax/job_id.h"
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

	job->result->is_array = true;
	job_set(job, item->line, "array",
	    limit == UNSET ? item->value
			   : text_format("%.*s%%%" PRId64, (int)strcspn(item->value, "%"),
				 item->value, limit));
	if (array.highest >= USUAL_MAX_ARRAY_SIZE)
		job_report(job, FINDING_ARRAY_SIZE, item->line,
		    "Slurm refuses index %" PRId64 " unless its MaxArraySize is above that; "
		    "it is %d by default",
		    array.highest, USUAL_MAX_ARRAY_SIZE);
}

/* Slurm's type of dependency, or NULL if it has none like it. */
static const char *
dependency_type(const char *type)
{
	static const char *const types[][2] = { { "after", "afterstartarray" },
		{ "afterok", "afterokarray" }, { "afternotok", "afternotokarray" },
		{ "afterany", "afteranyarray" } };

	for (size_t i = 0; i < COUNT_OF(types); i++)
		if (text_equal(type, types[i][0]) || text_equal(type, types[i][1]))
			return types[i][0];
	return NULL;
}

/* One TYPE:ID[:ID...]. Returns its Slurm form, or drops it. */
static const char *
translate_condition(struct job *job, const struct item *condition)
{
	struct strings parts = text_split(condition->value, ":");
	const char *type = parts.count > 0 ? dependency_type(parts.items[0]) : NULL;

	if (parts.count > 0 &&
	    (text_after(parts.items[0], "before") != NULL ||
		strstr(condition->value, "][") != NULL ||
		text_list_has("on,synccount,syncwith,runone", parts.items[0]))) {
		job_drop(job, FINDING_DEPENDENCY, condition,
		    "Slurm has no such dependency; give the later job --dependency=afterok:ID");
		return NULL;
	}
	for (size_t i = 1; i < parts.count && type != NULL; i++) {
		struct pbs_job_id id;

		if (pbs_job_id_parse(parts.items[i], &id))
			parts.items[i] = pbs_job_id_for_slurm(&id);
		else
			type = NULL;
	}
	if (type == NULL || parts.count < 2) {
		job_refuse(job, condition, "a type and job ids, such as afterok:123");
		return NULL;
	}
	parts.items[0] = type;
	return strings_join(&parts, ":");
}

static void
translate_dependencies(struct job *job, const struct item *item)
{
	struct strings conditions = { 0 };

	if (item == NULL)
		return;
	const struct strings parts = text_split(item->value, ",");

	for (size_t i = 0; i < parts.count; i++) {
		struct item part = *item;

		part.value = parts.items[i];
		const char *condition = translate_condition(job, &part);

		if (condition != NULL)
			strings_add(&conditions, condition);
	}
	if (conditions.count == 0)
		return;
	job_set(job, item->line, "dependency", strings_join(&conditions, ","));
	/* PBS deletes a job whose dependency can no longer be met. */
	job_set(job, item->line, "kill-on-invalid-dep", "yes");
}

void
translate_schedule(struct job *job)
{
	const struct item *depend = job_take_attribute(job, "depend");

	translate_date(job, job_take_option(job, 'a'), "begin");
	translate_array(job);
	translate_dependencies(job, depend != NULL ? depend : job_take_resource(job, "depend"));
}
