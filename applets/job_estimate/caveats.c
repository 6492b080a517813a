/* What a user should know of a price: that it rests on a default, or that placement moves it. */
#include <inttypes.h>

#include "core/values/duration.h"
#include "job_estimate/job.h"
#include "util/number.h"

static void
warn_of_time(const struct units *units, const struct job_part *part, struct job *job)
{
	const struct place script = { job->request.script, 0 };
	const struct charge *charge = &part->price.items[0];

	if (part->minutes == UNLIMITED && charge->amount > 0)
		findings_add(&job->findings, FINDING_NO_TIME_LIMIT, script,
		    "the job has no time limit, so its cost has no bound: %s an hour; set --time",
		    units_describe(units, charge->pool, charge->rate * charge->factor * 60));
	else if (!is_given(part->component, FIELD_TIME))
		findings_add(&job->findings, FINDING_NO_TIME_LIMIT, script,
		    "no time limit is given, so the %s gets %s in partition %s; set --time",
		    job->estimate.count > 1 ? "component" : "job",
		    duration_format_minutes(part->minutes), part->partition->name);
}

static const char *
describe_nodes(const struct allocation *allocation)
{
	const int64_t nodes = allocation_nodes(allocation);

	return text_format("%" PRId64 " node%s", nodes, text_plural((double)nodes));
}

static const char *
describe_holdings(const struct allocation *allocation)
{
	const struct tres total = allocation_total(allocation);
	const double memory = tres_count(&total, "mem");

	return text_format("%s CPUs%s%s", real_format(tres_count(&total, "cpu")),
	    memory > 0 ? ", " : "", memory > 0 ? tres_format_count("mem", memory) : "");
}

static void
warn_of_range(struct job *job, const struct job_part *part, const struct setting *cause,
    const char *reason, const char *low, const char *high, const char *remedy)
{
	findings_add(&job->findings, FINDING_PRICE_RANGE, cause->place,
	    "%s %s: %s (%s) to %s (%s) a minute; %s", cause->spelling, reason,
	    real_format(price_rate(&part->least)), low, real_format(price_rate(&part->most)), high,
	    remedy);
}

static void
explain_range(const struct job_part *part, struct job *job)
{
	const struct component *component = part->component;
	const char *cheap_gpus = gpu_types_of(&part->cheapest),
		   *costly_gpus = gpu_types_of(&part->costliest);
	const struct setting *gpus = BLAME(component, FIELD_GPUS, FIELD_GPUS_PER_NODE,
	    FIELD_GPUS_PER_TASK, FIELD_GRES, FIELD_TRES_PER_TASK);

	if (price_rate(&part->least) == price_rate(&part->most) &&
	    price_amount(&part->least) == price_amount(&part->most))
		return;
	if (part->cheapest_partition != NULL)
		warn_of_range(job, part, BLAME(component, FIELD_PARTITION),
		    "may run in any of them", part->cheapest_partition->name, part->partition->name,
		    "name one partition");
	else if (!text_equal(cheap_gpus, costly_gpus) && gpus->text != NULL)
		warn_of_range(job, part, gpus, "may get any GPU",
		    *cheap_gpus ? cheap_gpus : "untyped", *costly_gpus ? costly_gpus : "untyped",
		    "name a type");
	else if (allocation_nodes(&part->cheapest) != allocation_nodes(&part->costliest))
		warn_of_range(job, part, BLAME(component, FIELD_NODES, FIELD_TASKS, FIELD_GPUS),
		    "leaves the count of nodes open", describe_nodes(&part->cheapest),
		    describe_nodes(&part->costliest), "give --nodes one number");
	else if (part->cheapest.items[0].kind != part->costliest.items[0].kind)
		warn_of_range(job, part, BLAME(component, FIELD_EXCLUSIVE),
		    "may get more than one kind of node", describe_holdings(&part->cheapest),
		    describe_holdings(&part->costliest), "choose with --constraint");
	else
		warn_of_range(job, part, BLAME(component, FIELD_TASKS),
		    "may leave threads of a core idle", describe_holdings(&part->cheapest),
		    describe_holdings(&part->costliest), "give --ntasks-per-node");
}

static void
warn_of_burst_buffer(const struct job_part *part, struct job *job)
{
	const struct setting *setting = &part->component->settings[FIELD_BURST_BUFFER];

	FOR_EACH (const struct tres_item, weight, &part->partition->tariff.weights)
		if (setting->spelling != NULL && text_after(weight->name, "bb/") != NULL)
			findings_add(&job->findings, FINDING_BURST_BUFFER, setting->place,
			    "partition %s charges for %s, which this price leaves out",
			    part->partition->name, weight->name);
}

void
job_add_caveats(const struct session *session, struct job *job)
{
	const struct estimate *estimate = &job->estimate;
	const double allowance = session->config.settings.allowance;

	if (!estimate->priced)
		return;
	FOR_EACH (const struct job_part, part, estimate) {
		warn_of_time(&session->config.units, part, job);
		explain_range(part, job);
		warn_of_burst_buffer(part, job);
	}
	if (allowance > 0 && price_amount(&estimate->price) > allowance)
		findings_add(&job->findings, FINDING_OVER_ALLOWANCE,
		    (struct place){ job->request.script, 0 },
		    "the job costs more than a user's whole allowance of %s",
		    units_describe(&session->config.units, DEFAULT_POOL, allowance));
	if (estimate->is_array && estimate->tasks_at_once < estimate->array_tasks && job->runnable)
		findings_add(&job->findings, FINDING_ARRAY_AT_ONCE,
		    BLAME(estimate->items[0].component, FIELD_ARRAY)->place,
		    "at most %" PRId64 " of the %" PRId64 " tasks run at once",
		    estimate->tasks_at_once, estimate->array_tasks);
}
