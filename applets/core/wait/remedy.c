/* Judges the changes that are tried, and tells what else each would do to the job. */
#include <fnmatch.h>

#include "core/values/duration.h"
#include "core/wait/search.h"
#include "util/number.h"

/* What a job keeps of a whole GPU when it gets a slice: little enough to come last. */
#define SLICE_WORTH 0.01

struct strings
one_option(const char *option)
{
	struct strings options = { 0 };

	strings_add(&options, option);
	return options;
}

bool
search_would_start(
    const struct search *search, const struct strings *options, struct estimate *estimate)
{
	struct request *request = allocate(1, sizeof(*request));
	struct findings findings = { 0 };

	*request = search->vary(&search->request, options);
	request->is_queued = search->request.is_queued;
	job_check(search->outlook->cluster, search->outlook->units, request, estimate, &findings);
	/* Advice must not lead into a job that is killed for lack of funds, or may be refused. */
	FOR_EACH (const struct finding, finding, &findings)
		if (finding->kind == FINDING_FUNDS_KILLED ||
		    finding->kind == FINDING_FUNDS_OVERDRAW ||
		    finding->kind == FINDING_FUNDS_PLACEMENT ||
		    finding->kind == FINDING_FUNDS_TIME_MIN ||
		    finding->kind == FINDING_PARTITION_CLOSED)
			return false;
	return starts_now(search->outlook, estimate, search->waiter->self);
}

static const char *const compared[] = { "cpu", "mem", "gres/gpu" };

static double
part_kept(const struct job_part *was, const struct job_part *is)
{
	double kept = fmin(1, (double)is->minutes / (double)was->minutes);

	for (size_t i = 0; i < COUNT_OF(compared); i++)
		if (tres_count(&was->counted_least, compared[i]) > 0)
			kept = fmin(kept,
			    tres_count(&is->counted, compared[i]) /
				tres_count(&was->counted_least, compared[i]));
	return kept;
}

static bool
changes_gpu(const struct job_part *was, const struct job_part *is)
{
	for (size_t i = 0; i < was->resolved.want_count; i++)
		if (is_gpu(&was->resolved.wants[i]) && was->resolved.wants[i].type != NULL)
			return !text_equal_nocase(
			    gpu_types_of(&was->allocation), gpu_types_of(&is->allocation));
	return false;
}

/* Other hardware is a larger step than other rules. */
static int
distance(const struct job_part *was, const struct job_part *is)
{
	return 4 * changes_gpu(was, is) + (is->partition != was->partition) +
	    !text_equal(is->qos_name, was->qos_name);
}

/* A far lower price has a catch, such as a QOS that comes last in line. */
static double
price_gap(const struct job_part *was, const struct job_part *is)
{
	return fabs(log((1 + price_amount(&is->price)) / (1 + price_amount(&was->price))));
}

static bool
is_better(const struct job_part *was, const struct candidate *one, const struct candidate *other)
{
	if (other->options.count == 0 || one->kept != other->kept)
		return one->kept > other->kept;
	const struct job_part *first = one->estimate.items, *second = other->estimate.items;

	if (distance(was, first) != distance(was, second))
		return distance(was, first) < distance(was, second);
	return price_gap(was, first) < price_gap(was, second);
}

/* NVIDIA names a slice of a GPU by its size: 1g.5gb. */
static bool
has_slices(const struct job_part *part)
{
	return fnmatch("*[0-9]g.[0-9]*gb*", gpu_types_of(&part->allocation), 0) == 0;
}

/* Beside that name, the price is all that tells a weaker GPU from a stronger. */
static double
gpu_kept(const struct job_part *was, const struct job_part *is)
{
	if (!changes_gpu(was, is))
		return 1;
	return fmin(1, price_rate(&is->price) / price_rate(&was->price)) *
	    (has_slices(is) && !has_slices(was) ? SLICE_WORTH : 1);
}

struct candidate
search_consider(struct search *search, struct strings options)
{
	struct candidate candidate = { .options = options };

	if (!search_would_start(search, &options, &candidate.estimate))
		return (struct candidate){ 0 };
	const struct job_part *part = candidate.estimate.items;

	candidate.kept =
	    search->part->placed ? part_kept(search->part, part) * gpu_kept(search->part, part) : 1;
	struct candidate *best = candidate.kept >= 1 ? &search->move : &search->cut;

	if (!text_equal(part->account, search->part->account))
		best = &search->other_payer;
	if (is_better(search->part, &candidate, best))
		*best = candidate;
	return candidate;
}

static const char *
describe_effect(const struct search *search, const struct job_part *is)
{
	const struct job_part *was = search->part;
	const struct charge *charge = is->price.items;
	struct strings effects = { 0 };

	if (is->minutes < was->minutes)
		strings_add(&effects,
		    text_format("has less time than the %s that it asks for",
			duration_format_minutes(was->minutes)));
	for (size_t i = 0; was->placed && i < COUNT_OF(compared); i++) {
		const double had = tres_count(&was->counted_least, compared[i]),
			     has = tres_count(&is->counted, compared[i]);

		if (has < had)
			strings_add(&effects,
			    text_format("gets %s, not %s", tres_describe(compared[i], has),
				tres_format_count(compared[i], had)));
	}
	if (was->placed && changes_gpu(was, is))
		strings_add(&effects,
		    text_format("gets GPUs of type %s, not %s", gpu_types_of(&is->allocation),
			gpu_types_of(&was->allocation)));
	if (!text_equal(is->account, was->account))
		strings_add(&effects, text_format("is paid by account %s", is->account));
	if (search->outlook->cluster->preempts &&
	    (is->partition != was->partition || !text_equal(is->qos_name, was->qos_name)))
		strings_add(&effects, "may be preempted");
	if (!was->placed || price_amount(&is->price) > price_amount(&was->price) ||
	    !text_equal(charge->pool, was->price.items[0].pool))
		strings_add(&effects,
		    text_format("costs %s%s", was->placed ? "more, " : "",
			units_describe(search->outlook->units, charge->pool, charge->amount)));
	return effects.count > 0 ? text_format("it %s", strings_join(&effects, "; it ")) : NULL;
}

static void
add_remedy(
    const struct search *search, const struct candidate *candidate, struct remedies *remedies)
{
	FOR_EACH (const struct remedy, earlier, remedies)
		if (earlier->options.items == candidate->options.items)
			return;
	if (candidate->options.count > 0)
		*PUSH(remedies) = (struct remedy){ candidate->options,
			describe_effect(search, candidate->estimate.items), candidate->estimate };
}

struct request
remedy_base(const struct request *request)
{
	struct request copy = *request;
	struct component *component = copy.items = allocate(1, sizeof(*component));

	copy.room = NULL;
	*component = request->items[0];
	if (number_or(component, FIELD_MIN_CPUS, 0) <=
	    number_or(component, FIELD_CPUS_PER_TASK, 1) *
		number_or(component, FIELD_TASKS_PER_NODE, 1))
		component->settings[FIELD_MIN_CPUS] = (struct setting){ 0 };
	return copy;
}

struct remedies
wait_remedies(const struct outlook *outlook, const struct waiter *waiter, const struct wait *wait,
    request_variation *vary)
{
	struct remedies remedies = { 0 };

	if (waiter->request->count != 1 || waiter->estimate->items[0].resolved.partition == NULL ||
	    waiter->is_held || wait->cause == CAUSE_DEPENDENCY ||
	    wait->cause == CAUSE_ARRAY_THROTTLE || wait->cause == CAUSE_HELD ||
	    (wait->cause != CAUSE_BEGIN && !wait->is_explained))
		return remedies;
	struct search search = { .outlook = outlook,
		.waiter = waiter,
		.request =
		    waiter->request->is_queued ? remedy_base(waiter->request) : *waiter->request,
		.part = waiter->estimate->items,
		.vary = vary };

	if (wait->cause == CAUSE_BEGIN) {
		search_consider(&search, one_option("--begin=now"));
	} else if (waiter->begin <= outlook->now &&
	    (waiter->dependency == NULL || !waiter->request->is_queued)) {
		search_moves(&search);
		search_dials(&search);
	}
	add_remedy(&search, &search.move, &remedies);
	add_remedy(&search, &search.cut, &remedies);
	add_remedy(&search, &search.shorter, &remedies);
	/* A grant is for its own project, so to charge another comes last. */
	if (search.move.options.count == 0 && remedies.count < 2)
		add_remedy(&search, &search.other_payer, &remedies);
	return remedies;
}
