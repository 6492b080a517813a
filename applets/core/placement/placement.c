/*
 * Chooses nodes for a job. Each kind of node is measured once, for what it can give (node_fit.c).
 * Nodes are then taken kind by kind until the job has room, laid out (layout.c), and priced.
 *
 * A price is a sum, or the largest of some sums, over the nodes. So its extremes lie where nodes
 * are taken in order of price or of size, at the least or the greatest count. Only those choices
 * are tried.
 *
 * `-n 60 --mem=100G`, on 4 nodes of 48 CPUs and 2 of 64: one large node is the cheapest choice, and
 * all six, with 600G, are the most expensive. The usual choice is the first, since Slurm takes the
 * fewest nodes on an idle cluster.
 */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/billing/price.h"
#include "core/placement/doubts.h"
#include "core/placement/layout.h"
#include "core/placement/placement.h"
#include "core/placement/sockets.h"
#include "util/number.h"

/* Long enough that no minimum time or charge hides a difference in rate. */
#define RANKING_MINUTES 1e9
/* How many of the cheapest kinds are tried side by side. */
#define MIXED_KINDS_LIMIT 8

/* Fits, in the order in which their nodes are taken. */
struct order {
	const struct node_fit **fits;
	size_t count;
};

struct candidate {
	bool found;
	double amount;
	struct allocation allocation;
};

struct search {
	const struct resolved_request *job;
	const struct constraint *constraint;
	struct node_fits fits;
	struct order largest_first;
	struct candidate usual, cheapest, costliest;
};

/* Nodes taken so far, and what the job still needs room for. */
struct choice {
	struct picks picks;
	int64_t nodes, tasks, gres[GRES_WANT_LIMIT];
};

typedef double fit_score(const struct node_fit *);

static double
by_rate(const struct node_fit *fit)
{
	return fit->rate;
}

static double
by_size(const struct node_fit *fit)
{
	return (double)fit->gres[0] * 1e6 + (double)fit->tasks;
}

static double
by_tasks(const struct node_fit *fit)
{
	return (double)fit->tasks;
}

static double
by_rate_per_task(const struct node_fit *fit)
{
	return fit->rate / (double)fit->tasks;
}

struct scored_fit {
	double score;
	const struct node_fit *fit;
};

static int
compare_scores(const void *one, const void *other)
{
	const double first = ((const struct scored_fit *)one)->score,
		     second = ((const struct scored_fit *)other)->score;

	return (first > second) - (first < second);
}

/* The direction is 1 for rising and -1 for falling. */
static struct order
ordered(const struct node_fits *fits, fit_score *score, int direction)
{
	struct scored_fit *scored = allocate(fits->count, sizeof(*scored));
	struct order order = { allocate(fits->count, sizeof(*order.fits)), fits->count };

	for (size_t i = 0; i < fits->count; i++)
		scored[i] =
		    (struct scored_fit){ direction * score(&fits->items[i]), &fits->items[i] };
	vector_sort(scored, fits->count, sizeof(*scored), compare_scores);
	for (size_t i = 0; i < fits->count; i++)
		order.fits[i] = scored[i].fit;
	return order;
}

static int64_t
nodes_left(const struct choice *choice, const struct node_fit *fit)
{
	int64_t left = fit->available;

	FOR_EACH (const struct pick, pick, &choice->picks)
		left -= pick->fit == fit ? pick->nodes : 0;
	return left;
}

/* Takes as many of the wanted nodes as are left, and returns how many that was. */
static int64_t
take(const struct resolved_request *job, struct choice *choice, const struct node_fit *fit,
    int64_t wanted)
{
	const int64_t nodes = wanted > 0 ? least_of(wanted, nodes_left(choice, fit)) : 0;

	if (nodes == 0)
		return 0;
	*PUSH(&choice->picks) = (struct pick){ fit, nodes };
	choice->nodes += nodes;
	choice->tasks -= least_of(choice->tasks, saturating_multiply(nodes, fit->tasks));
	for (size_t i = 0; i < job->want_count; i++)
		choice->gres[i] -=
		    least_of(choice->gres[i], saturating_multiply(nodes, fit->gres[i]));
	return nodes;
}

static int64_t
nodes_still_needed(const struct resolved_request *job, const struct choice *choice,
    const struct node_fit *fit, int64_t at_least)
{
	int64_t nodes = most_of(at_least - choice->nodes, divide_up(choice->tasks, fit->tasks));

	for (size_t i = 0; i < job->want_count; i++)
		nodes = most_of(nodes, divide_up(choice->gres[i], most_of(1, fit->gres[i])));
	return nodes;
}

/* Takes the nodes that the job names, and those that its constraint counts. */
static bool
take_required(const struct search *search, const struct order *order, struct choice *choice)
{
	const struct resolved_request *job = search->job;

	*choice = (struct choice){ .tasks = layout_tasks_needed(job) };
	for (size_t i = 0; i < job->want_count; i++)
		choice->gres[i] = job->wants[i].per_job;
	FOR_EACH (const struct node_fit, fit, &search->fits)
		take(job, choice, fit, fit->required);
	const struct picks listed = choice->picks;

	FOR_EACH (const struct feature_quota, quota, &search->constraint->quotas) {
		int64_t wanted = quota->nodes;

		FOR_EACH (const struct pick, pick, &listed)
			if (term_matches(&quota->term, &pick->fit->kind->features,
				cluster_ignores_case(job->cluster)))
				wanted -= pick->nodes;
		for (size_t i = 0; i < order->count; i++)
			if (term_matches(&quota->term, &order->fits[i]->kind->features,
				cluster_ignores_case(job->cluster)))
				wanted -= take(job, choice, order->fits[i], wanted);
		if (wanted > 0)
			return false;
	}
	return true;
}

/* Takes some of the largest nodes, then others in order, until the job has room on enough nodes. */
static bool
choose(const struct search *search, const struct order *order, int64_t large, int64_t at_least,
    int64_t at_most, struct choice *choice)
{
	const struct resolved_request *job = search->job;

	if (!take_required(search, order, choice))
		return false;
	for (size_t i = 0; large > 0 && i < search->largest_first.count; i++)
		large -= take(job, choice, search->largest_first.fits[i],
		    least_of(large, at_most - choice->nodes));
	for (size_t i = 0; i < order->count; i++)
		take(job, choice, order->fits[i],
		    nodes_still_needed(job, choice, order->fits[i], at_least));
	return choice->nodes <= at_most &&
	    nodes_still_needed(job, choice, order->fits[0], at_least) == 0;
}

/* Where the order's nodes are too small for the count, as few large ones as will do stand in. */
static bool
choose_with_help(const struct search *search, const struct order *order, int64_t at_least,
    int64_t at_most, struct choice *choice)
{
	int64_t too_few = 0, enough = least_of(at_most, INT32_MAX);

	if (choose(search, order, 0, at_least, at_most, choice))
		return true;
	while (enough - too_few > 1) {
		const int64_t middle = too_few + (enough - too_few) / 2;

		*(choose(search, order, middle, at_least, at_most, choice) ? &enough : &too_few) =
		    middle;
	}
	return choose(search, order, enough, at_least, at_most, choice);
}

static struct candidate
evaluate(const struct resolved_request *job, const struct picks *picks, enum leaning leaning)
{
	struct candidate candidate = { .found = true,
		.allocation = layout_allocate(job, picks, leaning) };
	const struct price cost =
	    price(&job->partition->tariff, NULL, &candidate.allocation, RANKING_MINUTES);

	/* The rate tells placements apart where a factor makes them all free. */
	candidate.amount = price_amount(&cost) + price_rate(&cost);
	return candidate;
}

static void
keep_if(struct candidate *kept, const struct candidate *next, int direction)
{
	if (!kept->found || direction * next->amount > direction * kept->amount)
		*kept = *next;
}

static void
consider(struct search *search, const struct picks *picks, bool is_usual)
{
	bool leaning_matters = search->job->want_count > 0;

	FOR_EACH (const struct pick, pick, picks)
		leaning_matters |= pick->fit->threads > 1;
	for (enum leaning leaning = LEAN_USUAL;
	     leaning <= (leaning_matters ? LEAN_COSTLY : LEAN_USUAL); leaning++) {
		const struct candidate candidate = evaluate(search->job, picks, leaning);

		if (is_usual && leaning == LEAN_USUAL)
			keep_if(&search->usual, &candidate, 1);
		keep_if(&search->cheapest, &candidate, -1);
		keep_if(&search->costliest, &candidate, 1);
	}
}

static void
try_order(struct search *search, const struct order *order, int64_t at_least, int64_t at_most,
    bool is_usual)
{
	struct choice choice;

	if (choose_with_help(search, order, at_least, at_most, &choice))
		consider(search, &choice.picks, is_usual);
}

/* Under a "largest term" rule, a GPU each of two types can cost less than two of either. */
static void
try_mixtures(struct search *search, const struct order *cheap_first, int64_t nodes)
{
	const struct resolved_request *job = search->job;

	for (size_t kinds = 2;
	     kinds <= cheap_first->count && kinds <= MIXED_KINDS_LIMIT && (int64_t)kinds <= nodes;
	     kinds++) {
		struct choice choice;
		double shares = 0;

		if (!take_required(search, cheap_first, &choice))
			return;
		for (size_t i = 0; i < kinds; i++)
			shares += 1 / fmax(1, cheap_first->fits[i]->rate);
		for (size_t i = kinds; i-- > 0;) {
			const double share =
			    (double)nodes / shares / fmax(1, cheap_first->fits[i]->rate);

			take(job, &choice, cheap_first->fits[i],
			    least_of(
				nodes - choice.nodes, i == 0 ? nodes : most_of(1, llround(share))));
		}
		if (nodes_still_needed(job, &choice, cheap_first->fits[0], nodes) == 0)
			consider(search, &choice.picks, false);
	}
}

static void
try_count(struct search *search, const struct order *cheap_first, const struct order *costly_first,
    int64_t nodes)
{
	try_order(search, cheap_first, nodes, nodes, false);
	if (search->fits.count == 1)
		return;
	try_order(search, costly_first, nodes, nodes, false);
	if (search->job->partition->tariff.combine == COMBINE_MAX && search->job->want_count > 0)
		try_mixtures(search, cheap_first, nodes);
}

/* On a busy cluster a job may be scattered, but one of whole nodes stops when it has room. */
static int64_t
most_nodes(const struct search *search)
{
	const struct resolved_request *job = search->job;
	const struct order smallest_first = ordered(&search->fits, by_size, 1);
	struct choice choice;
	int64_t available = 0;

	if (job->exclusive && !job->takes_most_nodes &&
	    choose(search, &smallest_first, 0, job->min_nodes, job->max_nodes, &choice))
		return choice.nodes;
	FOR_EACH (const struct node_fit, fit, &search->fits)
		available += fit->available;
	return least_of(available, job->max_nodes);
}

static int64_t
fewest_nodes(struct search *search)
{
	static fit_score *const measures[] = { by_size, by_tasks };
	struct choice choice;

	for (size_t i = 0; i < COUNT_OF(measures); i++) {
		search->largest_first = ordered(&search->fits, measures[i], -1);
		if (choose(search, &search->largest_first, 0, search->job->min_nodes,
			search->job->max_nodes, &choice))
			return choice.nodes;
	}
	return 0;
}

static void
search_fits(struct search *search)
{
	const struct resolved_request *job = search->job;
	const struct ranges *counts = &job->node_counts;
	int64_t fewest = search->fits.count > 0 ? fewest_nodes(search) : 0;

	if (fewest == 0)
		return;
	int64_t most = most_of(fewest, most_nodes(search));

	if (counts->count > 0) {
		fewest = ranges_round_up(counts, fewest);
		most = ranges_round_down(counts, most);
	}
	if (fewest > most)
		return;
	const int64_t usual = job->takes_most_nodes ? most : fewest;
	const struct order cheap_first = ordered(&search->fits, by_rate, 1),
			   costly_first = ordered(&search->fits, by_rate, -1);
	bool one_kind_fits = false;

	for (size_t i = 0; i < costly_first.count; i++) {
		struct choice choice;

		if (choose(search, &(struct order){ &costly_first.fits[i], 1 }, 0, usual, most,
			&choice)) {
			consider(search, &choice.picks, true);
			one_kind_fits = true;
		}
	}
	if (most == 1)
		return;
	/* --gpus takes the most expensive first, even if others must make up the rest. */
	if (!one_kind_fits || (job->want_count > 0 && job->wants[0].per_job > 0))
		try_order(search, &costly_first, usual, most, true);
	if (!one_kind_fits)
		try_order(search, &search->largest_first, usual, usual, true);
	try_count(search, &cheap_first, &costly_first, fewest);
	if (most == fewest)
		return;
	try_count(search, &cheap_first, &costly_first, most);
	if (job->exclusive) {
		const struct order thrifty = ordered(&search->fits, by_rate_per_task, 1);

		try_order(search, &thrifty, fewest, most, false);
		try_order(search, &cheap_first, fewest, most, false);
	}
	FOR_EACH (const struct size_step, step, &job->partition->tariff.size_factors) {
		if (step->nodes > fewest && step->nodes <= most) {
			try_count(search, &cheap_first, &costly_first, step->nodes - 1);
			try_count(search, &cheap_first, &costly_first, step->nodes);
		}
	}
}

static void
rate_fits(const struct resolved_request *job, struct node_fits *fits)
{
	FOR_EACH (struct node_fit, fit, fits) {
		struct pick one = { fit, 1 };

		if (fits->count > 1 && job->max_nodes > 1)
			fit->rate =
			    evaluate(job, &(struct picks){ .items = &one, .count = 1 }, LEAN_USUAL)
				.amount /
			    RANKING_MINUTES;
	}
}

/* The fits that match one of [a|b]; none if a node that the job names does not. */
static struct node_fits
matching(const struct resolved_request *job, const struct node_fits *fits,
    const struct feature_term *term)
{
	struct node_fits kept = { 0 };

	FOR_EACH (const struct node_fit, fit, fits) {
		if (term_matches(term, &fit->kind->features, cluster_ignores_case(job->cluster)))
			*PUSH(&kept) = *fit;
		else if (fit->required > 0)
			return (struct node_fits){ 0 };
	}
	return kept;
}

static bool
refuse_size(const struct resolved_request *job, const struct node_filter *filter,
    const struct node_fits *fits, struct findings *findings)
{
	const struct component *component = job->component;
	const char *name = job->partition->name;
	const struct order largest = ordered(fits, by_tasks, -1);
	int64_t available = 0, tasks = 0;

	for (size_t i = 0; i < largest.count; i++) {
		const int64_t nodes =
		    least_of(largest.fits[i]->available, most_of(0, job->max_nodes - available));

		tasks = saturating_add(tasks, saturating_multiply(nodes, largest.fits[i]->tasks));
		available += largest.fits[i]->available;
	}
	if (available < job->min_nodes)
		return refuse(findings, FINDING_TOO_FEW_NODES,
		    BLAME(component, FIELD_NODES, FIELD_GPUS),
		    "the job needs %" PRId64 " nodes, and partition %s has %" PRId64
		    " that it could use",
		    job->min_nodes, name, available);
	const int64_t usable = least_of(available, job->max_nodes);

	if (tasks < layout_tasks_needed(job))
		return refuse(findings, FINDING_TOO_FEW_NODES,
		    BLAME(component, FIELD_TASKS, FIELD_NODES),
		    "the job has %" PRId64 " tasks, and the %" PRId64
		    " node%s that it could use in partition %s can hold %" PRId64 " of that size",
		    layout_tasks_needed(job), usable, text_plural((double)usable), name, tasks);
	const struct setting *cause =
	    filter->constraint.quotas.count + filter->constraint.one_for_all.terms.count > 0
	    ? BLAME(component, FIELD_CONSTRAINT)
	    : BLAME(component, FIELD_GPUS, FIELD_TASKS_PER_GPU, FIELD_NODE_LIST, FIELD_NODES);

	return refuse(findings, FINDING_TOO_FEW_NODES, cause,
	    "the %" PRId64 " node%s that the job could use in partition %s cannot meet %s", usable,
	    text_plural((double)usable), name, cause->spelling);
}

/* False, with the reason, if the job does not fit. */
static bool
search_partition(struct search *search, const struct node_filter *filter, struct findings *findings)
{
	const struct feature_term *choices = &filter->constraint.one_for_all;
	const struct resolved_request *job = search->job;
	struct node_fits fits = { 0 };

	if (!eligible_fits(job, filter, &fits, findings))
		return false;
	rate_fits(job, &fits);
	for (size_t i = 0; i == 0 || i < choices->terms.count; i++) {
		search->fits = choices->terms.count > 0
		    ? matching(job, &fits, &choices->terms.items[i])
		    : fits;
		search_fits(search);
	}
	if (!search->usual.found)
		return refuse_size(job, filter, &fits, findings);
	eligible_warn(job, filter, &fits, findings);
	return true;
}

static bool
prefers_binding(const struct resolved_request *job)
{
	for (size_t i = 0;
	     !job->binds_to_gpus && !job->exclusive && i < job->partition->kinds.count; i++)
		if (sockets_near_gpus(job, job->partition->kinds.items[i]) > 0)
			return true;
	return false;
}

bool
place_job(const struct resolved_request *job, const struct node_filter *filter,
    struct placement *placement, struct findings *findings)
{
	struct resolved_request bound = *job;
	struct search search = { .job = job, .constraint = &filter->constraint };
	struct search first = { .job = &bound, .constraint = &filter->constraint };
	struct findings of_first = { 0 };

	/* Slurm first tries to keep a job beside its GPUs, even if that takes more nodes. */
	bound.binds_to_gpus = true;
	if (prefers_binding(job) && search_partition(&first, filter, &of_first)) {
		FOR_EACH (const struct finding, finding, &of_first)
			*PUSH(findings) = *finding;
		search_partition(&search, filter, &(struct findings){ 0 });
		search.usual = first.usual;
		keep_if(&search.cheapest, &first.cheapest, -1);
		keep_if(&search.costliest, &first.costliest, 1);
	} else if (!search_partition(&search, filter, findings)) {
		return false;
	}
	warn_of_doubts(job, &search.usual.allocation, findings);
	*placement = (struct placement){ search.usual.allocation, search.cheapest.allocation,
		search.costliest.allocation };
	return true;
}
