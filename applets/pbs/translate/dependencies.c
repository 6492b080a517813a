/*
 * -W depend. The four "after" types are Slurm's too. What Slurm cannot wait for must not let the
 * job start early, so the job waits for more instead, or is held.
 */
#include <inttypes.h>

#include "pbs/syntax/job_id.h"
#include "pbs/translate/steps.h"

struct conditions {
	struct strings own, followers; /* each TYPE:ID[:ID...] */
	int line;
};

/* Slurm's type for one of PBS's with the prefix "after" or "before"; else NULL. */
static const char *
slurm_type(const char *type, const char *prefix)
{
	static const char *const endings[][2] = { { "", "startarray" }, { "ok", "okarray" },
		{ "notok", "notokarray" }, { "any", "anyarray" } };
	const char *ending = text_after(type, prefix);

	for (size_t i = 0; ending != NULL && i < COUNT_OF(endings); i++)
		if (text_equal(ending, endings[i][0]) || text_equal(ending, endings[i][1]))
			return text_format("after%s", endings[i][0]);
	return NULL;
}

static void
hold(struct job *job, const struct item *condition)
{
	job_set(job, condition->line, "hold", NULL);
	job_drop(job, FINDING_DEPENDENCY, condition,
	    "Slurm has no such dependency, so the job is held; release it when it may run");
}

/*
 * on:N waits until N later jobs have named this one in a "before". qsub counts them. A far start
 * time keeps the job back, since Slurm has only one hold, and that is the user's.
 */
static void
translate_count(struct job *job, const struct item *condition, const char *text)
{
	int64_t count;

	if (!number_parse(text, INT32_MAX, &count)) {
		job_refuse(job, condition, "a count, such as on:2");
	} else if (job->source->submission == NULL || job_option(job, "comment") != NULL ||
	    job_option(job, "begin") != NULL) {
		hold(job, condition);
	} else if (count > 0) {
		job_set(job, condition->line, "begin", "now+520weeks");
		job_set(
		    job, condition->line, "comment", text_format(DEPEND_ON_MARK "%" PRId64, count));
		job_set(job, condition->line, "kill-on-invalid-dep", "yes");
	}
}

/* Puts Slurm's ids in place of PBS's. False if one is no id. */
static bool
translate_ids(struct job *job, const struct item *condition, struct strings *parts)
{
	for (size_t i = 1; i < parts->count; i++) {
		const char *text = parts->items[i], *count = strstr(text, "][");
		struct pbs_job_id id;

		if (count != NULL) {
			text = text_copy_bytes(text, (size_t)(count + 1 - text));
			job_report(job, FINDING_DEPENDENCY, condition->line,
			    "%s: Slurm cannot count members, so the job waits for the whole array",
			    item_text(condition));
		}
		if (!pbs_job_id_parse(text, &id))
			return false;
		parts->items[i] = pbs_job_id_for_slurm(&id);
	}
	return parts->count > 1;
}

/* Slurm takes a job that was deleted unrun for one that has started and failed. PBS Pro does not.
 */
static bool
needs_parent_to_run(const struct job *job, const char *type)
{
	if (job->dialect == PBS_TORQUE && job->is_dialect_known)
		return text_equal(type, "after");
	return !text_equal(type, "afterok");
}

static void
translate_condition(struct job *job, const struct item *condition, struct conditions *conditions)
{
	struct strings parts = text_split(condition->value, ":");
	const char *given = parts.count > 0 ? parts.items[0] : "";
	const char *after = slurm_type(given, "after"), *before = slurm_type(given, "before");

	if (text_equal(given, "on") && parts.count == 2) {
		translate_count(job, condition, parts.items[1]);
	} else if (text_list_has("synccount,syncwith,runone", given)) {
		hold(job, condition);
	} else if (before != NULL && (job->source->submission == NULL || job->source->is_change)) {
		job_drop(job, FINDING_DEPENDENCY, condition,
		    "Slurm has no such dependency; give the later job --dependency=%s:ID", before);
	} else if ((after == NULL && before == NULL) || !translate_ids(job, condition, &parts)) {
		job_refuse(job, condition, "a type and job ids, such as afterok:123");
	} else {
		parts.items[0] = after != NULL ? after : before;
		strings_add(after != NULL ? &conditions->own : &conditions->followers,
		    strings_join(&parts, ":"));
		conditions->line = condition->line;
		for (size_t i = 1; after && needs_parent_to_run(job, after) && i < parts.count; i++)
			strings_add(&job->preamble.parents, parts.items[i]);
	}
}

void
translate_dependencies(struct job *job)
{
	const struct item *last = job_find(job, 'W', "depend");
	struct conditions conditions = { 0 };

	if (last == NULL && (last = job_find(job, 'l', "depend")) == NULL)
		return;
	FOR_EACH (struct item, item, &job->items) {
		if (item->letter != last->letter || !text_equal(item->name, "depend"))
			continue;
		item->is_taken = true;
		/* The command line's replace the script's. */
		const struct strings parts =
		    text_split((item->line > 0) == (last->line > 0) ? item->value : NULL, ",");

		for (size_t i = 0; i < parts.count; i++) {
			struct item condition = *item;

			condition.value = parts.items[i];
			translate_condition(job, &condition, &conditions);
		}
	}
	if (conditions.followers.count > 0)
		job->result->followers = strings_join(&conditions.followers, ",");
	job->result->parents = job->preamble.parents;
	if (conditions.own.count == 0)
		return;
	job_set(job, conditions.line, "dependency", strings_join(&conditions.own, ","));
	/* PBS deletes a job whose dependency can no longer be met. */
	job_set(job, conditions.line, "kill-on-invalid-dep", "yes");
}
