#include "qstat/totals.h"
#include "pbs/jobs/listing.h"
#include "pbs/jobs/status.h"

static int64_t *
count_of_state(struct totals *totals, char state)
{
	switch (state) {
	case 'Q':
		return &totals->queued;
	case 'H':
		return &totals->held;
	case 'W':
		return &totals->waiting;
	case 'R':
	case 'S':
		return &totals->running;
	case 'E':
		return &totals->exiting;
	default:
		return &totals->complete;
	}
}

static void
add_to(struct totals *totals, const struct queued_job *job, char state, int64_t count)
{
	*count_of_state(totals, state) += count;
	totals->total += count;
	if (strchr("RSE", state) == NULL)
		return;
	totals->memory_mb = saturating_add(totals->memory_mb, most_of(0, pbs_memory_mb(job)));
	totals->tasks += most_of(0, job->tasks);
	totals->cpus += most_of(0, job->cpus);
	totals->nodes += most_of(0, job->node_count);
}

static void
add(struct census *census, const struct queued_job *job, char state, int64_t count)
{
	const struct strings partitions = text_split(job->partition, ",");

	add_to(&census->all, job, state, count);
	for (size_t i = 0; i < partitions.count; i++) {
		struct totals *totals = map_get(&census->by_partition, partitions.items[i]);

		if (totals != NULL)
			add_to(totals, job, state, count);
	}
}

static void
add_line(const struct pbs_view *view, void *census)
{
	/* An array's members hold the nodes, and the array itself does not. */
	const bool is_idle = view->array != NULL && strchr("RSE", view->state) != NULL;

	add(census, view->record->job, (char)(is_idle ? 'B' : view->state), 1);
}

/* Torque counts each member of an array. Pro counts the array, and the members that are on nodes.
 */
static void
add_queued(const struct pbs_queued *queued, void *context)
{
	struct census *census = context;
	const bool is_torque = census->dialect == PBS_TORQUE;

	if (!is_torque && !queued->is_alive)
		return;
	if (!is_torque || !queued->is_array)
		pbs_queued_walk(queued, census->dialect, LINES_OF_JOBS, add_line, census);
	FOR_EACH (const struct member_run, run, &queued->members) {
		const char state = pbs_state_letter(run->record->job, census->dialect);

		if (is_torque || strchr("RSE", state) != NULL)
			add(census, run->record->job, state, member_run_count(run));
	}
}

void
census_take(struct q_session *session, struct census *census)
{
	const struct pbs_listing listing = { .query.ended = true,
		.needs_members = session->dialect == PBS_TORQUE,
		.handler = add_queued,
		.context = census };

	*census = (struct census){ .dialect = session->dialect };
	FOR_EACH (const struct partition, partition, &session->base.cluster.partitions)
		map_put(&census->by_partition, partition->name, allocate(1, sizeof(struct totals)));
	q_require(session, pbs_list(&session->base.slurm, &listing));
}

const struct totals *
census_of(const struct census *census, const struct partition *partition)
{
	return map_get(&census->by_partition, partition->name);
}
