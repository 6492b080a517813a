/* Which of the model's errors --test-only checks too, so that its acceptance disproves them. */
#include "job_estimate/trial.h"

/* It takes a job whose memory is too much only for a whole node's CPUs, which sbatch refuses. */
static bool
hides_memory_fault(const struct estimate *estimate)
{
	FOR_EACH (const struct job_part, part, estimate) {
		const struct component *component = part->component;
		const bool is_whole = number_or(component, FIELD_EXCLUSIVE, 0) != 0 ||
		    (part->partition != NULL && part->partition->exclusive);

		if (number_or(component, FIELD_MEM, 1) == 0 ||
		    (is_whole &&
			BLAME(component, FIELD_MEM_PER_CPU, FIELD_MEM_PER_GPU)->text != NULL))
			return true;
	}
	return false;
}

/* Otherwise sbatch takes a job that its partition will never start. */
static bool
is_refused_by_partition(const struct job_part *part, enum finding_kind kind)
{
	const struct cluster *cluster = part->resolved.cluster;

	if (cluster == NULL || cluster->partition_limits == ENFORCE_NO ||
	    part->partition->state != NULL)
		return false;
	return kind == FINDING_PARTITION_CLOSED || part->minutes > part->partition->max_minutes;
}

static bool
is_refused_by_limit(const struct job_part *part, const struct finding *finding)
{
	FOR_EACH (const struct obstacle, obstacle, &part->obstacles)
		if (obstacle->permanence == REFUSAL &&
		    text_ends_with(finding->text, obstacle->text))
			return true;
	return false;
}

bool
test_only_sees(const struct finding *finding, const struct estimate *estimate)
{
	if (finding->level != LEVEL_ERROR)
		return false;
	switch (finding->kind) {
	case FINDING_BAD_CONSTRAINT:
	case FINDING_BAD_GRES:
	case FINDING_NO_MATCHING_NODE:
	case FINDING_NO_SUCH_ACCOUNT:
	case FINDING_NO_SUCH_FEATURE:
	case FINDING_NO_SUCH_GRES:
	case FINDING_NO_SUCH_LICENSE:
	case FINDING_NO_SUCH_NODE:
	case FINDING_NO_SUCH_PARTITION:
	case FINDING_NO_SUCH_QOS:
	case FINDING_NO_SUCH_RESERVATION:
	case FINDING_QOS_NOT_ALLOWED:
		return true;
	case FINDING_NO_NODE_LARGE_ENOUGH:
	case FINDING_TOO_FEW_NODES:
		return estimate->count == 1 && !hides_memory_fault(estimate);
	case FINDING_PARTITION_CLOSED:
	case FINDING_PARTITION_LIMIT:
		return estimate->count == 1 &&
		    is_refused_by_partition(estimate->items, finding->kind);
	case FINDING_ACCOUNTING_LIMIT:
		return estimate->count == 1 && is_refused_by_limit(estimate->items, finding);
	default:
		return false;
	}
}
