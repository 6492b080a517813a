/* What a run over many files has met so far: its progress line and its summary. */
#ifndef PBS2SLURM_TOTALS_H
#define PBS2SLURM_TOTALS_H

#include "util/finding.h"

struct totals_row {
	const char *id;
	enum level level;
	size_t scripts;
	size_t last_script; /* so that a script counts once */
};

struct totals {
	size_t faithful, needing_hand, failed, passed_over;
	struct {
		VECTOR(struct totals_row);
	} rows;
};

/* Counts a script's findings of that level or above. The rows grow in the current arena. */
void totals_findings(struct totals *, const struct findings *, enum level least);
void totals_show_progress(const struct totals *);
void totals_print(struct totals *);

#endif
