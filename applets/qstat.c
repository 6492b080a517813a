/* qstat of Torque and PBS Pro, from squeue and sacct. */
#include "commands.h"
#include "qstat/request.h"

#define AT(member) offsetof(struct qstat_request, member)
static const struct option_spec option_specs[] = {
	{ NULL, 'a', OPTION_FLAG, AT(all), NULL, "the longer table, with what each job asks for" },
	{ NULL, 'u', OPTION_LIST, AT(users), "USER,...", "only these users' jobs" },
	{ NULL, 'r', OPTION_FLAG, AT(running), NULL, "only running jobs" },
	{ NULL, 'i', OPTION_FLAG, AT(idle), NULL, "only jobs that are not running" },
	{ NULL, 'c', OPTION_FLAG, AT(hide_finished), NULL, "leave out finished jobs" },
	{ NULL, 'H', OPTION_FLAG, AT(finished), NULL, "only finished jobs" },
	{ NULL, 'e', OPTION_FLAG, AT(execution_queues), NULL,
	    "only execution queues (as all are)" },
	{ NULL, 't', OPTION_FLAG, AT(members), NULL, "each member of an array" },
	{ NULL, 'J', OPTION_FLAG, AT(only_arrays), NULL, "only arrays" },
	{ NULL, 'n', OPTION_FLAG, AT(nodes), NULL, "add each job's nodes" },
	{ NULL, 's', OPTION_FLAG, AT(comments), NULL, "add why each job waits" },
	{ NULL, 'T', OPTION_FLAG, AT(estimates), NULL, "when each job is expected to start" },
	{ NULL, 'p', OPTION_FLAG, AT(percents), NULL, "how much of its time each job has used" },
	{ NULL, 'R', OPTION_FLAG, AT(disks), NULL,
	    "Torque's table with columns for disks (empty)" },
	{ NULL, 'E', OPTION_FLAG, AT(sorts_ids), NULL, "show the jobs that are named by number" },
	{ NULL, 'l', OPTION_FLAG, AT(long_ids), NULL, "whole job ids (as always)" },
	{ NULL, 'G', OPTION_FLAG, AT(in_gb), NULL, "memory in gigabytes" },
	{ NULL, 'M', OPTION_FLAG, AT(in_words), NULL, "memory in megawords" },
	{ NULL, 'w', OPTION_FLAG, AT(wide), NULL, "wide columns; with -f, do not fold lines" },
	{ NULL, '1', OPTION_FLAG, AT(one_line), NULL, "with -f, -n or -s, do not fold lines" },
	{ NULL, 'f', OPTION_FLAG, AT(full), NULL, "all attributes" },
	{ NULL, 'x', OPTION_FLAG, AT(x), NULL, "Torque: XML; Pro: finished jobs too" },
	{ NULL, 'F', OPTION_TEXT, AT(format_name), "json|dsv", "all attributes, in this format" },
	{ NULL, 'D', OPTION_TEXT, AT(delimiter), "TEXT", "the delimiter of dsv (default |)" },
	{ NULL, 'q', OPTION_FLAG, AT(queue_limits), NULL, "queues, with their limits" },
	{ NULL, 'Q', OPTION_FLAG, AT(queues), NULL, "queues, with counts of jobs" },
	{ NULL, 'B', OPTION_FLAG, AT(servers), NULL, "the server" },
	{ 0 },
};

static void
check_request(const struct qstat_request *request)
{
	const char *format = request->format_name;

	if (request->running + request->idle + request->finished + request->queue_limits +
		request->queues + request->servers >
	    1)
		usage_error(&qstat_command, "give only one of -r, -i, -H, -q, -Q and -B");
	if (request->estimates + request->percents + request->disks > 1)
		usage_error(&qstat_command, "give only one of -T, -p and -R");
	if (request->in_gb && request->in_words)
		usage_error(&qstat_command, "give only one of -G and -M");
	if (request->queue_limits && (request->full || format != NULL))
		usage_error(&qstat_command, "-q has no full form; -Q has");
	if (format != NULL && !text_equal_nocase(format, "json") &&
	    !text_equal_nocase(format, "dsv"))
		usage_error(&qstat_command, "-F takes json or dsv, not '%s'", format);
	if (request->delimiter != NULL &&
	    (!text_equal_nocase(format, "dsv") || *request->delimiter == '\0'))
		usage_error(&qstat_command, "-D takes the delimiter for -F dsv");
}

static enum pbs_dialect
signs_of(const struct qstat_request *request)
{
	if (request->format_name != NULL || request->finished || request->only_arrays ||
	    request->wide || request->estimates || request->percents || request->sorts_ids)
		return PBS_PRO;
	return request->hide_finished || request->disks || request->long_ids ? PBS_TORQUE
									     : PBS_UNSTATED;
}

static void
settle(struct qstat_request *request, enum pbs_dialect dialect)
{
	const bool is_xml = request->x && dialect == PBS_TORQUE && request->format_name == NULL &&
	    !request->queue_limits;

	request->full |= is_xml || request->format_name != NULL;
	request->lists_history = request->finished || (request->x && !is_xml);
	request->history = request->lists_history || (dialect == PBS_TORQUE && request->full);
	if (request->format_name != NULL)
		request->format =
		    text_equal_nocase(request->format_name, "json") ? FULL_JSON : FULL_DSV;
	else if (is_xml)
		request->format = FULL_XML;
	else
		request->format = request->one_line || request->wide ? FULL_ONE_LINE : FULL_TEXT;
}

static int
run(int argc, char **argv)
{
	struct qstat_request request = { 0 };
	struct q_session session;

	q_answer_version(argc, argv);
	request.operands = options_parse(&qstat_command, &request, argc, argv);
	check_request(&request);
	q_open(&session, signs_of(&request));
	settle(&request, session.dialect);
	if (request.queue_limits || request.queues || request.servers)
		qstat_queues(&session, &request);
	else
		qstat_jobs(&session, &request);
	return session.status;
}

const struct command qstat_command = {
	.name = "qstat",
	.summary = "Show jobs, queues and the server, as in PBS.",
	.usage = "[OPTION...] [ID | QUEUE]...\n-q | -Q [-f] [QUEUE...]\n-B [-f]",
	.options = option_specs,
	.examples =
	    "qstat -u \"$USER\"\nqstat -f 123.cluster\nqstat -t '125[]'\nqstat -x -f -F json 123",
	.main = run,
};
