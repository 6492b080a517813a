/* qsig of Torque and PBS Pro, through scancel and scontrol. */
#include <inttypes.h>
#include <signal.h>
#include <strings.h>

#include "commands.h"
#include "qaction.h"

struct qsig_options {
	const char *signal;
	bool asynchronous;
};

#define AT(member) offsetof(struct qsig_options, member)
static const struct option_spec option_specs[] = {
	{ NULL, 's', OPTION_TEXT, AT(signal), "SIGNAL",
	    "a name, a number, suspend or resume (default TERM)" },
	{ NULL, 'a', OPTION_FLAG, AT(asynchronous), NULL,
	    "do not wait for the signal to arrive (as always)" },
	{ 0 },
};

/* clang-format off */
#define NAMED(name) { #name, SIG##name }
static const struct {
	const char *name;
	int number;
} signals[] = {
	{ "NULL", 0 }, NAMED(HUP), NAMED(INT), NAMED(QUIT), NAMED(ILL), NAMED(TRAP), NAMED(ABRT),
	NAMED(BUS), NAMED(FPE), NAMED(KILL), NAMED(USR1), NAMED(SEGV), NAMED(USR2), NAMED(PIPE),
	NAMED(ALRM), NAMED(TERM), NAMED(CHLD), NAMED(CONT), NAMED(STOP), NAMED(TSTP), NAMED(TTIN),
	NAMED(TTOU), NAMED(URG), NAMED(XCPU), NAMED(XFSZ), NAMED(VTALRM), NAMED(PROF), NAMED(WINCH),
	NAMED(IO), NAMED(SYS),
};
/* clang-format on */

static int64_t
signal_number(const char *name)
{
	int64_t number = UNSET;

	if (number_parse(name, SIGRTMAX, &number))
		return number;
	if (strncasecmp(name, "SIG", 3) == 0)
		name += 3;
	for (size_t i = 0; i < COUNT_OF(signals); i++)
		if (text_equal_nocase(name, signals[i].name))
			return signals[i].number;
	return UNSET;
}

/* Given a job that waits, scancel would try again for minutes. */
static bool
is_running(const struct queued_job *job)
{
	return job->phase == PHASE_RUNNING || text_equal(job->state, "STOPPED");
}

static bool
is_suspended(const struct queued_job *job)
{
	return text_equal(job->state, "SUSPENDED");
}

static int
run(int argc, char **argv)
{
	struct qsig_options options = { .signal = "TERM" };

	q_answer_version(argc, argv);
	const struct strings ids = options_parse(&qsig_command, &options, argc, argv);
	const int64_t number = signal_number(options.signal);
	struct q_action action = { .applies = is_running };
	struct q_session session;
	const struct slurm *slurm = &session.base.slurm;

	if (ids.count == 0)
		usage_error(&qsig_command, "give a job id");
	q_open(&session, PBS_UNSTATED);
	if (text_list_has("suspend,admin-suspend,resume,admin-resume", options.signal) &&
	    !q_is_operator(&session)) {
		action = q_refusal(FAULT_NOT_ALLOWED, NULL);
	} else if (text_list_has("suspend,admin-suspend", options.signal)) {
		action.call = slurm_call(slurm, "scontrol", "suspend", NULL);
	} else if (text_list_has("resume,admin-resume", options.signal)) {
		action.call = slurm_call(slurm, "scontrol", "resume", NULL);
		action.applies = is_suspended;
	} else if (number == UNSET) {
		action = q_refusal(FAULT_UNKNOWN_SIGNAL, NULL);
	} else if (number > 0) {
		action.call = slurm_call(
		    slurm, "scancel", "--full", text_format("--signal=%" PRId64, number), NULL);
	}
	return q_act(&session, &action, &ids);
}

const struct command qsig_command = {
	.name = "qsig",
	.summary = "Send a signal to running jobs, as in PBS.",
	.usage = "[OPTION...] ID...",
	.options = option_specs,
	.examples = "qsig -s USR1 123.cluster\nqsig -s 2 '125[4]'",
	.main = run,
};
