/*
 * Workflow tools match these words and statuses, so they are those of Torque 6.1 and OpenPBS 23.06
 * down to the spaces. A PBS command exits with its error's number, of which the shell sees the low
 * byte. A row that names commands beats the general row after it.
 */
#include "pbs/jobs/fault.h"
#include "util/escape.h"

/* In the words, $C is the command and $S the subject. */
struct wording {
	int number;
	const char *words;
};

#define TORQUE_COMPLETE \
	"$C: Request invalid for state of job MSG=invalid state for job - COMPLETE $S"
#define TORQUE_REFUSED "$C: cannot connect to server $S (errno=111) Connection refused"
#define TORQUE_TIMED_OUT "$C: cannot connect to server $S (errno=110) Connection timed out"
#define PRO_REFUSED "Connection refused\n$C: cannot connect to server $S (errno=15010)"
#define PRO_TIMED_OUT "Connection timed out\n$C: cannot connect to server $S (errno=15010)"

/* clang-format off */
static const struct row {
	enum pbs_fault fault;
	const char *commands;
	struct wording torque, pro;
} rows[] = {
	{ FAULT_SLURM, "pbsnodes", { 1, "$C: System error: $S" }, { 1, "$C: System error: $S" } },
	{ FAULT_SLURM, NULL,
	    { 15012, "$C: System error: $S" },
	    { 15010, "$C: System error: $S" } },
	{ FAULT_NO_SERVER, "qstat", { 111, TORQUE_REFUSED }, { 255, PRO_REFUSED } },
	{ FAULT_NO_SERVER, "pbsnodes",
	    { 1, "$C: cannot connect to server $S, error=111 (Connection refused)" },
	    { 1, "Connection refused\n$C: cannot connect to server $S, error=15010" } },
	{ FAULT_NO_SERVER, NULL, { 111, TORQUE_REFUSED }, { 15010, PRO_REFUSED } },
	{ FAULT_NO_ANSWER, "qstat", { 110, TORQUE_TIMED_OUT }, { 255, PRO_TIMED_OUT } },
	{ FAULT_NO_ANSWER, "pbsnodes",
	    { 1, "$C: cannot connect to server $S, error=110 (Connection timed out)" },
	    { 1, "Connection timed out\n$C: cannot connect to server $S, error=15010" } },
	{ FAULT_NO_ANSWER, NULL, { 110, TORQUE_TIMED_OUT }, { 15010, PRO_TIMED_OUT } },
	{ FAULT_UNKNOWN_JOB, "qstat",
	    { 15001, "$C: Unknown Job Id Error $S" },
	    { 15001, "$C: Unknown Job Id $S" } },
	{ FAULT_UNKNOWN_JOB, "qdel",
	    { 15001, "$C: nonexistent job id: $S" },
	    { 15001, "$C: Unknown Job Id $S" } },
	{ FAULT_UNKNOWN_JOB, "qsub",
	    { 15001, "$C: Unknown Job Id $S" },
	    { 15001, "$C: Unknown Job Id $S" } },
	{ FAULT_UNKNOWN_JOB, NULL,
	    { 15001, "$C: Unknown Job Id Error MSG=cannot locate job $S" },
	    { 15001, "$C: Unknown Job Id $S" } },
	{ FAULT_UNKNOWN_MEMBER, "qdel",
	    { 15001, "$C: nonexistent job id: $S" },
	    { 15004, "$C: Invalid request $S" } },
	{ FAULT_UNKNOWN_MEMBER, NULL,
	    { 15001, "$C: Unknown Job Id Error MSG=cannot locate job $S" },
	    { 15004, "$C: Invalid request $S" } },
	/* Torque has forgotten such a job, and scripts wait for this status. */
	{ FAULT_FINISHED, "qstat",
	    { 15001, "$C: Unknown Job Id Error $S\n$C: note: the job has finished; qstat -f shows it" },
	    { 15139, "$C: $S Job has finished, use -x or -H to obtain historical job information" } },
	{ FAULT_FINISHED, "qdel", { 15018, TORQUE_COMPLETE }, { 15139, "$C: Job has finished $S" } },
	{ FAULT_FINISHED, NULL, { 15018, TORQUE_COMPLETE }, { 15139, "$C: Job has finished" } },
	{ FAULT_FINISHED_MEMBER, NULL,
	    { 15018, TORQUE_COMPLETE },
	    { 15159, "$C: Request invalid for finished array subjob $S" } },
	{ FAULT_BAD_STATE, NULL,
	    { 15018, "$C: Request invalid for state of job $S" },
	    { 15016, "$C: Request invalid for state of job $S" } },
	{ FAULT_NOT_ALLOWED, NULL,
	    { 15007, "$C: Unauthorized Request  $S" },
	    { 15007, "$C: Unauthorized Request  $S" } },
	{ FAULT_UNKNOWN_SIGNAL, NULL,
	    { 15015, "$C: Unknown/illegal signal name $S" },
	    { 15013, "$C: Unknown/illegal signal name $S" } },
	{ FAULT_UNKNOWN_QUEUE, "qstat",
	    { 15020, "$C: Unknown queue MSG=cannot locate queue $S " },
	    { 15018, "$C: Unknown queue $S" } },
	{ FAULT_UNKNOWN_QUEUE, "qsub",
	    { 15020, "$C: Unknown queue MSG=requested queue not found" },
	    { 15018, "$C: Unknown queue" } },
	{ FAULT_UNKNOWN_QUEUE, NULL,
	    { 15020, "$C: Unknown queue $S" },
	    { 15018, "$C: Unknown queue $S" } },
	{ FAULT_NO_SUCH_DESTINATION, "qsub",
	    { 15020, "$C: Unknown queue MSG=requested queue not found" },
	    { 15018, "$C: Unknown queue" } },
	{ FAULT_NO_SUCH_DESTINATION, "qselect",
	    { 15020, "$C: Unknown queue destination" },
	    { 15018, "$C: Unknown queue destination" } },
	{ FAULT_NO_SUCH_DESTINATION, NULL,
	    { 15020, "$C: Unknown queue destination $S" },
	    { 15018, "$C: Unknown queue destination $S" } },
	{ FAULT_BAD_DESTINATION, NULL,
	    { 15004, "$C: illegally formed destination: $S\n$C: Error (15004 - Invalid request) " },
	    { 1, "$C: illegally formed destination: $S" } },
	{ FAULT_UNKNOWN_NODE, NULL,
	    { 1, "$C: Unknown node  MSG=cannot locate specified node" },
	    { 1, "Node: $S,  Error: Unknown node " } },
	{ FAULT_QUEUE_CLOSED, NULL,
	    { 15023, "$C: Queue is not enabled $S" },
	    { 15021, "$C: Queue is not enabled $S" } },
	{ FAULT_QUEUE_DENIED, NULL,
	    { 15024, "$C: Access to queue is denied $S" },
	    { 15022, "$C: Access to queue is denied $S" } },
	{ FAULT_QUEUE_FULL, NULL,
	    { 15076, "$C: Maximum number of jobs already in queue for user MSG=$S" },
	    { 15046, "$C: Maximum number of jobs already in queue" } },
	{ FAULT_OVER_LIMITS, NULL,
	    { 15038, "$C: Job exceeds queue resource limits MSG=$S" },
	    { 15036, "$C: Job violates queue and/or server resource limits" } },
	{ FAULT_BAD_ACCOUNT, NULL,
	    { 15051, "$C: Invalid Account $S" },
	    { 15049, "$C: Invalid Account $S" } },
	{ FAULT_BAD_VALUE, NULL,
	    { 15016, "$C: Illegal attribute or resource value for $S" },
	    { 15014, "$C: Illegal attribute or resource value $S" } },
	{ FAULT_UNKNOWN_RESOURCE, NULL,
	    { 15037, "$C: Unknown resource type  $S" },
	    { 15035, "$C: Unknown resource $S" } },
	{ FAULT_JOB_RUNS, NULL,
	    { 15017, "$C: Cannot modify attribute while job running  $S" },
	    { 15015, "$C: Cannot modify attribute while job running  $S" } },
	{ FAULT_BAD_DEPENDENCY, NULL,
	    { 15056, "$C: Invalid Job Dependency" },
	    { 15001, "$C: Unknown Job Id $S" } },
	{ FAULT_BAD_ARRAY, NULL,
	    { 15083, "$C: Bad Job Array Request" },
	    { 15107, "$C: Array job exceeds server or queue size limit" } },
};

/* The first that a message holds decides. */
static const struct {
	const char *words;
	enum pbs_fault fault;
} slurm_words[] = {
	{ "(connect failure)", FAULT_NO_SERVER },
	{ "Connection refused", FAULT_NO_SERVER },
	{ "in standby mode", FAULT_NO_SERVER },
	{ "Unable to contact slurm controller", FAULT_NO_ANSWER },
	{ "Socket timed out", FAULT_NO_ANSWER },
	{ "Zero Bytes were transmitted", FAULT_NO_ANSWER },
	{ ": no answer in ", FAULT_NO_ANSWER },
	{ "Access/permission denied", FAULT_NOT_ALLOWED },
	{ "Invalid user id", FAULT_NOT_ALLOWED },
	{ "Job has already finished", FAULT_FINISHED },
	{ "already completing or completed", FAULT_FINISHED },
	{ "Invalid job id specified", FAULT_UNKNOWN_JOB },
	{ "Job is not suspended", FAULT_BAD_STATE },
	{ "Job is not running", FAULT_BAD_STATE },
	{ "Job is pending execution", FAULT_BAD_STATE },
	{ "Job is no longer pending", FAULT_BAD_STATE },
	{ "Invalid partition name", FAULT_UNKNOWN_QUEUE },
	{ "Required partition not available", FAULT_QUEUE_CLOSED },
	{ "not permitted to use this partition", FAULT_QUEUE_DENIED },
	{ "Invalid account or account/partition", FAULT_BAD_ACCOUNT },
	{ "MaxSubmit", FAULT_QUEUE_FULL },
	{ "GrpSubmit", FAULT_QUEUE_FULL },
	{ "Job violates accounting/QOS policy", FAULT_OVER_LIMITS },
	{ "Requested time limit is invalid", FAULT_OVER_LIMITS },
	{ "Requested node configuration is not available", FAULT_OVER_LIMITS },
	{ "Node count specification invalid", FAULT_OVER_LIMITS },
	{ "More processors requested than permitted", FAULT_OVER_LIMITS },
	{ "Memory required by task is not available", FAULT_OVER_LIMITS },
	{ "Invalid feature specification", FAULT_OVER_LIMITS },
	{ "Invalid generic resource", FAULT_OVER_LIMITS },
	{ "Job dependency problem", FAULT_BAD_DEPENDENCY },
	{ "Circular job dependency", FAULT_BAD_DEPENDENCY },
	{ "Invalid job array specification", FAULT_BAD_ARRAY },
};
/* clang-format on */

static const struct wording *
wording_of(enum pbs_fault fault, enum pbs_dialect dialect, const char *command)
{
	const struct row *row = rows;

	while (row->fault != fault ||
	    (row->commands != NULL && !text_list_has(row->commands, command)))
		row++;
	return dialect == PBS_TORQUE ? &row->torque : &row->pro;
}

int
pbs_fault_status(enum pbs_fault fault, enum pbs_dialect dialect, const char *command)
{
	return wording_of(fault, dialect, command)->number & 0xff;
}

const char *
pbs_fault_message(
    enum pbs_fault fault, enum pbs_dialect dialect, const char *command, const char *subject)
{
	const char *words = wording_of(fault, dialect, command)->words;
	struct strbuf text = { 0 };

	/* Torque's qsub puts whatever the server has answered in brackets. */
	if (dialect == PBS_TORQUE && text_equal(command, "qsub") && fault != FAULT_NO_SERVER &&
	    fault != FAULT_NO_ANSWER)
		words = text_format("$C: submit error (%s)", text_after(words, "$C: "));
	for (; *words != '\0'; words++) {
		if (*words != '$')
			strbuf_add_char(&text, *words);
		else
			strbuf_add(&text, *++words == 'C' ? command : escape_terminal(subject));
	}
	while (*subject == '\0' && text.length > 0 && text.text[text.length - 1] == ' ')
		strbuf_truncate(&text, text.length - 1);
	strbuf_add_char(&text, '\n');
	return strbuf_finish(&text);
}

enum pbs_fault
pbs_fault_of_slurm(const char *message)
{
	for (size_t i = 0; i < COUNT_OF(slurm_words); i++)
		if (strstr(message, slurm_words[i].words) != NULL)
			return slurm_words[i].fault;
	return FAULT_SLURM;
}
