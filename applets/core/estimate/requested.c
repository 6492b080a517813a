#include <math.h>

#include "core/estimate/job_limits.h"
#include "core/estimate/requested.h"
#include "util/number.h"

static void
add_wants(const struct resolved_request *job, double nodes, struct tres *tres)
{
	for (size_t i = 0; i < job->want_count; i++) {
		const struct gres_want *want = &job->wants[i];
		const double count = fmax((double)want->per_job,
		    fmax(nodes * (double)want->per_node,
			(double)job->tasks * (double)want->per_task));

		tres_add(tres, text_format("gres/%s", want->name), count);
		if (want->type != NULL)
			tres_add(tres, text_format("gres/%s:%s", want->name, want->type), count);
	}
}

static double
requested_cpus(const struct resolved_request *job, const struct tres *tres)
{
	const int64_t per_gpu = has_quirk(job->cluster->version, QUIRK_COMPONENT_BILLED_AS_ASKED)
	    ? number_or(job->component, FIELD_CPUS_PER_GPU, 0)
	    : 0;

	return fmax(tres_count(tres, "gres/gpu") * (double)per_gpu,
	    fmax((double)job->min_cpus, tres_count(tres, "node") * (double)job->min_cpus_per_node));
}

static double
requested_memory(const struct resolved_request *job, const struct tres *tres)
{
	const bool knows_gpu_memory = is_given(job->component, FIELD_MEM_PER_GPU) ||
	    !has_quirk(job->cluster->version, QUIRK_REQUEST_IGNORES_GPU_MEMORY);

	if (job->mem_per_gpu > 0 && knows_gpu_memory)
		return tres_count(tres, "gres/gpu") * (double)job->mem_per_gpu;
	if (job->mem_per_cpu > 0)
		return tres_count(tres, "cpu") * (double)job->mem_per_cpu;
	return tres_count(tres, "node") *
	    (double)(job->mem_per_node > 0 ? job->mem_per_node
					   : job->partition->kinds.items[0]->memory_mb);
}

struct tres
requested_tres(const struct resolved_request *job, const struct allocation *allocation)
{
	const struct tres held =
	    allocation != NULL ? allocation_total(allocation) : (struct tres){ 0 };
	const double nodes = fmax((double)job->min_nodes, tres_count(&held, "node"));
	struct tres tres = { 0 };

	/* These two lead the list, but their counts depend on the GPUs. */
	tres_set(&tres, "cpu", 0);
	tres_set(&tres, "mem", 0);
	tres_set(&tres, "node", nodes);
	add_wants(job, nodes, &tres);
	tres_set(&tres, "cpu",
	    allocation != NULL ? tres_count(&held, "cpu") : requested_cpus(job, &tres));
	tres_set(&tres, "mem", requested_memory(job, &tres));
	tres_add_all(&tres, &job->licenses, 1);
	const struct allocation asked = allocation_from_tres(&tres, job->partition->kinds.items[0]);

	return counted_tres(job->partition, &asked);
}

static void
record_billing(const struct resolved_request *job, struct allocation *allocation)
{
	const struct tres asked = requested_tres(job,
	    has_quirk(job->cluster->version, QUIRK_COMPONENT_BILLED_AS_ASKED) ? NULL : allocation);
	struct tres shared = { 0 };

	tres_add_all(&shared, &allocation->shared, 1);
	tres_set(&shared, "billing",
	    job->partition->tariff.weights.count > 0 ? tres_count(&asked, "billing") : 0);
	allocation->shared = shared;
	/* A site file's weights stand for Slurm's; Slurm has no rule by shares of nodes. */
	allocation->billed_by_site =
	    !cluster_is_from_slurm(job->cluster) && isnan(job->partition->tariff.node_share);
}

static double
rate_of(const struct resolved_request *job, const struct allocation *allocation)
{
	const struct price cost = price(&job->partition->tariff, NULL, allocation, 1);

	return price_rate(&cost);
}

void
bill_as_requested(
    const struct resolved_request *job, struct placement *placement, struct findings *findings)
{
	struct placement billed = *placement;

	/* A site file with no version states a rule, not Slurm's ways. */
	if (job->cluster->version == 0)
		return;
	/* With no weights, older Slurm bills the CPUs as for any job, and newer bills nothing. */
	if (job->partition->tariff.weights.count == 0 &&
	    !has_quirk(job->cluster->version, QUIRK_COMPONENT_BILLED_AS_ASKED))
		return;
	record_billing(job, &billed.usual);
	record_billing(job, &billed.cheapest);
	record_billing(job, &billed.costliest);
	if (rate_of(job, &billed.usual) == rate_of(job, &placement->usual))
		return;
	findings_add(findings, FINDING_BILLED_AS_REQUESTED,
	    BLAME(job->component, FIELD_PARTITION)->place,
	    "Slurm bills a component by its request: %s a minute here, where a job of its own "
	    "would pay %s",
	    real_format(rate_of(job, &billed.usual)), real_format(rate_of(job, &placement->usual)));
	*placement = billed;
}
