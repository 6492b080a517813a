/*
 * -M with a list, or with "all". sbatch gives the job to whichever of those clusters could start it
 * first at that moment, so it is assessed on each, and priced on the most expensive that would run
 * it.
 */
#include "job_estimate/job.h"

struct candidate {
	const char *name;
	struct session session;
	struct job job;
};

struct candidates {
	VECTOR(struct candidate);
};

/* As for sbatch, a cluster counts only once its controller has told the database where it is. */
static struct strings
all_clusters(const struct slurm *slurm)
{
	struct process *call = slurm_call(
	    slurm, "sacctmgr", "-n", "-P", "show", "cluster", "format=Cluster,ControlHost", NULL);
	const char *error = slurm_run(slurm, call);
	const struct strings rows = text_split(call->output, "\n");
	struct strings names = { 0 };

	if (error != NULL)
		fail(STATUS_NO_SLURM, "the clusters cannot be listed (%s)", error);
	for (size_t i = 0; i < rows.count; i++) {
		const struct strings fields = text_split(rows.items[i], "|");

		if (fields.count == 2)
			strings_add(&names, fields.items[0]);
	}
	if (names.count == 0)
		fail(STATUS_NO_SLURM, "sacctmgr: it shows no cluster that is running");
	return names;
}

struct strings
clusters_named(const struct session *session, const char *list)
{
	const struct strings given = text_split(list, ",");
	struct strings names = { 0 };

	if (strings_have(&given, "all"))
		return session->options->site == NULL ? all_clusters(&session->slurm) : names;
	for (size_t i = 0; i < given.count; i++)
		strings_add_unique(&names, given.items[i]);
	return names;
}

static bool
is_preferred(const struct job *one, const struct job *other)
{
	if (one->runnable != other->runnable)
		return one->runnable;
	if (one->estimate.priced != other->estimate.priced)
		return one->estimate.priced;
	return price_amount(&one->estimate.price) > price_amount(&other->estimate.price);
}

static const char *
first_error(const struct findings *findings)
{
	FOR_EACH (const struct finding, finding, findings)
		if (finding->level == LEVEL_ERROR)
			return finding->text;
	return "it has no price";
}

static const char *
describe(const struct candidate *candidate)
{
	const struct job *job = &candidate->job;

	if (!job->runnable || !job->estimate.priced)
		return text_format(
		    "on %s it would not run (%s)", candidate->name, first_error(&job->findings));
	const struct charge *charge = job->estimate.price.items;

	return text_format("on %s it costs %s", candidate->name,
	    units_describe(&candidate->session.config.units, charge->pool, charge->amount));
}

/* The chosen cluster's range is widened to the others', and their doubts are its own. */
static void
take_in_others(const struct candidates *candidates, const struct candidate *chosen, struct job *job)
{
	const struct setting *setting = &job->asked.items[0].settings[FIELD_CLUSTERS];
	struct strings others = { 0 };

	FOR_EACH (const struct candidate, candidate, candidates) {
		const struct estimate *estimate = &candidate->job.estimate;

		if (candidate == chosen)
			continue;
		strings_add(&others, describe(candidate));
		if (!candidate->job.runnable)
			continue;
		if (!estimate->priced ||
		    job_price_doubt(&candidate->session, &candidate->job) != NULL)
			findings_add(&job->findings, FINDING_CLUSTER_UNREAD, setting->place,
			    "the price on cluster %s is not certain; --clusters=%s tells why",
			    candidate->name, candidate->name);
		if (estimate->priced &&
		    price_amount(&estimate->least) < price_amount(&job->estimate.least))
			job->estimate.least = estimate->least;
		if (estimate->priced &&
		    price_amount(&estimate->most) > price_amount(&job->estimate.most))
			job->estimate.most = estimate->most;
	}
	if (others.count > 0)
		findings_add(&job->findings, FINDING_SEVERAL_CLUSTERS, setting->place,
		    "Slurm picks the cluster that can start the job first; this answer is for %s; "
		    "%s",
		    chosen->name, strings_join(&others, "; "));
}

void
job_assess_on_each(struct session *session, const struct strings *names, struct job *job)
{
	/* An estimate points into its session, so a candidate is assessed where it will stay. */
	struct candidates candidates = { .items =
					     allocate(names->count, sizeof(struct candidate)) };
	struct findings unread = { 0 };

	for (size_t i = 0; i < names->count; i++) {
		struct candidate *candidate = &candidates.items[candidates.count];

		*candidate = (struct candidate){ names->items[i], *session, *job };
		const char *error =
		    job_assess_on(&candidate->session, candidate->name, true, &candidate->job);

		if (error == NULL)
			candidates.count++;
		else
			findings_add(&unread, FINDING_CLUSTER_UNREAD, NOWHERE,
			    "cluster %s did not answer (%s)", candidate->name, error);
	}
	if (candidates.count == 0)
		fail(STATUS_NO_SLURM, "%s",
		    unread.count > 0 ? unread.items[0].text : "no cluster is named");
	const struct candidate *chosen = candidates.items;

	FOR_EACH (const struct candidate, candidate, &candidates)
		if (is_preferred(&candidate->job, &chosen->job))
			chosen = candidate;
	*session = chosen->session;
	*job = chosen->job;
	take_in_others(&candidates, chosen, job);
	FOR_EACH (const struct finding, finding, &unread)
		*PUSH(&job->findings) = *finding;
}
