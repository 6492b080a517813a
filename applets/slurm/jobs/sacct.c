#include <bsd/stdlib.h>
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "slurm/client/timestamp.h"
#include "slurm/jobs/sacct.h"
#include "slurm/jobs/sacct_fields.h"
#include "util/file.h"
#include "util/number.h"

/* The last RESIZING run of a job. */
struct resize {
	int64_t at;       /* or UNSET */
	int64_t billed_s; /* of that run and those before it */
};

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
	if (resize != NULL || last != NULL)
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

static void
hand_on_run(struct sacct_reader *reader)
{
	struct run *run = &reader->run;

	if (run->id != NULL) {
		const struct resize *last =
		    reader->resizes.count > 0 ? map_get(&reader->resizes, run->id) : NULL;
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
		reader->on_run(run, reader->context);
	}
	reader->run.id = NULL;
	arena_release(&reader->arena);
}

static const char *
take_run(struct sacct_reader *reader, struct sacct_row *row)
{
	hand_on_run(reader);
	struct arena *outer = arena_enter(&reader->arena);

	sacct_row_keep(row);
	const char *error = sacct_parse_run(row, &reader->run);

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

	if (!follows_job && job == NULL)
		arena_release(&reader->arena);
	struct arena *outer = arena_enter(&reader->arena);
	struct step step;
	const char *error = sacct_parse_step(row, dot + 1, &step);
	const char *lone_job = follows_job ? NULL : text_copy_bytes(id, length);

	if (follows_job)
		*PUSH(&reader->run.step_list) = step;
	arena_enter(outer);
	if (error != NULL)
		return text_copy(error);
	if (!follows_job && reader->on_lone_step != NULL)
		reader->on_lone_step(lone_job, &step, reader->context);
	return NULL;
}

static const char *
take_row(struct sacct_row *row, void *context)
{
	struct sacct_reader *reader = context;
	const char *id = row->fields[reader->rows.header.has[SACCT_ID] ? SACCT_ID : SACCT_RAW_ID];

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
	if (error != NULL || rows->error == NULL)
		return error;
	if (rows->header.delimiter == NULL)
		return text_format("%s: %s", name, rows->error);
	return text_format("%s:%" PRId64 ": %s", name, rows->line, rows->error);
}

/* No job name can hold what is only chosen now. Its first character is not repeated in it. */
static const char *
fresh_delimiter(void)
{
	static const char marks[] = "!#%&*+-/:;<=>?@~";
	char delimiter[] = "|........";
	uint32_t bits = arc4random();

	for (char *mark = delimiter + 1; *mark != '\0'; mark++, bits /= 16)
		*mark = marks[bits % 16];
	return text_copy(delimiter);
}

static const char *
format_option(uint64_t fields)
{
	struct strings names = { 0 };

	for (enum sacct_field field = 0; field < SACCT_FIELD_COUNT; field++)
		if (field == SACCT_ID || (fields >> field & 1) != 0)
			strings_add(&names, sacct_field_name(field));
	return text_format("--format=%s", strings_join(&names, ","));
}

static void
add_filter(struct process *call, const char *option, const char *value)
{
	if (value != NULL)
		strings_add(&call->argv, text_format("%s=%s", option, value));
}

static struct process *
read_by(struct sacct_reader *reader, struct process *call)
{
	begin(reader);
	call->on_line = sacct_rows_line;
	call->context = &reader->rows;
	return call;
}

struct process *
sacct_call(const struct slurm *slurm, const struct sacct_query *query, struct sacct_reader *reader)
{
	struct process *call = slurm_call(slurm, "sacct", "--parsable", "--noconvert",
	    text_format("--delimiter=%s", fresh_delimiter()), format_option(query->fields), NULL);

	add_filter(call, "--jobs", query->jobs);
	add_filter(call, "--user", query->users);
	add_filter(call, "--accounts", query->accounts);
	add_filter(call, "--partition", query->partitions);
	add_filter(call, "--state", query->states);
	add_filter(call, "--starttime", query->since);
	add_filter(call, "--endtime", query->until);
	if (query->all_users)
		strings_add(&call->argv, "--allusers");
	if (query->allocations_only)
		strings_add(&call->argv, "--allocations");
	if (query->every_run)
		strings_add(&call->argv, "--duplicates");
	strings_add(&call->environment, "SLURM_TIME_FORMAT=%s");
	reader->writes_out_times = !query->epoch_times;
	/* Without it, the indices of an array's waiting tasks are cut at 64 characters. */
	strings_add(&call->environment, "SLURM_BITSTR_LEN=0");
	return read_by(reader, call);
}

const char *
sacct_finish(const struct process *call, struct sacct_reader *reader)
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

const char *
sacct_read(const struct slurm *slurm, const struct sacct_query *query, struct sacct_reader *reader)
{
	struct process *call = sacct_call(slurm, query, reader);

	slurm_run(slurm, call);
	return sacct_finish(call, reader);
}

static const char *
end_saved(struct sacct_reader *reader, const char *name, const char *error)
{
	error = end(reader, name, error);
	if (error == NULL && reader->rows.header.delimiter == NULL)
		return text_format("%s: it is empty; expected the output of sacct -P", name);
	return error;
}

const char *
sacct_read_file(const char *path, struct sacct_reader *reader)
{
	begin(reader);
	return end_saved(
	    reader, file_display_name(path), file_read_lines(path, sacct_rows_line, &reader->rows));
}

const char *
sacct_read_text(const char *name, const char *text, size_t length, struct sacct_reader *reader)
{
	begin(reader);
	return end_saved(reader, name, lines_of_text(text, length, sacct_rows_line, &reader->rows));
}

const char *
sstat_read(const struct slurm *slurm, const char *jobs, struct sacct_reader *reader)
{
	struct process *call = slurm_call(slurm, "sstat", "--allsteps", "--parsable", "--noconvert",
	    format_option(SACCT(TASKS) | SACCT(MAX_RSS) | SACCT(USAGE) | SACCT(ENERGY)), NULL);

	add_filter(call, "--jobs", jobs);
	slurm_run(slurm, read_by(reader, call));
	return sacct_finish(call, reader);
}

int64_t
sacct_time(const char *text)
{
	return timestamp_seconds(text);
}
