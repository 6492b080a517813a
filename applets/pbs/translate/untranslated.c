/* Says what was not translated, so that nothing is dropped in silence. */
#include <string.h>

#include "pbs/translate/site.h"
#include "pbs/translate/steps.h"

/* An entry without a name is for any item of its letter. */
static const struct untranslated {
	char letter;
	enum finding_kind kind;
	const char *name, *reason;
} untranslated_items[] = {
	{ 'b', FINDING_NOT_NEEDED, NULL, "sbatch tries again by itself" },
	{ 'c', FINDING_NO_EQUIVALENT, NULL,
	    "Slurm takes no checkpoints; the program must save its own" },
	{ 'C', FINDING_NOT_NEEDED, NULL, "qsub ignores it in a script" },
	{ 'D', FINDING_NO_EQUIVALENT, NULL, "Slurm does not change a job's root; use a container" },
	{ 'f', FINDING_NOT_NEEDED, NULL, "sbatch always stays in the foreground" },
	{ 'G', FINDING_NO_EQUIVALENT, NULL, "it is for Windows; delete it" },
	{ 'i', FINDING_NO_EQUIVALENT, NULL,
	    "Slurm does not limit idle members; %N limits running ones" },
	{ 'K', FINDING_NO_EQUIVALENT, NULL,
	    "the site's KillWait sets this delay; --signal warns a job earlier" },
	{ 'R', FINDING_NO_EQUIVALENT, NULL,
	    "Slurm removes no logs; --output=/dev/null writes none" },
	{ 'T', FINDING_NO_EQUIVALENT, NULL,
	    "Slurm runs no prologue of the user's; call it in the script" },
	{ 'u', FINDING_NO_EQUIVALENT, NULL, "a Slurm job runs as the user who submits it" },
	{ 'x', FINDING_INTERACTIVE, NULL, "it is for an interactive job; use srun" },
	{ 'X', FINDING_INTERACTIVE, NULL, "it is for an interactive job; use salloc --x11" },
	{ 'z', FINDING_NOT_NEEDED, NULL, "sbatch --quiet prints no id" },
	{ 'W', FINDING_NO_EQUIVALENT, "stagein",
	    "Slurm stages no files; copy them at the start of the script" },
	{ 'W', FINDING_NO_EQUIVALENT, "stageout",
	    "Slurm stages no files; copy them at the end of the script" },
	{ 'W', FINDING_NO_EQUIVALENT, "sandbox",
	    "Slurm makes no sandbox; make a directory in the script" },
	{ 'W', FINDING_NO_EQUIVALENT, NULL,
	    "Slurm has no such attribute; see what sbatch(1) offers" },
	{ 'l', FINDING_NO_EQUIVALENT, "prologue",
	    "Slurm runs no prologue of the user's; call it in the script" },
	{ 'l', FINDING_NO_EQUIVALENT, "epilogue",
	    "Slurm runs no epilogue of the user's; call it from a trap" },
	{ 'l', FINDING_NO_EQUIVALENT, "deadline", "give --deadline=YYYY-MM-DDTHH:MM" },
	{ 'l', FINDING_CONFLICT, "max_walltime", "walltime gives the time limit" },
	{ 'l', FINDING_CONFLICT, "mppnppn", "it means nothing without mppwidth" },
	{ 'l', FINDING_CONFLICT, "mppdepth", "it means nothing without mppwidth" },
	{ 'l', FINDING_CONFLICT, "mppmem", "it means nothing without mppwidth" },
	{ 'l', FINDING_CONFLICT, "mpiprocs", "it belongs in a chunk of select" },
	{ 'l', FINDING_CONFLICT, "ompthreads", "it belongs in a chunk of select" },
};

static void
report_item(struct job *job, const struct item *item)
{
	if (job->is_nqsv) {
		job_drop(job, FINDING_NQSV, item, "this is NQSV's; translate it by hand");
		return;
	}
	if (item->letter == 'c' && text_list_has("n,none", item->value)) {
		job_drop(job, FINDING_NOT_NEEDED, item, "Slurm takes no checkpoints");
		return;
	}
	if (item->letter == 'u' && text_equal(item->value, job_variable(job, "PBS_O_LOGNAME"))) {
		job_drop(job, FINDING_NOT_NEEDED, item, "the job is this user's anyway");
		return;
	}
	for (const struct untranslated *entry = untranslated_items;
	     entry < untranslated_items + COUNT_OF(untranslated_items); entry++) {
		if (entry->letter == item->letter &&
		    (entry->name == NULL || text_equal(entry->name, item->name))) {
			job_drop(job, entry->kind, item, "%s", entry->reason);
			return;
		}
	}
	if (item->letter == 'l')
		site_translate_resource(job, item, &job->needs);
	else
		job_drop(job, FINDING_NO_EQUIVALENT, item, "it has no meaning in this job");
}

static void
report_command(struct job *job, const struct call *command)
{
	static const struct {
		const char *name, *instead;
		bool is_ours;
	} commands[] = {
		{ "qsub", "sbatch", true },
		{ "qstat", "squeue or sacct", true },
		{ "qdel", "scancel", true },
		{ "qhold", "scontrol hold", true },
		{ "qrls", "scontrol release", true },
		{ "qsig", "scancel --signal", true },
		{ "qselect", "squeue", true },
		{ "qalter", "scontrol update", true },
		{ "qmove", "scontrol update", true },
		{ "pbsnodes", "sinfo", true },
		{ "aprun", "srun, or call it without a path", false },
		{ "clean_scratch", "rm, or call it without a path", false },
		{ "pbsdsh", "srun, or call it without a path", false },
		{ "pbs_tmrsh", "srun, or call it without a path", false },
		{ "pbs_attach", "srun", false },
		{ NULL, "scontrol", false },
	};
	size_t i = 0;

	while (commands[i].name != NULL && !text_equal(commands[i].name, command->name))
		i++;
	if (!commands[i].is_ours || job->source->submission == NULL)
		job_report(job, FINDING_PBS_COMMAND, command->line, "%s needs PBS; use %s%s",
		    command->name, commands[i].instead,
		    commands[i].is_ours ? ", or put slurmbox's PBS commands in the job's PATH"
					: "");
}

/* Names are passed on as they are, which may surprise someone who expected a shell to read them. */
static void
report_unexpanded(struct job *job, const struct item *item)
{
	if (item->line > 0 && strchr("NAPqM", item->letter) != NULL &&
	    strpbrk(item->value, "$`") != NULL)
		job_report(job, FINDING_UNEXPANDED, item->line,
		    "%s: a directive expands nothing, so this stays text", item_text(item));
}

void
report_untranslated(struct job *job)
{
	const struct pbs_body *body = &job->body;

	FOR_EACH (const struct item, item, &job->items) {
		if (!item->is_taken)
			report_item(job, item);
		report_unexpanded(job, item);
	}
	if (job->is_slurm)
		return;
	FOR_EACH (const struct call, command, &body->pbs_commands)
		report_command(job, command);
	FOR_EACH (const int, line, &body->late_directives)
		job_report(job, FINDING_LATE_DIRECTIVE, *line,
		    "this directive follows a command, so PBS ignored it and it is not translated; "
		    "move it up if it should count");
	for (enum stand_in which = 0; which < STAND_IN_COUNT; which++)
		if (job->preamble.stand_ins[which] && body->calls[which] > 0)
			job_report(job, FINDING_STAND_IN, body->calls[which],
			    "%s is a small program of the preamble, which does its work under "
			    "Slurm",
			    stand_in_name(which));
	if (job->script.was_cleaned)
		job_report(job, FINDING_LINE_ENDS, 0,
		    "Windows line ends or a byte order mark are removed");
}
