#include <inttypes.h>

#include "seff_lite/gather.h"
#include "util/file.h"
#include "util/number.h"

struct saved {
	const struct gathering *gathering;
	const char *name;
	struct sacct_reader reader;
	int64_t runs;
	const char *odd_time; /* the first that left a run without its length */
};

bool
gather_selects(const struct gathering *gathering, const struct run *run)
{
	if (!selection_names(gathering->selection, run))
		return false;
	if (selection_passes(gathering->selection, run))
		return true;
	if (gathering->selection->names_jobs && gathering->on_left_out != NULL)
		gathering->on_left_out(run, gathering->context);
	return false;
}

static void
take_saved_run(const struct run *run, void *context)
{
	struct saved *saved = context;
	const struct gathering *gathering = saved->gathering;
	const char *obstacle = selection_obstacle(gathering->selection, saved->reader.columns, run);

	saved->runs++;
	if (saved->odd_time == NULL && run->elapsed_s == UNSET && run->start != NULL &&
	    run->started == UNSET)
		saved->odd_time = text_copy(run->start);
	if (obstacle != NULL)
		fail(STATUS_BAD_INPUT, "%s: %s", saved->name, obstacle);
	if (gather_selects(gathering, run))
		gathering->on_run(run, gathering->context);
}

static void
report_losses(const struct saved *saved)
{
	struct strings cut = { 0 };

	for (enum sacct_field field = 0; field < SACCT_FIELD_COUNT; field++)
		if ((saved->reader.rows.table.cut_short & SACCT_BIT(field)) != 0)
			strings_add(&cut, sacct_field_name(field));
	if (cut.count > 0)
		report(LEVEL_WARNING,
		    "%s: sacct cut short some values of %s, which are now incomplete or unknown; "
		    "sacct -P prints them whole",
		    saved->name, strings_join(&cut, ", "));
	if (saved->odd_time != NULL)
		report(LEVEL_WARNING,
		    "%s: cannot understand times such as '%.40s'; save it with the Elapsed column, "
		    "or without SLURM_TIME_FORMAT",
		    saved->name, saved->odd_time);
	if (saved->reader.lone_steps > 0)
		report(LEVEL_WARNING,
		    "%s: left out %" PRId64
		    " step%s not right after %s job; was it sorted or filtered?",
		    saved->name, saved->reader.lone_steps,
		    text_plural((double)saved->reader.lone_steps),
		    saved->reader.lone_steps == 1 ? "its" : "their");
	if (saved->gathering->selection->filters.accounts.count > 0)
		report(LEVEL_NOTE,
		    "saved output does not tell which accounts are below others, so only those "
		    "named are included");
}

static void
gather_saved(const struct gathering *gathering)
{
	const char *path = gathering->session->options->from;
	struct saved saved = { .gathering = gathering,
		.name = file_display_name(path),
		.reader = { .on_run = take_saved_run, .context = &saved } };

	session_apply_config(gathering->session);
	*gathering->pricing = pricing_of(&gathering->session->cluster, false);
	const char *error = sacct_read_file(path, &saved.reader);

	if (error != NULL)
		fail(STATUS_BAD_INPUT, "%s", error);
	if (saved.runs == 0 && saved.reader.lone_steps > 0)
		fail(STATUS_BAD_INPUT,
		    "%s: it has steps but no jobs, as sstat prints; save the output of sacct -P "
		    "for whole jobs",
		    saved.name);
	report_losses(&saved);
}

void
gather(const struct gathering *gathering)
{
	if (gathering->session->options->from != NULL)
		gather_saved(gathering);
	else
		gather_live(gathering);
}
