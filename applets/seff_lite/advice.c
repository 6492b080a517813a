/*
 * A job's advice needs all of its runs, which sacct need not print together. So jobs are kept until
 * the end, but only so many: beyond that, those that can have no further run are printed and
 * dropped. Arrays, requeued jobs and names stay open, and then come last.
 */
#include "seff_lite/advice.h"
#include "seff_lite/advice_text.h"
#include "seff_lite/apply.h"
#include "util/number.h"

#define MOST_RECENT_JOBS 20000
/* In a longer report, scripts are looked for in files only, to spare Slurm a call for each. */
#define MOST_SCRIPTS_FROM_SLURM 20

static void
print_job(struct advice *advice, const struct advised_job *job, bool may_ask)
{
	const struct session *session = advice->session;
	struct arena scratch = { 0 }, *outer = arena_enter(&scratch);
	struct origin origin = origin_of(&job->run);

	if (may_ask && session->options->from == NULL &&
	    suggest(&job->evidence, &job->run, &(struct asked){ 0 }).refusal == NULL &&
	    origin.submission.submitter == SUBMITTER_SBATCH && !origin.wrapped) {
		/* The file may have been edited since. */
		const struct contents *script = script_from_slurm(&session->slurm, &job->run);

		origin.submission.script = script != NULL ? script : origin.submission.script;
	}
	const struct outcome outcome = outcome_of(session, advice->pricing, job, &origin, NULL);

	if (session->options->table.format == OUTPUT_JSON) {
		advice_print_json(&session->config.units, job, &outcome);
	} else {
		fputs(advice->printed > 0 ? "\n" : "", stdout);
		advice_print_text(&session->config.units, job, &outcome);
	}
	advice->printed++;
	arena_enter(outer);
	arena_release(&scratch);
}

static void
release(struct advised_jobs *jobs)
{
	arena_release(&jobs->arena);
	*jobs = (struct advised_jobs){ 0 };
}

static void
print_closed_jobs(struct advice *advice)
{
	for (size_t i = 0; i < advice->recent.count; i++)
		if (!advice->recent.items[i]->is_open)
			print_job(advice, advice->recent.items[i], false);
	advice->set_aside = advice->open.count;
	release(&advice->recent);
}

/* A job with no name on record stands alone, and its id is never taken for a name. */
static const char *
key_of(const struct advice *advice, const struct run *run)
{
	if (advice->by_name && run->name != NULL)
		return text_format("/%s", run->name);
	return text_copy_bytes(run->id, strcspn(run->id, "_"));
}

static struct run
without_steps(const struct run *run)
{
	struct run bare = *run;

	bare.step_list = (struct step_list){ 0 };
	return run_copy(&bare);
}

static struct advised_job *
add_job(struct advice *advice, const char *key, const struct run *run, const char *pool)
{
	const bool is_named = advice->by_name && run->name != NULL;
	const bool is_open = is_named || strchr(run->id, '_') != NULL || run_was_interrupted(run);
	struct advised_jobs *jobs = is_open ? &advice->open : &advice->recent;

	if (advice->recent.count == MOST_RECENT_JOBS && advice->script == NULL)
		print_closed_jobs(advice);
	struct arena *outer = arena_enter(&jobs->arena);
	struct advised_job *job = allocate(1, sizeof(*job));

	key = text_copy(key);
	*job = (struct advised_job){ .id = is_named ? NULL : key,
		.run = without_steps(run),
		.pool = pool,
		.last_end = UNSET,
		.is_open = is_open };
	map_put(&jobs->by_key, key, job);
	if (is_open)
		*PUSH(&advice->open) = job;
	arena_enter(&advice->recent.arena);
	*PUSH(&advice->recent) = job;
	arena_enter(outer);
	return job;
}

/* The tasks of an array are submitted at once, whatever is done to their names afterwards. */
static bool
is_of_job(const struct advised_job *job, const struct run *run)
{
	if (job == NULL || job->id == NULL)
		return job != NULL;
	if (strchr(run->id, '_') != NULL && run->submitted == job->run.submitted)
		return true;
	struct run latest = job->run;

	latest.ended = job->last_end;
	return !run_is_other_job(&latest, run);
}

static bool
held_more(const struct run *run, const struct run *other)
{
	if (run_has_started(run) != run_has_started(other))
		return run_has_started(run);
	if (run->cpus != other->cpus)
		return run->cpus > other->cpus;
	return run->mem_mb > other->mem_mb;
}

static void
add_ended_run(struct advised_job *job, const struct run *run, const struct run_cost *cost)
{
	const struct run *other = &job->run;

	job->cpus_differ |= job->lengths.count > 0 && run->cpus != other->cpus;
	job->prices_differ |= job->lengths.count > 0 &&
	    (run->gpus != other->gpus || run->nodes != other->nodes ||
		!text_equal(run->partition, other->partition) || !text_equal(run->qos, other->qos));
	job->cost += text_equal_nocase(cost->pool, job->pool) ? cost->amount : NAN;
	*PUSH(&job->lengths) = run_billed_s(run);
}

void
advice_add(struct advice *advice, const struct run *run)
{
	const char *key = key_of(advice, run);
	const struct efficiency efficiency = efficiency_of(run);
	const struct run_cost cost = cost_of(advice->pricing, run, &efficiency);
	struct advised_job *job = map_get(&advice->recent.by_key, key);

	if (!is_of_job(job, run))
		job = map_get(&advice->open.by_key, key);
	if (!is_of_job(job, run))
		job = add_job(advice, key, run, cost.pool);
	add_sizes_of_steps(&job->of_steps, run);
	struct arena *outer =
	    arena_enter(job->is_open ? &advice->open.arena : &advice->recent.arena);
	const int64_t longest_limit = most_of(job->run.limit_s, run->limit_s);

	evidence_add(&job->evidence, run);
	if (run_has_started(run) && !run_is_active(run))
		add_ended_run(job, run, &cost);
	if (held_more(run, &job->run))
		job->run = without_steps(run);
	job->run.limit_s = longest_limit;
	job->last_end = most_of(job->last_end, run->ended);
	arena_enter(outer);
}

enum status
advice_finish(struct advice *advice)
{
	const bool is_short =
	    advice->printed == 0 && advice->recent.count <= MOST_SCRIPTS_FROM_SLURM;
	enum status status = STATUS_YES;

	if (advice->script != NULL) {
		status = apply_advice(advice->session, advice->pricing, advice->recent.items,
		    advice->recent.count, advice->script);
	} else {
		for (size_t i = 0; i < advice->recent.count; i++)
			print_job(advice, advice->recent.items[i], is_short);
		for (size_t i = 0; i < advice->set_aside; i++)
			print_job(advice, advice->open.items[i], false);
	}
	release(&advice->recent);
	release(&advice->open);
	return status;
}
