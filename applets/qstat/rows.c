#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qstat/rows.h"
#include "util/escape.h"

#define NODE_LINE_WIDTH 77
#define BYTES_A_WORD 8

enum { BRIEF_ID, BRIEF_NAME, BRIEF_USER, BRIEF_TIME, BRIEF_STATE, BRIEF_QUEUE, BRIEF_COUNT };
enum { LONG_ID, LONG_USER, LONG_QUEUE, LONG_NAME, LONG_COUNT = 11 };
enum style { STYLE_TORQUE, STYLE_PRO, STYLE_WIDE };

/* clang-format off */
static const struct layout {
	const char *heading;
	int widths[LONG_COUNT];
} brief_layouts[] = {
	[STYLE_TORQUE] = {
	    "Job ID                    Name             User            Time Use S Queue\n"
	    "------------------------- ---------------- --------------- -------- - -----\n",
	    { -25, -16, -15, 8, 1, 0 } },
	[STYLE_PRO] = {
	    "Job id            Name             User              Time Use S Queue\n"
	    "----------------  ---------------- ----------------  -------- - -----\n",
	    { -17, -16, -16, 9, 1, 0 } },
	[STYLE_WIDE] = {
	    "Job id                         Name            User             Time Use S Queue\n"
	    "-----------------------------  --------------- ---------------  -------- - ---------------\n",
	    { -30, -15, -15, 9, 1, 0 } },
}, long_layouts[] = {
	[STYLE_TORQUE] = {
	    "                                                                                  Req'd       Req'd       Elap\n"
	    "Job ID                  Username    Queue    Jobname          SessID  NDS   TSK   Memory      Time    S   Time\n"
	    "----------------------- ----------- -------- ---------------- ------ ----- ------ --------- --------- - ---------\n",
	    { -23, -11, -8, -16, 6, 5, 6, 9, 9, 1, 9 } },
	[STYLE_PRO] = {
	    "                                                            Req'd  Req'd   Elap\n"
	    "Job ID          Username Queue    Jobname    SessID NDS TSK Memory Time  S Time\n"
	    "--------------- -------- -------- ---------- ------ --- --- ------ ----- - -----\n",
	    { -15, -8, -8, -10, 6, 3, 3, 6, 5, 1, 5 } },
	[STYLE_WIDE] = {
	    "                                                                                                   Req'd  Req'd   Elap\n"
	    "Job ID                         Username        Queue           Jobname         SessID   NDS  TSK   Memory Time  S Time\n"
	    "------------------------------ --------------- --------------- --------------- -------- ---- ----- ------ ----- - -----\n",
	    { -30, -15, -15, -15, 8, 4, 5, 6, 5, 1, 5 } },
};
/* clang-format on */

static bool
is_long(const struct qstat_request *request)
{
	return request->all || request->running || request->idle || request->finished ||
	    request->users.count > 0 || request->nodes || request->comments || request->in_gb ||
	    request->in_words;
}

static const struct layout *
layout_of(const struct qstat_request *request, enum pbs_dialect dialect)
{
	const enum style narrow = dialect == PBS_TORQUE ? STYLE_TORQUE : STYLE_PRO;

	return &(
	    is_long(request) ? long_layouts : brief_layouts)[request->wide ? STYLE_WIDE : narrow];
}

void
row_print(const int *widths, const char *const *cells, size_t count)
{
	int64_t column = 0, edge = -1;

	for (size_t i = 0; i < count; i++) {
		char *text = text_copy(
		    cells[i] != NULL && *cells[i] != '\0' ? escape_terminal(cells[i]) : "--");
		const int64_t width = (int64_t)utf8_width(text);
		const int64_t start = widths[i] > 0 ? edge + 1 + widths[i] - width : edge + 1;
		/* After a cell that is too wide, the next ones catch up where they have room. */
		const int64_t gap = most_of(i > 0, start - column);

		for (char *space = text; (space = strchr(space, ' ')) != NULL;)
			*space = '_';
		printf("%*s%s", (int)gap, "", text);
		column += gap + width;
		edge += 1 + abs(widths[i]);
	}
}

const char *
row_number(int64_t number)
{
	return number != UNSET && number != UNLIMITED ? text_format("%" PRId64, number) : NULL;
}

static const char *
skip_characters(const char *text, size_t count)
{
	while (count-- > 0)
		text += utf8_length(text);
	return text;
}

/* A long text keeps its end after "..." or its beginning before the mark. */
static const char *
cut(const char *text, int column_width, const char *mark)
{
	if (text == NULL)
		return NULL;
	text = escape_terminal(text);
	const size_t width = (size_t)abs(column_width), length = utf8_width(text);
	const size_t kept = width - strlen(mark);

	if (length <= width)
		return text;
	if (text_equal(mark, "..."))
		return text_format("...%s", skip_characters(text, length - kept));
	return text_format("%.*s%s", (int)(skip_characters(text, kept) - text), text, mark);
}

static void
print_brief(const int *widths, enum pbs_dialect dialect, const struct pbs_view *view)
{
	const bool is_torque = dialect == PBS_TORQUE;
	const char *elapsed = pbs_format_time(pbs_elapsed_seconds(view));
	const char *const cells[BRIEF_COUNT] = { pbs_view_id(view),
		cut(pbs_view_name(view, dialect), widths[BRIEF_NAME], is_torque ? "..." : "*"),
		cut(view->record->job->user, widths[BRIEF_USER], is_torque ? "" : "*"),
		elapsed != NULL ? elapsed : "0", text_format("%c", view->state),
		view->record->job->partition };

	row_print(widths, cells, BRIEF_COUNT);
}

static const char *
memory_cell(const struct qstat_request *request, int64_t mb)
{
	if (mb != UNSET && request->in_gb)
		return text_format("%" PRId64 "gb", divide_up(mb, 1024));
	if (mb != UNSET && request->in_words)
		return text_format("%" PRId64 "mw", divide_up(mb, BYTES_A_WORD));
	return pbs_format_memory(mb);
}

static const char *
time_cell(int64_t seconds, bool with_seconds)
{
	const char *text = pbs_format_time(seconds);

	return text == NULL || with_seconds ? text : text_copy_bytes(text, strlen(text) - 3);
}

static void
print_long(const struct qstat_request *request, const int *widths, enum pbs_dialect dialect,
    const struct pbs_view *view)
{
	const struct queued_job *job = view->record->job;
	const char *mark = dialect == PBS_TORQUE ? "" : "*";
	const bool with_seconds = dialect == PBS_TORQUE && !request->wide;
	const char *const cells[LONG_COUNT] = { pbs_view_id(view),
		cut(job->user, widths[LONG_USER], mark),
		cut(job->partition, widths[LONG_QUEUE], mark),
		cut(pbs_view_name(view, dialect), widths[LONG_NAME], mark), NULL,
		row_number(job->node_count), row_number(job->cpus > 0 ? job->cpus : UNSET),
		memory_cell(request, pbs_memory_mb(job)),
		time_cell(job->limit_seconds, with_seconds), text_format("%c", view->state),
		time_cell(pbs_elapsed_seconds(view), with_seconds) };

	row_print(widths, cells, LONG_COUNT);
}

static void
print_nodes(const char *hosts, bool one_line)
{
	size_t column = 0;

	fputs(one_line ? " " : "\n   ", stdout);
	for (size_t length; *hosts != '\0'; hosts += length, column += length) {
		length = 1 + strcspn(hosts + 1, "+");
		if (!one_line && column > 0 && column + length > NODE_LINE_WIDTH) {
			fputs("\n   ", stdout);
			column = 0;
		}
		fwrite(hosts, 1, length, stdout);
	}
}

void
rows_print_heading(
    const struct qstat_request *request, enum pbs_dialect dialect, const char *server)
{
	if (is_long(request))
		printf("\n%s: \n", escape_terminal(server != NULL ? server : ""));
	fputs(layout_of(request, dialect)->heading, stdout);
}

void
rows_print_job(
    const struct qstat_request *request, enum pbs_dialect dialect, const struct pbs_view *view)
{
	const int *widths = layout_of(request, dialect)->widths;

	if (is_long(request))
		print_long(request, widths, dialect, view);
	else
		print_brief(widths, dialect, view);
	if (request->nodes) {
		const char *hosts =
		    view->array == NULL ? pbs_exec_host(view->record->job, dialect) : NULL;

		print_nodes(hosts != NULL ? escape_terminal(hosts) : " --", request->one_line);
	}
	if (request->comments) {
		const char *comment = pbs_comment(view->record->job);

		printf("%s%s", request->one_line && !request->nodes ? " " : "\n   ",
		    comment != NULL ? escape_terminal(comment) : " --");
	}
	putchar('\n');
}
