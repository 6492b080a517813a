/* From a request and a cluster to the allocation that Slurm will make, and its price. */
#ifndef CORE_ESTIMATE_ESTIMATE_H
#define CORE_ESTIMATE_ESTIMATE_H

#include "core/billing/price.h"
#include "core/estimate/obstacle.h"
#include "core/placement/node_filter.h"

/* One component of a job, in the partition that it is priced for. */
struct job_part {
	const struct component *component;
	const struct partition *partition;     /* NULL if there is no such partition */
	const char *account, *qos_name;        /* NULL if they are not known */
	const struct association *association; /* NULL if it is not known; so are the two QOS */
	const struct qos *qos, *partition_qos;
	int64_t minutes; /* may be UNLIMITED, or UNSET without a partition */

	bool has_open_time; /* neither the job, a default, nor a QOS or association sets its time */

	struct limit_list limits;
	struct obstacles obstacles;
	struct resolved_request resolved; /* with the filter, what places it */
	struct node_filter filter;
	/* This part in each listed partition that would run it; none unless there are several. */
	struct {
		VECTOR(struct job_part);
	} choices;

	bool placed; /* the rest is known */
	struct allocation allocation, cheapest, costliest;
	const struct partition *cheapest_partition; /* NULL unless it is another of those listed */
	struct price price, least, most;            /* of those three, for one task of an array */
	/* What Slurm counts against its limits: the allocation, with Slurm's own `billing`. */
	struct tres counted, counted_least; /* the second is of the cheapest */
	/* The same for the request, which is what Slurm checks before it has chosen nodes. */
	struct tres requested;
	struct assumptions assumptions;
};

struct estimate {
	VECTOR(struct job_part);
	int64_t array_tasks;   /* 1 for a job that is no array */
	int64_t tasks_at_once; /* what %N and limits on running jobs allow */
	bool is_array;
	bool priced; /* every part is placed; a job that would not run may still have a price */
	struct price price, least, most; /* of all parts and all tasks */
	struct obstacles obstacles;      /* from job_check: all that keep it from ever starting */
};

/* For a price. To learn whether the job would run, call job_check, which also looks at funds. */
struct estimate estimate_job(const struct cluster *, const struct request *, struct findings *);

#endif
