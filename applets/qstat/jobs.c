/* qstat's listings of jobs: those that are named, and then those of the queues. */
#include <stdio.h>
#include <time.h>

#include "pbs/jobs/attributes.h"
#include "pbs/jobs/details.h"
#include "pbs/jobs/listing.h"
#include "pbs/jobs/status.h"
#include "qstat/rows.h"

/* Beyond every moment, so that -T has three ranks: started, expected, and the rest. */
#define RANK (INT64_C(1) << 48)

struct kept_row {
	int64_t order;
	const char *text;
};

struct display {
	struct q_session *session;
	const struct qstat_request *request;
	struct strings users;
	struct full_printer printer;
	bool has_heading;
	bool knows_all_members; /* of the arrays that are being shown */

	struct arena arena; /* for what outlasts a job */
	struct {
		VECTOR(struct kept_row);
	} rows; /* of -T, which sorts them */
};

static bool
is_wanted(const struct display *display, const struct pbs_view *view)
{
	const struct qstat_request *request = display->request;
	const struct queued_job *job = view->record->job;

	if (display->users.count > 0 &&
	    (job->user == NULL || !strings_have(&display->users, job->user)))
		return false;
	if ((request->running && strchr("RS", view->state) == NULL) ||
	    (request->idle && strchr("EHQW", view->state) == NULL) ||
	    (request->finished && job->phase != PHASE_ENDED) ||
	    (request->hide_finished && job->phase == PHASE_ENDED))
		return false;
	/* Pro's -J is for arrays, and with -t for their members. */
	return !request->only_arrays ||
	    (view->id.is_array && (!request->members || view->array == NULL));
}

static void
keep_row(struct display *display, const struct queued_job *job, const char *text)
{
	struct arena *outer = arena_enter(&display->arena);
	int64_t order = pbs_start_time(job);

	if (order == UNSET)
		order = pbs_estimated_start(job) >= time(NULL) ? RANK + job->start : 2 * RANK;
	*PUSH(&display->rows) = (struct kept_row){ order, text_copy(text) };
	arena_enter(outer);
}

static int
by_order(const void *one_item, const void *other_item)
{
	const struct kept_row *one = one_item, *other = other_item;

	return (one->order > other->order) - (one->order < other->order);
}

static void
show(const struct pbs_view *view, void *context)
{
	struct display *display = context;
	const enum pbs_dialect dialect = display->session->dialect;
	const struct queued_job *job = view->record->job;
	struct pbs_view known = *view;

	if (!is_wanted(display, view))
		return;
	known.knows_all_members = display->knows_all_members;
	if (display->request->full) {
		const struct pbs_attributes attributes = pbs_attributes_of(&known, dialect);

		display->printer.server = job->cluster;
		full_print(&display->printer, pbs_view_id(view), &attributes);
		return;
	}
	if (!display->has_heading)
		rows_print_heading(display->request, dialect, job->cluster);
	display->has_heading = true;
	if (display->request->estimates)
		keep_row(display, job, rows_of_job(display->request, dialect, view));
	else
		puts(rows_of_job(display->request, dialect, view));
}

/* Torque goes on showing a finished job for some minutes, much as Slurm's controller does. */
static bool
is_visible(const struct display *display, const struct pbs_queued *queued)
{
	if (display->request->history || !pbs_queued_has_ended(queued))
		return true;
	return display->session->dialect == PBS_TORQUE ? !pbs_queued_is_archived(queued)
						       : queued->is_alive;
}

static void
walk_if_visible(const struct pbs_queued *queued, void *context)
{
	struct display *display = context;
	const enum pbs_dialect dialect = display->session->dialect;
	/* Above an array's members, only Pro has a line for the array itself. */
	const enum pbs_lines members = dialect == PBS_TORQUE ? LINES_OF_MEMBERS : LINES_OF_BOTH;

	if (is_visible(display, queued))
		pbs_queued_walk(queued, dialect,
		    display->request->members ? members : LINES_OF_JOBS, show, display);
}

static bool
needs_history(
    const struct display *display, const struct pbs_lookup *lookup, const struct pbs_target *target)
{
	const struct qstat_request *request = display->request;
	struct pbs_queued queued;

	if (!pbs_lookup_find(lookup, target, &queued))
		return true;
	/* The controller forgets an array's members one by one. */
	if (queued.is_array && target->id.index == UNSET &&
	    (request->members || request->full || request->percents || queued.is_part))
		return true;
	return request->full && queued.records.items[0]->job->phase >= PHASE_ENDING &&
	    is_visible(display, &queued);
}

static enum queue_fields
fields_for(const struct qstat_request *request, enum queue_fields least)
{
	return request->full || request->comments ? QUEUE_ALL : least;
}

/* Returns the accounting's error text, which matters only to some of the jobs. */
static const char *
read_named(struct display *display, const struct pbs_targets *targets, struct pbs_lookup *lookup)
{
	const struct slurm *slurm = &display->session->base.slurm;
	const struct qstat_request *request = display->request;
	struct pbs_targets past = { 0 };
	bool shows_usage = false;

	q_look_up(display->session, targets, fields_for(request, QUEUE_SCHEDULING), lookup);
	FOR_EACH (const struct pbs_target, target, targets) {
		if (!needs_history(display, lookup, target))
			continue;
		*PUSH(&past) = *target;
		shows_usage |= !target->id.is_array || target->indexes != NULL || request->members;
	}
	const struct strings numbers = pbs_targets_numbers(&past);

	return pbs_lookup_read_history(slurm, &numbers, request->full && shows_usage, lookup);
}

static void
add_details(const struct display *display, const struct pbs_queued *queued)
{
	const struct slurm *slurm = &display->session->base.slurm;
	struct pbs_record *record = queued->records.items[0];

	pbs_queued_read_mail(slurm, queued);
	/* sstat calls on the job's nodes, which answer only its owner. */
	if ((!queued->is_array || queued->is_part) && queued->records.count == 1 &&
	    record->job->phase == PHASE_RUNNING && record->job->het_leader == UNSET &&
	    text_equal(record->job->user, slurm_user()))
		pbs_record_read_usage(slurm, record);
}

static void
complain_of_missing(struct q_session *session, const struct pbs_lookup *lookup,
    const struct pbs_target *target, const char *history_error)
{
	if (history_error != NULL)
		q_complain(session, FAULT_SLURM,
		    text_format("cannot tell what became of %s: %s", target->text, history_error));
	else if (pbs_lookup_is_unsettled(lookup, target))
		q_complain(session, FAULT_SLURM,
		    text_format(
			"the controller does not have %s, but the accounting has no end of it",
			target->text));
	else
		q_complain_of_job(session, FAULT_UNKNOWN_JOB, target->text);
}

static int
by_id(const void *one_item, const void *other_item)
{
	const struct pbs_job_id *one = &((const struct pbs_target *)one_item)->id;
	const struct pbs_job_id *other = &((const struct pbs_target *)other_item)->id;
	const int64_t difference =
	    one->number != other->number ? one->number - other->number : one->index - other->index;

	return (difference > 0) - (difference < 0);
}

static void
show_named(struct display *display, struct pbs_targets *targets)
{
	const struct qstat_request *request = display->request;
	struct pbs_lookup lookup = { 0 };
	const char *history_error = read_named(display, targets, &lookup);

	if (request->sorts_ids)
		SORT(targets, by_id);
	display->knows_all_members = history_error == NULL;
	FOR_EACH (const struct pbs_target, target, targets) {
		struct pbs_queued queued;

		if (!pbs_lookup_find(&lookup, target, &queued)) {
			complain_of_missing(display->session, &lookup, target, history_error);
			continue;
		}
		if (!is_visible(display, &queued)) {
			q_complain_of_job(display->session, FAULT_FINISHED, target->text);
			continue;
		}
		if (history_error != NULL && needs_history(display, &lookup, target))
			report(LEVEL_WARNING, "%s is shown without its history: %s", target->text,
			    history_error);
		if (request->full && request->operands.count == 1)
			add_details(display, &queued);
		walk_if_visible(&queued, display);
	}
	display->knows_all_members = false;
}

static void
show_listed(struct display *display, const struct strings *partitions)
{
	const struct qstat_request *request = display->request;
	const struct slurm *slurm = &display->session->base.slurm;
	struct pbs_lookup past = { 0 };
	const struct pbs_listing listing = { .query = { .users = display->users,
						 .partitions = *partitions,
						 .ended = true,
						 .fields = fields_for(request, QUEUE_BASIC) },
		.needs_members = request->members,
		.past = &past,
		.handler = walk_if_visible,
		.context = display };

	if (request->lists_history)
		q_require(display->session,
		    pbs_lookup_read_recent(slurm, &listing.query, request->full, &past));
	q_require(display->session, pbs_list(slurm, &listing));
}

/* Whether any jobs are to be listed by queue; no partitions then means all. */
static bool
read_operands(struct display *display, struct pbs_targets *targets, struct strings *partitions)
{
	struct q_session *session = display->session;
	const struct strings *operands = &display->request->operands;
	bool lists_all = operands->count == 0;

	for (size_t i = 0; i < operands->count; i++) {
		const char *operand = operands->items[i], *names;
		struct pbs_target target;
		const bool is_id = pbs_target_parse(operand, &target) || *operand == '\0' ||
		    strchr(operand, '[') != NULL;

		/* PBS takes whatever begins with a digit for an id, but a partition's name may too.
		 */
		if (!is_id && q_find_queue(session, operand, &names)) {
			lists_all |= names == NULL;
			if (names != NULL)
				strings_add(partitions, names);
		} else if (is_id || strchr("0123456789", *operand) != NULL) {
			q_add_target(session, operand, targets);
		} else {
			q_complain(session,
			    strchr(operand, ' ') != NULL ? FAULT_BAD_DESTINATION
							 : FAULT_NO_SUCH_DESTINATION,
			    operand);
		}
	}
	if (lists_all)
		*partitions = (struct strings){ 0 };
	return lists_all || partitions->count > 0;
}

void
qstat_jobs(struct q_session *session, const struct qstat_request *request)
{
	struct display display = { .session = session,
		.request = request,
		.users = q_user_names(&request->users),
		.printer = { .format = request->format,
		    .subject = FULL_JOBS,
		    .dialect = session->dialect,
		    .delimiter = request->delimiter } };
	struct pbs_targets targets = { 0 };
	struct strings partitions = { 0 };
	const bool lists_queues = read_operands(&display, &targets, &partitions);

	if (targets.count > 0)
		show_named(&display, &targets);
	if (lists_queues)
		show_listed(&display, &partitions);
	SORT(&display.rows, by_order);
	FOR_EACH (const struct kept_row, row, &display.rows)
		puts(row->text);
	arena_release(&display.arena);
	/* An empty document would say that there is no such job. Torque prints none for an error.
	 */
	if (display.printer.count == 0 &&
	    (session->slurm_failed || (request->format == FULL_XML && session->status != 0)))
		return;
	if (display.printer.count == 0 && request->format == FULL_JSON)
		display.printer.server = q_server(session);
	full_end(&display.printer);
}
