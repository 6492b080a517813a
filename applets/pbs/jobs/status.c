#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "core/values/hostlist.h"
#include "pbs/jobs/status.h"

/* Beyond it, exec_host names each host once and not each CPU. */
#define MOST_LISTED_CPUS 1000000

static void
add_integer(struct pbs_attributes *list, const char *name, const char *resource, int64_t number)
{
	*PUSH(list) = (struct pbs_attribute){ name, resource, ATTRIBUTE_NUMBER,
		text_format("%" PRId64, number), number };
}

void
pbs_add_text(struct pbs_attributes *list, const char *name, const char *resource, const char *text)
{
	if (text != NULL)
		*PUSH(list) = (struct pbs_attribute){ name, resource, ATTRIBUTE_TEXT, text, 0 };
}

void
pbs_add_number(struct pbs_attributes *list, const char *name, const char *resource, int64_t number)
{
	if (number != UNSET && number != UNLIMITED)
		add_integer(list, name, resource, number);
}

static void
add_timestamp(struct pbs_attributes *list, const char *name, const char *resource, int64_t seconds)
{
	const time_t timestamp = (time_t)seconds;
	struct tm local;
	char text[64];

	if (seconds > 0 && localtime_r(&timestamp, &local) != NULL &&
	    strftime(text, sizeof(text), "%a %b %e %H:%M:%S %Y", &local) > 0)
		*PUSH(list) = (struct pbs_attribute){ name, resource, ATTRIBUTE_TIMESTAMP,
			text_copy(text), seconds };
}

const char *
pbs_format_time(int64_t seconds)
{
	if (seconds == UNSET || seconds == UNLIMITED)
		return NULL;
	return text_format("%02" PRId64 ":%02" PRId64 ":%02" PRId64, seconds / 3600,
	    seconds / 60 % 60, seconds % 60);
}

const char *
pbs_format_memory(int64_t mb)
{
	if (mb == UNSET)
		return NULL;
	return mb % 1024 == 0 ? text_format("%" PRId64 "gb", mb / 1024)
			      : text_format("%" PRId64 "mb", mb);
}

static int64_t
whole(double number)
{
	return number >= 0 && number < 0x1p53 ? llround(number) : UNSET;
}

static int64_t
tres_amount(const struct queued_job *job, const char *name)
{
	const int64_t amount = whole(tres_count(&job->tres, name));

	return amount > 0 ? amount : UNSET;
}

int64_t
pbs_memory_mb(const struct queued_job *job)
{
	return tres_amount(job, "mem");
}

int64_t
pbs_gpus(const struct queued_job *job)
{
	return tres_amount(job, "gres/gpu");
}

static bool
has_started(const struct queued_job *job)
{
	return job->phase != PHASE_WAITING && (job->phase != PHASE_ENDED || job->nodes != NULL);
}

int64_t
pbs_elapsed_seconds(const struct pbs_view *view)
{
	const struct queued_job *job = view->record->job;

	return view->array == NULL && has_started(job) ? job->elapsed_seconds : UNSET;
}

const char *
pbs_view_id(const struct pbs_view *view)
{
	return pbs_job_id_format(&view->id, view->record->job->cluster);
}

const char *
pbs_view_name(const struct pbs_view *view, enum pbs_dialect dialect)
{
	const char *name = view->record->job->name;

	if (dialect == PBS_TORQUE && view->id.index != UNSET)
		return text_format("%s-%" PRId64, name, view->id.index);
	return name;
}

/* UNSET unless every node is sure to have the same number. */
static int64_t
cpus_per_node(const struct queued_job *job)
{
	const bool is_even =
	    job->node_count == 1 || job->tasks_per_node > 0 || job->tasks == job->node_count;

	if (!is_even || job->node_count <= 0 || job->cpus <= 0 || job->cpus % job->node_count != 0)
		return UNSET;
	return job->cpus / job->node_count;
}

const char *
pbs_exec_host(const struct queued_job *job, enum pbs_dialect dialect)
{
	const int64_t cpus = job->cpus <= MOST_LISTED_CPUS ? most_of(1, cpus_per_node(job)) : 1;
	struct strings hosts = { 0 };
	struct strbuf text = { 0 };

	if (job->nodes == NULL || hostlist_expand(job->nodes, &hosts) != NULL)
		return NULL;
	for (size_t i = 0; i < hosts.count; i++) {
		strbuf_separate(&text, "+");
		strbuf_format(&text, "%s/0", hosts.items[i]);
		if (dialect != PBS_TORQUE && cpus > 1)
			strbuf_format(&text, "*%" PRId64, cpus);
		for (int64_t slot = 1; dialect == PBS_TORQUE && slot < cpus; slot++)
			strbuf_format(&text, "+%s/%" PRId64, hosts.items[i], slot);
	}
	return strbuf_finish(&text);
}

const char *
pbs_comment(const struct queued_job *job)
{
	if (job->phase == PHASE_WAITING && job->reason != NULL)
		return text_format("Not Running: %s", job->reason);
	if (job->phase == PHASE_ENDED)
		return text_format("Job ended as %s", job->state);
	return job->comment;
}

static const char *
pattern_value(const struct pbs_view *view, char letter, int width)
{
	const struct queued_job *job = view->record->job;

	switch (letter) {
	case '%':
		return "%";
	case 'x':
		return job->name;
	case 'u':
		return job->user;
	case 'A':
		return text_format("%0*" PRId64, width, view->id.number);
	case 'j':
		return job->members > 1 || view->array != NULL
		    ? NULL
		    : text_format("%0*" PRId64, width, job->number);
	case 'a':
		return view->id.index != UNSET ? text_format("%0*" PRId64, width, view->id.index)
					       : "^array_index^";
	default:
		return NULL;
	}
}

/* Fills in what is known of sbatch's file name pattern. */
static const char *
log_path(const struct pbs_view *view, const char *pattern)
{
	const struct queued_job *job = view->record->job;
	struct strbuf path = { 0 };

	if (pattern == NULL)
		return NULL;
	/* Older versions of squeue name the default file as if the job were no array. */
	if (view->id.is_array &&
	    text_ends_with(pattern, text_format("/slurm-%" PRId64 ".out", job->number)))
		pattern = "slurm-%A_%a.out";
	if (job->submit_host != NULL)
		strbuf_format(&path, "%s:", job->submit_host);
	if (*pattern != '/' && job->directory != NULL)
		strbuf_format(&path, "%s/", job->directory);
	for (const char *at = pattern; *at != '\0'; at++) {
		const char *letter = at + 1, *value = NULL;
		int64_t width = 0;

		if (*at == '%') {
			number_scan(&letter, 10, &width);
			value = pattern_value(view, *letter, (int)width);
		}
		if (value != NULL) {
			strbuf_add(&path, value);
			at = letter;
		} else {
			strbuf_add_char(&path, *at);
		}
	}
	return strbuf_finish(&path);
}

/* From Slurm's afterok:12_*(unfulfilled),after:13+5(unfulfilled). */
static const char *
dependencies(const struct queued_job *job)
{
	const struct strings parts = text_split(job->dependency, ",");
	struct strings shown = { 0 };

	for (size_t i = 0; i < parts.count; i++) {
		const char *part = text_copy_bytes(parts.items[i], strcspn(parts.items[i], "("));
		const size_t type = strcspn(part, ":");
		const char *job_text = part + type + (part[type] != '\0');
		struct pbs_job_id id;

		if (text_ends_with(job_text, "_*"))
			job_text = text_format("%.*s[]", (int)strlen(job_text) - 2, job_text);
		if (strchr(parts.items[i], '?') == NULL && pbs_job_id_parse(job_text, &id))
			strings_add(&shown,
			    text_format(
				"%.*s:%s", (int)type, part, pbs_job_id_format(&id, job->cluster)));
		else
			strings_add(&shown, parts.items[i]);
	}
	return shown.count > 0 ? strings_join(&shown, ",") : NULL;
}

static void
add_usage(struct pbs_attributes *list, const struct pbs_view *view, enum pbs_dialect dialect)
{
	const struct pbs_record *record = view->record;
	const int64_t elapsed = pbs_elapsed_seconds(view), kb = whole(record->mem_mb * 1024);
	const char *const name = "resources_used";

	if (elapsed == UNSET)
		return;
	if (dialect != PBS_TORQUE && elapsed > 0)
		pbs_add_number(
		    list, name, "cpupercent", whole(100 * record->cpu_s / (double)elapsed));
	pbs_add_text(list, name, "cput", pbs_format_time(whole(record->cpu_s)));
	pbs_add_text(list, name, "mem", kb != UNSET ? text_format("%" PRId64 "kb", kb) : NULL);
	if (dialect != PBS_TORQUE)
		pbs_add_number(list, name, "ncpus", record->job->cpus);
	pbs_add_text(list, name, "walltime", pbs_format_time(elapsed));
}

static void
add_resources(struct pbs_attributes *list, const struct queued_job *job, enum pbs_dialect dialect)
{
	const char *const name = "Resource_List";
	const int64_t each = cpus_per_node(job);

	pbs_add_text(list, name, "mem", pbs_format_memory(pbs_memory_mb(job)));
	pbs_add_number(list, name, "ncpus", job->cpus > 0 ? job->cpus : UNSET);
	pbs_add_number(list, name, dialect == PBS_TORQUE ? "gpus" : "ngpus", pbs_gpus(job));
	pbs_add_number(list, name, "nodect", job->node_count);
	if (each != UNSET && dialect == PBS_TORQUE)
		pbs_add_text(list, name, "nodes",
		    text_format("%" PRId64 ":ppn=%" PRId64, job->node_count, each));
	else if (each != UNSET)
		pbs_add_text(list, name, "select",
		    text_format("%" PRId64 ":ncpus=%" PRId64, job->node_count, each));
	pbs_add_text(list, name, "walltime", pbs_format_time(job->limit_seconds));
}

static void
add_times(struct pbs_attributes *list, const struct pbs_view *view, enum pbs_dialect dialect)
{
	const struct queued_job *job = view->record->job;
	const bool is_torque = dialect == PBS_TORQUE;

	add_timestamp(list, "ctime", NULL, job->submitted);
	add_timestamp(list, "qtime", NULL, job->submitted);
	add_timestamp(list, view->state == 'W' ? "Execution_Time" : "etime", NULL, job->eligible);
	if (view->array != NULL)
		return;
	if (has_started(job))
		add_timestamp(list, "stime", NULL, job->start);
	if (has_started(job) && is_torque)
		add_timestamp(list, "start_time", NULL, job->start);
	if (job->phase == PHASE_WAITING && !is_torque)
		add_timestamp(list, "estimated", "start_time", job->start);
	if (job->phase == PHASE_ENDED) {
		add_timestamp(list, "mtime", NULL, job->end);
		add_timestamp(list, is_torque ? "comp_time" : "obittime", NULL, job->end);
	}
	if (job->phase == PHASE_RUNNING && is_torque && job->limit_seconds != UNLIMITED &&
	    job->limit_seconds != UNSET)
		pbs_add_number(list, "Walltime", "Remaining",
		    most_of(0, job->limit_seconds - job->elapsed_seconds));
}

static void
add_array(struct pbs_attributes *list, const struct pbs_view *view, enum pbs_dialect dialect)
{
	const struct pbs_job_id whole_array = { view->id.number, true, UNSET };
	int64_t counts[PHASE_ENDED + 1] = { 0 };

	pbs_add_number(
	    list, dialect == PBS_TORQUE ? "job_array_id" : "array_index", NULL, view->id.index);
	if (dialect == PBS_TORQUE || !view->id.is_array)
		return;
	if (view->array == NULL) {
		pbs_add_text(list, "array_id", NULL,
		    pbs_job_id_format(&whole_array, view->record->job->cluster));
		return;
	}
	for (size_t i = 0; i < view->array->records.count; i++) {
		const struct queued_job *job = view->array->records.items[i]->job;

		counts[job->phase] += job->members;
	}
	pbs_add_text(list, "array", NULL, "True");
	pbs_add_text(list, "array_state_count", NULL,
	    text_format("Queued:%" PRId64 " Running:%" PRId64 " Exiting:%" PRId64
			" Expired:%" PRId64,
		counts[PHASE_WAITING], counts[PHASE_RUNNING] + counts[PHASE_SUSPENDED],
		counts[PHASE_ENDING], counts[PHASE_ENDED]));
}

static const char *
owner_of(const struct queued_job *job)
{
	const char *host = job->submit_host != NULL ? job->submit_host : job->cluster;

	return job->user != NULL && host != NULL ? text_format("%s@%s", job->user, host)
						 : job->user;
}

struct pbs_attributes
pbs_attributes_of(const struct pbs_view *view, enum pbs_dialect dialect)
{
	const struct queued_job *job = view->record->job;
	const bool is_torque = dialect == PBS_TORQUE;
	struct pbs_attributes list = { 0 };

	pbs_add_text(&list, "Job_Name", NULL, pbs_view_name(view, dialect));
	pbs_add_text(&list, "Job_Owner", NULL, owner_of(job));
	add_usage(&list, view, dialect);
	pbs_add_text(&list, "job_state", NULL, text_format("%c", view->state));
	pbs_add_text(&list, "queue", NULL, job->partition);
	pbs_add_text(&list, "server", NULL, job->cluster);
	pbs_add_text(&list, "Account_Name", NULL, job->account);
	pbs_add_text(&list, "depend", NULL, dependencies(job));
	pbs_add_text(&list, "Error_Path", NULL, log_path(view, job->errors));
	if (view->array == NULL)
		pbs_add_text(&list, "exec_host", NULL, pbs_exec_host(job, dialect));
	pbs_add_text(&list, "Hold_Types", NULL, text_format("%c", pbs_hold_type(job)));
	pbs_add_text(&list, "Output_Path", NULL, log_path(view, job->output));
	if (job->requeue != UNSET)
		pbs_add_text(&list, "Rerunable", NULL, job->requeue != 0 ? "True" : "False");
	add_resources(&list, job, dialect);
	pbs_add_text(&list, "euser", NULL, job->user);
	pbs_add_text(&list, "egroup", NULL, job->group);
	if (job->directory != NULL)
		*PUSH(&list) = (struct pbs_attribute){ "Variable_List", "PBS_O_WORKDIR",
			ATTRIBUTE_VARIABLE, job->directory, 0 };
	pbs_add_text(&list, "comment", NULL, pbs_comment(job));
	if (view->exit_status != PBS_NO_EXIT_STATUS)
		add_integer(
		    &list, is_torque ? "exit_status" : "Exit_status", NULL, view->exit_status);
	add_times(&list, view, dialect);
	if (job->restarts != UNSET && has_started(job))
		add_integer(
		    &list, is_torque ? "start_count" : "run_count", NULL, job->restarts + 1);
	add_array(&list, view, dialect);
	return list;
}
