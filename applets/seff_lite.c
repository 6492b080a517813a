/* seff-lite: what jobs used of what they held, and what the rest cost. It follows Slurm's seff. */

#include "commands.h"
#include "seff_lite/advice.h"
#include "seff_lite/arrays.h"
#include "seff_lite/gather.h"
#include "seff_lite/listing.h"
#include "seff_lite/log_finder.h"
#include "seff_lite/single.h"

#define MOST_LISTED_NAMES 10

struct options {
	struct common_options common;
	struct filters filters;
	const char *group_by, *order, *script;
	bool suggest, no_log;
};

#define AT(member) offsetof(struct options, member)

static const struct option_spec option_specs[] = {
	{ "jobs", 'j', OPTION_LIST, AT(filters.jobs), "JOB,...", "these jobs" },
	{ "allusers", 'a', OPTION_FLAG, AT(filters.all_users), NULL, "everybody's jobs" },
	{ "user", 'u', OPTION_LIST, AT(filters.users), "USER,...", "these users' jobs" },
	{ "accounts", 'A', OPTION_LIST, AT(filters.accounts), "ACCOUNT",
	    "jobs of these accounts and those below" },
	{ "partition", 'p', OPTION_LIST, AT(filters.partitions), "PARTITION",
	    "jobs in these partitions" },
	{ NULL, 'r', OPTION_LIST, AT(filters.partitions), "PARTITION", "the same, as in sacct" },
	{ "name", 0, OPTION_LIST, AT(filters.names), "GLOB,...",
	    "jobs of such names, as in 'align_*'" },
	{ "state", 's', OPTION_LIST, AT(filters.states), "STATE,...", "jobs in these states" },
	{ "starttime", 'S', OPTION_TEXT, AT(filters.since), "TIME", "since then (7 days ago)" },
	{ "endtime", 'E', OPTION_TEXT, AT(filters.until), "TIME", "until then (now)" },
	{ "suggest", 0, OPTION_FLAG, AT(suggest), NULL, "print #SBATCH lines for next time" },
	{ "apply", 0, OPTION_TEXT, AT(script), "FILE",
	    "print this script with the suggestion in it" },
	{ "no-log", 0, OPTION_FLAG, AT(no_log), NULL, "do not quote the log of a failed job" },
	{ "group-by", 0, OPTION_TEXT, AT(group_by), "user|account|name|partition",
	    "rank groups by their waste" },
	{ "sort", 0, OPTION_TEXT, AT(order), "[-]COL",
	    "sort by a column; - puts the largest first" },
	OPTION_FROM("read saved output of sacct, and ask Slurm nothing"),
	OPTION_JSON,
	OPTIONS_TABLE('o', 'n', 'P'),
	OPTION_UNITS,
	OPTION_CLUSTER,
	OPTION_REFRESH,
	OPTION_COLOR,
	OPTIONS_CONFIG,
	{ 0 },
};

struct report {
	const struct options *options;
	struct session session;
	struct selection selection;
	struct pricing pricing;
	struct listing listing;
	struct arrays arrays;
	struct advice advice;
	struct log_finder logs;
	struct arena scratch;

	int64_t runs;
	bool for_reader;          /* it is aligned text, which keeps its rows anyway */
	bool one_job;             /* the runs so far are all of one job, or of one task */
	bool id_was_reused;       /* or rather of several jobs with one id */
	struct run last;          /* while that holds */
	struct strings stray_qos; /* whose factors nobody has told */
};

static void
note_qos(struct report *report, const char *qos)
{
	if (qos != NULL && !text_equal(qos, "normal") && !report->pricing.factors_missing &&
	    report->stray_qos.count < MOST_LISTED_NAMES && !strings_have(&report->stray_qos, qos) &&
	    accounts_find_qos(&report->session.cluster.accounts, qos) == NULL)
		strings_add(&report->stray_qos, text_copy(qos));
}

/* An array's summary is of all its tasks, whichever of them the table shows. */
static void
take_task(const struct run *run, void *context)
{
	struct report *report = context;

	if (report->for_reader)
		arrays_add(&report->arrays, run);
}

static void
take_run(const struct run *run, void *context)
{
	struct report *report = context;
	const struct efficiency efficiency = efficiency_of(run);

	report->one_job &= report->runs++ == 0 || text_equal(run->id, report->last.id);
	if (report->one_job) {
		report->id_was_reused |= report->runs > 1 && run_is_other_job(&report->last, run);
		report->last = run_copy(run);
	}
	take_task(run, report);
	note_qos(report, run->qos);
	struct arena *outer = arena_enter(&report->scratch);

	run = with_log(&report->logs, run);
	if (report->options->suggest)
		advice_add(&report->advice, run);
	else
		listing_add(&report->listing, run, &efficiency);
	arena_enter(outer);
	arena_release(&report->scratch);
}

static bool
is_about_one_job(const struct report *report)
{
	struct job_id id;

	return report->one_job && job_id_parse(report->last.id, &id) && id.indices == NULL &&
	    (report->selection.names_jobs ? report->selection.wanted.count == 1
					  : report->options->common.from != NULL);
}

static void
print_report(struct report *state)
{
	if (is_about_one_job(state)) {
		single_print(&state->session, &state->pricing, &state->last,
		    state->options->no_log ? LOG_NAMED : LOG_QUOTED);
		if (state->runs > 1)
			puts(state->id_was_reused
				? "\nThat was the last of several jobs with this id:"
				: "\nThat was the last of its runs:");
	}
	if (state->runs > 1 || !is_about_one_job(state))
		listing_finish(&state->listing);
	arrays_print(&state->arrays);
}

static enum status
report_missing(const struct selection *selection)
{
	struct strings missing = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < selection->wanted.count; i++)
		if (!selection->wanted.items[i]->found && count++ < MOST_LISTED_NAMES)
			strings_add(&missing, selection->wanted.items[i]->text);
	if (count == 0)
		return STATUS_YES;
	report(LEVEL_ERROR, "Job not found: %s%s", strings_join(&missing, ", "),
	    count > missing.count ? text_format(" and %zu more", count - missing.count) : "");
	return STATUS_BAD_INPUT;
}

static void
print_caveats(const struct report *state)
{
	const char *since = state->selection.filters.since;

	fflush(stdout);
	if (state->stray_qos.count > 0)
		report(LEVEL_WARNING,
		    "the usage factor of QOS %s is not known, and is taken as 1; "
		    "[qos NAME] in the config can give it",
		    strings_join(&state->stray_qos, ", "));
	if (state->runs == 0 && state->selection.wanted.count == 0)
		report(LEVEL_NOTE, "no jobs%s%s", since != NULL ? " since " : "",
		    since != NULL ? since : "");
	else if (state->runs == 0 && selection_found_any(&state->selection))
		report(LEVEL_NOTE, "the filters leave no run of the jobs that were named");
}

static void
check_options(const struct options *options, const struct strings *operands)
{
	const struct table_style *style = &options->common.table;
	const bool is_table = style->format != OUTPUT_TEXT && style->format != OUTPUT_JSON;

	if (options->suggest && (is_table || style->columns != NULL || options->order != NULL))
		usage_error(&seff_lite_command,
		    "--suggest and --apply print no table, so they go with none of -P, --csv, -o "
		    "and --sort");
	if (options->suggest && options->group_by != NULL &&
	    !text_equal_nocase(options->group_by, "name"))
		usage_error(&seff_lite_command, "suggestions can be grouped by name only");
	if (options->script != NULL && style->format == OUTPUT_JSON)
		usage_error(
		    &seff_lite_command, "--apply prints a script; use --suggest with --json");
	if (text_equal(options->script, "-") &&
	    (text_equal(options->common.from, "-") || strings_have(operands, "-")))
		usage_error(&seff_lite_command, "stdin cannot give both the script and the jobs");
	if (text_equal(options->common.from, "-") && strings_have(operands, "-"))
		usage_error(&seff_lite_command, "stdin cannot give both job ids and --from");
}

static enum log_need
log_need_of(const struct options *options)
{
	const struct table_style *style = &options->common.table;

	if (options->suggest)
		return LOGS_FOR_CAUSE;
	const bool has_column = style->columns != NULL
	    ? strcasestr(style->columns, "log") != NULL
	    : style->format == OUTPUT_JSON || style->format == OUTPUT_CSV;

	return has_column && options->group_by == NULL ? LOGS_FOR_PATH : LOGS_UNUSED;
}

static int
run_seff_lite(int argc, char **argv)
{
	struct options options = { 0 };
	const struct strings operands = options_parse(&seff_lite_command, &options, argc, argv);
	const struct table_style *style = &options.common.table;
	struct report state = { .options = &options };
	enum status status = STATUS_YES;

	options.suggest |= options.script != NULL;
	check_options(&options, &operands);
	session_open(&state.session, &options.common);
	listing_init(
	    &state.listing, &state.session, &state.pricing, options.group_by, options.order);
	state.selection = selection_read(&options.filters, &operands, options.common.from != NULL);
	state.for_reader = style->format == OUTPUT_TEXT && !style->no_header &&
	    options.group_by == NULL && !options.suggest;
	state.one_job = state.for_reader && style->columns == NULL;
	state.advice = (struct advice){ .session = &state.session,
		.pricing = &state.pricing,
		.by_name = options.group_by != NULL,
		.script = options.script };
	state.arrays = (struct arrays){ .are_named = state.selection.names_jobs,
		.slurm = state.selection.is_live ? &state.session.slurm : NULL,
		.may_lack_tasks = !state.selection.is_live && !state.selection.names_jobs &&
		    selection_has_filters(&state.selection) };
	state.logs.need = log_need_of(&options);
	if (state.selection.names_jobs && options.common.from == NULL)
		state.logs.slurm = &state.session.slurm;
	if (!state.selection.names_jobs || state.selection.wanted.count > 0)
		gather(&(struct gathering){ .session = &state.session,
		    .selection = &state.selection,
		    .needs_nodes = options.suggest,
		    .needs_logs = state.logs.need != LOGS_UNUSED && !state.selection.names_jobs,
		    .pricing = &state.pricing,
		    .on_run = take_run,
		    .on_left_out = take_task,
		    .context = &state });
	if (options.suggest && (state.runs > 0 || state.selection.wanted.count == 0))
		status = advice_finish(&state.advice);
	else if (state.runs > 0)
		print_report(&state);
	listing_release(&state.listing);
	print_caveats(&state);
	return (int)(report_missing(&state.selection) != STATUS_YES ? STATUS_BAD_INPUT : status);
}

const struct command seff_lite_command = {
	.name = "seff-lite",
	.summary = "Show what jobs used of what they held, what they cost, and what was wasted.",
	.usage = "[OPTION...] [JOB...]",
	.options = option_specs,
	.examples = "seff-lite                                    # your last 7 days\n"
		    "seff-lite 4711                               # one job, or an array\n"
		    "seff-lite --suggest slurm-4711.out           # what to ask for next time\n"
		    "seff-lite 4711 --apply job.sh >next.sh       # the script, with that in it\n"
		    "squeue --me -h -o %i | seff-lite -           # ids from stdin\n"
		    "seff-lite --name 'align_*' --sort -cost      # the most expensive of a kind\n"
		    "seff-lite -a -S now-30days --group-by user   # who wastes most",
	.main = run_seff_lite,
};
