/* qdel of Torque and PBS Pro, through scancel. */
#include <unistd.h>

#include "commands.h"
#include "qaction.h"

struct qdel_options {
	const char *indexes, *how, *message, *retry;
	bool asynchronous, purge, clean, history;
};

#define AT(member) offsetof(struct qdel_options, member)
static const struct option_spec option_specs[] = {
	{ NULL, 't', OPTION_TEXT, AT(indexes), "INDEXES", "only these members of an array" },
	{ NULL, 'a', OPTION_FLAG, AT(asynchronous), NULL,
	    "do not wait for the job to end (as always)" },
	{ NULL, 'W', OPTION_TEXT, AT(how), "HOW",
	    "force (as always), or a delay (ignored, with a warning)" },
	{ NULL, 'p', OPTION_FLAG, AT(purge), NULL, "purge (ignored, with a warning)" },
	{ NULL, 'm', OPTION_TEXT, AT(message), "TEXT", "mail the owner (ignored, with a warning)" },
	{ NULL, 'b', OPTION_TEXT, AT(retry), "SECONDS", "retry (ignored, with a warning)" },
	{ NULL, 'c', OPTION_FLAG, AT(clean), NULL,
	    "forget finished jobs (ignored, with a warning)" },
	{ NULL, 'x', OPTION_FLAG, AT(history), NULL,
	    "delete the history (ignored, with a warning)" },
	{ 0 },
};

static void
warn_if(bool given, char letter, const char *reason)
{
	if (given)
		report(LEVEL_WARNING, "-%c is ignored: %s", letter, reason);
}

static int
run(int argc, char **argv)
{
	struct qdel_options options = { 0 };

	q_answer_version(argc, argv);
	const struct strings operands = options_parse(&qdel_command, &options, argc, argv);
	const char *const no_purge = "Slurm alone decides when a job is forgotten";
	struct strings ids = { 0 };
	struct q_session session;

	if (operands.count == 0 && !options.clean)
		usage_error(&qdel_command, "give a job id, or 'all'");
	q_open(&session, options.history ? PBS_PRO : PBS_UNSTATED);
	/* Slurm never waits for the nodes to answer, which is all that force asks. */
	warn_if(options.how != NULL && !text_equal(options.how, "force") &&
		text_after(options.how, "suppress_email=") == NULL,
	    'W', "Slurm sends TERM, and KILL after the site's own delay");
	warn_if(options.message != NULL, 'm', "Slurm's mail takes no message");
	warn_if(options.retry != NULL, 'b', "Slurm's commands retry by themselves");
	warn_if(options.purge, 'p', no_purge);
	warn_if(options.clean, 'c', no_purge);
	warn_if(options.history, 'x', no_purge);
	for (size_t i = 0; i < operands.count; i++)
		if (!text_equal_nocase(operands.items[i], "all"))
			strings_add(&ids, operands.items[i]);
	const bool all = ids.count < operands.count;
	const struct slurm *slurm = &session.base.slurm;

	if (all && options.indexes != NULL)
		usage_error(&qdel_command, "-t needs the id of an array, not 'all'");
	q_act(&session,
	    &(struct q_action){ .indexes = options.indexes,
		.takes_whole_array = true,
		.call = slurm_call(slurm, "scancel", NULL),
		/* Slurm keeps no trace of a deleted member, unless a hold has given it a record. */
		.separation = slurm_call(slurm, "scontrol", "uhold", NULL) },
	    &ids);
	/* By number, since $USER may name somebody else, whose jobs root could delete. */
	if (all)
		q_require(&session,
		    slurm_run(slurm,
			slurm_call(slurm, "scancel", text_format("--user=%u", getuid()), NULL)));
	return session.status;
}

const struct command qdel_command = {
	.name = "qdel",
	.summary = "Delete jobs, as in PBS.",
	.usage = "[OPTION...] ID...\nall",
	.options = option_specs,
	.examples = "qdel 123.cluster 124\nqdel '125[4]'\nqdel -t 10-20 '125[]'\nqdel all",
	.main = run,
};
