#include <math.h>
#include <string.h>
#include <strings.h>

#include "slurm/client/cache.h"
#include "slurm/cluster/database.h"
#include "slurm/cluster/sacctmgr.h"
#include "util/number.h"

/* A small question gets this part of the usual wait, since a command can do without the answer. */
#define PATIENCE_DIVISOR 4

struct question {
	struct process *call;
	const char *stamp; /* the names that the controller knows: a new one outdates the cache */
	const char *(*read)(const char *output, struct accounts *);
	const char *user;
	struct strbuf kept_rows;
	const char *key, *cached;
};

/* No other user's rows are needed, and sacctmgr has no filter for that in every release. */
static void
keep_row(char *line, size_t length, void *context)
{
	struct question *question = context;
	const size_t user_length = strcspn(line, "|");

	if (question->kept_rows.length == 0 || question->user == NULL || user_length == 0 ||
	    (user_length == strlen(question->user) &&
		strncasecmp(line, question->user, user_length) == 0)) {
		strbuf_add_bytes(&question->kept_rows, line, length);
		strbuf_add_char(&question->kept_rows, '\n');
	}
}

static struct question
about_qos(const struct slurm *slurm, const struct cluster *cluster)
{
	const struct strings names = accounts_qos_names(&cluster->accounts);
	const char *format = sacctmgr_qos_format(cluster->version);

	return (struct question){ .call = slurm_call(
				      slurm, "sacctmgr", "-P", "show", "qos", format, NULL),
		.stamp = strings_join(&names, ","),
		.read = sacctmgr_read_qos };
}

static struct question
about_associations(const struct slurm *slurm, const struct cluster *cluster,
    enum database_scope scope, const char *qos_names)
{
	const struct accounts *accounts = &cluster->accounts;
	struct process *call = slurm_call(slurm, "sacctmgr", "-P", "show", "assoc",
	    SACCTMGR_ASSOCIATION_FORMAT, "where", text_format("cluster=%s", cluster->name), NULL);
	struct strbuf stamp = { 0 };

	if (scope == DATABASE_USER)
		strings_add(&call->argv, text_format("user=%s", accounts->user));
	strbuf_add(&stamp, qos_names);
	for (size_t i = 0; i < accounts->associations.count; i++) {
		const struct association *association = accounts->associations.items[i];

		if (association->user != NULL ? text_equal_nocase(association->user, accounts->user)
					      : scope == DATABASE_ACCOUNTS)
			strbuf_format(&stamp, "|%s %s", association->account,
			    association->partition != NULL ? association->partition : "");
	}
	return (struct question){ .call = call,
		.stamp = strbuf_finish(&stamp),
		.read = sacctmgr_read_associations,
		.user = scope == DATABASE_ACCOUNTS ? accounts->user : NULL };
}

static void
look_in_cache(const struct slurm *slurm, const struct cluster *cluster, struct question *question)
{
	question->key = text_format("%s %s %s %s", cluster->name,
	    cluster->controller != NULL ? cluster->controller : "",
	    question->user != NULL ? question->user : "", strings_join(&question->call->argv, " "));
	question->cached = slurm->refresh ? NULL : cache_load(question->key, question->stamp);
	question->call->on_line = keep_row;
	question->call->context = question;
}

static const char *
read_answer(struct question *question, struct accounts *accounts)
{
	const bool is_new = question->cached == NULL;
	const char *answer = is_new ? strbuf_finish(&question->kept_rows) : question->cached;

	if (is_new && question->call->status != 0)
		return slurm_error(question->call);
	const char *error = question->read(answer, accounts);

	if (error != NULL)
		return text_format("sacctmgr: %s", error);
	if (is_new)
		cache_store(question->key, question->stamp, answer);
	accounts->cached |= !is_new;
	return NULL;
}

void
database_read(const struct slurm *slurm, enum database_scope scope, struct cluster *cluster)
{
	struct accounts *accounts = &cluster->accounts;
	struct question questions[2];
	struct process *calls[COUNT_OF(questions)];
	size_t count = 1, missed = 0;
	const int64_t patience =
	    divide_up(slurm->patience, scope == DATABASE_ACCOUNTS ? 1 : PATIENCE_DIVISOR);

	questions[0] = about_qos(slurm, cluster);
	if (scope != DATABASE_QOS && accounts->user != NULL)
		questions[count++] = about_associations(slurm, cluster, scope, questions[0].stamp);
	for (size_t i = 0; i < count; i++) {
		look_in_cache(slurm, cluster, &questions[i]);
		if (questions[i].cached == NULL)
			calls[missed++] = questions[i].call;
	}
	processes_run(calls, missed, (int)patience);
	FOR_EACH (struct qos, qos, &accounts->qos)
		qos->rule.factor = qos->usage_factor = NAN;
	for (size_t i = 0; i < count; i++) {
		const char *error = read_answer(&questions[i], accounts);

		if (accounts->database_error == NULL)
			accounts->database_error = error;
	}
}
