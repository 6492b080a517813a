/* The ways in which pbsnodes shows a node. */
#ifndef PBSNODES_VIEWS_H
#define PBSNODES_VIEWS_H

#include "pbs/layout/full.h"
#include "pbsnodes/host.h"

void view_attributes(struct full_printer *, const struct host *);
/* Pro's tables: of what nodes have, or with jobs of what is left. */
void view_summary_heading(bool with_jobs);
void view_summary(const struct host *, bool with_jobs, enum pbs_dialect);
/* The same as attributes, for JSON and DSV. */
void view_summary_attributes(struct full_printer *, const struct host *, bool with_jobs);
void view_state(const struct host *, bool with_comment, enum pbs_dialect);

#endif
