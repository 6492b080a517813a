#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pbs2slurm/totals.h"
#include "util/progress.h"
#include "util/prose.h"

static size_t
script_count(const struct totals *totals)
{
	return totals->faithful + totals->needing_hand;
}

static struct totals_row *
row_for(struct totals *totals, const struct finding *finding)
{
	FOR_EACH (struct totals_row, row, &totals->rows)
		if (row->level == finding->level && text_equal(row->id, finding_id(finding->kind)))
			return row;
	struct totals_row *row = PUSH(&totals->rows);

	*row = (struct totals_row){ .id = finding_id(finding->kind), .level = finding->level };
	return row;
}

void
totals_findings(struct totals *totals, const struct findings *findings, enum level least)
{
	const size_t script = script_count(totals) + totals->failed + totals->passed_over;

	FOR_EACH (const struct finding, finding, findings) {
		if (finding->level < least)
			continue;
		struct totals_row *row = row_for(totals, finding);

		row->scripts += row->last_script != script;
		row->last_script = script;
	}
}

void
totals_show_progress(const struct totals *totals)
{
	progress_show("%zu PBS scripts in %zu files so far", script_count(totals),
	    script_count(totals) + totals->failed + totals->passed_over);
}

/* The gravest first, and then the commonest. */
static int
compare_rows(const void *one, const void *other)
{
	const struct totals_row *first = one, *second = other;

	if (first->level != second->level)
		return first->level > second->level ? -1 : 1;
	if (first->scripts != second->scripts)
		return first->scripts > second->scripts ? -1 : 1;
	return strcmp(first->id, second->id);
}

void
totals_print(struct totals *totals)
{
	const size_t scripts = script_count(totals);
	struct strbuf line = { 0 };

	progress_end();
	fflush(stdout);
	strbuf_format(&line, "%zu script%s: %zu faithful, %zu to edit by hand", scripts,
	    text_plural((double)scripts), totals->faithful, totals->needing_hand);
	if (totals->failed > 0)
		strbuf_format(&line, "; %zu failed", totals->failed);
	if (totals->passed_over > 0)
		strbuf_format(&line, "; %zu other file%s passed over", totals->passed_over,
		    text_plural((double)totals->passed_over));
	if (totals->rows.count > 0)
		fputc('\n', stderr);
	prose_write(stderr, strbuf_finish(&line));
	if (totals->rows.count == 0)
		return;
	SORT(&totals->rows, compare_rows);
	fprintf(stderr, "SCRIPTS  LEVEL    FINDING\n");
	FOR_EACH (const struct totals_row, row, &totals->rows)
		fprintf(stderr, "%7zu  %-7s  %s\n", row->scripts, level_name(row->level), row->id);
}
