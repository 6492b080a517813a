#include <bsd/stdlib.h>
#include <stdio.h>
#include <string.h>

#include "qcommon.h"
#include "util/escape.h"

/* A PBS command exits with its error's number, of which the shell sees the low byte. */
static const struct {
	int torque_number, pro_number;
	const char *before, *after; /* the subject */
} faults[] = {
	[FAULT_UNKNOWN_JOB] = { 15001, 15001, "Unknown Job Id ", "" },
	[FAULT_FINISHED] = { 15018, 15139, "Job has finished ", "" },
	[FAULT_IN_HISTORY] = { 15001, 15139, "",
	    " Job has finished, use -x or -H to obtain historical job information" },
	[FAULT_BAD_STATE] = { 15018, 15016, "Request invalid for state of job ", "" },
	[FAULT_NOT_ALLOWED] = { 15007, 15007, "Unauthorized Request ", "" },
	[FAULT_UNKNOWN_QUEUE] = { 15020, 15018, "Unknown queue ", "" },
	[FAULT_UNKNOWN_SIGNAL] = { 15015, 15013, "Unknown/illegal signal name ", "" },
	[FAULT_SLURM] = { 15012, 15010, "System error: ", "" },
};

static int
status_of(const struct q_session *session, enum pbs_fault fault)
{
	const bool is_torque = session->dialect == PBS_TORQUE;

	return (is_torque ? faults[fault].torque_number : faults[fault].pro_number) & 0xff;
}

void
q_open(struct q_session *session, enum pbs_dialect signs)
{
	static const struct common_options no_options;
	enum pbs_dialect stated;
	const char *error = pbs_dialect_stated(NULL, &stated);

	if (error != NULL)
		fail(STATUS_BAD_INPUT, "%s", error);
	session_open(&session->base, &no_options);
	session->dialect = pbs_dialect_choose(stated, signs, &session->base.config);
	session->status = 0;
}

bool
q_slurm_failed(const struct q_session *session)
{
	return session->status == status_of(session, FAULT_SLURM);
}

void
q_complain(struct q_session *session, enum pbs_fault fault, const char *subject)
{
	fflush(stdout);
	fprintf(stderr, "%s: %s%s%s\n", getprogname(), faults[fault].before,
	    escape_terminal(subject), faults[fault].after);
	if (!q_slurm_failed(session))
		session->status = status_of(session, fault);
}

void
q_require(struct q_session *session, const char *error)
{
	if (error == NULL)
		return;
	q_complain(session, FAULT_SLURM, error);
	exit(session->status);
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
	else
		q_complain(session, FAULT_UNKNOWN_QUEUE, destination);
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
