/* pbsnodes of Torque and PBS Pro, to look at nodes. Changing them is left to scontrol. */
#include "commands.h"
#include "pbsnodes/views.h"

/* PBS's status for every failure of this command. */
#define PBSNODES_FAILED 1

struct pbsnodes_options {
	const char *format, *delimiter, *server;
	bool all, list, xml, summary, jobs, notes, vnodes, hosts, long_names;
	bool offline, clear;
};

#define AT(member) offsetof(struct pbsnodes_options, member)
static const struct option_spec option_specs[] = {
	{ NULL, 'a', OPTION_FLAG, AT(all), NULL, "all nodes" },
	{ NULL, 'l', OPTION_FLAG, AT(list), NULL,
	    "list those that are down or offline, or in a state" },
	{ NULL, 'n', OPTION_FLAG, AT(notes), NULL, "with -l, add the reason (as Pro always does)" },
	{ NULL, 'S', OPTION_FLAG, AT(summary), NULL, "a table of what each node has" },
	{ NULL, 'j', OPTION_FLAG, AT(jobs), NULL, "with -S, its jobs and what is free" },
	{ NULL, 'x', OPTION_FLAG, AT(xml), NULL, "XML" },
	{ NULL, 'F', OPTION_TEXT, AT(format), "json|dsv", "this format" },
	{ NULL, 'D', OPTION_TEXT, AT(delimiter), "TEXT", "the delimiter of dsv (default |)" },
	{ NULL, 'v', OPTION_FLAG, AT(vnodes), NULL, "vnodes (as all nodes are)" },
	{ NULL, 'H', OPTION_FLAG, AT(hosts), NULL, "hosts (as all nodes are)" },
	{ NULL, 'L', OPTION_FLAG, AT(long_names), NULL, "do not cut names (as always)" },
	{ NULL, 's', OPTION_TEXT, AT(server), "SERVER", "the server (always this cluster)" },
	{ NULL, 'o', OPTION_FLAG, AT(offline), NULL,
	    "take offline (refused; it names Slurm's way)" },
	{ NULL, 'r', OPTION_FLAG, AT(clear), NULL, "put back (likewise)" },
	{ NULL, 'c', OPTION_FLAG, AT(clear), NULL, "put back (likewise)" },
	{ 0 },
};

/* What Torque's -l takes, and the states that each word stands for. */
static const struct {
	const char *word, *states;
} state_groups[] = {
	{ "", "down,offline" },
	{ "all", "free,job-busy,job-exclusive,reserve,resv-exclusive,sleep,down,offline" },
	{ "up", "free,job-busy,job-exclusive,reserve,resv-exclusive,sleep" },
	{ "active", "job-busy,job-exclusive" },
	{ "busy", "job-busy,job-exclusive" },
	{ "free", "free" },
	{ "down", "down" },
	{ "offline", "offline" },
	{ "unknown", "" },
};

struct showing {
	const struct pbsnodes_options *options;
	const char *states; /* of -l */
	struct full_printer printer;
	bool has_heading;
};

static void
check_options(const struct pbsnodes_options *options)
{
	if (options->offline || options->clear)
		fail(PBSNODES_FAILED,
		    "it changes no node; an operator uses `scontrol update NodeName=NAME %s`",
		    options->offline ? "State=DRAIN Reason=TEXT" : "State=RESUME");
	if (options->format != NULL && !text_equal_nocase(options->format, "json") &&
	    !text_equal_nocase(options->format, "dsv"))
		usage_error(&pbsnodes_command, "-F takes json or dsv, not '%s'", options->format);
	if (options->delimiter != NULL &&
	    (!text_equal_nocase(options->format, "dsv") || *options->delimiter == '\0'))
		usage_error(&pbsnodes_command, "-D takes the delimiter for -F dsv");
	if (options->jobs && !options->summary)
		usage_error(&pbsnodes_command, "-j goes with -S");
	if (options->list + options->xml + (options->summary || options->format != NULL) > 1)
		usage_error(&pbsnodes_command, "give only one of -l, -x, and -S or -F");
}

static enum pbs_dialect
signs_of(const struct pbsnodes_options *options)
{
	if (options->summary || options->format != NULL || options->vnodes || options->hosts)
		return PBS_PRO;
	return options->xml || options->notes ? PBS_TORQUE : PBS_UNSTATED;
}

static enum full_format
format_of(const struct pbsnodes_options *options)
{
	if (options->format != NULL)
		return text_equal_nocase(options->format, "json") ? FULL_JSON : FULL_DSV;
	return options->xml ? FULL_XML : FULL_ONE_LINE;
}

/* Takes the word off the operands, if there is one. */
static const char *
take_states(struct strings *operands)
{
	for (size_t i = 1; operands->count > 0 && i < COUNT_OF(state_groups); i++) {
		if (text_equal(operands->items[0], state_groups[i].word)) {
			*operands = (struct strings){ .items = operands->items + 1,
				.count = operands->count - 1 };
			return state_groups[i].states;
		}
	}
	return state_groups[0].states;
}

static bool
is_in_states(const struct showing *showing, const struct host *host)
{
	const struct strings states = text_split(host_state(host, showing->printer.dialect), ",");

	for (size_t i = 0; i < states.count; i++)
		if (text_list_has(showing->states, states.items[i]))
			return true;
	return false;
}

static void
show(struct showing *showing, const struct host *host)
{
	const struct pbsnodes_options *options = showing->options;
	const enum pbs_dialect dialect = showing->printer.dialect;
	struct arena scratch = { 0 };
	struct arena *outer = arena_enter(&scratch);

	if (options->list) {
		if (is_in_states(showing, host))
			view_state(host, options->notes || dialect != PBS_TORQUE, dialect);
	} else if (!options->summary) {
		view_attributes(&showing->printer, host);
	} else if (options->format != NULL) {
		view_summary_attributes(&showing->printer, host, options->jobs);
	} else {
		if (!showing->has_heading)
			view_summary_heading(options->jobs);
		showing->has_heading = true;
		view_summary(host, options->jobs, dialect);
	}
	arena_enter(outer);
	arena_release(&scratch);
}

/* A node's name, or in Torque :PROPERTY. False if it names none. */
static bool
show_named(struct showing *showing, const struct hosts *hosts, const char *name)
{
	const struct host *named = map_get(&hosts->by_name, name);
	bool is_found = named != NULL;

	if (is_found)
		show(showing, named);
	for (size_t i = 0; *name == ':' && i < hosts->count; i++) {
		if (strings_have(&hosts->items[i]->node->kind->features, name + 1)) {
			show(showing, hosts->items[i]);
			is_found = true;
		}
	}
	return is_found;
}

static int
run(int argc, char **argv)
{
	struct pbsnodes_options options = { 0 };
	struct q_session session;
	struct hosts hosts;

	q_answer_version(argc, argv);
	struct strings names = options_parse(&pbsnodes_command, &options, argc, argv);

	check_options(&options);
	q_open(&session, signs_of(&options));
	if (argc == 1 && session.dialect != PBS_TORQUE)
		fail(PBSNODES_FAILED, "usage: give -a, -l or a node's name; see 'pbsnodes --help'");
	hosts_read(&session, !options.list && options.summary == options.jobs, &hosts);
	struct showing showing = { .options = &options,
		.states = options.list ? take_states(&names) : NULL,
		.printer = { .format = format_of(&options),
		    .subject = FULL_NODES,
		    .dialect = session.dialect,
		    .delimiter = options.delimiter,
		    .server = session.server } };

	for (size_t i = 0; names.count == 0 && i < hosts.count; i++)
		show(&showing, hosts.items[i]);
	for (size_t i = 0; i < names.count; i++)
		if (!show_named(&showing, &hosts, names.items[i]))
			q_complain(&session, FAULT_UNKNOWN_NODE, names.items[i]);
	if (showing.printer.count > 0 || session.status == 0)
		full_end(&showing.printer);
	return session.status;
}

const struct command pbsnodes_command = {
	.name = "pbsnodes",
	.summary = "Show nodes, with their states and jobs, as in PBS.",
	.usage = "[OPTION...] -a | NODE...\n-l [STATE]",
	.options = option_specs,
	.examples = "pbsnodes -aSj\npbsnodes -l\npbsnodes -F json node01",
	.main = run,
};
