/* Holds a job against each limit of its QOS and accounts, with what other jobs already use. */
#include "core/estimate/job_limits.h"
#include "util/number.h"

struct check {
	const struct cluster *cluster;
	struct job_part *part;
	int64_t new_jobs; /* how many it adds to the queue */
	bool denies;      /* DenyOnLimit: sbatch refuses what could never start */
	struct findings *findings;
};

static const struct setting *
cause_of_tres(const struct component *component, const char *name)
{
	if (text_equal_nocase(name, "mem"))
		return BLAME(component, FIELD_MEM, FIELD_MEM_PER_CPU, FIELD_MEM_PER_GPU);
	if (text_equal_nocase(name, "node"))
		return BLAME(component, FIELD_NODES, FIELD_TASKS);
	if (tres_is_gres(name))
		return BLAME(component, FIELD_GRES, FIELD_GPUS, FIELD_GPUS_PER_NODE,
		    FIELD_GPUS_PER_TASK, FIELD_EXCLUSIVE);
	if (text_after(name, "license/") != NULL)
		return BLAME(component, FIELD_LICENSES);
	return BLAME(component, FIELD_EXCLUSIVE, FIELD_TASKS, FIELD_CPUS_PER_TASK,
	    FIELD_TASKS_PER_NODE, FIELD_NODES);
}

static const struct setting *
cause_of(const struct component *component, const struct limit *limit)
{
	switch (limit->rule->measure) {
	case MEASURE_TIME:
	case MEASURE_TRES_MINUTES:
		return BLAME(component, FIELD_TIME);
	case MEASURE_QUEUED_JOBS:
		return BLAME(component, FIELD_ARRAY, FIELD_ACCOUNT, FIELD_QOS);
	case MEASURE_RUNNING_JOBS:
		return BLAME(component, FIELD_ACCOUNT, FIELD_QOS);
	case MEASURE_LEAST_TRES:
		return BLAME(component, FIELD_QOS, FIELD_PARTITION);
	default:
		return cause_of_tres(component, limit->tres);
	}
}

static double
need_of(
    const struct check *check, const struct limit *limit, const struct tres *tres, double minutes)
{
	const double count = limit->tres != NULL ? tres_count(tres, limit->tres) : 0;

	switch (limit->rule->measure) {
	case MEASURE_TIME:
		return minutes;
	case MEASURE_RUNNING_JOBS:
		return 1;
	case MEASURE_QUEUED_JOBS:
		return (double)check->new_jobs;
	case MEASURE_TRES_ON_NODE:
		return count / fmax(1, tres_count(tres, "node"));
	case MEASURE_TRES_MINUTES:
		return count > 0 ? count * minutes : 0;
	default:
		return count;
	}
}

static const char *
describe(const struct check *check, const struct limit *limit, double need, bool counts_use)
{
	const enum limit_measure measure = limit->rule->measure;
	const bool is_scaled = (measure == MEASURE_TIME || measure == MEASURE_TRES_MINUTES) &&
	    check->part->qos != NULL && qos_has_flag(check->part->qos, "UsageFactorSafe") &&
	    check->part->qos->usage_factor != 1;
	struct strbuf text = { 0 };

	strbuf_format(&text, "%s (%s)", limit_describe(limit), limit_name(limit));
	if (counts_use && limit->used > 0)
		strbuf_format(&text, ", with %s%s %s", limit->is_use_hidden ? "at least " : "",
		    limit_amount(limit, limit->used), measure == MEASURE_TIME ? "spent" : "in use");
	if (measure != MEASURE_RUNNING_JOBS && (measure != MEASURE_QUEUED_JOBS || need > 1))
		strbuf_format(&text, ", and the job needs %s", limit_amount(limit, need));
	if (is_scaled)
		strbuf_format(&text, " at its QOS's UsageFactor of %s",
		    real_format(check->part->qos->usage_factor));
	return strbuf_finish(&text);
}

/* To wait for other jobs is no fault, so only the rest is a finding. */
static void
add_obstacle(
    const struct check *check, const struct limit *limit, double need, enum permanence permanence)
{
	const enum limit_measure measure = limit->rule->measure;
	const bool is_alone = need > limit->value || measure == MEASURE_LEAST_TRES;
	const char *text = describe(check, limit, need, !is_alone);
	const struct place place = cause_of(check->part->component, limit)->place;

	*PUSH(&check->part->obstacles) =
	    (struct obstacle){ CAUSE_LIMIT, permanence, text, limit, need };
	if (permanence >= FOR_EVER)
		findings_add(check->findings, FINDING_ACCOUNTING_LIMIT, place, "%s%s",
		    permanence == REFUSAL && !is_alone ? "sbatch would refuse the job for now: "
						       : "",
		    text);
	else if (is_alone)
		findings_add(check->findings, FINDING_ACCOUNTING_LIMIT, place,
		    "on some of its nodes the job would be over a limit: %s", text)
		    ->level = LEVEL_WARNING;
}

/* GrpWall is a budget. Without `safe` a job starts on whatever is left, and ends with it. */
static void
check_wall_budget(const struct check *check, const struct limit *limit, double minutes)
{
	const struct cluster *cluster = check->cluster;

	if (limit->used < limit->value && limit->used + minutes <= limit->value)
		return;
	if (limit->used >= limit->value || cluster->accounts.enforce_safe ||
	    !cluster_knows_use(cluster))
		add_obstacle(check, limit, minutes, FOR_EVER);
	else
		findings_add(check->findings, FINDING_FUNDS_KILLED,
		    BLAME(check->part->component, FIELD_TIME)->place,
		    "the job would start, but be killed when time runs out: %s",
		    describe(check, limit, minutes, true));
}

static void
check_most(const struct check *check, const struct limit *limit)
{
	const struct job_part *part = check->part;
	const enum limit_measure measure = limit->rule->measure;
	const double minutes = part->minutes == UNLIMITED ? INFINITY : (double)part->minutes;
	const double judged = qos_judged_minutes(part->qos, minutes);
	/* sbatch judges the request, which can be more than the job would get. */
	const double asked = need_of(check, limit, &part->requested, minutes);
	const double usual = need_of(check, limit, &part->counted, judged);
	const double least = need_of(check, limit, &part->counted_least, judged);
	/* Slurm takes the running minutes of a job that is free of charge to be all there are. */
	const double used =
	    measure == MEASURE_TRES_MINUTES && part->qos != NULL && part->qos->usage_factor == 0
	    ? 0
	    : limit->used;
	/* A node that the same jobs already use is not counted again. */
	const bool may_share = text_equal_nocase(limit->tres, "node") && measure == MEASURE_TRES &&
	    !part->resolved.exclusive;

	if (measure == MEASURE_QUEUED_JOBS) {
		if (usual > 0 && used + usual > limit->value)
			add_obstacle(check, limit, usual, REFUSAL);
	} else if (check->denies && measure != MEASURE_RUNNING_JOBS && asked > limit->value) {
		add_obstacle(check, limit, asked, REFUSAL);
	} else if (measure == MEASURE_TIME && limit->rule->scope == SCOPE_GROUP) {
		check_wall_budget(check, limit, usual);
	} else if (least > limit->value) {
		add_obstacle(check, limit, usual, FOR_EVER);
	} else if (least > 0 && used + least > limit->value && !may_share) {
		add_obstacle(check, limit, least, FOR_NOW);
	} else if (usual > 0 && used + usual > limit->value) {
		add_obstacle(check, limit, usual, PERHAPS);
	}
}

void
limits_check_accounting(const struct cluster *cluster, struct job_part *part, int64_t new_jobs,
    struct findings *findings)
{
	const struct check check = { cluster, part, new_jobs,
		new_jobs > 0 &&
		    (qos_has_flag(part->qos, "DenyOnLimit") ||
			qos_has_flag(part->partition_qos, "DenyOnLimit")),
		findings };

	FOR_EACH (const struct limit, limit, &part->limits) {
		if (limit->tres != NULL && !part->placed)
			continue;
		if (limit->rule->measure != MEASURE_LEAST_TRES) {
			check_most(&check, limit);
			continue;
		}
		const double most = fmax(tres_count(&part->requested, limit->tres),
		    tres_count(&part->counted, limit->tres));

		if (most < limit->value)
			add_obstacle(&check, limit, most, check.denies ? REFUSAL : FOR_EVER);
	}
}
