/* What stands between a job and its start. Errors, forecasts and vetoes of advice are views of it.
 */
#ifndef CORE_ESTIMATE_OBSTACLE_H
#define CORE_ESTIMATE_OBSTACLE_H

#include "core/cluster/limits.h"

enum cause {
	CAUSE_OTHER,
	CAUSE_HELD,
	CAUSE_DEPENDENCY,
	CAUSE_BEGIN,
	CAUSE_LIMIT,
	CAUSE_FUNDS,
	CAUSE_RESERVATION,
	CAUSE_NODES_DOWN,
	CAUSE_PARTITION,
	CAUSE_RESOURCES,
	CAUSE_PRIORITY,
	CAUSE_LICENCE,
	CAUSE_ARRAY_THROTTLE,
};

/* From best to worst. */
enum permanence {
	PERHAPS,  /* it depends on the nodes that the job gets */
	FOR_NOW,  /* until other jobs end */
	FOR_EVER, /* unless the job or the cluster is changed */
	REFUSAL,  /* sbatch does not take the job */
};

struct obstacle {
	enum cause cause;
	enum permanence permanence;
	const char *text;
	const struct limit *limit; /* with its owner, value and use; NULL for other causes */
	double need;               /* of that limit */
};

struct obstacles {
	VECTOR(struct obstacle);
};

#endif
