/* --suggest and --apply: gathers the runs of each job, array or name, and prints its advice. */
#ifndef SEFF_LITE_ADVICE_H
#define SEFF_LITE_ADVICE_H

#include "seff_lite/outcome.h"

struct advised_jobs {
	VECTOR(struct advised_job *);
	struct map by_key;
	struct arena arena;
};

struct advice {
	const struct session *session;
	const struct pricing *pricing;
	bool by_name;
	const char *script; /* for --apply, or NULL */

	struct advised_jobs recent; /* all that came since some were last printed */
	struct advised_jobs open;   /* those of which more runs may come at any time */
	size_t set_aside;           /* how many of the open ones are no longer among the recent */
	size_t printed;
};

/* It keeps nothing in the current arena. In a long report it prints as it goes. */
void advice_add(struct advice *, const struct run *);
/* Prints the rest, and releases it. */
enum status advice_finish(struct advice *);

#endif
