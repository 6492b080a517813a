/*
 * Makes runs of rows. A run is handed on when the next job's row comes, since its steps follow it.
 * sacct_ask.c puts the questions, and sacct_period.c cuts a period into windows.
 */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "slurm/client/timestamp.h"
#include "slurm/sacct/sacct_ask.h"
#include "util/file.h"
#include "util/number.h"
#include "util/relay.h"

/* The last RESIZING run of a job. */
struct resize {
	int64_t at;       /* or UNSET */
	int64_t billed_s; /* of that run and those before it */
};

static const struct resize *
resize_before(const struct sacct_reader *reader, const struct run *run)
{
	const struct resize *last =
	    reader->resizes.count > 0 ? map_get(&reader->resizes, run->id) : NULL;

	if (last == NULL || last->at == UNSET || run->submitted == UNSET)
		return last;
	return last->at == run->submitted ? last : NULL;
}

static void
begin_at(struct run *run, int64_t started, int64_t resize)
{
	if (run->elapsed_s != UNSET)
		run->elapsed_s = most_of(0, run->elapsed_s - (resize - started));
	run->started = resize;
	run->start = timestamp_format(resize);
}

/*
 * A resize ends one run and submits the next. Older releases give the next the first one's Start,
 * so that its Elapsed counts that time again. Without any times, only a shorter Elapsed rules it
 * out.
 */
static void
follow_resize(struct run *run, const struct resize *last)
{
	int64_t started = run->started;

	if (started == UNSET && run->ended != UNSET && run->elapsed_s != UNSET)
		started = run->ended - run_billed_s(run);
	run->resized = last != NULL || (run->started != UNSET && run->submitted > run->started);
	if (!run->resized)
		return;
	const int64_t at = run->submitted != UNSET ? run->submitted : last->at;

	if (started != UNSET && at > started)
		begin_at(run, started, at);
	else if ((started == UNSET || at == UNSET) && run_billed_s(run) >= last->billed_s)
		run->elapsed_s = UNSET;
}

static void
note_resize(struct sacct_reader *reader, const struct resize *last)
{
	const struct run *run = &reader->run;
	struct resize *resize = NULL;

	if (run_is(run, "RESIZING")) {
		resize = allocate(1, sizeof(*resize));
		resize->at = run->ended;
		if (run->ended == UNSET && run->started != UNSET && run->elapsed_s != UNSET)
			resize->at = run->started + run_billed_s(run);
		resize->billed_s = run_billed_s(run) + (last != NULL ? last->billed_s : 0);
	}
	if (resize != NULL || (last != NULL && run->submitted == UNSET))
		map_put(&reader->resizes, text_copy(run->id), resize);
}

/* Seconds are asked for, since a local time is not unique when the clocks go back. */
static void
write_out_times(struct run *run)
{
	run->submit = timestamp_format(run->submitted);
	run->start = timestamp_format(run->started);
	run->end = timestamp_format(run->ended);
}

/* What the thread that reads a file passes to the one that uses its runs. */
struct relayed_run {
	struct run run;
	uint64_t columns;
};

static void
deliver(struct sacct_reader *reader)
{
	if (reader->relay == NULL) {
		reader->on_run(&reader->run, reader->context);
		return;
	}
	struct relayed_run *item = relay_item(reader->relay);

	item->run = reader->run;
	item->columns = reader->columns;
	relay_pass(reader->relay, &reader->arena, reader->run_bytes);
}

static void
hand_on_run(struct sacct_reader *reader)
{
	struct run *run = &reader->run;

	if (run->id != NULL) {
		const struct resize *last = resize_before(reader, run);
		struct arena *outer = arena_enter(&reader->arena);

		run_sum_steps(run);
		follow_resize(run, last);
		if (reader->writes_out_times)
			write_out_times(run);
		/* ReqMem tells what a run held only if it started, which its steps may show. */
		if (!run_has_started(run))
			run->mem_mb = NAN;
		arena_enter(outer);
		note_resize(reader, last);
		deliver(reader);
	}
	reader->run.id = NULL;
	if (reader->relay == NULL)
		arena_release(&reader->arena);
}

static const char *
take_run(struct sacct_reader *reader, struct sacct_row *row)
{
	hand_on_run(reader);
	struct arena *outer = arena_enter(&reader->arena);

	reader->columns = reader->rows.header.present;
	reader->run_bytes = row->length;
	sacct_rows_keep(&reader->rows);
	const char *error = sacct_parse_run(row, &reader->allocations, &reader->run);

	arena_enter(outer);
	if (error == NULL)
		return NULL;
	reader->run.id = NULL;
	return text_copy(error);
}

static const char *
take_step(struct sacct_reader *reader, const struct sacct_row *row, const char *id, const char *dot)
{
	const size_t length = (size_t)(dot - id);
	const char *job = reader->run.id;
	const bool follows_job =
	    job != NULL && strncmp(job, id, length) == 0 && job[length] == '\0';

	struct arena lone = { 0 }, *outer = arena_enter(follows_job ? &reader->arena : &lone);
	struct step step;
	const char *error = sacct_parse_step(row, dot + 1, &step);
	const char *lone_job = follows_job ? NULL : text_copy_bytes(id, length);

	if (follows_job)
		*PUSH(&reader->run.step_list) = step;
	arena_enter(outer);
	reader->run_bytes += row->length;
	reader->lone_steps += !follows_job;
	if (error != NULL)
		error = text_copy(error);
	else if (!follows_job && reader->on_lone_step != NULL)
		reader->on_lone_step(lone_job, &step, reader->context);
	arena_release(&lone);
	return error;
}

static const char *
take_row(struct sacct_row *row, void *context)
{
	struct sacct_reader *reader = context;
	const char *id = row->fields[sacct_id_field(&reader->rows.header)];

	if (id == NULL || !isdigit((unsigned char)*id))
		return text_format("'%.80s' is not a job id", id != NULL ? id : "");
	/* sacct cuts a long list of array indices short with "...". */
	const char *dot = id;

	while (*dot != '\0' && *dot != '.' && *dot != '[')
		dot++;
	if (*dot != '.')
		return take_run(reader, row);
	return take_step(reader, row, id, dot);
}

static void
begin(struct sacct_reader *reader)
{
	reader->rows = (struct sacct_rows){ .handler = take_row, .context = reader };
	reader->run.id = NULL;
}

/* If the output broke off, the last run may lack steps, and is not handed on. */
static const char *
end(struct sacct_reader *reader, const char *name, const char *error)
{
	struct sacct_rows *rows = &reader->rows;

	if (error != NULL)
		rows->error = error;
	sacct_rows_finish(rows);
	if (rows->error != NULL)
		reader->run.id = NULL;
	hand_on_run(reader);
	if (reader->relay != NULL)
		relay_drain(reader->relay, &reader->arena);
	arena_release(&reader->allocations.arena);
	reader->allocations.by_text = (struct map){ 0 };
	if (error != NULL || rows->error == NULL)
		return error;
	if (rows->header.delimiter == NULL)
		return text_format("%s: %s", name, rows->error);
	return text_format("%s:%" PRId64 ": %s", name, rows->line, rows->error);
}

void
sacct_reader_attach(struct sacct_reader *reader, struct process *call)
{
	begin(reader);
	call->on_line = sacct_rows_line;
	call->context = &reader->rows;
}

const char *
sacct_reader_finish(struct sacct_reader *reader, const struct process *call)
{
	const char *program = call->argv.items[0];

	/* Only a person's copy has prompts in it. */
	if (reader->rows.error == NULL)
		reader->rows.error = reader->rows.stray;
	const char *error =
	    end(reader, text_format("the output of %s", program), slurm_error(call));

	if (error != NULL || reader->rows.header.delimiter != NULL)
		return error;
	return text_format("%s: it printed nothing%s%s", program,
	    call->errors[0] != '\0' ? " but: " : "", text_trim(call->errors));
}

static const char *
end_saved(struct sacct_reader *reader, const char *name, const char *error)
{
	error = end(reader, name, error);
	if (error == NULL && reader->rows.header.delimiter == NULL)
		return text_format("%s: it is empty; expected the output of sacct -P", name);
	return error;
}

struct saved_file {
	const char *path;
	struct sacct_reader *callers;
};

static const char *
read_ahead(struct relay *relay, void *context)
{
	const struct saved_file *file = context;
	struct sacct_reader own = { .relay = relay };

	begin(&own);
	const char *error = end_saved(&own, file_display_name(file->path),
	    file_read_lines(file->path, sacct_rows_line, &own.rows));

	file->callers->rows.table.cut_short = own.rows.table.cut_short;
	file->callers->lone_steps = own.lone_steps;
	return error;
}

static void
use_relayed(const void *item, void *context)
{
	const struct relayed_run *relayed = item;
	struct sacct_reader *reader = ((const struct saved_file *)context)->callers;

	reader->columns = relayed->columns;
	reader->on_run(&relayed->run, reader->context);
}

/* Reading a run takes as long as reporting it, so the two are done side by side. */
const char *
sacct_read_file(const char *path, struct sacct_reader *reader)
{
	return relay_run(&(struct relay_work){ sizeof(struct relayed_run), read_ahead, use_relayed,
	    &(struct saved_file){ path, reader } });
}

const char *
sacct_read_text(const char *name, const char *text, size_t length, struct sacct_reader *reader)
{
	begin(reader);
	return end_saved(reader, name, lines_of_text(text, length, sacct_rows_line, &reader->rows));
}

int64_t
sacct_time(const char *text)
{
	return timestamp_seconds(text);
}
