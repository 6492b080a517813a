#include <stdlib.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/escape.h"
#include "util/progress.h"
#include "util/terminal.h"
#include "util/text.h"

#define QUIET_SECONDS 1.0
#define SECONDS_BETWEEN_DRAWS 0.1
#define CLEAR_LINE "\r\033[K"

static struct strbuf task;
static double next_draw;
static bool is_drawn, shows_wait;

static bool
is_wanted(void)
{
	static enum { UNKNOWN, YES, NO } wanted;

	if (wanted == UNKNOWN) {
		wanted =
		    terminal_width(stderr) > 0 && !text_equal(getenv("TERM"), "dumb") ? YES : NO;
		next_draw = clock_seconds() + QUIET_SECONDS;
		atexit(progress_hide);
	}
	return wanted == YES;
}

/* A command in the background leaves the line to the shell's prompt. */
static void
draw(const char *before, const char *text, int seconds)
{
	if (clock_seconds() < next_draw)
		return;
	next_draw = clock_seconds() + SECONDS_BETWEEN_DRAWS;
	const pid_t foreground = tcgetpgrp(STDERR_FILENO);

	if (foreground > 0 && foreground != getpgrp())
		return;
	struct arena scratch = { 0 }, *outer = arena_enter(&scratch);
	const char *line = text_format("%s%s%s", before, escape_terminal(text),
	    seconds > 0 ? text_format(" (%d s)", seconds) : "");

	fflush(stdout);
	fprintf(stderr, CLEAR_LINE "%s", terminal_shorten(line, terminal_width(stderr) - 1));
	is_drawn = true;
	shows_wait = seconds > 0;
	arena_enter(outer);
	arena_release(&scratch);
}

void
progress_show(const char *format, ...)
{
	va_list arguments;

	if (!is_wanted())
		return;
	strbuf_truncate(&task, 0);
	va_start(arguments, format);
	strbuf_vformat(&task, format, arguments);
	va_end(arguments);
	draw("", task.text, 0);
}

void
progress_wait(const char *program, int seconds)
{
	if (!is_wanted() || seconds < 1)
		return;
	if (task.length > 0)
		draw("", task.text, seconds);
	else
		draw("waiting for ", program, seconds);
}

void
progress_hide(void)
{
	if (is_drawn)
		fputs(CLEAR_LINE, stderr);
	is_drawn = false;
}

void
progress_hide_wait(void)
{
	if (shows_wait && task.length == 0)
		progress_hide();
}

void
progress_end(void)
{
	progress_hide();
	strbuf_truncate(&task, 0);
}
