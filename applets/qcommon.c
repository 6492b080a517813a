#include <bsd/stdlib.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "pbs/jobs/server.h"
#include "qcommon.h"
#include "util/escape.h"

/* The releases whose answers these commands follow. */
#define TORQUE_VERSION "6.1.3"
#define PRO_VERSION "23.06.06"

void
q_open(struct q_session *session, enum pbs_dialect signs)
{
	static const struct common_options no_options;
	enum pbs_dialect stated;
	const char *error = pbs_dialect_stated(NULL, &stated);

	if (error != NULL)
		fail(STATUS_BAD_INPUT, "%s", error);
	*session = (struct q_session){ 0 };
	session_open(&session->base, &no_options);
	session->dialect = pbs_dialect_choose(stated, signs, &session->base.config);
}

void
q_answer_version(int argc, char **argv)
{
	struct q_session session;

	if (argc != 2 || !text_equal(argv[1], "--version"))
		return;
	q_open(&session, PBS_UNSTATED);
	if (session.dialect == PBS_TORQUE)
		puts("Version: " TORQUE_VERSION);
	else /* Toil asks for finished jobs with -x only if it finds the word PBSPro. */
		puts("pbs_version = " PRO_VERSION "\nCommands of PBSPro, on Slurm");
	options_print_version();
	exit(STATUS_YES);
}

void
q_illegal_value(const struct command *command, char letter, const char *value, const char *wanted)
{
	fprintf(stderr, "%s: illegal -%c value\n", command->name, letter);
	usage_error(command, "-%c takes %s, not '%s'", letter, wanted, value);
}

static bool
is_unreachable(enum pbs_fault fault)
{
	return fault == FAULT_NO_SERVER || fault == FAULT_NO_ANSWER;
}

void
q_complain(struct q_session *session, enum pbs_fault fault, const char *subject)
{
	fflush(stdout);
	fputs(pbs_fault_message(fault, session->dialect, getprogname(), subject), stderr);
	if (!session->slurm_failed)
		session->status = pbs_fault_status(fault, session->dialect, getprogname());
	session->slurm_failed |= fault == FAULT_SLURM || is_unreachable(fault);
}

const char *
q_server(struct q_session *session)
{
	if (session->server == NULL)
		session->server = session->slurm_failed ? pbs_server_kept()
							: pbs_server_name(&session->base.slurm);
	return session->server;
}

const char *
q_whole_id(struct q_session *session, const char *id)
{
	if (strpbrk(id, ".@") != NULL || q_server(session) == NULL)
		return id;
	return text_format("%s.%s", id, q_server(session));
}

void
q_complain_of_job(struct q_session *session, enum pbs_fault fault, const char *id)
{
	/* Torque's qdel repeats an unknown id as it was typed. */
	const bool is_as_typed = session->dialect == PBS_TORQUE &&
	    text_equal(getprogname(), "qdel") &&
	    (fault == FAULT_UNKNOWN_JOB || fault == FAULT_UNKNOWN_MEMBER);

	q_complain(session, fault, is_as_typed ? id : q_whole_id(session, id));
}

static const char *
server_without_asking(const struct q_session *session)
{
	const char *name = session->server != NULL ? session->server : pbs_server_kept();

	return name != NULL ? name : "slurmctld";
}

void
q_complain_of_slurm(struct q_session *session, const char *error)
{
	const enum pbs_fault fault = pbs_fault_of_slurm(error);

	if (is_unreachable(fault)) {
		q_complain(session, fault, server_without_asking(session));
		report(LEVEL_NOTE, "%s", error);
		return;
	}
	q_complain(session, FAULT_SLURM, error);
	/* Cylc takes every job that is not listed for lost, unless it finds these words. */
	if (text_equal(getprogname(), "qstat"))
		fprintf(stderr, "qstat: cannot connect to server %s (errno=%d)\n",
		    escape_terminal(server_without_asking(session)),
		    session->dialect == PBS_TORQUE ? 15012 : 15010);
}

void
q_require(struct q_session *session, const char *error)
{
	if (error == NULL)
		return;
	q_complain_of_slurm(session, error);
	exit(session->status);
}

void
q_look_up(struct q_session *session, const struct pbs_targets *targets, enum queue_fields fields,
    struct pbs_lookup *lookup)
{
	const struct queue_query query = { pbs_targets_numbers(targets), .ended = true,
		.fields = fields };

	q_require(session, pbs_lookup_read_queue(&session->base.slurm, query, lookup));
	if (session->server == NULL)
		session->server = pbs_lookup_server(lookup);
}

void
q_add_target(struct q_session *session, const char *id, struct pbs_targets *targets)
{
	struct pbs_target target;

	if (pbs_target_parse(id, &target)) {
		*PUSH(targets) = target;
		return;
	}
	fprintf(stderr, "%s: illegally formed job identifier: %s\n", getprogname(),
	    escape_terminal(id));
	if (!session->slurm_failed)
		session->status = 1;
}

static const char *
before_at_sign(const char *text)
{
	return text_copy_bytes(text, strcspn(text, "@"));
}

void
q_read_cluster(struct q_session *session, const struct live_query *query)
{
	if (!cluster_is_from_slurm(&session->base.cluster))
		q_require(session, session_try_slurm(&session->base, query));
	session->server = session->base.cluster.name;
}

bool
q_find_queue(struct q_session *session, const char *destination, const char **partitions)
{
	const struct cluster *cluster = &session->base.cluster;
	const char *queue = before_at_sign(destination);
	const char *mapped = config_lookup(&session->base.config, "pbs queues", queue);

	*partitions = NULL;
	if (*destination == '@')
		return true;
	q_read_cluster(session, &(struct live_query){ .partitions = true });
	if (mapped != NULL)
		queue = *mapped != '\0' ? mapped : cluster->default_partition;
	struct strings names = text_split(queue, ",");
	bool is_known = names.count > 0;

	for (size_t i = 0; is_known && i < names.count; i++) {
		const struct partition *partition = cluster_find_partition(cluster, names.items[i]);

		is_known = partition != NULL;
		if (is_known)
			names.items[i] = partition->name;
	}
	if (is_known)
		*partitions = strings_join(&names, ",");
	return is_known;
}

struct strings
q_user_names(const struct strings *users)
{
	struct strings names = { 0 };

	for (size_t i = 0; i < users->count; i++) {
		if (*users->items[i] == '@')
			fail(STATUS_BAD_INPUT, "'%s' names no user", users->items[i]);
		strings_add(&names, before_at_sign(users->items[i]));
	}
	return names;
}

bool
q_is_operator(struct q_session *session)
{
	const struct slurm *slurm = &session->base.slurm;

	if (getuid() == 0)
		return true;
	struct process *config = slurm_call(slurm, "scontrol", "show", "config", NULL);
	struct process *rights = slurm_call(slurm, "sacctmgr", "-n", "-P", "show", "user",
	    text_format("name=%s", slurm_user()), "withcoord", "format=AdminLevel,Coordinators",
	    NULL);

	slurm_run_all(slurm, (struct process *[]){ config, rights }, 2);
	q_require(session, slurm_error(config));
	const char *slurm_user_line = strstr(config->output, "\nSlurmUser ");
	const struct strings words = text_split(rights->status == 0 ? rights->output : NULL, "|\n");

	if (slurm_user_line != NULL &&
	    text_after(strchrnul(slurm_user_line, '('), text_format("(%u)", getuid())) != NULL)
		return true;
	/* The second word lists the accounts that the user coordinates. */
	return words.count > 1 || strings_have(&words, "Operator") ||
	    strings_have(&words, "Administrator");
}
