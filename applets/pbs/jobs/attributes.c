#include <inttypes.h>

#include "pbs/jobs/attributes.h"
#include "pbs/jobs/status.h"

/* Pro's finer states. */
enum {
	SUBSTATE_QUEUED = 10,
	SUBSTATE_HELD = 20,
	SUBSTATE_DEPENDENT = 22,
	SUBSTATE_WAITING = 30,
	SUBSTATE_RUNNING = 42,
	SUBSTATE_SUSPENDED = 43,
	SUBSTATE_EXITING = 50,
	SUBSTATE_BEGUN = 70,
	SUBSTATE_TERMINATED = 91,
	SUBSTATE_FINISHED = 92,
	SUBSTATE_FAILED = 93,
};

static void
add_usage(struct pbs_attributes *list, const struct pbs_view *view, enum pbs_dialect dialect)
{
	const struct pbs_record *record = view->record;
	const int64_t elapsed = pbs_elapsed_seconds(view), kb = pbs_whole(record->mem_mb * 1024);
	const char *const name = "resources_used";

	if (elapsed == UNSET)
		return;
	if (dialect != PBS_TORQUE && elapsed > 0)
		pbs_add_number(
		    list, name, "cpupercent", pbs_whole(100 * record->cpu_s / (double)elapsed));
	pbs_add_text(list, name, "cput", pbs_format_time(pbs_whole(record->cpu_s)));
	pbs_add_text(list, name, "mem", kb != UNSET ? text_format("%" PRId64 "kb", kb) : NULL);
	if (dialect != PBS_TORQUE)
		pbs_add_number(list, name, "ncpus", record->job->cpus);
	pbs_add_text(list, name, "walltime", pbs_format_time(elapsed));
}

static void
add_resources(struct pbs_attributes *list, const struct queued_job *job, enum pbs_dialect dialect)
{
	const char *const name = "Resource_List";
	const int64_t each = pbs_cpus_per_node(job);

	pbs_add_text(list, name, "mem", pbs_format_memory(pbs_memory_mb(job)));
	if (dialect != PBS_TORQUE && job->tasks > job->node_count)
		pbs_add_number(list, name, "mpiprocs", job->tasks);
	pbs_add_number(list, name, "ncpus", job->cpus > 0 ? job->cpus : UNSET);
	pbs_add_number(list, name, dialect == PBS_TORQUE ? "gpus" : "ngpus", pbs_gpus(job));
	pbs_add_number(list, name, "nodect", job->node_count);
	if (each != UNSET && dialect == PBS_TORQUE) {
		pbs_add_text(list, name, "nodes",
		    text_format("%" PRId64 ":ppn=%" PRId64, job->node_count, each));
	} else if (each != UNSET) {
		/* A chunk here is a node. */
		pbs_add_text(list, name, "place",
		    text_format("%s%s", job->node_count > 1 ? "scatter" : "pack",
			text_equal(job->sharing, "NO") ? ":excl" : ""));
		pbs_add_text(list, name, "select",
		    text_format("%" PRId64 ":%s", job->node_count, pbs_chunk(job)));
	}
	pbs_add_text(list, name, "walltime", pbs_format_time(job->limit_seconds));
}

static const char *
mail_points(const char *types)
{
	const char *points = text_format("%s%s%s", text_list_has(types, "FAIL") ? "a" : "",
	    text_list_has(types, "BEGIN") ? "b" : "", text_list_has(types, "END") ? "e" : "");

	return *points != '\0' ? points : "n";
}

static const char *
join_path(const struct queued_job *job)
{
	if (job->output == NULL)
		return NULL;
	return job->errors == NULL || text_equal(job->errors, job->output) ? "oe" : "n";
}

static void
add_variable(struct strings *variables, const char *name, const char *value)
{
	if (value != NULL)
		strings_add(variables, text_format("%s=%s", name, value));
}

/* Slurm keeps a job's environment to itself, so these are only the ones that its fields imply. */
static void
add_variables(struct pbs_attributes *list, const struct queued_job *job, enum pbs_dialect dialect)
{
	const bool is_torque = dialect == PBS_TORQUE;
	struct strings variables = { 0 };

	add_variable(&variables, "PBS_O_QUEUE", is_torque ? job->partition : NULL);
	add_variable(&variables, "PBS_O_LOGNAME", job->user);
	add_variable(&variables, "PBS_O_WORKDIR", job->directory);
	add_variable(&variables, "PBS_O_SYSTEM", is_torque ? NULL : "Linux");
	add_variable(&variables, "PBS_O_QUEUE", is_torque ? NULL : job->partition);
	add_variable(&variables, "PBS_O_HOST", job->submit_host);
	add_variable(&variables, "PBS_O_SERVER", is_torque ? job->cluster : NULL);
	pbs_add_variables(list, "Variable_List", &variables);
}

static int64_t
substate_of(const struct pbs_view *view)
{
	const struct queued_job *job = view->record->job;

	switch (view->state) {
	case 'Q':
		return SUBSTATE_QUEUED;
	case 'H':
		return text_equal(pbs_hold_types(job), "s") ? SUBSTATE_DEPENDENT : SUBSTATE_HELD;
	case 'W':
		return SUBSTATE_WAITING;
	case 'R':
		return SUBSTATE_RUNNING;
	case 'S':
		return SUBSTATE_SUSPENDED;
	case 'E':
		return SUBSTATE_EXITING;
	case 'B':
		return SUBSTATE_BEGUN;
	default:
		break;
	}
	if (view->exit_status == PBS_NO_EXIT_STATUS ||
	    (view->array == NULL && text_equal(job->state, "CANCELLED")))
		return SUBSTATE_TERMINATED;
	return view->exit_status == 0 ? SUBSTATE_FINISHED : SUBSTATE_FAILED;
}

static const char *
submitted_indexes(const struct pbs_view *view)
{
	return view->knows_all_members ? members_format(&view->array->members, view->array->offset)
				       : NULL;
}

static int64_t
throttle_of(const struct pbs_queued *array)
{
	int64_t throttle = UNSET;

	for (size_t i = 0; i < array->records.count; i++)
		throttle = most_of(throttle, array->records.items[i]->job->array_throttle);
	return throttle;
}

static void
add_pro_array(struct pbs_attributes *list, const struct pbs_view *view)
{
	int64_t counts[PHASE_ENDED + 1] = { 0 };
	struct members waiting = { 0 };

	pbs_count_phases(view->array, counts);
	FOR_EACH (const struct member_run, run, &view->array->members)
		if (run->record->job->phase == PHASE_WAITING)
			*PUSH(&waiting) = *run;
	pbs_add_text(list, "array", NULL, "True");
	pbs_add_text(list, "array_state_count", NULL,
	    text_format("Queued:%" PRId64 " Running:%" PRId64 " Exiting:%" PRId64
			" Expired:%" PRId64,
		counts[PHASE_WAITING], counts[PHASE_RUNNING] + counts[PHASE_SUSPENDED],
		counts[PHASE_ENDING], counts[PHASE_ENDED]));
	pbs_add_text(list, "array_indices_submitted", NULL, submitted_indexes(view));
	pbs_add_text(list, "array_indices_remaining", NULL,
	    waiting.count > 0 ? members_format(&waiting, view->array->offset) : "-");
}

static void
add_exit_status(struct pbs_attributes *list, const struct pbs_view *view, const char *name)
{
	if (view->exit_status != PBS_NO_EXIT_STATUS &&
	    (view->array == NULL || view->knows_all_members))
		pbs_add_signed(list, name, view->exit_status);
}

static int64_t
runs_of(const struct pbs_view *view)
{
	const struct queued_job *job = view->record->job;

	return job->restarts != UNSET && pbs_has_started(job) ? job->restarts + 1 : UNSET;
}

/* A whole array has no times of its own in Slurm. */
static int64_t
started_at(const struct pbs_view *view)
{
	return view->array == NULL ? pbs_start_time(view->record->job) : UNSET;
}

static int64_t
ended_at(const struct pbs_view *view)
{
	const struct queued_job *job = view->record->job;

	return view->array == NULL && job->phase == PHASE_ENDED ? job->end : UNSET;
}

static void
add_last_of_pro(struct pbs_attributes *list, const struct pbs_view *view)
{
	const struct queued_job *job = view->record->job;
	const struct pbs_job_id whole_array = { view->id.number, true, UNSET };

	pbs_add_number(list, "run_count", NULL, runs_of(view));
	add_exit_status(list, view, "Exit_status");
	if (view->array != NULL) {
		add_pro_array(list, view);
	} else {
		if (view->id.is_array)
			pbs_add_text(
			    list, "array_id", NULL, pbs_job_id_format(&whole_array, job->cluster));
		pbs_add_number(list, "array_index", NULL, view->id.index);
		pbs_add_timestamp(list, "estimated", "start_time", pbs_estimated_start(job));
	}
	pbs_add_number(list, "history_timestamp", NULL, ended_at(view));
	pbs_add_text(list, "Submit_Host", NULL, job->submit_host);
	if (view->array != NULL)
		pbs_add_number(list, "max_run_subjobs", NULL, throttle_of(view->array));
}

static const char *
array_request(const struct pbs_view *view)
{
	const char *indexes = view->array != NULL ? submitted_indexes(view) : NULL;

	if (indexes == NULL || throttle_of(view->array) == UNSET)
		return indexes;
	return text_format("%s%%%" PRId64, indexes, throttle_of(view->array));
}

static void
add_last_of_torque(struct pbs_attributes *list, const struct pbs_view *view)
{
	const struct queued_job *job = view->record->job;
	const int64_t elapsed = pbs_elapsed_seconds(view);

	add_exit_status(list, view, "exit_status");
	pbs_add_timestamp(list, "start_time", NULL, started_at(view));
	if (job->phase == PHASE_RUNNING && elapsed != UNSET && job->limit_seconds != UNLIMITED &&
	    job->limit_seconds != UNSET)
		pbs_add_number(
		    list, "Walltime", "Remaining", most_of(0, job->limit_seconds - elapsed));
	pbs_add_number(list, "start_count", NULL, runs_of(view));
	pbs_add_number(list, "job_array_id", NULL, view->id.index);
	pbs_add_text(list, "job_array_request", NULL, array_request(view));
	pbs_add_timestamp(list, "comp_time", NULL, ended_at(view));
	if (job->phase == PHASE_ENDED)
		pbs_add_number(list, "total_runtime", NULL, elapsed);
	pbs_add_text(list, "submit_host", NULL, job->submit_host);
	pbs_add_text(list, "init_work_dir", NULL, job->directory);
}

static const char *
owner_of(const struct queued_job *job)
{
	const char *host = job->submit_host != NULL ? job->submit_host : job->cluster;

	return job->user != NULL && host != NULL ? text_format("%s@%s", job->user, host)
						 : job->user;
}

/* From Account_Name to Rerunable, which PBS lists by the alphabet. */
static void
add_settings(struct pbs_attributes *list, const struct pbs_view *view, enum pbs_dialect dialect)
{
	const struct pbs_record *record = view->record;
	const struct queued_job *job = record->job;

	pbs_add_text(list, "Account_Name", NULL, job->account);
	pbs_add_text(list, "Checkpoint", NULL, "u");
	pbs_add_timestamp(list, "ctime", NULL, job->submitted);
	pbs_add_text(list, "depend", NULL, pbs_dependencies(job, dialect));
	pbs_add_text(list, "Error_Path", NULL, pbs_log_path(view, job->errors, dialect));
	if (view->array == NULL)
		pbs_add_text(list, "exec_host", NULL, pbs_exec_host(job, dialect));
	if (view->array == NULL && dialect != PBS_TORQUE)
		pbs_add_text(list, "exec_vnode", NULL, pbs_exec_vnode(job));
	pbs_add_timestamp(list, "Execution_Time", NULL, pbs_execution_time(job));
	pbs_add_text(list, "Hold_Types", NULL, pbs_hold_types(job));
	pbs_add_text(list, "Join_Path", NULL, join_path(job));
	pbs_add_text(list, "Keep_Files", NULL, "n");
	if (record->mail_types != NULL)
		pbs_add_text(list, "Mail_Points", NULL, mail_points(record->mail_types));
	pbs_add_text(list, "Mail_Users", NULL, record->mail_user);
	pbs_add_timestamp(list, "mtime", NULL, pbs_changed_time(job));
	pbs_add_text(list, "Output_Path", NULL, pbs_log_path(view, job->output, dialect));
	if (job->nice != NULL)
		pbs_add_signed(list, "Priority", pbs_priority(job));
	pbs_add_timestamp(list, "qtime", NULL, job->submitted);
	if (job->requeue != UNSET)
		pbs_add_text(list, "Rerunable", NULL, job->requeue != 0 ? "True" : "False");
}

struct pbs_attributes
pbs_attributes_of(const struct pbs_view *given, enum pbs_dialect dialect)
{
	struct pbs_view shown = *given, *view = &shown;
	const struct queued_job *job = view->record->job;
	const bool is_torque = dialect == PBS_TORQUE;
	struct pbs_attributes list = { 0 };

	/* In Pro a job that is exiting has its Exit_status, and ERT counts on that. */
	if (!is_torque && view->state == 'E' && view->exit_status == PBS_NO_EXIT_STATUS)
		view->state = 'R';
	pbs_add_text(&list, "Job_Name", NULL, pbs_view_name(view, dialect));
	pbs_add_text(&list, "Job_Owner", NULL, owner_of(job));
	add_usage(&list, view, dialect);
	pbs_add_text(&list, "job_state", NULL, text_format("%c", view->state));
	pbs_add_text(&list, "queue", NULL, job->partition);
	pbs_add_text(&list, "server", NULL, job->cluster);
	add_settings(&list, view, dialect);
	add_resources(&list, job, dialect);
	pbs_add_timestamp(&list, "stime", NULL, started_at(view));
	if (!is_torque) {
		pbs_add_timestamp(&list, "obittime", NULL, ended_at(view));
		pbs_add_number(&list, "substate", NULL, substate_of(view));
	}
	add_variables(&list, job, dialect);
	pbs_add_text(&list, "euser", NULL, job->user);
	pbs_add_text(&list, "egroup", NULL, job->group);
	pbs_add_text(&list, "queue_type", NULL, is_torque ? "E" : NULL);
	pbs_add_text(&list, "comment", NULL, pbs_comment(view, dialect));
	if (pbs_execution_time(job) == UNSET)
		pbs_add_timestamp(&list, "etime", NULL, job->eligible);
	if (is_torque)
		add_last_of_torque(&list, view);
	else
		add_last_of_pro(&list, view);
	return list;
}
