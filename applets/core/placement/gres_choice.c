#include <math.h>

#include "core/placement/gres_choice.h"
#include "util/number.h"

/* Up to this many, GPUs are chosen one by one; other resources can be counted in millions. */
#define FEW_DEVICES 64

static const char *
typed_name(const struct gres *gres)
{
	return text_format("gres/%s:%s", gres->name, gres->type);
}

static void
add_gres(struct tres *each, const struct gres *gres, int64_t count)
{
	if (gres->not_consumed || count == 0)
		return;
	tres_add(each,
	    text_equal_nocase(gres->name, "gpu") ? "gres/gpu" : text_format("gres/%s", gres->name),
	    (double)count);
	if (gres->type != NULL)
		tres_add(each, typed_name(gres), (double)count);
}

/* Where only the largest term counts, a type's merit lies in how large its own term would be. */
static double
merit(const struct tariff *tariff, const struct gres *gres, int64_t taken, int64_t count,
    enum leaning leaning)
{
	const double weight =
	    gres->type != NULL ? tres_count(&tariff->weights, typed_name(gres)) : 0;

	if (leaning == LEAN_CHEAP)
		return -weight * (tariff->combine == COMBINE_MAX ? (double)(taken + 1) : 1);
	return weight *
	    (tariff->combine == COMBINE_MAX ? (double)least_of(gres->count - taken, count) : 1);
}

void
gres_choose(const struct resolved_request *job, const struct gres_want *want, int64_t count,
    const struct gres_list *on_node, enum leaning leaning, struct tres *each)
{
	int64_t *taken = allocate(on_node->count, sizeof(*taken));

	while (count > 0) {
		double best_merit = -INFINITY;
		size_t best = on_node->count;

		for (size_t i = 0; i < on_node->count; i++) {
			const struct gres *gres = &on_node->items[i];

			if (taken[i] == gres->count || !gres_matches(gres, want->name, want->type))
				continue;
			const double its_merit =
			    merit(&job->partition->tariff, gres, taken[i], count, leaning);

			if (its_merit > best_merit) {
				best_merit = its_merit;
				best = i;
			}
		}
		if (best == on_node->count)
			break;
		const int64_t step = leaning == LEAN_CHEAP && count <= FEW_DEVICES
		    ? 1
		    : least_of(count, on_node->items[best].count - taken[best]);

		taken[best] += step;
		count -= step;
	}
	for (size_t i = 0; i < on_node->count; i++) {
		struct gres held = on_node->items[i];

		if (want->type == NULL &&
		    has_quirk(job->cluster->version, QUIRK_UNTYPED_GPU_BILLED_UNTYPED))
			held.type = NULL;
		add_gres(each, &held, taken[i]);
	}
}

static bool
is_wanted(const struct resolved_request *job, const char *name)
{
	for (size_t i = 0; i < job->want_count; i++)
		if (text_equal_nocase(job->wants[i].name, name))
			return true;
	return false;
}

void
gres_choose_all(const struct resolved_request *job, const struct node_kind *kind, struct tres *each)
{
	const bool wants_shares = is_wanted(job, "shard") || is_wanted(job, "mps");

	/* select/linear counts no GRES in what a job holds. */
	if (job->cluster->allocation_unit == ALLOCATE_NODE)
		return;

	FOR_EACH (const struct gres, gres, &kind->gres)
		if (is_gpu_share(gres->name)
			? is_wanted(job, gres->name)
			: !(wants_shares && text_equal_nocase(gres->name, "gpu")))
			add_gres(each, gres, gres->count);
}
