#include "core/wait/reasons.h"

/* By how the reason begins. The first that matches counts. */
static const struct {
	const char *start;
	struct reason reason;
} reasons[] = {
	{ "None",
	    { CAUSE_OTHER, "Slurm has not looked at it yet, and nothing is seen in its way",
		true } },
	{ "SchedDefer", { CAUSE_OTHER, "Slurm looks at new jobs only in its next round", true } },
	{ "Priority", { CAUSE_PRIORITY, "jobs of higher priority are ahead of it", true } },
	{ "Resources", { CAUSE_RESOURCES, "the nodes that it needs are busy", true } },
	{ "ReqNodeNotAvail, Reserved",
	    { CAUSE_RESERVATION, "it would run into a maintenance period", true } },
	{ "ReqNodeNotAvail, May",
	    { CAUSE_RESOURCES, "nodes that it needs are kept for other jobs", true } },
	{ "ReqNodeNotAvail",
	    { CAUSE_NODES_DOWN, "a node that it needs is down, drained or reserved", true } },
	{ "Nodes required",
	    { CAUSE_RESOURCES,
		"its nodes are out of service, or kept for a partition of higher priority",
		true } },
	{ "NodeDown", { CAUSE_NODES_DOWN, "a node that it needs is down", false } },
	{ "MaxPoweredUpNodes",
	    { CAUSE_RESOURCES, "the cluster may switch on no more nodes", false } },
	{ "PowerNotAvail",
	    { CAUSE_RESOURCES, "the cluster has too little electric power for it", false } },
	{ "PowerReserved",
	    { CAUSE_RESERVATION, "the electric power that it needs is reserved", false } },
	{ "MpiPortsBusy",
	    { CAUSE_RESOURCES, "the network ports that it needs are in use", false } },
	{ "NvidiaImexChannels", { CAUSE_RESOURCES, "no NVIDIA IMEX channel is free", false } },
	{ "BurstBufferResources",
	    { CAUSE_RESOURCES, "the burst buffer has too little room", false } },
	{ "BurstBufferStageIn",
	    { CAUSE_OTHER, "its files are being copied to the burst buffer", false } },
	{ "BurstBufferOperation",
	    { CAUSE_OTHER, "an operation on its burst buffer failed", false } },
	{ "Licenses", { CAUSE_LICENCE, "a licence that it needs is in use", false } },

	{ "JobHeldUser", { CAUSE_HELD, "its owner holds it", false } },
	{ "JobHeldAdmin",
	    { CAUSE_HELD, "an administrator holds it, and only they can release it", false } },
	{ "JobHoldMaxRequeue",
	    { CAUSE_HELD, "Slurm holds it, since it was requeued too often", false } },
	{ "job requeued in", { CAUSE_HELD, "it was requeued and held", false } },
	{ "launch fail",
	    { CAUSE_HELD, "Slurm holds it, since it failed to start on its node", false } },
	{ "user env retrieval",
	    { CAUSE_HELD, "Slurm holds it, since your login environment could not be read",
		false } },
	{ "DependencyNeverSatisfied",
	    { CAUSE_DEPENDENCY, "its dependency can never be met", false } },
	{ "Dependency", { CAUSE_DEPENDENCY, "a job that it depends on has not ended", false } },
	{ "BeginTime", { CAUSE_BEGIN, "its earliest start lies ahead", false } },
	{ "JobArrayTaskLimit",
	    { CAUSE_ARRAY_THROTTLE, "as many of its tasks run as the % in its --array allows",
		false } },
	{ "ReservationDeleted",
	    { CAUSE_RESERVATION, "its reservation was deleted, so Slurm holds it", false } },
	{ "ReservationInvalid", { CAUSE_RESERVATION, "it may not use its reservation", false } },
	{ "Reservation ", { CAUSE_RESERVATION, "its reservation is gone or closed to it", false } },
	{ "Reservation",
	    { CAUSE_RESERVATION, "its reservation has not begun, or has no room", true } },

	{ "PartitionDown", { CAUSE_PARTITION, "its partition is down", false } },
	{ "PartitionInactive", { CAUSE_PARTITION, "its partition is inactive", false } },
	{ "PartitionNodeLimit",
	    { CAUSE_PARTITION, "its number of nodes is outside what its partition allows",
		false } },
	{ "PartitionTimeLimit",
	    { CAUSE_PARTITION, "its time limit is over its partition's", false } },
	{ "PartitionConfig",
	    { CAUSE_PARTITION, "it asks for more than its partition has or allows", false } },
	{ "MaxMemPerLimit",
	    { CAUSE_PARTITION, "it asks for more memory than its partition allows", false } },
	{ "AccountNotAllowed",
	    { CAUSE_PARTITION, "its partition does not take its account", false } },
	{ "QOSNotAllowed",
	    { CAUSE_PARTITION, "its partition or account does not take its QOS", false } },
	{ "Job's account not",
	    { CAUSE_PARTITION, "its partition does not take its account", false } },
	{ "Job's QOS not", { CAUSE_PARTITION, "its partition does not take its QOS", false } },
	{ "uid ", { CAUSE_PARTITION, "its owner is in no group that its partition takes", false } },
	{ "BadConstraints", { CAUSE_RESOURCES, "no nodes can meet its request", false } },
	{ "Constraints",
	    { CAUSE_RESOURCES, "no free nodes have the features that it asks for", true } },

	{ "QOSUsageThreshold",
	    { CAUSE_LIMIT, "your fair share is below what its QOS demands", false } },
	{ "AccountingPolicy", { CAUSE_LIMIT, "a limit of its account or QOS holds it", false } },
	{ "InvalidAccount",
	    { CAUSE_OTHER, "its account is not valid, or no longer yours", false } },
	{ "InvalidQOS", { CAUSE_OTHER, "its QOS is not valid, or no longer yours", false } },
	{ "Prolog", { CAUSE_OTHER, "the site's prolog is still preparing it", false } },
	{ "Cleaning", { CAUSE_OTHER, "its last run is still being cleaned up", false } },
	{ "FedJobLock",
	    { CAUSE_OTHER, "the clusters of the federation have yet to agree who runs it",
		false } },
	{ "FrontEndDown", { CAUSE_NODES_DOWN, "no front-end node is up", false } },
	{ "WaitingForScheduling", { CAUSE_OTHER, "Slurm has not looked at it yet", true } },
	{ "DeadLine", { CAUSE_OTHER, "it cannot end before its deadline", false } },
	{ "SystemFailure", { CAUSE_OTHER, "Slurm, a file system or the network failed", false } },
	{ "JobLaunchFailure", { CAUSE_OTHER, "it failed to start on its node", false } },
	{ "NonZeroExitCode", { CAUSE_OTHER, "its last run ended with an error", false } },
	{ "RaisedSignal", { CAUSE_OTHER, "its last run was ended by a signal", false } },
	{ "OutOfMemory", { CAUSE_OTHER, "its last run ran out of memory", false } },
	{ "TimeLimit", { CAUSE_OTHER, "its last run reached its time limit", false } },
	{ "InactiveLimit", { CAUSE_OTHER, "its last run was idle for too long", false } },
};

struct word {
	const char *part, *meaning;
};

/* The table ends with the meaning for when no part is found. */
static const char *
first_meaning(const char *reason, const struct word *words)
{
	while (words->part != NULL && strcasestr(reason, words->part) == NULL)
		words++;
	return words->meaning;
}

/* Some 150 reasons are made of an owner, a resource and a scope: QOSMaxGRESPerUser. */
static struct reason
read_limit(const char *reason)
{
	static const struct word resources[] = { { "Billing", "billing" }, { "Cpu", "CPUs" },
		{ "Mem", "memory" }, { "GRES", "GPUs or other generic resources" },
		{ "License", "licences" }, { "Energy", "energy" }, { "BB", "burst buffer" },
		{ "Wall", "wall time" }, { "TimeLimit", "wall time" },
		{ "Submit", "jobs in the queue" }, { "Jobs", "running jobs" },
		{ "JobLimit", "running jobs" }, { "MaxNode", "nodes" }, { "GrpNode", "nodes" },
		{ "MinNode", "nodes" }, { NULL, "a resource" } };
	static const struct word scopes[] = { { "PerJob", " for one job" },
		{ "PerNode", " on one node" }, { "PerUser", " for one user" },
		{ "PerAccount", " for one account" }, { "Grp", " for all its users together" },
		{ NULL, "" } };
	const char *owner = text_after(reason, "Assoc") != NULL ? "its account" : "its QOS";
	const char *resource = first_meaning(reason, resources);
	const bool is_timed = strstr(reason, "Minutes") != NULL || strstr(reason, "Mins") != NULL;

	if (is_timed && strstr(reason, "Grp") != NULL && strstr(reason, "Run") == NULL)
		return (struct reason){ CAUSE_FUNDS,
			text_format("%s has too little left of its budget for %s", owner, resource),
			false };
	if (text_after(reason, "QOSMin") != NULL)
		return (struct reason){ CAUSE_LIMIT,
			text_format("it is below the minimum that its QOS sets on %s", resource),
			false };
	return (struct reason){ CAUSE_LIMIT,
		text_format("it would pass the limit that %s sets on %s%s%s", owner, resource,
		    is_timed ? " times minutes" : "", first_meaning(reason, scopes)),
		false };
}

struct reason
reason_read(const char *given)
{
	char *reason = text_copy(given);

	for (char *blank = reason; (blank = strchr(blank, '_')) != NULL;)
		*blank = ' ';
	for (size_t i = 0; i < COUNT_OF(reasons); i++)
		if (text_after(reason, reasons[i].start) != NULL)
			return reasons[i].reason;
	if (text_after(reason, "Assoc") != NULL || text_after(reason, "QOS") != NULL ||
	    (text_after(reason, "Max") != NULL && strstr(reason, "Per") != NULL))
		return read_limit(reason);
	return (struct reason){ CAUSE_OTHER, text_format("Slurm's reason is '%s'", given), false };
}
