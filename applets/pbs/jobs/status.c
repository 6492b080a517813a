#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "core/usage/log_name.h"
#include "core/values/hostlist.h"
#include "pbs/jobs/status.h"
#include "pbs/layout/attribute.h"
#include "slurm/jobs/gpu_jobs.h"

int64_t
pbs_whole(double number)
{
	return number >= 0 && number < 0x1p53 ? llround(number) : UNSET;
}

int64_t
pbs_memory_mb(const struct queued_job *job)
{
	const int64_t mb = pbs_whole(tres_count(&job->tres, "mem"));

	return mb > 0 ? mb : UNSET;
}

int64_t
pbs_gpus(const struct queued_job *job)
{
	struct gres_list gpus = { 0 };
	const int64_t count =
	    queued_job_gpus(job, &gpus) == NULL ? gres_count(&gpus, "gpu", NULL) : 0;

	return count > 0 ? count : UNSET;
}

int64_t
pbs_elapsed_seconds(const struct pbs_view *view)
{
	const struct queued_job *job = view->record->job;

	return view->array == NULL && pbs_has_started(job) ? job->elapsed_seconds : UNSET;
}

int64_t
pbs_start_time(const struct queued_job *job)
{
	return pbs_has_started(job) ? job->start : UNSET;
}

int64_t
pbs_estimated_start(const struct queued_job *job)
{
	return job->phase == PHASE_WAITING && pbs_awaited_count(job) == 0 ? job->start : UNSET;
}

int64_t
pbs_changed_time(const struct queued_job *job)
{
	return job->phase == PHASE_ENDED ? job->end : most_of(job->submitted, pbs_start_time(job));
}

int64_t
pbs_execution_time(const struct queued_job *job)
{
	return job->phase == PHASE_WAITING && job->eligible > time(NULL) &&
		pbs_awaited_count(job) == 0
	    ? job->eligible
	    : UNSET;
}

int64_t
pbs_priority(const struct queued_job *job)
{
	const char *digits = text_after(job->nice != NULL ? job->nice : "", "-");
	int64_t size = 0;

	number_parse(digits != NULL ? digits : job->nice, UINT32_MAX, &size);
	return digits != NULL ? size : -size;
}

void
pbs_count_phases(const struct pbs_queued *array, int64_t counts[PHASE_ENDED + 1])
{
	FOR_EACH (const struct member_run, run, &array->members)
		counts[run->record->job->phase] += member_run_count(run);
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

static int64_t
per_node(const struct queued_job *job, int64_t total)
{
	const bool is_even =
	    job->node_count == 1 || job->tasks_per_node > 0 || job->tasks == job->node_count;

	if (!is_even || job->node_count <= 0 || total <= 0 || total % job->node_count != 0)
		return UNSET;
	return total / job->node_count;
}

int64_t
pbs_cpus_per_node(const struct queued_job *job)
{
	return per_node(job, job->cpus);
}

static struct strings
hosts_of(const struct queued_job *job)
{
	struct strings hosts = { 0 };

	return hostlist_expand(job->nodes, &hosts) == NULL ? hosts : (struct strings){ 0 };
}

/* Each host between the two texts, with + between the hosts. */
static const char *
each_host(const struct queued_job *job, const char *before, const char *after)
{
	const struct strings hosts = hosts_of(job);
	struct strbuf text = { 0 };

	for (size_t i = 0; i < hosts.count; i++) {
		strbuf_separate(&text, "+");
		strbuf_format(&text, "%s%s%s", before, hosts.items[i], after);
	}
	return hosts.count > 0 ? strbuf_finish(&text) : NULL;
}

const char *
pbs_exec_host(const struct queued_job *job, enum pbs_dialect dialect)
{
	const int64_t cpus = pbs_cpus_per_node(job);

	if (cpus <= 1)
		return each_host(job, "", "/0");
	return each_host(job, "",
	    dialect == PBS_TORQUE ? text_format("/0-%" PRId64, cpus - 1)
				  : text_format("/0*%" PRId64, cpus));
}

static void
add_resource(struct strbuf *chunk, const char *name, const char *value)
{
	if (value != NULL)
		strbuf_format(chunk, ":%s=%s", name, value);
}

const char *
pbs_chunk(const struct queued_job *job)
{
	const int64_t ranks = per_node(job, job->tasks);
	struct strbuf chunk = { 0 };

	if (pbs_cpus_per_node(job) == UNSET)
		return NULL;
	strbuf_format(&chunk, "ncpus=%" PRId64, pbs_cpus_per_node(job));
	add_resource(&chunk, "mpiprocs", ranks > 1 ? pbs_format_number(ranks) : NULL);
	add_resource(&chunk, "mem", pbs_format_memory(per_node(job, pbs_memory_mb(job))));
	add_resource(&chunk, "ngpus", pbs_format_number(per_node(job, pbs_gpus(job))));
	return strbuf_finish(&chunk);
}

const char *
pbs_exec_vnode(const struct queued_job *job)
{
	struct strbuf each = { 0 };

	add_resource(&each, "ncpus", pbs_format_number(pbs_cpus_per_node(job)));
	add_resource(&each, "mem", pbs_format_kb(per_node(job, pbs_memory_mb(job))));
	add_resource(&each, "ngpus", pbs_format_number(per_node(job, pbs_gpus(job))));
	strbuf_add_char(&each, ')');
	return each_host(job, "(", strbuf_finish(&each));
}

static const char *
outcome_of(const struct pbs_view *view)
{
	const char *state = view->record->job->state;

	if (view->exit_status == PBS_NO_EXIT_STATUS)
		return "";
	if (view->exit_status == 0)
		return " and finished";
	if (view->array != NULL || text_equal(state, "FAILED"))
		return " and failed";
	if (text_equal(state, "CANCELLED"))
		return " and terminated";
	if (text_equal(state, "TIMEOUT"))
		return " and exceeded resource walltime";
	return text_format(" and ended as %s", state);
}

const char *
pbs_comment(const struct pbs_view *view, enum pbs_dialect dialect)
{
	const struct queued_job *job = view->record->job;
	const char *when = pbs_format_date("%a %b %d at %H:%M", pbs_start_time(job));

	if (job->phase == PHASE_WAITING && job->reason != NULL)
		return text_format(
		    "Not Running: %s", pbs_awaited_count(job) > 0 ? "Dependency" : job->reason);
	if (job->phase == PHASE_ENDED && (when == NULL || dialect == PBS_TORQUE))
		return text_format("Job ended as %s", job->state);
	/* A comment that begins so is qsub's note for these commands. */
	if (job->comment != NULL && job->phase != PHASE_ENDED &&
	    text_after(job->comment, "pbs-") == NULL)
		return job->comment;
	if (when == NULL)
		return NULL;
	if (dialect == PBS_TORQUE)
		return text_format("Job started on %s", when);
	if (view->array != NULL)
		return text_format("Job Array Began%s", outcome_of(view));
	const char *where = pbs_exec_vnode(job);

	return text_format(
	    "Job run at %s on %s%s", when, where != NULL ? where : "()", outcome_of(view));
}

/* From Slurm's afterok:12_*(unfulfilled),after:13+5(unfulfilled). PBS names each type once. */
const char *
pbs_dependencies(const struct queued_job *job, enum pbs_dialect dialect)
{
	const struct strings parts = text_split(job->dependency, ",");
	const char *last_type = NULL;
	struct strbuf text = { 0 };

	if (pbs_awaited_count(job) > 0)
		strbuf_format(&text, "on:%" PRId64, pbs_awaited_count(job));
	for (size_t i = 0; i < parts.count; i++) {
		char *id_text = text_copy_bytes(parts.items[i], strcspn(parts.items[i], "("));
		const char *type = strsep(&id_text, ":");
		struct pbs_job_id id;

		if (id_text != NULL && text_ends_with(id_text, "_*"))
			id_text = text_format("%.*s[]", (int)strlen(id_text) - 2, id_text);
		if (id_text == NULL || strchr(parts.items[i], '?') != NULL ||
		    !pbs_job_id_parse(id_text, &id)) {
			strbuf_separate(&text, ",");
			strbuf_add(&text, parts.items[i]);
			last_type = NULL;
			continue;
		}
		if (!text_equal(type, last_type)) {
			strbuf_separate(&text, ",");
			strbuf_add(&text, type);
		}
		strbuf_format(&text, ":%s", pbs_job_id_format(&id, job->cluster));
		if (dialect != PBS_TORQUE && job->cluster != NULL)
			strbuf_format(&text, "@%s", job->cluster);
		last_type = type;
	}
	return text.length > 0 ? strbuf_finish(&text) : NULL;
}

/* For a whole array Pro marks where the index goes, and Torque leaves it out with its hyphen. */
static const char *
without_index(const char *pattern, enum pbs_dialect dialect)
{
	struct strbuf text = { 0 };

	for (const char *at = pattern; *at != '\0'; at++) {
		const char *letter = *at == '%' ? at + 1 + strspn(at + 1, "0123456789") : "";

		if (*letter != 'a') {
			strbuf_add_char(&text, *at);
			if (text_after(at, "%%") != NULL)
				strbuf_add_char(&text, *++at);
			continue;
		}
		if (dialect != PBS_TORQUE)
			strbuf_add(&text, "^array_index^");
		else if (at > pattern && strchr("-_.", at[-1]) != NULL)
			strbuf_truncate(&text, text.length - 1);
		at = letter;
	}
	return strbuf_finish(&text);
}

const char *
pbs_log_path(const struct pbs_view *view, const char *pattern, enum pbs_dialect dialect)
{
	const struct queued_job *job = view->record->job;
	const struct log_facts facts = { .directory = job->directory,
		.name = job->name,
		.user = job->user,
		.number = job->members > 1 || view->array != NULL ? UNSET : job->number,
		.array = job->array,
		.task = view->id.index - view->offset };

	if (pattern == NULL)
		return NULL;
	/* Older versions of squeue name the default file as if the job were no array. */
	if (view->id.is_array &&
	    text_ends_with(pattern, text_format("/slurm-%" PRId64 ".out", job->number)))
		pattern = "slurm-%A_%a.out";
	const char *path = log_name_expand(
	    view->array != NULL ? without_index(pattern, dialect) : pattern, &facts, false);

	return job->submit_host != NULL ? text_format("%s:%s", job->submit_host, path) : path;
}
