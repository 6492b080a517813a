#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "pbs/jobs/submit.h"
#include "pbs/syntax/job_id.h"
#include "slurm/client/cache.h"
#include "slurm/cluster/live.h"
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

/* What Slurm's commands need, to reach their cluster. */
static const char *const routing_variables[] = { "SLURM_CONF", "SLURM_CONF_SERVER",
	"SLURM_CLUSTERS", "SLURM_JWT" };

struct handover {
	const struct pbs_translation *translation;
	struct pbs_receipt *receipt;
	const char *server;
	int64_t number;
};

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
	if (getenv("SLURM_JOB_ID") == NULL)
		return;
	strings_add(&call->environment, "SLURM_*");
	for (size_t i = 0; i < COUNT_OF(routing_variables); i++) {
		const char *value = getenv(routing_variables[i]);

		if (value != NULL)
			strings_add(
			    &call->environment, text_format("%s=%s", routing_variables[i], value));
	}
}

static void
announce(struct handover *handover)
{
	const struct pbs_job_id id = { handover->number, handover->translation->is_array, UNSET };

	handover->receipt->id = pbs_job_id_format(&id, handover->server);
	handover->receipt->on_id(handover->receipt->id, handover->translation);
}

/* The answer is NUMBER or NUMBER;CLUSTER. A site's wrapper may print other lines around it. */
static void
take_line(char *line, size_t length, void *context)
{
	struct handover *handover = context;
	char *cluster = line;
	const char *number = strsep(&cluster, ";");

	(void)length;
	if (handover->number != UNSET || !number_parse(number, UINT32_MAX, &handover->number))
		return;
	if (cluster != NULL)
		handover->server = text_copy(cluster);
	if (handover->translation->blocks)
		announce(handover);
}

static struct process *
sbatch_call(const struct slurm *slurm, struct handover *handover)
{
	const struct contents *script = &handover->translation->script;
	struct process *call = slurm_call(slurm, "sbatch", "--parsable", NULL);

	if (handover->translation->blocks)
		strings_add(&call->argv, "--wait");
	for (size_t i = 0; i < COUNT_OF(rivals); i++)
		if (pbs_slurm_option(handover->translation, rivals[i].option) != NULL)
			strings_add(&call->environment, rivals[i].variables);
	leave_this_job(call);
	call->input = script->bytes;
	call->input_length = script->length;
	call->on_line = take_line;
	call->context = handover;
	return call;
}

/* All that decides which cluster Slurm's commands reach. Several may share a home directory. */
static const char *
route_to_cluster(void)
{
	struct utsname host = { 0 };
	struct strbuf route = { 0 };

	uname(&host);
	strbuf_format(&route, "cluster name on %s", host.nodename);
	for (size_t i = 0; i < COUNT_OF(routing_variables); i++) {
		const char *value = getenv(routing_variables[i]);

		strbuf_format(&route, "\n%s", value != NULL ? value : "");
	}
	return strbuf_finish(&route);
}

/* Asking costs as much as submitting, so the name is kept. NULL if Slurm does not tell. */
static const char *
cluster_name(const struct slurm *slurm)
{
	const char *route = route_to_cluster(), *kept = cache_load(route, "");
	struct cluster cluster;
	bool no_slurm;

	if (kept != NULL)
		return kept;
	if (live_read(slurm, &(struct live_query){ 0 }, &cluster, &no_slurm) != NULL)
		return NULL;
	cache_store(route, "", cluster.name);
	return cluster.name;
}

void
pbs_submit(const struct slurm *slurm, const struct pbs_translation *translation,
    struct pbs_receipt *receipt)
{
	struct handover handover = {
		.translation = translation, .receipt = receipt, .number = UNSET
	};
	struct process *sbatch = sbatch_call(slurm, &handover);

	receipt->sbatch = sbatch;
	if (translation->blocks)
		handover.server = cluster_name(slurm);
	processes_run(&sbatch, 1, translation->blocks ? 0 : slurm->patience);
	if (translation->blocks || handover.number == UNSET)
		return;
	/* Without a server's name, the id is the bare number. */
	if (handover.server == NULL)
		handover.server = cluster_name(slurm);
	announce(&handover);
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
