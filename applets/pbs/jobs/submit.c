/* The translated script goes to sbatch on its stdin, and says all that the job needs. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "pbs/jobs/server.h"
#include "pbs/jobs/submit.h"
#include "pbs/syntax/job_id.h"
#include "util/number.h"

/* sbatch lets these variables beat a directive, where PBS's user expects the option to hold. */
static const struct {
	const char *option, *variables;
} rivals[] = {
	{ "account", "SBATCH_ACCOUNT" },
	{ "array", "SBATCH_ARRAY_INX" },
	{ "constraint", "SBATCH_CONSTRAINT" },
	{ "export", "SBATCH_EXPORT" },
	{ "gpus", "SBATCH_GPUS*" },
	{ "gres", "SBATCH_GRES" },
	{ "job-name", "SBATCH_JOB_NAME" },
	{ "mem", "SBATCH_MEM_PER_*" },
	{ "no-requeue", "SBATCH_REQUEUE" },
	{ "output", "SBATCH_OUTPUT" },
	{ "output", "SBATCH_ERROR" },
	{ "partition", "SBATCH_PARTITION" },
	{ "qos", "SBATCH_QOS" },
	{ "requeue", "SBATCH_NO_REQUEUE" },
	{ "reservation", "SBATCH_RESERVATION" },
	{ "time", "SBATCH_TIMELIMIT" },
};

static const int fatal_signals[] = { SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM };
static struct sigaction usual_actions[COUNT_OF(fatal_signals)];
static const char *volatile last_words;

const char *
pbs_slurm_option(const struct pbs_translation *translation, const char *name)
{
	const char *option = text_format("--%s", name), *line = translation->script.bytes, *rest;

	for (size_t i = 0; i < translation->allocation.count; i++)
		if ((rest = text_after(translation->allocation.items[i], option)) != NULL)
			return rest;
	/* sbatch stops reading at the first command. */
	while (*line == '#' || *line == '\n') {
		const char *end = strchrnul(line, '\n'), *words = text_after(line, "#SBATCH ");

		if (words != NULL && (rest = text_after(words, option)) != NULL)
			return text_copy_bytes(rest, (size_t)(end - rest));
		line = end + (*end != '\0');
	}
	return NULL;
}

/* Slurm would hand the variables of the job that calls qsub on to the new one. */
static void
leave_this_job(struct process *call)
{
	static const char *const of_this_job[] = { "SLURM_*", "TMPDIR", "SCRATCHDIR", "PBS_JOBFS",
		"HYDRA_HOST_FILE", "HYDRA_LAUNCHER*", "OMPI_MCA_plm*", "PRTE_MCA_plm*" };

	if (getenv("SLURM_JOB_ID") == NULL)
		return;
	for (size_t i = 0; i < COUNT_OF(of_this_job); i++)
		strings_add(&call->environment, of_this_job[i]);
	for (const char *const *name = pbs_routing_variables; *name != NULL; name++)
		if (getenv(*name) != NULL)
			strings_add(&call->environment, text_format("%s=%s", *name, getenv(*name)));
}

static void
restore_signals(void)
{
	for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
		sigaction(fatal_signals[i], &usual_actions[i], NULL);
}

static void
say_last_words(int number)
{
	const char *words = last_words;
	const ssize_t written = write(STDERR_FILENO, words, strlen(words));

	(void)written;
	restore_signals();
	raise(number);
}

static void
catch_signals(void)
{
	const struct sigaction action = { .sa_handler = say_last_words };

	last_words = "qsub: interrupted, but the job may be queued; qstat shows whether it is\n";
	for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
		if (sigaction(fatal_signals[i], NULL, &usual_actions[i]) == 0 &&
		    usual_actions[i].sa_handler != SIG_IGN)
			sigaction(fatal_signals[i], &action, NULL);
}

void
pbs_id_is_told(void)
{
	restore_signals();
}

/* The answer is NUMBER or NUMBER;CLUSTER. A site's wrapper may print other lines around it. */
static void
take_line(char *line, size_t length, void *context)
{
	struct pbs_handover *handover = context;
	char *cluster = line;
	const char *number = strsep(&cluster, ";");

	(void)length;
	if (handover->id != NULL || !number_parse(number, UINT32_MAX, &handover->number))
		return;
	const struct pbs_job_id id = { handover->number, handover->translation->is_array, UNSET };

	handover->id = pbs_job_id_format(&id, cluster != NULL ? cluster : handover->server);
	last_words = text_format("qsub: interrupted, but job %s is queued\n", handover->id);
}

static struct process *
sbatch_call(const struct slurm *slurm, struct pbs_handover *handover)
{
	const struct pbs_translation *translation = handover->translation;
	struct process *call = slurm_call(slurm, "sbatch", "--parsable", NULL);

	if (handover->holds)
		strings_add(&call->argv, "--hold");
	if (handover->dependency != NULL)
		strings_add(&call->argv,
		    text_format(
			"--dependency=%s", *handover->dependency ? handover->dependency : "0"));
	/* All of an empty environment is what NIL means, in 22.05 too. A token must stay in
	 * sbatch's. */
	if (text_equal(pbs_slurm_option(translation, "export="), "NIL") &&
	    getenv("SLURM_JWT") == NULL) {
		strings_add(&call->argv, "--export=ALL");
		strings_add(&call->argv, "--export-file=/dev/null");
	}
	for (size_t i = 0; i < COUNT_OF(rivals); i++)
		if (pbs_slurm_option(translation, rivals[i].option) != NULL)
			strings_add(&call->environment, rivals[i].variables);
	leave_this_job(call);
	call->input = translation->script.bytes;
	call->input_length = translation->script.length;
	call->on_line = take_line;
	call->context = handover;
	return call;
}

void
pbs_submit(const struct slurm *slurm, struct pbs_handover *handover)
{
	struct process *sbatch = sbatch_call(slurm, handover);

	handover->sbatch = sbatch;
	/* Its start sets the handlers that ours go before. It gets the script only in slurm_run. */
	process_start(sbatch);
	catch_signals();
	slurm_run(slurm, sbatch);
}

struct process *
pbs_interactive_call(
    const struct slurm *slurm, const struct pbs_translation *translation, bool on_terminal)
{
	struct process *call = slurm_call(slurm, "salloc", NULL);
	struct strings *argv = &call->argv;

	for (size_t i = 0; i < translation->allocation.count; i++)
		strings_add(argv, translation->allocation.items[i]);
	/* An interactive step holds no CPUs, so srun and mpirun inside it can have them all. */
	strings_add(argv, "srun");
	strings_add(argv, "--interactive");
	strings_add(argv, "--preserve-env");
	if (on_terminal)
		strings_add(argv, "--pty");
	strings_add(argv, "bash");
	strings_add(argv, "-c");
	strings_add(argv, translation->script.bytes);
	leave_this_job(call);
	return call;
}
