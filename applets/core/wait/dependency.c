/*
 * A dependency is a list of conditions on other jobs, of which all must hold (a,b) or any (a?b). A
 * user writes afterok:12:13_4+5. Slurm shows what is left as
 * afterok:12(unfulfilled),afterok:13(failed).
 *
 * A condition on a job that waits for a third has the fate of that job's own dependency: if 12 can
 * never start, it can never end either.
 */
#include <inttypes.h>

#include "core/wait/dependency.h"
#include "core/wait/reasons.h"
#include "core/wait/words.h"
#include "util/number.h"

enum verdict { MET, OPEN, NEVER };

struct fate {
	enum verdict verdict;
	const struct known_job *next, *root; /* NULL if the controller has forgotten it */
	int64_t root_number;
	const char *kind; /* of the condition on the root: "afterok" */
	size_t links;     /* from the job to the root */
};

struct condition {
	const char *kind;
	int64_t number, task, delay_minutes;
	bool is_marked, has_failed; /* by Slurm */
};

struct inquiry {
	const struct outlook *outlook;
	struct wait *wait; /* takes the jobs that are waited for directly; or NULL */
};

static const char *
key_of(const struct known_job *job)
{
	return text_format("%" PRIu32, job->number);
}

static enum verdict
verdict_on(const struct condition *condition, const struct known_job *job, int64_t now)
{
	const enum job_stage stage = job->traits->stage;
	const bool went_well = text_equal(job->traits->state, "COMPLETED");

	if (text_equal_nocase(condition->kind, "after"))
		return stage == STAGE_WAITING || job->start + 60 * condition->delay_minutes > now
		    ? OPEN
		    : MET;
	if (stage != STAGE_ENDED)
		return OPEN;
	if (text_list_has("afterok,aftercorr", condition->kind))
		return went_well ? MET : NEVER;
	return text_equal_nocase(condition->kind, "afternotok") && went_well ? NEVER : MET;
}

static struct fate
fate_on_job(struct inquiry inquiry, const struct condition *condition, const struct known_job *job)
{
	struct fate fate = { verdict_on(condition, job, inquiry.outlook->now), job, job,
		job->number, condition->kind, 1 };

	if (fate.verdict != MET && inquiry.wait != NULL)
		wait_add_blocker(inquiry.wait, job);
	const struct fate *further = map_get(&inquiry.outlook->fates, key_of(job));

	if (further == NULL || further->verdict == MET)
		return fate;
	fate = *further;
	fate.next = job;
	fate.links++;
	return fate;
}

static struct fate
combine(struct fate one, struct fate other, bool needs_all)
{
	return (needs_all ? other.verdict > one.verdict : other.verdict < one.verdict) ? other
										       : one;
}

static struct fate
fate_of_condition(struct inquiry inquiry, const struct condition *condition)
{
	const struct known_jobs *jobs = inquiry.outlook->jobs;
	const struct job_list named = jobs != NULL
	    ? known_jobs_named(jobs, condition->number, condition->task)
	    : (struct job_list){ 0 };
	struct fate fate = {
		.root_number = condition->number, .kind = condition->kind, .links = 1
	};
	/* One failed member is enough for afternotok; and the members that share a record under
	 * aftercorr each look at one. */
	const bool needs_all = !text_list_has("afternotok,aftercorr", condition->kind);

	for (size_t i = 0; i < named.count; i++) {
		const struct fate member = fate_on_job(inquiry, condition, named.items[i]);

		fate = i == 0 ? member : combine(fate, member, needs_all);
	}
	/* Slurm drops what is met, so what it still shows is not. */
	if (condition->has_failed)
		fate.verdict = NEVER;
	else if (condition->is_marked && fate.verdict == MET)
		fate.verdict = OPEN;
	return fate;
}

/* An earlier job of the same name and user must have ended. */
static struct fate
fate_of_singleton(struct inquiry inquiry, const struct known_job *self)
{
	const struct known_jobs *jobs = inquiry.outlook->jobs;
	const struct known_job *first = jobs != NULL ? known_jobs_first_named(jobs, self) : NULL;

	if (first == NULL || first == self)
		return (struct fate){ .verdict = MET };
	return fate_on_job(inquiry, &(struct condition){ .kind = "singleton" }, first);
}

/* The text outlasts the list. A bare number means afterany. */
static const char *
kind_named(const char *name)
{
	static const char *const kinds[] = { "after", "afterok", "afternotok", "aftercorr" };

	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (text_equal_nocase(kinds[i], name))
			return kinds[i];
	return "afterany";
}

static struct fate
fate_of_item(struct inquiry inquiry, const char *item, const struct known_job *self, bool needs_all)
{
	const struct strings parts = text_split(item, ":");
	const bool is_bare = *item >= '0' && *item <= '9';
	struct fate fate = { .verdict = MET };

	if (text_after(item, "singleton") != NULL)
		return fate_of_singleton(inquiry, self);
	for (size_t i = !is_bare; i < parts.count; i++) {
		const char *at = parts.items[i];
		struct condition condition = { .kind = kind_named(parts.items[0]),
			.task = UNSET,
			.is_marked = strchr(at, '(') != NULL,
			.has_failed = strstr(at, "(failed)") != NULL };

		if (!number_scan(&at, UINT32_MAX, &condition.number))
			continue;
		if (*at == '_' && (at++, !number_scan(&at, UINT32_MAX, &condition.task)))
			at += *at == '*';
		if (text_equal(condition.kind, "aftercorr") && condition.task == UNSET)
			number_parse(self->indexes, UINT32_MAX, &condition.task);
		if (*at++ == '+')
			number_scan(&at, INT32_MAX, &condition.delay_minutes);
		const struct fate next = fate_of_condition(inquiry, &condition);

		fate = i == !is_bare ? next : combine(fate, next, needs_all);
	}
	return fate;
}

static struct fate
fate_of(struct inquiry inquiry, const char *dependency, const struct known_job *self)
{
	const struct strings items = text_split(dependency, ",?");
	const bool needs_all = strchr(dependency, '?') == NULL;
	struct fate fate = { .verdict = MET };

	for (size_t i = 0; i < items.count; i++) {
		const struct fate next = fate_of_item(inquiry, items.items[i], self, needs_all);

		fate = i == 0 ? next : combine(fate, next, needs_all);
	}
	return fate;
}

static const char *
describe_root(const struct outlook *outlook, const struct fate *fate)
{
	const struct known_job *root = fate->root;

	if (root == NULL)
		return text_format("job %" PRId64 " %s", fate->root_number,
		    fate->verdict == NEVER ? text_format("did not end as %s needs", fate->kind)
					   : "has not ended");
	const char *title = job_title(outlook, root);

	if (root->traits->stage == STAGE_ENDED)
		return text_format("%s ended as %s%s", title, root->traits->state,
		    fate->verdict == NEVER ? text_format(", which %s does not accept", fate->kind)
					   : "");
	if (root->traits->stage == STAGE_WAITING)
		return text_format("%s waits too, since %s", title,
		    reason_read(root->traits->reason != NULL ? root->traits->reason : "None")
			.meaning);
	if (text_equal_nocase(fate->kind, "after"))
		return text_format("%s started at %s, and the delay after that has not passed",
		    title, clock_text(root->start, outlook->now));
	if (root->end == UNLIMITED)
		return text_format("%s runs, with no time limit", title);
	return text_format(
	    "%s runs until %s at the latest", title, clock_text(root->end, outlook->now));
}

/* A job depends on older ones, so in the order of their numbers each chain is one link long. */
void
dependencies_follow(struct outlook *outlook)
{
	for (size_t i = 0; outlook->jobs != NULL && i < outlook->jobs->all.count; i++) {
		const struct known_job *job = outlook->jobs->all.items[i];

		if (job->dependency == NULL || job->traits->stage != STAGE_WAITING)
			continue;
		struct arena scratch = { 0 }, *lasting = arena_enter(&scratch);
		const struct fate fate =
		    fate_of((struct inquiry){ outlook, NULL }, job->dependency, job);

		arena_enter(lasting);
		map_put(&outlook->fates, key_of(job),
		    memcpy(allocate(1, sizeof(fate)), &fate, sizeof(fate)));
		arena_release(&scratch);
	}
}

struct wait
wait_for_dependency(const struct outlook *outlook, const struct waiter *waiter)
{
	struct wait wait = { .cause = CAUSE_DEPENDENCY }, direct = { 0 };
	const struct job_traits traits = { .user = outlook->cluster->accounts.user };
	const struct known_job unsubmitted = {
		.number = UINT32_MAX, .traits = &traits, .name = waiter->name
	};

	if (waiter->dependency == NULL)
		return wait;
	const struct fate fate = fate_of((struct inquiry){ outlook, &direct }, waiter->dependency,
	    waiter->self != NULL ? waiter->self : &unsubmitted);

	if (fate.verdict == MET)
		return wait;
	wait.for_ever = fate.verdict == NEVER;
	wait.summary = text_format("%s%s", wait.for_ever ? "its dependency can never be met: " : "",
	    describe_root(outlook, &fate));
	if (fate.root != NULL)
		wait_add_blocker(&wait, fate.root);
	for (size_t i = 0; i < direct.blockers.count; i++)
		wait_add_blocker(&wait, direct.blockers.items[i]);
	if (fate.links > 1)
		wait_add_detail(&wait, "It depends on that job through %s%s.",
		    job_title(outlook, fate.next),
		    fate.links > 2 ? text_format(" and %zu more", fate.links - 2) : "");
	if (direct.blockers.count > 1)
		wait_add_detail(&wait, "Its whole dependency is %s.", waiter->dependency);
	return wait;
}
