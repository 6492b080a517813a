#include <string.h>

#include "pbs/translate/steps.h"
#include "util/escape.h"
#include "util/scheduler.h"

const char *
pbs_submission_variable(const struct pbs_submission *submission, const char *name)
{
	for (char *const *entry = submission->environment; entry != NULL && *entry != NULL;
	     entry++) {
		const char *rest = text_after(*entry, name);

		if (rest != NULL && *rest == '=')
			return rest + 1;
	}
	return NULL;
}

static bool
is_binary(const struct contents *script)
{
	return memchr(script->bytes, '\0', script->length) != NULL;
}

static enum script_kind
kind_of(
    const struct contents *contents, const struct pbs_script *script, const struct pbs_body *body)
{
	struct other_scheduler scheduler;

	if (script->has_sbatch)
		return SCRIPT_SLURM;
	if (script->has_directives || (body->late_directives.count > 0 && script->shebang != NULL))
		return SCRIPT_PBS;
	if (other_scheduler_find(contents->bytes, &scheduler))
		return SCRIPT_OTHER_SCHEDULER;
	return body->variables.has_pbs_names && !body->has_inner_job ? SCRIPT_PBS_VARIABLES
								     : SCRIPT_OTHER;
}

enum script_kind
pbs_script_kind(const struct contents *contents)
{
	struct pbs_script script;
	struct pbs_body body = { 0 };

	if (is_binary(contents))
		return SCRIPT_BINARY;
	pbs_script_read(contents, PBS_PREFIX, &script);
	if (!script.has_directives && !script.has_sbatch && strstr(script.body, "PBS") != NULL)
		pbs_body_scan(script.body, script.body_line, &body);
	return kind_of(contents, &script, &body);
}

static const char *
prefix_for(const struct pbs_submission *submission)
{
	if (submission == NULL)
		return PBS_PREFIX;
	const struct pbs_option *option = pbs_arguments_find(&submission->arguments, 'C');
	const char *variable = pbs_submission_variable(submission, "PBS_DPREFIX");

	if (option != NULL)
		return option->value;
	return variable != NULL ? variable : PBS_PREFIX;
}

/* The script of a job that is a command, which no shell may take for more than words. */
static struct pbs_script
script_for_command(const struct strings *command)
{
	struct strbuf body = { 0 };

	for (size_t i = 0; i < command->count; i++) {
		const char *word = escape_shell(command->items[i]);

		strbuf_format(&body, i == 0 && *word != '\'' ? "'%s'" : "%s", word);
		strbuf_add_char(&body, i + 1 < command->count ? ' ' : '\n');
	}
	return (struct pbs_script){ .shebang = "#!/bin/bash", .body = strbuf_finish(&body) };
}

/* A call to qsub that gives resources of its own may mean to run such a script under PBS. */
static const char *
meet_other_scheduler(struct job *job)
{
	const struct pbs_submission *submission = job->source->submission;
	struct other_scheduler scheduler;

	other_scheduler_find(job->source->script->bytes, &scheduler);
	const char *text = other_scheduler_text(&scheduler);

	job_report(job, FINDING_OTHER_SCHEDULER, scheduler.line, "%s; its %s lines do not count",
	    text, scheduler.prefix);
	if (submission == NULL)
		return text;
	if (pbs_arguments_find(&submission->arguments, 'l') != NULL)
		return NULL;
	return text_format("%s; give its resources with -l, or in #PBS or #SBATCH lines", text);
}

static const char *
read_script(struct job *job)
{
	const struct pbs_source *source = job->source;

	if (source->script == NULL) {
		job->script = script_for_command(&source->submission->arguments.command);
		return NULL;
	}
	if (is_binary(source->script)) {
		job->result->kind = SCRIPT_BINARY;
		return "it is not a job script: it is binary, or text in UTF-16";
	}
	pbs_script_read(source->script, prefix_for(source->submission), &job->script);
	pbs_body_scan(job->script.body, job->script.body_line, &job->body);
	job->result->kind = kind_of(source->script, &job->script, &job->body);
	if (job->script.error != NULL)
		return job->script.error;
	if (job->result->kind == SCRIPT_OTHER_SCHEDULER)
		return meet_other_scheduler(job);
	if (source->submission != NULL || job->result->kind != SCRIPT_OTHER)
		return NULL;
	return job->body.has_inner_job
	    ? "it is not a job script, but writes one; run it with slurmbox's qsub in PATH"
	    : "it is not a PBS job script: it has no #PBS directive and names no PBS variable";
}

static void
pass_through(struct job *job)
{
	bool ignores_pbs = false;
	int line = 0;

	FOR_EACH (const struct head_line, head, &job->script.head) {
		ignores_pbs |=
		    head->kind == HEAD_SBATCH && strstr(head->text, "--ignore-pbs") != NULL;
		if (head->kind == HEAD_DIRECTIVE && line == 0)
			line = head->number;
	}
	if (line > 0 && !ignores_pbs)
		job_report(job, FINDING_MIXED_DIRECTIVES, line,
		    "the script has #SBATCH lines, so it is left as it is; add #SBATCH "
		    "--ignore-pbs, or sbatch obeys the #PBS lines over them");
	else
		job_report(job, FINDING_UNCHANGED, 0, "it is a Slurm script already");
	job->result->script = *job->source->script;
	job->result->body_line = 1;
}

static int
compare_places(const void *one, const void *other)
{
	const struct finding *first = one, *second = other;

	return (first->place.line > second->place.line) - (first->place.line < second->place.line);
}

static void
run_steps(struct job *job)
{
	gather_items(job);
	translate_site_names(job);
	translate_attributes(job);
	translate_schedule(job);
	translate_dependencies(job);
	translate_shape(job);
	translate_environment(job);
	translate_logs(job);
	if (job->source->is_change) {
		report_untranslated(job);
		list_options(job, "");
		return;
	}
	translate_variables(job);
	cover_site_variables(job);
	if (job->result->is_interactive)
		job->interpreter.is_bash = true;
	else
		choose_interpreter(job);
	report_untranslated(job);
	/* sbatch would obey, and misread, any #PBS line in the body. */
	job_imply(job, "ignore-pbs", NULL);
	render_result(job);
	SORT(&job->result->findings, compare_places);
}

const char *
pbs_translate(const struct pbs_source *source, struct pbs_translation *translation)
{
	struct job job = { .source = source, .result = translation };

	*translation = (struct pbs_translation){ .kind = SCRIPT_OTHER };
	const char *error = read_script(&job);

	if (error != NULL)
		return source->path ? text_format("%s: %s", file_display_name(source->path), error)
				    : error;
	job.is_slurm = job.script.has_sbatch && !job.script.has_directives;
	job.is_native = source->native || job.is_slurm;
	if (job.script.has_sbatch && source->submission == NULL)
		pass_through(&job);
	else
		run_steps(&job);
	translation->dialect = job.dialect;
	return NULL;
}

int
pbs_source_line(const struct pbs_translation *translation, int line)
{
	const int head_count = (int)translation->head_lines.count;

	if (line < 1)
		return 0;
	if (line <= head_count)
		return translation->head_lines.items[line - 1];
	return translation->body_line > 0 ? translation->body_line + line - head_count - 1 : 0;
}
