#include "core/estimate/check.h"
#include "core/estimate/funds.h"

bool
job_check(const struct cluster *cluster, const struct units *units, const struct request *request,
    struct estimate *estimate, struct findings *findings)
{
	*estimate = estimate_job(cluster, request, findings);
	if (findings_count(findings, LEVEL_ERROR) == 0)
		check_funds(cluster, units, estimate, findings);
	return findings_count(findings, LEVEL_ERROR) == 0;
}
