/*
 * Two kinds of change are tried. A move asks for the same elsewhere: another partition, type of
 * GPU, QOS, account or reservation. A dial turns one amount down, to the most that starts now.
 */
#ifndef CORE_WAIT_SEARCH_H
#define CORE_WAIT_SEARCH_H

#include "core/wait/remedy.h"

struct candidate {
	struct strings options;
	struct estimate estimate;
	double kept; /* the least part of any resource that the job keeps; 1 for no less */
};

struct search {
	const struct outlook *outlook;
	const struct waiter *waiter;
	struct request request;
	const struct job_part *part;
	request_variation *vary;
	struct candidate move, cut, shorter, other_payer;
};

struct strings one_option(const char *);
bool search_would_start(const struct search *, const struct strings *options, struct estimate *);
/* Keeps the change if it is the best of its kind. One that would not start comes back with no
 * options. */
struct candidate search_consider(struct search *, struct strings options);

void search_moves(struct search *);
void search_dials(struct search *);

#endif
