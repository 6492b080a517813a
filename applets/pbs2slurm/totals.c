#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pbs2slurm/totals.h"
#include "util/text.h"

#define CLEAR_LINE "\r\033[K"

static size_t
script_count(const struct tally *tally)
{
	return tally->faithful + tally->needing_hand;
}

static struct tally_row *
row_for(struct tally *tally, const struct finding *finding)
{
	FOR_EACH (struct tally_row, row, &tally->rows)
		if (row->level == finding->level && text_equal(row->id, finding->id))
			return row;
	struct tally_row *row = PUSH(&tally->rows);

	*row = (struct tally_row){ .id = text_copy(finding->id), .level = finding->level };
	return row;
}

void
tally_findings(struct tally *tally, const struct findings *findings, enum level least)
{
	const size_t script = script_count(tally) + tally->failed + tally->passed_over;

	FOR_EACH (const struct finding, finding, findings) {
		if (finding->level < least)
			continue;
		struct tally_row *row = row_for(tally, finding);

		row->scripts += row->last_script != script;
		row->last_script = script;
	}
}

void
tally_show_progress(struct tally *tally)
{
	struct timespec now;

	if (!tally->shows_progress || clock_gettime(CLOCK_MONOTONIC, &now) != 0)
		return;
	const time_t tenths = 10 * now.tv_sec + now.tv_nsec / 100000000;

	if (tenths == tally->progress_tenths)
		return;
	tally->progress_tenths = tenths;
	tally->has_progress_line = true;
	fflush(stdout);
	fprintf(stderr, CLEAR_LINE "%zu PBS scripts in %zu files so far", script_count(tally),
	    script_count(tally) + tally->failed + tally->passed_over);
}

void
tally_hide_progress(struct tally *tally)
{
	if (tally->has_progress_line)
		fputs(CLEAR_LINE, stderr);
	tally->has_progress_line = false;
}

/* The gravest first, and then the commonest. */
static int
compare_rows(const void *one, const void *other)
{
	const struct tally_row *first = one, *second = other;

	if (first->level != second->level)
		return first->level > second->level ? -1 : 1;
	if (first->scripts != second->scripts)
		return first->scripts > second->scripts ? -1 : 1;
	return strcmp(first->id, second->id);
}

void
tally_print(struct tally *tally)
{
	const size_t scripts = script_count(tally);

	tally_hide_progress(tally);
	fflush(stdout);
	fprintf(stderr, "%s%zu script%s: %zu faithful, %zu needing a hand",
	    tally->rows.count > 0 ? "\n" : "", scripts, text_plural((double)scripts),
	    tally->faithful, tally->needing_hand);
	if (tally->failed > 0)
		fprintf(stderr, "; %zu failed", tally->failed);
	if (tally->passed_over > 0)
		fprintf(stderr, "; %zu other file%s passed over", tally->passed_over,
		    text_plural((double)tally->passed_over));
	fputc('\n', stderr);
	if (tally->rows.count == 0)
		return;
	SORT(&tally->rows, compare_rows);
	fprintf(stderr, "SCRIPTS  LEVEL    FINDING\n");
	FOR_EACH (const struct tally_row, row, &tally->rows)
		fprintf(stderr, "%7zu  %-7s  %s\n", row->scripts, level_name(row->level), row->id);
}
