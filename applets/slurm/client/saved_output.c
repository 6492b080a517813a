#include <fnmatch.h>

#include "slurm/client/saved_output.h"
#include "util/text.h"

static const struct {
	const char *command, *reader;
} readable[] = { [OUTPUT_OF_SACCT] = { "sacct -P -D -o ALL", "seff-lite" },
	[OUTPUT_OF_NODES] = { "scontrol -d show node", "gpu_avail" },
	[OUTPUT_OF_ASSOC_MGR] = { "scontrol show assoc_mgr", "get_balance" } };

/* The first that matches counts. A pattern is of a whole line, without its indentation. */
static const struct {
	const char *pattern, *what;
	enum saved_output kind;
} signs[] = {
	{ "{", "JSON, as --json prints it", OUTPUT_OF_OTHER },
	{ "{\"*", "JSON, as --json prints it", OUTPUT_OF_OTHER },
	{ "{ *\"*", "JSON, as --json prints it", OUTPUT_OF_OTHER },
	{ "%YAML*", "YAML, as --yaml prints it", OUTPUT_OF_OTHER },
	{ "meta:*", "YAML, as --yaml prints it", OUTPUT_OF_OTHER },
	{ "jobs:*", "YAML, as --yaml prints it", OUTPUT_OF_OTHER },
	{ "nodes:*", "YAML, as --yaml prints it", OUTPUT_OF_OTHER },
	{ "#!/*", "a script", OUTPUT_OF_OTHER },
	{ "JobId=*", "the output of scontrol show job", OUTPUT_OF_OTHER },
	{ "NodeName=*", "the output of scontrol show node", OUTPUT_OF_NODES },
	{ "PartitionName=*", "the output of scontrol show partition", OUTPUT_OF_OTHER },
	{ "ReservationName=*", "the output of scontrol show reservation", OUTPUT_OF_OTHER },
	{ "Configuration data as of *", "the output of scontrol show config", OUTPUT_OF_OTHER },
	{ "Current Association Manager*", "the output of scontrol show assoc_mgr",
	    OUTPUT_OF_ASSOC_MGR },
	{ "ClusterName=* Account=*", "the output of scontrol show assoc_mgr", OUTPUT_OF_ASSOC_MGR },
	{ "Job ID: *", "a report of seff or seff-lite", OUTPUT_OF_OTHER },
	{ "JOBID[ |]*[ |]WASTED*", "a report of seff-lite", OUTPUT_OF_OTHER },
	{ "*JobID*CPUEff*", "a report of reportseff", OUTPUT_OF_OTHER },
	{ "JOBID *PRIORITY *FAIRSHARE*", "the output of sprio", OUTPUT_OF_OTHER },
	{ "*JOBID*NODELIST(REASON)*", "the output of squeue", OUTPUT_OF_OTHER },
	{ "*JOBID*[ |]ST[ |]*", "the output of squeue", OUTPUT_OF_OTHER },
	{ "*JOBID*[ |]TIME[ |_]*", "the output of squeue", OUTPUT_OF_OTHER },
	{ "PARTITION[ |]*AVAIL*", "the output of sinfo", OUTPUT_OF_OTHER },
	{ "NODELIST[ |]*NODES[ |]*PARTITION*", "the output of sinfo", OUTPUT_OF_OTHER },
	{ "Account[ |]*RawShares*", "the output of sshare", OUTPUT_OF_OTHER },
	{ "Cluster[ |]*Account[ |]*Share*", "the output of sacctmgr", OUTPUT_OF_OTHER },
	{ "Name[ |]*Priority[ |]*GraceTime*", "the output of sacctmgr", OUTPUT_OF_OTHER },
	{ "Usage reported in *", "the output of sreport", OUTPUT_OF_OTHER },
	{ "Job [Ii][Dd]  *Name*", "the output of qstat", OUTPUT_OF_OTHER },
	{ "Job Id: *", "the output of qstat -f", OUTPUT_OF_OTHER },
	{ "JobID[ |]*", "the output of sacct", OUTPUT_OF_SACCT },
};

const char *
saved_output_refusal(const char *line, enum saved_output wanted)
{
	size_t i = 0;

	line += strspn(line, " \t");
	while (i < COUNT_OF(signs) && fnmatch(signs[i].pattern, line, 0) != 0)
		i++;
	if (i == COUNT_OF(signs) || signs[i].kind == wanted)
		return NULL;
	const char *reader = signs[i].kind == OUTPUT_OF_OTHER
	    ? ""
	    : text_format(", which %s --from reads", readable[signs[i].kind].reader);

	return text_format("it is %s%s; save the output of %s instead", signs[i].what, reader,
	    readable[wanted].command);
}
