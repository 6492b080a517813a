/* qselect's comparisons: of a resource, a time or the priority with a value. */
#ifndef QSELECT_BOUND_H
#define QSELECT_BOUND_H

#include "pbs/jobs/queued.h"

struct bound {
	int64_t (*measure)(const struct queued_job *);
	bool may_be_negative; /* else UNSET passes no comparison */
	unsigned orders;      /* that pass */
	int64_t value;
};

/* Each is false if the text is not of its form. */

/* walltime.gt.1:00:00 */
bool bound_read_resource(const char *, struct bound *);
/* s.gt.202601010000, where the letter names one of PBS's times */
bool bound_read_time(const char *, struct bound *);
/* .gt.5, or 5 */
bool bound_read_priority(const char *, struct bound *);

bool bound_holds(const struct bound *, const struct queued_job *);

#endif
