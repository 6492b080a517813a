/* qstat's listings of jobs. */
#include <string.h>

#include "qstat/rows.h"

struct listing {
	struct q_session *session;
	const struct qstat_request *request;
	struct strings users;
	struct full_printer printer;
	bool has_heading;
	bool knows_all_members; /* of the arrays that are being shown */
};

static bool
is_wanted(const struct listing *listing, const struct pbs_view *view)
{
	const struct qstat_request *request = listing->request;
	const struct queued_job *job = view->record->job;

	if (listing->users.count > 0 &&
	    (job->user == NULL || !strings_have(&listing->users, job->user)))
		return false;
	if ((request->running && strchr("RSB", view->state) == NULL) ||
	    (request->idle && strchr("EHQW", view->state) == NULL) ||
	    (request->finished && job->phase != PHASE_ENDED) ||
	    (request->hide_finished && job->phase == PHASE_ENDED))
		return false;
	/* Pro's -J is for arrays, and with -t for their members. */
	return !request->only_arrays ||
	    (view->id.is_array && (!request->members || view->array == NULL));
}

static void
show(const struct pbs_view *view, void *context)
{
	struct listing *listing = context;
	const enum pbs_dialect dialect = listing->session->dialect;

	if (!is_wanted(listing, view))
		return;
	if (listing->request->full) {
		struct pbs_view known = *view;

		if (view->array != NULL && !listing->knows_all_members)
			known.exit_status = PBS_NO_EXIT_STATUS;
		const struct pbs_attributes attributes = pbs_attributes_of(&known, dialect);

		full_print(&listing->printer, pbs_view_id(view), &attributes);
		return;
	}
	if (!listing->has_heading)
		rows_print_heading(listing->request, dialect, view->record->job->cluster);
	listing->has_heading = true;
	rows_print_job(listing->request, dialect, view);
}

/* Torque goes on showing a finished job for some minutes, much as Slurm's controller does. */
static bool
is_visible(const struct listing *listing, const struct pbs_queued *queued)
{
	if (listing->request->history || !pbs_queued_has_ended(queued))
		return true;
	return listing->session->dialect == PBS_TORQUE && !pbs_queued_is_archived(queued);
}

static void
walk(struct listing *listing, const struct pbs_queued *queued)
{
	pbs_queued_walk(
	    queued, listing->session->dialect, listing->request->members, show, listing);
}

static bool
needs_history(
    const struct listing *listing, const struct pbs_lookup *lookup, const struct pbs_target *target)
{
	const struct qstat_request *request = listing->request;
	struct pbs_queued queued;

	if (!pbs_lookup_find(lookup, target, &queued))
		return true;
	/* The controller forgets an array's members one by one. */
	if (queued.is_array && target->id.index == UNSET &&
	    (request->members || request->full || queued.is_part))
		return true;
	return request->full && pbs_queued_has_ended(&queued) && is_visible(listing, &queued);
}

/* Returns the accounting's error text, which matters only to some of the jobs. */
static const char *
read_named(struct listing *listing, const struct pbs_targets *targets, struct pbs_lookup *lookup)
{
	const struct slurm *slurm = &listing->session->base.slurm;
	const struct qstat_request *request = listing->request;
	struct pbs_targets past = { 0 };
	bool shows_usage = false;

	q_require(listing->session,
	    pbs_lookup_read_queue(slurm,
		(struct queue_query){ .numbers = pbs_targets_numbers(targets),
		    .ended = true,
		    .fields = request->full || request->comments ? QUEUE_ALL : QUEUE_BASIC },
		lookup));
	FOR_EACH (const struct pbs_target, target, targets) {
		if (!needs_history(listing, lookup, target))
			continue;
		*PUSH(&past) = *target;
		shows_usage |= !target->id.is_array || target->indexes != NULL || request->members;
	}
	const struct strings numbers = pbs_targets_numbers(&past);

	return numbers.count > 0
	    ? pbs_lookup_read_history(slurm, &numbers, request->full && shows_usage, lookup)
	    : NULL;
}

/* sstat calls on the job's nodes, so it is kept for one job of the caller's that is asked about. */
static void
add_live_usage(const struct listing *listing, const struct pbs_queued *queued)
{
	struct pbs_record *record = queued->records.items[0];

	if (listing->request->full && listing->request->operands.count == 1 &&
	    (!queued->is_array || queued->is_part) && queued->records.count == 1 &&
	    record->job->phase == PHASE_RUNNING && record->job->het_leader == UNSET &&
	    text_equal(record->job->user, slurm_user()))
		pbs_record_read_usage(&listing->session->base.slurm, record);
}

static void
show_named(struct listing *listing, const struct pbs_lookup *lookup,
    const struct pbs_target *target, const char *history_error)
{
	struct q_session *session = listing->session;
	struct pbs_queued queued;

	if (!pbs_lookup_find(lookup, target, &queued)) {
		if (history_error != NULL)
			q_complain(session, FAULT_SLURM,
			    text_format(
				"cannot tell what became of %s: %s", target->text, history_error));
		else if (pbs_lookup_is_unsettled(lookup, target))
			q_complain(session, FAULT_SLURM,
			    text_format("the controller does not have %s, but the accounting has "
					"no end of it",
				target->text));
		else
			q_complain_of_job(session, FAULT_UNKNOWN_JOB, target->text);
		return;
	}
	if (!is_visible(listing, &queued)) {
		q_complain_of_job(session, FAULT_FINISHED, target->text);
		return;
	}
	if (history_error != NULL && needs_history(listing, lookup, target))

		report(LEVEL_WARNING, "%s is shown without its history: %s", target->text,
		    history_error);
	add_live_usage(listing, &queued);
	walk(listing, &queued);
}

static void
read_listed(struct listing *listing, const struct strings *partitions, struct pbs_lookup *lookup)
{
	const struct qstat_request *request = listing->request;
	const struct slurm *slurm = &listing->session->base.slurm;
	const struct queue_query query = { .users = listing->users,
		.partitions = *partitions,
		.ended = true,
		.fields = request->full || request->comments ? QUEUE_ALL : QUEUE_BASIC };

	q_require(listing->session, pbs_lookup_read_queue(slurm, query, lookup));
	if (request->lists_history)
		q_require(
		    listing->session, pbs_lookup_read_recent(slurm, &query, request->full, lookup));
}

/* Whether any jobs are to be listed by queue; no partitions then means all. */
static bool
read_operands(struct listing *listing, struct pbs_targets *targets, struct strings *partitions)
{
	struct q_session *session = listing->session;
	const struct strings *operands = &listing->request->operands;
	bool lists_all = operands->count == 0;

	for (size_t i = 0; i < operands->count; i++) {
		const char *operand = operands->items[i], *names;
		struct pbs_target target;

		/* A partition's name may begin with a digit too, but has no brackets. */
		if (pbs_target_parse(operand, &target) || *operand == '\0' ||
		    strchr(operand, '[') != NULL ||
		    operand[strspn(operand, "0123456789")] == '\0') {
			q_add_target(session, operand, targets);
		} else if (q_find_queue(session, operand, &names)) {
			lists_all |= names == NULL;
			if (names != NULL)
				strings_add(partitions, names);
		} else {
			q_complain(session, FAULT_NO_SUCH_DESTINATION, operand);
		}
	}
	if (lists_all)
		*partitions = (struct strings){ 0 };
	return lists_all || partitions->count > 0;
}

static const char *
server_name(struct q_session *session, const struct pbs_lookup *one, const struct pbs_lookup *other)
{
	const struct pbs_lookup *lookup = one->jobs.count > 0 ? one : other;

	if (lookup->jobs.count > 0)
		return lookup->jobs.items[0]->records.items[0]->job->cluster;
	q_read_cluster(session, &(struct live_query){ 0 });
	return session->base.cluster.name;
}

void
qstat_jobs(struct q_session *session, const struct qstat_request *request)
{
	struct listing listing = { .session = session,
		.request = request,
		.users = q_user_names(&request->users),
		.printer = { .format = request->format,
		    .subject = FULL_JOBS,
		    .delimiter = request->delimiter } };
	struct pbs_lookup named = { 0 }, listed = { 0 };
	struct pbs_targets targets = { 0 };
	struct strings partitions = { 0 };
	const char *history_error = NULL;

	if (read_operands(&listing, &targets, &partitions))
		read_listed(&listing, &partitions, &listed);
	if (targets.count > 0)
		history_error = read_named(&listing, &targets, &named);
	if (request->format == FULL_JSON)
		listing.printer.server = server_name(session, &named, &listed);
	listing.knows_all_members = history_error == NULL;
	FOR_EACH (const struct pbs_target, target, &targets)
		show_named(&listing, &named, target, history_error);
	listing.knows_all_members = false;
	for (size_t i = 0; i < listed.jobs.count; i++)
		if (is_visible(&listing, listed.jobs.items[i]))
			walk(&listing, listed.jobs.items[i]);
	/* An empty document would say that there is no such job. */
	if (listing.printer.count > 0 || !session->slurm_failed)
		full_end(&listing.printer);
}
