#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "pbs/jobs/status.h"
#include "pbs/layout/row.h"
#include "qstat/rows.h"
#include "util/escape.h"

#define NODE_LINE_WIDTH 77
#define COMMENT_WIDTH 73
#define BYTES_A_WORD 8
#define SECONDS_A_WEEK (INT64_C(7) * 24 * 3600)

enum { BRIEF_ID, BRIEF_NAME, BRIEF_USER, BRIEF_TIME, BRIEF_STATE, BRIEF_QUEUE, BRIEF_COUNT };
enum { LONG_ID, LONG_USER, LONG_QUEUE, LONG_NAME, LONG_COUNT = 11, DISK_COUNT = 12 };
enum style { STYLE_TORQUE, STYLE_PRO, STYLE_WIDE };

/* In a heading, %s is the name of the column of times. */
/* clang-format off */
static const struct layout {
	const char *heading;
	int widths[DISK_COUNT];
} brief_layouts[] = {
	[STYLE_TORQUE] = {
	    "Job ID                    Name             User            %s S Queue\n"
	    "------------------------- ---------------- --------------- -------- - -----\n",
	    { -26, -16, -15, 8, 1, -15 } },
	[STYLE_PRO] = {
	    "Job id            Name             User              %s S Queue\n"
	    "----------------  ---------------- ----------------  -------- - -----\n",
	    { -17, -16, -16, 9, 1, -16 } },
	[STYLE_WIDE] = {
	    "Job id                         Name            User             %s S Queue\n"
	    "-----------------------------  --------------- ---------------  -------- - ---------------\n",
	    { -30, -15, -15, 9, 1, -15 } },
}, long_layouts[] = {
	[STYLE_TORQUE] = {
	    "                                                                                  Req'd       Req'd       %s\n"
	    "Job ID                  Username    Queue    Jobname          SessID  NDS   TSK   Memory      Time    S   Time\n"
	    "----------------------- ----------- -------- ---------------- ------ ----- ------ --------- --------- - ---------\n",
	    { -23, -11, -8, -16, 6, 5, 6, 9, 9, 1, 9 } },
	[STYLE_PRO] = {
	    "                                                            Req'd  Req'd   %s\n"
	    "Job ID          Username Queue    Jobname    SessID NDS TSK Memory Time  S Time\n"
	    "--------------- -------- -------- ---------- ------ --- --- ------ ----- - -----\n",
	    { -15, -8, -8, -10, 6, 3, 3, 6, 5, 1, 5 } },
	[STYLE_WIDE] = {
	    "                                                                                                   Req'd  Req'd   %s\n"
	    "Job ID                         Username        Queue           Jobname         SessID   NDS  TSK   Memory Time  S Time\n"
	    "------------------------------ --------------- --------------- --------------- -------- ---- ----- ------ ----- - -----\n",
	    { -30, -15, -15, -15, 8, 4, 5, 6, 5, 1, 5 } },
}, disk_layout = {
	"                                                          Req'd     Req'd       %s\n"
	"Job ID                  Username    Queue    NDS   TSK    Memory    Time      S Time       BIG  FAST   PFS\n"
	"----   ---------------- ----------- -------- ----- ------ --------- --------- - --------- ----- ----- -----\n",
	{ -23, -11, -8, 5, 6, 9, 9, 1, 9, 5, 5, 5 },
};
/* clang-format on */

static bool
is_long(const struct qstat_request *request)
{
	return request->all || request->running || request->idle || request->finished ||
	    request->users.count > 0 || request->nodes || request->comments || request->in_gb ||
	    request->in_words || request->estimates || request->disks;
}

static const struct layout *
layout_of(const struct qstat_request *request, enum pbs_dialect dialect)
{
	const struct layout *layouts = is_long(request) ? long_layouts : brief_layouts;

	if (request->disks)
		return &disk_layout;
	if (request->wide)
		return &layouts[STYLE_WIDE];
	return &layouts[dialect == PBS_TORQUE ? STYLE_TORQUE : STYLE_PRO];
}

/* Of an array, the members that have ended; of a job, its time limit. */
static const char *
percent_cell(const struct pbs_view *view)
{
	int64_t done = pbs_elapsed_seconds(view), whole = view->record->job->limit_seconds;
	int64_t counts[PHASE_ENDED + 1] = { 0 };

	if (view->state == 'X')
		return "100";
	if (view->array != NULL && strchr("QW", view->state) == NULL) {
		pbs_count_phases(view->array, counts);
		done = counts[PHASE_ENDED];
		whole = 0;
		for (size_t i = 0; i < COUNT_OF(counts); i++)
			whole += counts[i];
	}
	if (done == UNSET || whole <= 0 || whole == UNLIMITED)
		return NULL;
	return text_format("%" PRId64 " ", saturating_multiply(done, 100) / whole);
}

static const char *
brief_row(const struct qstat_request *request, const int *widths, enum pbs_dialect dialect,
    const struct pbs_view *view)
{
	const bool is_torque = dialect == PBS_TORQUE;
	const char *name = row_word(pbs_view_name(view, dialect));
	const char *elapsed = pbs_format_time(pbs_elapsed_seconds(view));
	const char *cells[BRIEF_COUNT] = { row_word(pbs_view_id(view)),
		is_torque ? row_cut_front(name, widths[BRIEF_NAME])
			  : row_cut(name, widths[BRIEF_NAME], "*"),
		row_cut(
		    row_word(view->record->job->user), widths[BRIEF_USER], is_torque ? "" : "*"),
		elapsed != NULL ? elapsed : "0", text_copy_bytes(&view->state, 1),
		row_word(view->record->job->partition) };

	if (request->percents)
		cells[BRIEF_TIME] = percent_cell(view);
	return row_format(widths, cells, BRIEF_COUNT);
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

static bool
is_same(const char *one, const char *other)
{
	return one != NULL && text_equal(one, other);
}

/* In five characters: the further off the start is, the coarser. */
static const char *
estimate_cell(int64_t start, bool wide)
{
	const int64_t now = time(NULL);
	const char *year = pbs_format_date("%Y", start);

	if (start < now || year == NULL)
		return "--";
	if (wide)
		return pbs_format_date("%a %b %d %H:%M", start);
	if (is_same(pbs_format_date("%F", start), pbs_format_date("%F", now)))
		return pbs_format_date("%H:%M", start);
	if (start - now < SECONDS_A_WEEK)
		return text_format(
		    "%.2s %s", pbs_format_date("%a", start), pbs_format_date("%H", start));
	return is_same(year, pbs_format_date("%Y", now)) ? pbs_format_date("%b", start) : year;
}

static const char *
long_row(const struct qstat_request *request, const int *widths, enum pbs_dialect dialect,
    const struct pbs_view *view)
{
	const struct queued_job *job = view->record->job;
	const char *mark = dialect == PBS_TORQUE ? "" : "*";
	const bool with_seconds = dialect == PBS_TORQUE && !request->wide;
	const char *cells[DISK_COUNT] = { row_word(pbs_view_id(view)),
		row_cut(row_word(job->user), widths[LONG_USER], mark),
		row_cut(row_word(job->partition), widths[LONG_QUEUE], mark) };
	size_t count = LONG_NAME;

	if (!request->disks) {
		cells[count++] =
		    row_cut(row_word(pbs_view_name(view, dialect)), widths[LONG_NAME], mark);
		cells[count++] = NULL; /* the session */
	}
	cells[count++] = pbs_format_number(job->node_count);
	cells[count++] = pbs_format_number(job->cpus > 0 ? job->cpus : UNSET);
	cells[count++] = memory_cell(request, pbs_memory_mb(job));
	cells[count++] = time_cell(job->limit_seconds, with_seconds);
	cells[count++] = text_copy_bytes(&view->state, 1);
	cells[count] = request->estimates ? estimate_cell(pbs_estimated_start(job), request->wide)
					  : time_cell(pbs_elapsed_seconds(view), with_seconds);
	return row_format(widths, cells, request->disks ? DISK_COUNT : LONG_COUNT);
}

static void
add_nodes(struct strbuf *text, const char *hosts, bool fold)
{
	size_t column = 0;

	for (size_t length; *hosts != '\0'; hosts += length, column += length) {
		length = 1 + strcspn(hosts + 1, "+");
		if (fold && column > 0 && column + length > NODE_LINE_WIDTH) {
			strbuf_add(text, "\n   ");
			column = 0;
		}
		strbuf_add_bytes(text, hosts, length);
	}
}

static const char *
or_dashes(const char *text)
{
	return text != NULL ? escape_terminal(text) : " -- ";
}

void
rows_print_heading(
    const struct qstat_request *request, enum pbs_dialect dialect, const char *server)
{
	const char *heading = layout_of(request, dialect)->heading;
	const int before = (int)strcspn(heading, "%");
	const char *times = request->percents ? " % done " : "Time Use";

	if (is_long(request)) {
		printf("\n%s: \n", escape_terminal(server != NULL ? server : ""));
		times = request->estimates ? "Start" : "Elap";
	}
	if (request->estimates)
		printf("%*sEst\n", before, "");
	printf("%.*s%s%s", before, heading, times, heading + before + strlen("%s"));
}

const char *
rows_of_job(
    const struct qstat_request *request, enum pbs_dialect dialect, const struct pbs_view *view)
{
	const int *widths = layout_of(request, dialect)->widths;
	const char *same_line = dialect == PBS_TORQUE ? "   " : " ";
	struct strbuf text = { 0 };

	if (!is_long(request))
		return brief_row(request, widths, dialect, view);
	strbuf_add(&text, long_row(request, widths, dialect, view));
	if (request->nodes) {
		strbuf_add(&text, request->one_line ? same_line : "\n   ");
		add_nodes(&text,
		    or_dashes(
			view->array == NULL ? pbs_exec_host(view->record->job, dialect) : NULL),
		    !request->one_line);
	}
	if (request->comments) {
		const char *comment = or_dashes(pbs_comment(view, dialect));

		strbuf_add(&text, request->one_line && !request->nodes ? same_line : "\n   ");
		strbuf_add(&text,
		    request->wide || request->one_line ? comment
						       : row_cut(comment, COMMENT_WIDTH, "..."));
	}
	return strbuf_finish(&text);
}
