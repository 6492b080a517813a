/*
 * The variables that PBS gives a job. Most have a twin in Slurm, and are copied from it when the
 * job starts. A kept script gets those that it names; a submitted one, all that its dialect has.
 */
#include <inttypes.h>
#include <string.h>

#include "pbs/translate/steps.h"
#include "util/number.h"

#define TORQUE (1U << PBS_TORQUE)
#define NCI (1U << PBS_NCI)
#define PRO (1U << PBS_PRO | NCI)
#define EVERY (TORQUE | PRO)

/* `usual` holds the dialects in which a submitted job gets the variable even if it is not named. */
static const struct twin {
	const char *name, *slurm_name;
	unsigned usual;
	bool may_be_unset;
} twins[] = {
	{ "PBS_O_WORKDIR", "SLURM_SUBMIT_DIR", EVERY, false },
	{ "PBS_O_HOST", "SLURM_SUBMIT_HOST", EVERY, false },
	{ "PBS_JOBID", "SLURM_JOB_ID", EVERY, false },
	{ "PBS_JOBNAME", "SLURM_JOB_NAME", EVERY, false },
	{ "PBS_QUEUE", "SLURM_JOB_PARTITION", EVERY, false },
	{ "PBS_O_QUEUE", "SLURM_JOB_PARTITION", EVERY, false },
	{ "PBS_SERVER", "SLURM_CLUSTER_NAME", 0, false },
	{ "PBS_O_SERVER", "SLURM_CLUSTER_NAME", TORQUE, false },
	{ "PBS_ACCOUNT", "SLURM_JOB_ACCOUNT", PRO, true },
	{ "PBS_ARRAYID", "SLURM_ARRAY_TASK_ID", TORQUE, true },
	{ "PBS_ARRAY_INDEX", "SLURM_ARRAY_TASK_ID", PRO, true },
	{ "PBS_ARRAY_ID", "SLURM_ARRAY_JOB_ID", PRO, true },
	{ "PBS_NP", "SLURM_NTASKS", TORQUE, false },
	{ "PBS_NUM_NODES", "SLURM_JOB_NUM_NODES", TORQUE, false },
	{ "PBS_NNODES", "SLURM_JOB_NUM_NODES", 0, false },
	{ "PBS_JOBCOOKIE", "SLURM_JOB_ID", 0, false },
	{ "PBS_NODENUM", "SLURM_NODEID", EVERY, false },
	{ "PBS_VNODENUM", "SLURM_PROCID", TORQUE, false },
};

/* What qsub copies from its own environment as PBS_O_NAME. The first three do not change. */
static const char *const copied[] = { "HOME", "LOGNAME", "SHELL", "PATH", "MAIL", "LANG", "TZ" };
#define STEADY_COPIES 3

static bool
is_wanted(const struct job *job, const char *name, unsigned usual)
{
	return pbs_body_mention(&job->body, name) != NULL ||
	    (job->source->submission != NULL && (usual & 1U << job->dialect) != 0);
}

static struct shell_word
expanded(const char *text)
{
	return (struct shell_word){ text, NULL };
}

static struct shell_word
literal(const char *text)
{
	return (struct shell_word){ NULL, text };
}

static struct shell_word
constant(int64_t number)
{
	return literal(text_format("%" PRId64, number));
}

static bool
is_empty(struct shell_word word)
{
	return word.expanded == NULL && word.literal == NULL;
}

static void
offer(struct job *job, const char *name, unsigned usual, struct shell_word value)
{
	if (is_wanted(job, name, usual))
		job_export(job, name, value);
}

const char *
array_index(const struct job *job)
{
	if (job->first_index == 0)
		return "${SLURM_ARRAY_TASK_ID}";
	return text_format("$((SLURM_ARRAY_TASK_ID + %" PRId64 "))", job->first_index);
}

/* A submitted job's ids are the text that qsub printed. */
static struct shell_word
job_id(const struct job *job, const char *id)
{
	return expanded(job->source->submission ? text_format("%s.$SLURM_CLUSTER_NAME", id) : id);
}

/* The value of a variable whose twin is not exact for this job; else empty. */
static struct shell_word
special_value(const struct job *job, const char *name)
{
	const struct pbs_layout *layout = &job->layout;
	const bool is_array = job->result->is_array;

	if (text_equal(name, "PBS_O_WORKDIR"))
		return job->preamble.work_directory;
	if (text_equal(name, "PBS_JOBID") && is_array)
		return job_id(job, text_format("${SLURM_ARRAY_JOB_ID}[%s]", array_index(job)));
	if (text_list_has("PBS_ARRAYID,PBS_ARRAY_INDEX", name) && job->first_index > 0)
		return expanded(array_index(job));
	if (text_equal(name, "PBS_JOBID") && job->source->submission != NULL)
		return job_id(job, "$SLURM_JOB_ID");
	if (text_equal(name, "PBS_ARRAY_ID") && job->source->submission != NULL)
		return job_id(job, "${SLURM_ARRAY_JOB_ID}[]");
	if (text_equal(name, "PBS_JOBNAME") && is_array && job->dialect == PBS_TORQUE)
		return expanded(text_format("$SLURM_JOB_NAME-%s", array_index(job)));
	if (text_equal(name, "PBS_NP") && job->dialect != PBS_TORQUE &&
	    layout->cpus != layout->lines)
		return constant(layout->cpus);
	if (text_equal(name, "PBS_NP") && (layout->lines_per_task > 1 || layout->runs != NULL))
		return constant(layout->lines);
	if (text_equal(name, "PBS_NUM_NODES") && layout->components.count > 0)
		return constant(layout->nodes);
	return (struct shell_word){ 0 };
}

/* The login files, and what the script starts, have no other way to tell their job and their work.
 */
static bool
is_read_by_children(const struct job *job, const struct twin *twin)
{
	if (text_equal(twin->slurm_name, "SLURM_ARRAY_TASK_ID"))
		return job->result->is_array && !job->is_native &&
		    (twin->usual & 1U << job->dialect) != 0;
	if (text_equal(twin->name, "PBS_JOBID") && !job->is_native)
		return true;
	return job->preamble.stand_ins[STAND_IN_PBSDSH] &&
	    text_list_has("PBS_O_WORKDIR,PBS_JOBID", twin->name);
}

static void
define_twin(struct job *job, const struct twin *twin)
{
	const struct mention *mention = pbs_body_mention(&job->body, twin->name);
	const bool is_array_only = text_after(twin->slurm_name, "SLURM_ARRAY_") != NULL;
	const bool is_certain = !twin->may_be_unset || (is_array_only && job->result->is_array);
	const bool for_children = is_read_by_children(job, twin);
	const unsigned usual = is_array_only && !is_certain ? 0 : twin->usual;

	if (!for_children && !is_wanted(job, twin->name, usual))
		return;
	const struct shell_word special = special_value(job, twin->name);

	/* Under pbsdsh a task has its own numbers, by their old names. */
	if (job->source->native && mention != NULL && !mention->is_assigned && is_empty(special) &&
	    !job->preamble.stand_ins[STAND_IN_PBSDSH]) {
		map_put(&job->renames, twin->name, text_copy(twin->slurm_name));
		return;
	}
	*PUSH(&job->preamble.variables) = (struct assignment){ .name = twin->name,
		.value =
		    is_empty(special) ? expanded(text_format("$%s", twin->slurm_name)) : special,
		.only_if = is_certain ? NULL : twin->slurm_name };
}

static void
define_copy(struct job *job, size_t which)
{
	const struct pbs_submission *submission = job->source->submission;
	const char *name = text_format("PBS_O_%s", copied[which]);
	const struct mention *mention = pbs_body_mention(&job->body, name);

	if (submission != NULL) {
		const char *value = pbs_submission_variable(submission, copied[which]);

		if (value != NULL)
			job_export(job, name, literal(value));
	} else if (mention != NULL) {
		*PUSH(&job->preamble.variables) = (struct assignment){ .name = name,
			.value = expanded(text_format("$%s", copied[which])),
			.only_if = which > STEADY_COPIES ? copied[which] : NULL };
		if (which >= STEADY_COPIES && !job->is_native && job_find(job, 'V', "") == NULL)
			job_report(job, FINDING_PBS_VARIABLE, mention->line,
			    "$%s is now the job's own %s, not the submitter's; --export=ALL keeps "
			    "that",
			    name, copied[which]);
	}
}

/* Torque sets it for the queue's default too. squeue prints [D-][HH:]MM:SS, or a word for none. */
static void
define_walltime(struct job *job)
{
	if (job->walltime != UNSET) {
		offer(job, "PBS_WALLTIME", TORQUE, constant(job->walltime));
		return;
	}
	if (job->is_slurm || !is_wanted(job, "PBS_WALLTIME", TORQUE))
		return;
	job->preamble.has_sh_code = true;
	strings_add(&job->preamble.commands,
	    "export PBS_WALLTIME=\"$(squeue -h -j \"$SLURM_JOB_ID\" -o %l | awk -F'[-:]' 'NF > 1 "
	    "{\n"
	    "\tfor (i = 1; i <= NF; i++) s = s * (NF == 4 && i == 2 ? 24 : 60) + $i; print s; exit "
	    "}')\"");
}

static void
define_sizes(struct job *job)
{
	const struct pbs_layout *layout = &job->layout;

	offer(job, "PBS_NUM_PPN", TORQUE, constant(layout->lines_on_first_host));
	offer(job, "PBS_NCPUS", NCI, constant(layout->cpus));
	offer(job, "PBS_NGPUS", NCI, constant(layout->gpus));
	offer(job, "PBS_TASKNUM", EVERY, constant(1));
	define_walltime(job);
	if (job->is_slurm)
		return;
	const struct mention *ncpus = pbs_body_mention(&job->body, "NCPUS");

	if (job->dialect != PBS_TORQUE || (ncpus != NULL && ncpus->is_needed))
		offer(job, "NCPUS", PRO, constant(layout->threads));
	if (job->dialect == PBS_PRO)
		job_export(job, "OMP_NUM_THREADS", constant(layout->threads));
}

static void
define_others(struct job *job)
{
	const struct preamble *preamble = &job->preamble;
	const bool has_start = job_find(job, 'd', "") != NULL;

	if (has_start &&
	    (preamble->stand_ins[STAND_IN_PBSDSH] || is_wanted(job, "PBS_O_INITDIR", TORQUE)))
		job_export(job, "PBS_O_INITDIR", preamble->directory);
	offer(job, "PBS_JOBDIR", PRO, has_start ? preamble->directory : expanded("$HOME"));
	offer(job, "PBS_O_SYSTEM", PRO, literal("Linux"));
	/* Scripts only print these two. */
	offer(job, "PBS_VERSION", 0, literal("slurmbox-" SLURMBOX_VERSION));
	offer(job, "PBS_MOMPORT", 0, constant(0));
	/* Exported, it would make Intel MPI look for PBS. */
	if (pbs_body_mention(&job->body, "PBS_ENVIRONMENT") != NULL)
		*PUSH(&job->preamble.variables) = (struct assignment){ .name = "PBS_ENVIRONMENT",
			.value =
			    literal(job->result->is_interactive ? "PBS_INTERACTIVE" : "PBS_BATCH"),
			.is_private = true };
}

static void
define_callers_variables(struct job *job, const struct pbs_submission *submission)
{
	/* The job's own calls of qsub and qstat speak its dialect. */
	if (job->is_dialect_known)
		job_export_text(job, DIALECT_VARIABLE, pbs_dialect_name(job->dialect));
	for (size_t i = 0; i < submission->exports.count; i++) {
		const char *entry = submission->exports.items[i];
		const size_t length = strcspn(entry, "=");

		job_export(job, text_copy_bytes(entry, length),
		    literal(entry + length + (entry[length] != '\0')));
	}
}

static void
choose_files(struct job *job)
{
	const struct mention *tmpdir = pbs_body_mention(&job->body, "TMPDIR");
	struct preamble *preamble = &job->preamble;

	for (enum stand_in which = 0; which < STAND_IN_COUNT; which++) {
		const bool is_ours = which == STAND_IN_QDEL || which == STAND_IN_QSTAT;

		/* A submitted job has slurmbox's own commands. */
		preamble->stand_ins[which] =
		    job->body.calls[which] > 0 && !(is_ours && job->source->submission != NULL);
	}
	preamble->needs_node_file =
	    preamble->stand_ins[STAND_IN_PBSDSH] || is_wanted(job, "PBS_NODEFILE", EVERY);
	preamble->needs_gpu_file = is_wanted(job, "PBS_GPUFILE", job->layout.gpus > 0 ? TORQUE : 0);
	/* PBS Pro always gives one. Slurm's is /tmp, which a script must not take for its own. */
	preamble->needs_tmpdir = (job->dialect != PBS_TORQUE && !job->is_native) ||
	    (tmpdir != NULL && tmpdir->is_read_first);
}

void
translate_variables(struct job *job)
{
	const struct pbs_submission *submission = job->source->submission;

	/* A translated script has seen to these itself. */
	if (!job->is_slurm)
		choose_files(job);
	job->preamble.has_sh_code |= job->first_index > 0;
	for (size_t i = 0; i < COUNT_OF(twins); i++)
		define_twin(job, &twins[i]);
	for (size_t i = 0; i < COUNT_OF(copied); i++)
		if (submission != NULL || job->body.variables.has_pbs_names)
			define_copy(job, i);
	define_sizes(job);
	define_ranks(job);
	define_others(job);
	if (submission != NULL)
		define_callers_variables(job, submission);
	if (job->renames.count > 0)
		job->script.body = mentions_rename(job->script.body, &job->renames);
}
