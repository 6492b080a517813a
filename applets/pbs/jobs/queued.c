#include <signal.h>
#include <time.h>

#include "pbs/jobs/queued.h"
#include "pbs/translate/translate.h"

/* By which the controller's clock may be ahead of ours. */
#define CLOCK_SKEW_SECONDS 5

/* PBS's exit statuses for a job that did not end by itself. */
enum {
	EXIT_SCRIPT_KILLED = 128,
	EXIT_SHELL_KILLED = 256,
	EXIT_NOT_RUN = -1,
	EXIT_TORQUE_MEMORY = -10,
	EXIT_TORQUE_WALLTIME = -11,
	EXIT_PRO_MEMORY = -27,
	EXIT_PRO_WALLTIME = -29,
};

bool
pbs_mixes_holds(const struct queued_job *job)
{
	return job->members > 1 && job->reason != NULL && strchr(job->reason, ',') != NULL &&
	    strstr(job->reason, "JobHeld") != NULL;
}

/* The number after one of qsub's marks in the comment, or 0. */
static int64_t
marked_number(const struct queued_job *job, const char *mark)
{
	const char *found = job->comment != NULL ? strstr(job->comment, mark) : NULL;
	const char *digits = found != NULL ? found + strlen(mark) : "";
	int64_t number = 0;

	number_scan(&digits, INT32_MAX, &number);
	return number;
}

int64_t
pbs_awaited_count(const struct queued_job *job)
{
	return marked_number(job, DEPEND_ON_MARK);
}

static bool
waits_for_dependency(const struct queued_job *job, const char *reason)
{
	/* A hold hides the dependency's reason, and after a release there is none for a moment. */
	return job->phase == PHASE_WAITING &&
	    (strstr(reason, "Dependency") != NULL || pbs_awaited_count(job) > 0 ||
		(job->dependency != NULL && strstr(job->dependency, "(unfulfilled)") != NULL));
}

const char *
pbs_hold_types(const struct queued_job *job)
{
	const char *reason = job->reason != NULL ? job->reason : "";
	const bool depends = waits_for_dependency(job, reason);

	if (job->phase != PHASE_ENDED && !pbs_mixes_holds(job)) {
		if (strstr(reason, "JobHeldAdmin") != NULL)
			return depends ? "so" : "o";
		if (strcasestr(reason, "held") != NULL ||
		    text_list_has("REQUEUE_HOLD,RESV_DEL_HOLD,SPECIAL_EXIT", job->state))
			return depends ? "su" : "u";
	}
	return depends ? "s" : "n";
}

static bool
is_held(const struct queued_job *job)
{
	return job->phase == PHASE_WAITING && *pbs_hold_types(job) != 'n';
}

static char
waiting_letter(const struct queued_job *job, enum pbs_dialect dialect)
{
	/* Torque keeps an array to its limit by holding members. */
	if (is_held(job) || (dialect == PBS_TORQUE && text_equal(job->reason, "JobArrayTaskLimit")))
		return 'H';
	if (text_equal(job->reason, "BeginTime") || job->eligible > time(NULL) + CLOCK_SKEW_SECONDS)
		return 'W';
	return 'Q';
}

char
pbs_state_letter(const struct queued_job *job, enum pbs_dialect dialect)
{
	switch (job->phase) {
	case PHASE_WAITING:
		return waiting_letter(job, dialect);
	case PHASE_RUNNING:
		return 'R';
	case PHASE_SUSPENDED:
		return 'S';
	case PHASE_ENDING:
		return 'E';
	case PHASE_ENDED:
		break;
	}
	return dialect == PBS_TORQUE ? 'C' : 'F';
}

bool
pbs_has_started(const struct queued_job *job)
{
	return job->phase != PHASE_WAITING && (job->phase != PHASE_ENDED || job->nodes != NULL);
}

/*
 * PBS runs a script under a login shell. A signal from outside ends that shell too, while a script
 * that crashes is reported by it. Slurm does not record the sender, so the signal must tell.
 */
static int64_t
status_of_signal(int64_t signal)
{
	static const int sent_by_people[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };

	for (size_t i = 0; i < COUNT_OF(sent_by_people); i++)
		if (signal == sent_by_people[i])
			return EXIT_SHELL_KILLED + signal;
	return EXIT_SCRIPT_KILLED + signal;
}

int64_t
pbs_exit_status(const struct queued_job *job, enum pbs_dialect dialect)
{
	const bool is_torque = dialect == PBS_TORQUE;

	/* By its state, since the accounting may know the end of a job that still holds nodes. */
	if (job->phase < PHASE_ENDING || job_phase_of(job->state) != PHASE_ENDED)
		return PBS_NO_EXIT_STATUS;
	if (text_equal(job->state, "TIMEOUT"))
		return is_torque ? EXIT_TORQUE_WALLTIME : EXIT_PRO_WALLTIME;
	if (text_equal(job->state, "OUT_OF_MEMORY"))
		return is_torque ? EXIT_TORQUE_MEMORY : EXIT_PRO_MEMORY;
	if (text_equal(job->state, "CANCELLED")) {
		/* A job that never ran has none, unless Torque deleted it for its dependency. */
		if (!pbs_has_started(job) &&
		    !(is_torque && text_equal(job->reason, "DependencyNeverSatisfied")))
			return PBS_NO_EXIT_STATUS;
		/* The controller and the accounting record different signals for this. */
		return EXIT_SHELL_KILLED + SIGTERM;
	}
	if (job->exit_signal > 0)
		return status_of_signal(job->exit_signal);
	if (job->exit_code > 0)
		return job->exit_code;
	return text_equal(job->state, "COMPLETED") ? 0 : EXIT_NOT_RUN;
}

bool
pbs_queued_has_ended(const struct pbs_queued *queued)
{
	for (size_t i = 0; i < queued->records.count; i++)
		if (queued->records.items[i]->job->phase != PHASE_ENDED)
			return false;
	return true;
}

bool
pbs_queued_is_archived(const struct pbs_queued *queued)
{
	for (size_t i = 0; i < queued->records.count; i++)
		if (!queued->records.items[i]->is_archived)
			return false;
	return true;
}

int64_t
pbs_index_offset(const struct queued_job *job)
{
	return marked_number(job, FIRST_INDEX_MARK);
}

void
pbs_queued_settle(struct pbs_queued *queued)
{
	members_sort(&queued->members);
	queued->is_held = queued->is_alive = !pbs_queued_has_ended(queued);
	for (size_t i = 0; i < queued->records.count; i++) {
		const struct queued_job *job = queued->records.items[i]->job;

		queued->offset = most_of(queued->offset, pbs_index_offset(job));
		queued->is_held &= job->phase == PHASE_ENDED || is_held(job);
	}
}

bool
pbs_queued_narrow(const struct pbs_queued *whole, const char *indexes, struct pbs_queued *part)
{
	*part = (struct pbs_queued){ .number = whole->number,
		.is_array = true,
		.is_part = true,
		.members = members_among(&whole->members, indexes, whole->offset),
		.offset = whole->offset,
		.is_alive = whole->is_alive,
		.is_held = whole->is_held };
	FOR_EACH (const struct member_run, run, &part->members)
		if (run == part->members.items || run->record != run[-1].record)
			*PUSH(&part->records) = run->record;
	return part->records.count > 0;
}

static struct pbs_view
view_of_record(const struct pbs_record *record, struct pbs_job_id id, enum pbs_dialect dialect)
{
	return (struct pbs_view){ .id = id,
		.state = pbs_state_letter(record->job, dialect),
		.exit_status = pbs_exit_status(record->job, dialect),
		.record = record };
}

static struct pbs_view
view_of_array(const struct pbs_queued *array, enum pbs_dialect dialect)
{
	static const char by_activity[] = "RSEQWHCF";
	const struct pbs_job_id id = { array->number, true, UNSET };
	struct pbs_view view = view_of_record(array->records.items[0], id, dialect);
	bool has_begun = false, has_failed = false;

	for (size_t i = 0; i < array->records.count; i++) {
		const struct pbs_view member = view_of_record(array->records.items[i], id, dialect);

		has_begun |= pbs_has_started(member.record->job);
		has_failed |= member.exit_status != 0;
		if (strchr(by_activity, member.state) < strchr(by_activity, view.state))
			view = member;
	}
	view.array = array;
	view.exit_status = has_begun && !array->is_alive ? has_failed : PBS_NO_EXIT_STATUS;
	if (!array->is_alive || array->is_held)
		return view;
	if (dialect != PBS_TORQUE && has_begun)
		view.state = 'B';
	else if (view.state == 'E')
		view.state = 'R'; /* callers take E for the end, and other members may wait */
	else if (view.state == 'H')
		view.state = 'Q'; /* between two members of an array with a limit */
	return view;
}

static void
hand_on(const struct pbs_view *view, pbs_view_handler *handler, void *context)
{
	struct arena scratch = { 0 };
	struct arena *outer = arena_enter(&scratch);

	handler(view, context);
	arena_enter(outer);
	arena_release(&scratch);
}

static struct pbs_view
view_of_member(
    const struct pbs_queued *array, const struct member_run *run, enum pbs_dialect dialect)
{
	struct pbs_view view = view_of_record(run->record,
	    (struct pbs_job_id){ array->number, true, run->range.first + array->offset }, dialect);

	view.offset = array->offset;
	/* In Pro a member is expired until its array finishes, and only the array itself is held.
	 */
	if (view.state == 'F' && array->is_alive)
		view.state = 'X';
	else if (view.state == 'H' && dialect != PBS_TORQUE && array->is_held)
		view.state = 'Q';
	return view;
}

void
pbs_queued_walk(const struct pbs_queued *queued, enum pbs_dialect dialect, enum pbs_lines lines,
    pbs_view_handler *handler, void *context)
{
	struct pbs_view view;

	if (!queued->is_array) {
		view = view_of_record(queued->records.items[0],
		    (struct pbs_job_id){ queued->number, false, UNSET }, dialect);
		hand_on(&view, handler, context);
		return;
	}
	if (!queued->is_part && lines != LINES_OF_MEMBERS) {
		view = view_of_array(queued, dialect);
		hand_on(&view, handler, context);
	}
	if (!queued->is_part && lines == LINES_OF_JOBS)
		return;
	FOR_EACH (const struct member_run, run, &queued->members)
		for (view = view_of_member(queued, run, dialect);
		     view.id.index <= run->range.last + queued->offset;
		     view.id.index += run->range.stride)
			hand_on(&view, handler, context);
}
