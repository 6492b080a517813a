/* What the q-commands do alike: the dialect, job ids, and PBS's messages and exit statuses. */
#ifndef QCOMMON_H
#define QCOMMON_H

#include "common.h"
#include "pbs/jobs/fault.h"
#include "pbs/jobs/lookup.h"

struct q_session {
	struct session base;
	enum pbs_dialect dialect;
	int status;         /* to exit with */
	bool slurm_failed;  /* which outranks every other status */
	const char *server; /* NULL until it is known; see q_server */
};

/* Loads the config and chooses the dialect. Exits on a fault in either. */
void q_open(struct q_session *, enum pbs_dialect signs);
/* If --version is the only argument, answers as PBS does and exits. */
void q_answer_version(int argc, char **argv);
/* Refuses an option's value in PBS's words, says what is wanted, and exits. */
_Noreturn void q_illegal_value(
    const struct command *, char letter, const char *value, const char *wanted);
/* The server's name, or NULL if Slurm does not tell. */
const char *q_server(struct q_session *);
/* The id as the user gave it, with the server if it had none. */
const char *q_whole_id(struct q_session *, const char *id);

/* Prints PBS's message with the subject, and keeps its status. */
void q_complain(struct q_session *, enum pbs_fault, const char *subject);
/* Likewise for a job's id as the user gave it, to which PBS adds the server. */
void q_complain_of_job(struct q_session *, enum pbs_fault, const char *id);
/* Likewise for a call that failed: as a server that is down, or else as a system error. */
void q_complain_of_slurm(struct q_session *, const char *error);
/* Exits if there is an error text of Slurm's. */
void q_require(struct q_session *, const char *error);
/* Reads what the controller has of the jobs, ended ones too. Exits if it does not answer. */
void q_look_up(
    struct q_session *, const struct pbs_targets *, enum queue_fields, struct pbs_lookup *);
/* Adds the job id, or complains of it. */
void q_add_target(struct q_session *, const char *id, struct pbs_targets *);

/* Reads the cluster unless it has been read. Exits if Slurm does not answer. */
void q_read_cluster(struct q_session *, const struct live_query *);
/*
 * The partitions of a destination: queue, queue@server, or @server, which gives NULL for all.
 * False if there is no such queue.
 */
bool q_find_queue(struct q_session *, const char *destination, const char **partitions);
/* Whether Slurm lets the caller change other people's jobs. Exits if it does not answer. */
bool q_is_operator(struct q_session *);
/* Takes the hosts off a list of user[@host]. */
struct strings q_user_names(const struct strings *);

#endif
