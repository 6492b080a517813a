#include "core/estimate/check.h"
#include "core/estimate/funds.h"

static enum cause
cause_of(enum finding_kind kind)
{
	switch (kind) {
	case FINDING_ACCOUNTING_LIMIT:
	case FINDING_ARRAY_LIMIT:
		return CAUSE_LIMIT;
	case FINDING_FUNDS_SHORT:
	case FINDING_FUNDS_REFUSED:
		return CAUSE_FUNDS;
	case FINDING_PARTITION_CLOSED:
	case FINDING_PARTITION_LIMIT:
	case FINDING_NO_SUCH_PARTITION:
		return CAUSE_PARTITION;
	case FINDING_NO_SUCH_RESERVATION:
		return CAUSE_RESERVATION;
	case FINDING_NO_SUCH_LICENSE:
	case FINDING_TOO_MANY_LICENSES:
		return CAUSE_LICENCE;
	case FINDING_NO_MATCHING_NODE:
	case FINDING_NO_NODE_LARGE_ENOUGH:
	case FINDING_TOO_FEW_NODES:
		return CAUSE_RESOURCES;
	default:
		return CAUSE_OTHER;
	}
}

/* A limit has its figures in the part that it stops. Any other error is its own description. */
static struct obstacle
obstacle_of(const struct estimate *estimate, const struct finding *error)
{
	FOR_EACH (const struct job_part, part, estimate)
		FOR_EACH (const struct obstacle, obstacle, &part->obstacles)
			if (obstacle->permanence >= FOR_EVER &&
			    text_ends_with(error->text, obstacle->text))
				return *obstacle;
	const char *funds = text_after(error->text, FUNDS_HELD_LEAD);

	return (struct obstacle){ .cause = cause_of(error->kind),
		.permanence = FOR_EVER,
		.text = funds != NULL ? funds : error->text };
}

bool
job_check(const struct cluster *cluster, const struct units *units, const struct request *request,
    struct estimate *estimate, struct findings *findings)
{
	*estimate = estimate_job(cluster, request, findings);
	if (findings_count(findings, LEVEL_ERROR) == 0)
		check_funds(cluster, units, estimate, findings);
	FOR_EACH (const struct finding, finding, findings)
		if (finding->level == LEVEL_ERROR)
			*PUSH(&estimate->obstacles) = obstacle_of(estimate, finding);
	return estimate->obstacles.count == 0;
}
