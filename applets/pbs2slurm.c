/* pbs2slurm: turns PBS job scripts into Slurm scripts that behave as they did. */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "common.h"
#include "core/estimate/check.h"
#include "pbs/translate/translate.h"
#include "pbs2slurm/deliver.h"
#include "pbs2slurm/totals.h"
#include "slurm/sbatch/sbatch.h"
#include "util/escape.h"
#include "util/json.h"
#include "util/progress.h"
#include "util/scheduler.h"

struct options {
	struct common_options common;
	const char *dialect, *output_dir;
	bool native, hetjob, in_place, diff, check, verify, verbose;
};

#define OWN(member) offsetof(struct options, member)

static const struct option_spec option_specs[] = {
	{ "dialect", 0, OPTION_TEXT, OWN(dialect), "torque|pro|nci",
	    "read the scripts as this PBS does" },
	{ "native", 0, OPTION_FLAG, OWN(native), NULL,
	    "use Slurm's variables, start directory and environment" },
	{ "hetjob", 0, OPTION_FLAG, OWN(hetjob), NULL, "make unequal chunks a heterogeneous job" },
	{ "output-dir", 0, OPTION_TEXT, OWN(output_dir), "DIR",
	    "mirror the translated scripts under DIR" },
	{ "in-place", 0, OPTION_FLAG, OWN(in_place), NULL,
	    "replace each script, and keep it as FILE.bak" },
	{ "diff", 0, OPTION_FLAG, OWN(diff), NULL, "show what would change" },
	{ "check", 0, OPTION_FLAG, OWN(check), NULL, "only report the findings" },
	{ "verify", 0, OPTION_FLAG, OWN(verify), NULL,
	    "also check each result against the cluster" },
	{ "verbose", 'v', OPTION_FLAG, OWN(verbose), NULL, "show routine notes too" },
	{ "json", 0, OPTION_FORMAT, COMMON(table.format), NULL,
	    "list the findings, one JSON object a line" },
	OPTIONS_CONFIG,
	OPTION_CLUSTER,
	OPTION_REFRESH,
	OPTION_COLOR,
	{ 0 },
};

struct run {
	struct options options;
	struct session session;
	struct pbs_source source; /* what is the same for every script */
	const char *root;         /* that --output-dir mirrors */
	bool is_many;
	struct totals totals;
};

/* Stands in for an error text where a file of a folder is no PBS script. */
static const char passed_over[] = "";

static bool
prints_scripts(const struct options *options)
{
	return options->output_dir == NULL && !options->in_place && !options->diff &&
	    !options->check && options->common.table.format != OUTPUT_JSON;
}

static void
verify(const struct run *run, const char *path, struct pbs_translation *translation)
{
	const struct submission submission = { .submitter = SUBMITTER_SBATCH,
		.script_name = file_display_name(path),
		.script = &translation->script,
		.reads_environment = true };
	struct findings findings = { 0 };
	struct request request = { 0 };
	struct estimate estimate;

	if (sbatch_read(&submission, &request, &findings))
		job_check(&run->session.cluster, &run->session.config.units, &request, &estimate,
		    &findings);
	FOR_EACH (struct finding, finding, &findings) {
		finding->place = (struct place){ submission.script_name,
			pbs_source_line(translation, finding->place.line) };
		*PUSH(&translation->findings) = *finding;
	}
}

static const char *
deliver(const struct run *run, const struct change *change)
{
	const struct options *options = &run->options;

	if (options->in_place)
		return deliver_in_place(change);
	if (options->output_dir != NULL)
		return deliver_to_folder(change, run->root, options->output_dir);
	if (options->diff)
		return deliver_diff(change);
	if (!prints_scripts(options))
		return NULL;
	if (run->is_many)
		printf("%s==> %s <==\n",
		    run->totals.faithful + run->totals.needing_hand > 0 ? "\n" : "",
		    escape_terminal(change->file->path));
	fwrite(change->result->bytes, 1, change->result->length, stdout);
	return NULL;
}

/* Fills in the findings. Returns NULL, an error text, or passed_over. */
static const char *
convert(struct run *run, const struct found_file *file, struct findings *findings)
{
	struct contents original;
	struct pbs_source source = run->source;
	struct pbs_translation translation;
	const char *error = file_read(file->path, SCRIPT_LIMIT, &original);

	if (error != NULL)
		return error;
	if (!file->is_named && strstr(original.bytes, "#PBS") == NULL &&
	    !other_scheduler_find(original.bytes, &(struct other_scheduler){ 0 }))
		return passed_over;
	source.path = file->path;
	source.script = &original;
	error = pbs_translate(&source, &translation);
	if (!file->is_named && translation.kind == SCRIPT_OTHER_SCHEDULER)
		*findings = translation.findings;
	/* A script for both systems is left as it is, but its owner should hear of it. */
	if (!file->is_named && translation.kind != SCRIPT_PBS &&
	    (translation.kind != SCRIPT_SLURM ||
		findings_count(&translation.findings, LEVEL_WARNING) == 0))
		return passed_over;
	if (error != NULL)
		return error;
	if (run->options.verify)
		verify(run, file->path, &translation);
	*findings = translation.findings;
	if (run->options.diff)
		progress_hide();
	return deliver(run, &(struct change){ file, &original, &translation.script });
}

/* In place, a link's target is either met by its own name or lies outside the folders given. */
static bool
is_candidate(const struct run *run, const struct found_file *file)
{
	if (run->options.in_place && (file->is_link || is_backup_name(file->path))) {
		if (!run->is_many)
			report(LEVEL_ADVICE, "%s is named as a backup, so it is left alone",
			    file->path);
		return false;
	}
	return file->is_named ||
	    (S_ISREG(file->status.st_mode) && (size_t)file->status.st_size <= SCRIPT_LIMIT &&
		!is_backup_name(file->path));
}

static void
print_finding(struct run *run, const struct finding *finding)
{
	struct json json = { 0 };

	if (run->options.common.table.format != OUTPUT_JSON) {
		finding_print(finding, true);
		return;
	}
	json_open_object(&json, NULL);
	finding_add_json(&json, finding);
	json_close_object(&json);
	json_print(&json);
}

static enum level
least_level(const struct run *run)
{
	return run->options.verbose ? LEVEL_NOTE : LEVEL_ADVICE;
}

static void
conclude(struct run *run, const struct findings *findings, const char *error)
{
	const bool needs_hand =
	    findings_count(findings, LEVEL_WARNING) + findings_count(findings, LEVEL_ERROR) > 0;

	FOR_EACH (const struct finding, finding, findings)
		if (finding->level >= least_level(run))
			print_finding(run, finding);
	if (error == passed_over) {
		run->totals.passed_over++;
	} else if (error != NULL) {
		report(LEVEL_ERROR, "%s", error);
		run->totals.failed++;
	} else if (needs_hand) {
		run->totals.needing_hand++;
	} else {
		run->totals.faithful++;
	}
}

static void
visit(const struct found_file *file, void *context)
{
	struct run *run = context;
	struct arena scratch = { 0 }, *lasting = arena_enter(&scratch);
	struct findings findings = { 0 };

	if (file->error != NULL)
		conclude(run, &findings, text_format("%s: %s", file->path, file->error));
	else
		conclude(run, &findings,
		    is_candidate(run, file) ? convert(run, file, &findings) : passed_over);
	arena_enter(lasting);
	totals_findings(&run->totals, &findings, least_level(run));
	arena_release(&scratch);
	if (run->is_many && !prints_scripts(&run->options))
		totals_show_progress(&run->totals);
}

static void
check_usage(struct run *run, const struct strings *operands)
{
	const struct options *options = &run->options;
	const bool writes_files = options->in_place || options->output_dir != NULL;
	struct stat status;

	if (options->in_place + (options->output_dir != NULL) + options->diff + options->check > 1)
		usage_error(&pbs2slurm_command,
		    "give only one of --output-dir, --in-place, --diff and --check");
	if (options->diff && options->common.table.format == OUTPUT_JSON)
		usage_error(&pbs2slurm_command, "--diff and --json cannot share the output");
	if (text_equal(options->output_dir, ""))
		usage_error(&pbs2slurm_command, "--output-dir needs a directory");
	run->is_many = operands->count > 1;
	for (size_t i = 0; i < operands->count; i++) {
		const char *operand = operands->items[i];

		if (text_equal(operand, "-") && writes_files)
			usage_error(&pbs2slurm_command,
			    "--in-place and --output-dir need files, not stdin");
		if ((run->is_many && !prints_scripts(options)) || stat(operand, &status) != 0 ||
		    !S_ISDIR(status.st_mode))
			continue;
		if (prints_scripts(options))
			usage_error(&pbs2slurm_command,
			    "%s is a folder: add --check, --diff, --output-dir or --in-place",
			    operand);
		run->is_many = true;
	}
}

static void
prepare(struct run *run, const struct strings *operands)
{
	const struct options *options = &run->options;
	const struct live_query query = {
		.partitions = true, .nodes = true, .licenses = true, .accounts = true
	};

	check_usage(run, operands);
	session_open(&run->session, &options->common);
	run->source = (struct pbs_source){ .config = &run->session.config,
		.native = options->native,
		.hetjob = options->hetjob,
		.home = getenv("HOME") };
	const char *error = pbs_dialect_stated(options->dialect, &run->source.dialect);

	if (error != NULL)
		fail(STATUS_BAD_INPUT, "%s", error);
	if (options->verify)
		session_read_cluster(&run->session, &query);
	if (options->output_dir != NULL)
		run->root = common_folder(operands);
}

static int
run_command(int argc, char **argv)
{
	struct run run = { 0 };
	struct strings operands = options_parse(&pbs2slurm_command, &run.options, argc, argv);

	if (operands.count == 0)
		strings_add(&operands, "-");
	prepare(&run, &operands);
	for (size_t i = 0; i < operands.count; i++)
		walk(operands.items[i], run.options.output_dir, visit, &run);
	if (run.is_many && !prints_scripts(&run.options))
		totals_print(&run.totals);
	if (run.totals.failed > 0)
		return STATUS_BAD_INPUT;
	return run.totals.needing_hand > 0 ? STATUS_NO : STATUS_YES;
}

const struct command pbs2slurm_command = {
	.name = "pbs2slurm",
	.summary = "Turn PBS job scripts into Slurm scripts that behave as they did.",
	.usage = "[OPTION...] [FILE...]\n"
		 "[OPTION...] --check|--diff|--in-place|--output-dir DIR FILE-OR-FOLDER...",
	.options = option_specs,
	.examples = "pbs2slurm job.pbs >job.sh && sbatch job.sh\n"
		    "pbs2slurm --check --verify ~/jobs\n"
		    "pbs2slurm --output-dir ~/slurm-jobs ~/jobs",
	.main = run_command,
};
