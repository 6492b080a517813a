/*
 * A suggestion is offered only if the next run passes the job check with it. If it does not, what
 * is raised is raised less: a doubled time stops at the QOS's limit. If that is not enough, parts
 * of the suggestion are left out until the rest passes, and their notes name the obstacle.
 */
#include <math.h>

#include "core/estimate/check.h"
#include "seff_lite/asked.h"
#include "seff_lite/next_run.h"
#include "seff_lite/outcome.h"
#include "util/number.h"

enum part { PART_CPUS = 1, PART_MEMORY = 2, PART_TIME = 4 };

struct checker {
	struct cluster cluster;
	const struct units *units;
	const struct advised_job *job;
	const struct component *submitted;
	const struct asked *asked;
	const struct script_trial *trial;
	bool knows_cluster;
};

/* A copy of the suggestion with only those parts. The notes of the others get the reason. */
static struct suggestion
only(const struct checker *checker, struct suggestion advice, unsigned parts, const char *why)
{
	if (!(parts & PART_CPUS) && advice.tasks != UNSET) {
		advice.tasks = advice.cpus_per_task = UNSET;
		advice.cpu_note = text_format("%s, but %s", advice.cpu_note, why);
	}
	if (advice.keeps_memory && advice.tasks == UNSET) {
		advice.node_mem_mb = UNSET;
		advice.keeps_memory = false;
	}
	if (!(parts & PART_MEMORY) && advice.node_mem_mb != UNSET) {
		advice.mem_note = text_format("%s, but %s", advice.mem_note, why);
		advice.node_mem_mb = advice.least_mem_mb = UNSET;
	}
	if (!(parts & PART_TIME) && advice.minutes != UNSET) {
		advice.time_note = text_format("%s, but %s", advice.time_note, why);
		advice.minutes = advice.least_minutes = UNSET;
	}
	suggestion_fit_memory(&advice, &checker->job->evidence, &checker->job->run, checker->asked);
	return advice;
}

static const char *
first_error(const struct checker *checker, struct request *request, struct estimate *estimate)
{
	struct findings findings = { 0 };

	/* A queue that is full today says nothing of the next run. */
	request->is_queued = true;
	job_check(&checker->cluster, checker->units, request, estimate, &findings);
	FOR_EACH (const struct finding, finding, &findings)
		if (finding->level == LEVEL_ERROR)
			return finding->text;
	return NULL;
}

/* What Slurm would allocate: whole cores, CPUs added for memory, whole nodes. */
static bool
place(const struct checker *checker, const struct suggestion *advice, struct allocation *allocation)
{
	struct request request;
	struct estimate estimate;

	if (checker->cluster.kinds.count == 0 ||
	    !next_request(
		&checker->cluster, &checker->job->run, checker->submitted, advice, &request))
		return false;
	first_error(checker, &request, &estimate);
	*allocation = estimate.items[0].allocation;
	return estimate.items[0].placed;
}

/* A config may give a partition's limits, and none of its nodes. */
static const char *
over_known_limits(const struct checker *checker, const struct suggestion *advice)
{
	const char *name = checker->job->run.partition;
	const struct partition *partition =
	    name != NULL ? cluster_find_partition(&checker->cluster, name) : NULL;

	if (partition == NULL)
		return NULL;
	const int64_t most_mb = partition_defaults(&checker->cluster, partition).max_mem_per_node;

	if (most_mb > 0 && advice->node_mem_mb > most_mb)
		return "it is over the partition's limit on memory";
	return advice->minutes > partition->max_minutes ? "it is over the partition's time limit"
							: NULL;
}

/* Why the next run would not start with the suggestion, or NULL. */
static const char *
obstacle_to(const struct checker *checker, struct suggestion advice)
{
	const struct advised_job *job = checker->job;
	struct request request;
	struct estimate estimate;
	const char *fault = NULL;

	suggestion_fit_memory(&advice, &job->evidence, &job->run, checker->asked);
	if (checker->trial != NULL)
		fault = checker->trial->request_with(&advice, &request, checker->trial->context);
	if (fault != NULL)
		return fault;
	if (!checker->knows_cluster ||
	    (checker->trial == NULL &&
		!next_request(&checker->cluster, &job->run, checker->submitted, &advice, &request)))
		return over_known_limits(checker, &advice);
	return first_error(checker, &request, &estimate);
}

/* The value passes as it is. It becomes the largest that does, up to the wanted one. */
static void
raise_towards(const struct checker *checker, struct suggestion *advice, int64_t *value,
    int64_t wanted, const char **note)
{
	const char *obstacle = NULL;

	for (int64_t passes = *value, fails = wanted + 1, next = wanted; passes + 1 < fails;
	     next = passes + (fails - passes) / 2) {
		*value = next;
		const char *found = obstacle_to(checker, *advice);

		if (found != NULL) {
			obstacle = obstacle != NULL ? obstacle : found;
			fails = next;
		} else {
			passes = next;
		}
		*value = passes;
	}
	if (obstacle != NULL)
		*note = text_format("%s; this is the most that would run (%s)", *note, obstacle);
}

/* Whether the suggestion passes, if need be with less of what it raises. */
static bool
make_pass(const struct checker *checker, struct suggestion *advice)
{
	const struct suggestion wanted = *advice;

	if (wanted.least_mem_mb != UNSET)
		advice->node_mem_mb = wanted.least_mem_mb;
	if (wanted.least_minutes != UNSET)
		advice->minutes = wanted.least_minutes;
	if (obstacle_to(checker, *advice) != NULL)
		return false;
	raise_towards(checker, advice, &advice->node_mem_mb, wanted.node_mem_mb, &advice->mem_note);
	raise_towards(checker, advice, &advice->minutes, wanted.minutes, &advice->time_note);
	suggestion_fit_memory(advice, &checker->job->evidence, &checker->job->run, checker->asked);
	return true;
}

static struct suggestion
what_passes(const struct checker *checker, struct suggestion wanted)
{
	/* Fewer CPUs never come without the memory, which might otherwise shrink with them. */
	static const unsigned choices[] = { PART_CPUS | PART_MEMORY | PART_TIME,
		PART_CPUS | PART_MEMORY, PART_MEMORY | PART_TIME, PART_TIME, PART_MEMORY };
	const char *obstacle = obstacle_to(checker, wanted);

	if (obstacle == NULL)
		return wanted;
	const char *why = text_format("the change would not run (%s)", obstacle);

	for (size_t i = 0; i < COUNT_OF(choices); i++) {
		struct suggestion advice = only(checker, wanted, choices[i], why);

		if (make_pass(checker, &advice))
			return advice;
	}
	return only(checker, wanted, 0, why);
}

/* The allocation is empty unless the suggestion has been placed already. */
static double
cost_with(const struct checker *checker, const struct pricing *pricing,
    const struct suggestion *advice, struct allocation allocation, bool *placed)
{
	const struct advised_job *job = checker->job;
	double cost = 0;

	/* Time is charged as it is used, so a limit alone changes no cost. */
	*placed = true;
	if (advice->tasks == UNSET && advice->node_mem_mb == UNSET)
		return advice->refusal == NULL ? job->cost : NAN;
	if (job->prices_differ || (job->cpus_differ && advice->tasks == UNSET))
		return NAN;
	if (allocation.count == 0 && !(*placed = place(checker, advice, &allocation)))
		allocation = allocation_as_asked(pricing, advice, &job->run);
	struct arena scratch = { 0 }, *outer = arena_enter(&scratch);

	FOR_EACH (const int64_t, seconds, &job->lengths) {
		const struct charge charge =
		    pricing_charge(pricing, &job->run, &allocation, *seconds);

		cost += text_equal_nocase(charge.pool, job->pool) ? charge.amount : NAN;
		arena_release(&scratch);
	}
	arena_enter(outer);
	return cost;
}

/* Where no other job can have the rest of a node, less memory is a risk that must at least pay. */
static void
keep_unpaid_memory(
    const struct checker *checker, const struct pricing *pricing, struct suggestion *advice)
{
	const struct allocation none = { 0 };
	bool placed;

	if (!checker->asked->whole_nodes || advice->node_mem_mb == UNSET ||
	    advice->least_mem_mb != UNSET)
		return;
	struct suggestion as_before = only(checker, *advice, 0, "");

	as_before.node_mem_mb = (int64_t)(checker->job->run.mem_mb / (double)advice->nodes);
	if (cost_with(checker, pricing, advice, none, &placed) <
	    cost_with(checker, pricing, &as_before, none, &placed))
		return;
	*advice = only(checker, *advice, PART_TIME, "");
	advice->mem_note = "it gets whole nodes, so less is not known to save anything";
}

/* Saved output may be of another cluster than the config's, or have too few columns. */
static bool
knows_cluster(const struct checker *checker, const struct suggestion *advice)
{
	struct allocation allocation;

	if (cluster_is_complete(&checker->cluster))
		return true;
	if (checker->cluster.kinds.count == 0)
		return false;
	if (checker->trial != NULL && checker->job->run.partition == NULL)
		return true;
	const struct suggestion unchanged = only(checker, *advice, 0, "");

	return place(checker, &unchanged, &allocation);
}

/* The usual case, in which one check gives the price too. Otherwise the allocation is empty. */
static struct allocation
placed_at_once(const struct checker *checker, const struct suggestion *advice)
{
	struct request request;
	struct estimate estimate;

	if (checker->trial != NULL || checker->cluster.kinds.count == 0 ||
	    !next_request(
		&checker->cluster, &checker->job->run, checker->submitted, advice, &request) ||
	    first_error(checker, &request, &estimate) != NULL)
		return (struct allocation){ 0 };
	return estimate.items[0].allocation;
}

struct outcome
outcome_of(const struct session *session, const struct pricing *pricing,
    const struct advised_job *job, const struct origin *origin, const struct script_trial *trial)
{
	const struct run *run = &job->run;
	const struct partition *partition = run->partition != NULL
	    ? cluster_find_partition(pricing->cluster, run->partition)
	    : NULL;
	const struct request submitted = origin_request(origin);
	const char *commands =
	    origin->submission.script != NULL ? origin->submission.script->bytes : NULL;
	struct outcome outcome = { 0 };
	struct checker checker = { cluster_for_run(pricing->cluster, run), &session->config.units,
		job, component_of_run(&submitted, run), &outcome.asked, trial, false };

	outcome.asked = asked_of(run, origin, checker.submitted,
	    trial != NULL ? trial->commands : commands, job->of_steps);
	outcome.asked.whole_nodes |=
	    partition != NULL && partition_gives_whole_nodes(pricing->cluster, partition);
	struct suggestion advice = suggest(&job->evidence, run, &outcome.asked);

	keep_unpaid_memory(&checker, pricing, &advice);
	const bool needs_check = trial != NULL || suggested_options(&advice, run).count > 0;
	const struct allocation allocation =
	    needs_check ? placed_at_once(&checker, &advice) : (struct allocation){ 0 };

	outcome.checked = allocation.count > 0;
	if (needs_check && !outcome.checked) {
		outcome.checked = checker.knows_cluster = knows_cluster(&checker, &advice);
		advice = what_passes(&checker, advice);
	}
	if (trial != NULL)
		outcome.obstacle = obstacle_to(&checker, advice);
	outcome.suggestion = advice;
	outcome.options = suggested_options(&advice, run);
	outcome.cost = cost_with(&checker, pricing, &advice, allocation, &outcome.placed);
	return outcome;
}
