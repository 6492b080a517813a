#include <stdlib.h>

#include "slurm/sbatch/sbatch.h"
#include "slurm/sbatch/script.h"
#include "slurm/sbatch/value.h"

static const enum field memory_fields[] = { FIELD_MEM, FIELD_MEM_PER_CPU, FIELD_MEM_PER_GPU };

static void
read_variable(
    struct option_reader *reader, const struct sbatch_option *option, const char *variable)
{
	const char *value = getenv(variable);

	if (value == NULL)
		return;
	if (option->argument == ARGUMENT_NONE && *value != '\0' &&
	    !text_equal_nocase(value, "yes") && strtol(value, NULL, 10) == 0)
		return;
	if (option->argument == ARGUMENT_NONE ||
	    (option->argument == ARGUMENT_OPTIONAL && *value == '\0'))
		value = NULL;
	reader->plain &= sbatch_store(reader->component, option, value,
	    &(struct setting){ .variable = variable }, reader->findings);
}

static void
read_environment(struct option_reader *reader)
{
	static const char *const prefixes[] = { "SBATCH_", "SALLOC_", "SLURM_" };
	static const struct {
		const char *variable, *option;
	} srun_only[] = {
		{ "SLURM_NNODES", "nodes" },
		{ "SLURM_NTASKS", "ntasks" },
		{ "SLURM_NTASKS_PER_NODE", "ntasks-per-node" },
		{ "SLURM_CPUS_PER_TASK", "cpus-per-task" },
		{ "SRUN_CPUS_PER_TASK", "cpus-per-task" },
	};

	/* In a job, srun's variables tell of that job. */
	if (reader->submitter == SUBMITTER_SRUN && getenv("SLURM_JOB_ID") != NULL)
		return;
	for (const struct sbatch_option *option = sbatch_options; option->name != NULL; option++) {
		if (option->variable == NULL || !submitter_has(reader->submitter, option))
			continue;
		read_variable(reader, option,
		    text_format("%s%s", prefixes[reader->submitter], option->variable));
		if (option->field == FIELD_CLUSTERS || option->field == FIELD_HINT)
			read_variable(reader, option, text_format("SLURM_%s", option->variable));
	}
	for (size_t i = 0; reader->submitter == SUBMITTER_SRUN && i < COUNT_OF(srun_only); i++)
		read_variable(reader,
		    sbatch_option_by_name(
			SUBMITTER_SRUN, srun_only[i].option, &(struct strings){ 0 }),
		    srun_only[i].variable);
}

/* A memory option drops those that the environment gave; two from one source are an error. */
static void
settle_memory(struct option_reader *reader)
{
	struct setting *kept = NULL;

	for (size_t i = 0; i < COUNT_OF(memory_fields); i++) {
		struct setting *setting = &reader->component->settings[memory_fields[i]];

		if (setting->spelling == NULL)
			continue;
		if (kept == NULL) {
			kept = setting;
		} else if ((kept->variable == NULL) == (setting->variable == NULL)) {
			reader->plain = refuse(reader->findings, FINDING_OPTIONS_CONFLICT, setting,
			    "%s and %s cannot both be given", kept->spelling, setting->spelling);
		} else if (kept->variable == NULL) {
			*setting = (struct setting){ 0 };
		} else {
			*kept = (struct setting){ 0 };
			kept = setting;
		}
	}
}

/* These hold for the later components of a job too, unless those set their own. */
static struct component
inherited_from(const struct component *previous)
{
	static const enum field lasting[] = { FIELD_ACCOUNT, FIELD_QOS, FIELD_CLUSTERS,
		FIELD_RESERVATION, FIELD_PREFER, FIELD_EXCLUDE, FIELD_ARRAY, FIELD_TIME,
		FIELD_TIME_MIN, FIELD_MEM, FIELD_IGNORE_PBS, FIELD_WRAP, FIELD_BEGIN,
		FIELD_DEADLINE, FIELD_DEPENDENCY, FIELD_NICE, FIELD_HOLD };
	struct component component = { 0 };

	for (size_t i = 0; i < COUNT_OF(lasting); i++)
		component.settings[lasting[i]] = previous->settings[lasting[i]];
	return component;
}

/* The options of each component; there is always a first. */
static struct directives
split_command_line(const struct strings *options)
{
	struct directives groups = { 0 };

	*PUSH(&groups) = (struct words){ 0 };
	for (size_t i = 0; i < options->count; i++) {
		if (text_equal(options->items[i], ":"))
			*PUSH(&groups) = (struct words){ 0 };
		else
			*PUSH(&groups.items[groups.count - 1]) =
			    (struct word){ .text = options->items[i] };
	}
	return groups;
}

static bool
ignores_foreign_lines(const struct option_reader *reader, const struct submission *submission,
    const struct words *command_line)
{
	struct component trial = *reader->component;
	struct option_reader ahead = { reader->submitter, &(struct request){ 0 }, &trial,
		&(struct findings){ 0 }, true };

	if (submission->reads_environment)
		read_environment(&ahead);
	sbatch_read_words(&ahead, command_line);
	return is_given(&trial, FIELD_IGNORE_PBS);
}

static void
read_foreign_lines(struct option_reader *reader, const struct directives *directives)
{
	const bool is_bsub = directives->bsub.count > 0;
	const struct words options = sbatch_foreign_options(directives);

	if (reader->request->count == 1)
		findings_add(reader->findings, FINDING_FOREIGN_DIRECTIVES,
		    (is_bsub ? directives->bsub : directives->pbs).items[0].place,
		    "sbatch obeys %s lines too, over #SBATCH ones, and this price follows its "
		    "reading; remove them or add '#SBATCH --ignore-pbs'",
		    is_bsub ? "#BSUB" : "#PBS");
	for (size_t i = 0; reader->request->count == 1 && i < directives->foreign_faults.count; i++)
		*PUSH(reader->findings) = directives->foreign_faults.items[i];
	sbatch_read_words(reader, &options);
}

bool
sbatch_read(const struct submission *submission, struct request *request, struct findings *findings)
{
	const struct directives command_line = split_command_line(&submission->options);
	struct directives script = { .plain = true };
	struct option_reader reader = { submission->submitter, request, NULL, findings, true };

	*request = (struct request){ .script = submission->script_name };
	if (submission->script != NULL)
		script = sbatch_scan_script(submission->script_name, submission->script, findings);
	if (!script.plain)
		return false;
	for (size_t i = 0; i < script.count || i < command_line.count; i++) {
		/* The command line's last component serves for the script's further ones. */
		const struct words *options =
		    &command_line.items[i < command_line.count ? i : command_line.count - 1];
		const struct component start =
		    i > 0 ? inherited_from(&request->items[i - 1]) : (struct component){ 0 };

		reader.component = PUSH(request);
		*reader.component = start;
		if (i < script.count)
			sbatch_read_words(&reader, &script.items[i]);
		if (script.pbs.count + script.bsub.count > 0 &&
		    !ignores_foreign_lines(&reader, submission, options))
			read_foreign_lines(&reader, &script);
		if (submission->reads_environment)
			read_environment(&reader);
		sbatch_read_words(&reader, options);
		settle_memory(&reader);
	}
	return reader.plain;
}

struct request
sbatch_vary(const struct request *request, const struct strings *options)
{
	struct request varied = { .script = request->script, .is_queued = request->is_queued };
	struct component changes = { 0 }, *component = PUSH(&varied);
	struct option_reader reader = { SUBMITTER_SBATCH, &varied, &changes,
		&(struct findings){ 0 }, true };

	sbatch_read_words(&reader, split_command_line(options).items);
	*component = request->items[0];
	if (BLAME(&changes, FIELD_MEM, FIELD_MEM_PER_CPU, FIELD_MEM_PER_GPU)->text != NULL)
		for (size_t i = 0; i < COUNT_OF(memory_fields); i++)
			component->settings[memory_fields[i]] = (struct setting){ 0 };
	for (enum field field = 0; field < FIELD_COUNT; field++)
		if (is_given(&changes, field))
			component->settings[field] = changes.settings[field];
	return varied;
}
