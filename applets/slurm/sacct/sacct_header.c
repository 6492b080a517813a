#include "slurm/sacct/sacct_header.h"
#include "util/text.h"

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define FREE_TEXT_COLUMNS \
	"JobName,WorkDir,Constraints,Comment,AdminComment,SystemComment,SubmitLine,Extra," \
	"StdIn,StdOut,StdErr,Container,WCKey,Licenses"

static const char *const field_names[SACCT_FIELD_COUNT] = {
	[SACCT_ID] = "JobID",
	[SACCT_RAW_ID] = "JobIDRaw",
	[SACCT_NAME] = "JobName",
	[SACCT_USER] = "User",
	[SACCT_UID] = "UID",
	[SACCT_GROUP] = "Group",
	[SACCT_ACCOUNT] = "Account",
	[SACCT_CLUSTER] = "Cluster",
	[SACCT_PARTITION] = "Partition",
	[SACCT_QOS] = "QOS",
	[SACCT_STATE] = "State",
	[SACCT_EXIT_CODE] = "ExitCode",
	[SACCT_SUBMIT] = "Submit",
	[SACCT_START] = "Start",
	[SACCT_END] = "End",
	[SACCT_ELAPSED] = "Elapsed",
	[SACCT_LIMIT] = "Timelimit",
	[SACCT_CPUS] = "AllocCPUS",
	[SACCT_REQUESTED_CPUS] = "ReqCPUS",
	[SACCT_NODES] = "NNodes",
	[SACCT_TASKS] = "NTasks",
	[SACCT_NODE_LIST] = "NodeList",
	[SACCT_ALLOCATED] = "AllocTRES",
	[SACCT_REQUESTED_MEM] = "ReqMem",
	[SACCT_CPU_TIME] = "TotalCPU",
	[SACCT_MAX_RSS] = "MaxRSS",
	[SACCT_USAGE] = "TRESUsageInTot",
	[SACCT_ENERGY] = "ConsumedEnergyRaw",
	[SACCT_WORK_DIRECTORY] = "WorkDir",
	[SACCT_SUSPENDED] = "Suspended",
	[SACCT_QOS_NUMBER] = "QOSRAW",
	[SACCT_SUBMIT_LINE] = "SubmitLine",
	[SACCT_LOG_OUT] = "StdOut",
	[SACCT_LOG_ERROR] = "StdErr",
	[SACCT_USER_CPU_TIME] = "UserCPU",
	[SACCT_SYSTEM_CPU_TIME] = "SystemCPU",
	[SACCT_HELD_CPU_TIME] = "CPUTime",
	[SACCT_HELD_CPU_TIME_RAW] = "CPUTimeRAW",
	[SACCT_MEAN_RSS] = "AveRSS",
	[SACCT_MEAN_CPU_TIME] = "AveCPU",
	[SACCT_MOST_USAGE] = "TRESUsageInMax",
	[SACCT_MEAN_USAGE] = "TRESUsageInAve",
	[SACCT_REQUESTED] = "ReqTRES",
	[SACCT_ALLOCATED_GRES] = "AllocGRES",
	[SACCT_ELAPSED_RAW] = "ElapsedRaw",
	[SACCT_LIMIT_RAW] = "TimelimitRaw",
	[SACCT_NCPUS] = "NCPUS",
	[SACCT_ALLOCATED_NODES] = "AllocNodes",
	[SACCT_ENERGY_ROUNDED] = "ConsumedEnergy",
};

const char *
sacct_field_name(enum sacct_field field)
{
	return field_names[field];
}

enum sacct_field
sacct_field_named(const char *name)
{
	enum sacct_field field = 0;

	while (field < SACCT_FIELD_COUNT && !text_equal_nocase(name, field_names[field]))
		field++;
	return field;
}

static void
add_column(struct sacct_header *header, const char *name)
{
	const enum sacct_field field = sacct_field_named(name);

	if (field < SACCT_FIELD_COUNT)
		header->present |= SACCT_BIT(field);
	header->free_text[header->column_count] = text_list_has(FREE_TEXT_COLUMNS, name);
	header->fields[header->column_count++] = field;
}

/* The delimiter is whatever follows the first name, so that --delimiter may have been anything. */
const char *
sacct_header_read(struct sacct_header *result, const char *line)
{
	char *name = text_trim(line), *end = name + strspn(name, LETTERS);
	const size_t length = strcspn(end, LETTERS);
	struct sacct_header header = { .delimiter = text_copy_bytes(end, length),
		.delimiter_length = length,
		.indent = strspn(line, " \t") };

	if (strcasestr(name, "JobID") == NULL)
		return "it has no header with a JobID column; save it with sacct -P, without -n";
	if (end == name || length == 0 || *end == ' ')
		return "its columns are not parted by '|', and no line of dashes marks them; save "
		       "it "
		       "with sacct -P";
	for (; name != NULL && *name != '\0'; name = end != NULL ? end + length : NULL) {
		if (header.column_count == SACCT_COLUMN_LIMIT)
			return text_format("it has more than %d columns", SACCT_COLUMN_LIMIT);
		if ((end = strstr(name, header.delimiter)) != NULL)
			*end = '\0';
		add_column(&header, name);
	}
	header.closed = name != NULL;
	if ((header.present & (SACCT(ID) | SACCT(RAW_ID))) == 0)
		return "it has no JobID column";
	*result = header;
	return NULL;
}
