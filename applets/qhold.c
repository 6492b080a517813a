/* qhold and qrls of Torque and PBS Pro, through scontrol. */
#include <string.h>

#include "commands.h"
#include "qaction.h"

struct hold_options {
	const char *types, *indexes;
};

#define AT(member) offsetof(struct hold_options, member)
static const struct option_spec option_specs[] = {
	{ NULL, 'h', OPTION_TEXT, AT(types), "TYPES",
	    "u: the user's (default); o or s: an operator's" },
	{ NULL, 't', OPTION_TEXT, AT(indexes), "INDEXES", "only these members of an array" },
	{ 0 },
};

static struct strings
read_options(const struct command *command, struct hold_options *options, int argc, char **argv)
{
	q_answer_version(argc, argv);
	*options = (struct hold_options){ .types = "u" };
	const struct strings ids = options_parse(command, options, argc, argv);

	q_check_hold_types(command, options->types);
	if (ids.count == 0)
		usage_error(command, "give a job id");
	return ids;
}

static int
change_holds(const struct hold_options *options, const struct strings *ids, const char *verb)
{
	struct q_session session;
	struct q_action action = { .indexes = options->indexes };

	q_open(&session, PBS_UNSTATED);
	if (!q_may_hold(&session, options->types))
		action = q_refusal(FAULT_NOT_ALLOWED, options->indexes);
	else if (!text_equal(options->types, "n"))
		action.call = slurm_call(&session.base.slurm, "scontrol", verb, NULL);
	return q_act(&session, &action, ids);
}

static int
run_qhold(int argc, char **argv)
{
	struct hold_options options;
	const struct strings ids = read_options(&qhold_command, &options, argc, argv);

	return change_holds(&options, &ids, q_hold_verb(options.types));
}

static int
run_qrls(int argc, char **argv)
{
	struct hold_options options;
	const struct strings ids = read_options(&qrls_command, &options, argc, argv);

	if (strchr(options.types, 's') != NULL)
		report(LEVEL_WARNING,
		    "-h s does not end a dependency; 'scontrol update JobId=ID Dependency=' does");
	return change_holds(&options, &ids, "release");
}

const struct command qhold_command = {
	.name = "qhold",
	.summary = "Keep jobs from starting, as in PBS.",
	.usage = "[OPTION...] ID...",
	.options = option_specs,
	.examples = "qhold 123.cluster\nqhold -t 10-20 '125[]'",
	.main = run_qhold,
};

const struct command qrls_command = {
	.name = "qrls",
	.summary = "Release held jobs, as in PBS.",
	.usage = "[OPTION...] ID...",
	.options = option_specs,
	.examples = "qrls 123.cluster\nqrls $(qselect -u \"$USER\" -s H)",
	.main = run_qrls,
};
