#include "get_balance/gather.h"
#include "get_balance/queued.h"
#include "slurm/client/saved_output.h"
#include "slurm/cluster/assoc_mgr.h"
#include "util/file.h"

struct saved_reader {
	struct assoc_mgr_reader accounts;
	const char *other_output; /* what it is instead, or NULL */
};

static void
take_saved_line(char *line, size_t length, void *context)
{
	struct saved_reader *reader = context;

	if (reader->other_output == NULL && !reader->accounts.recognised)
		reader->other_output = saved_output_refusal(line, OUTPUT_OF_ASSOC_MGR);
	assoc_mgr_line(line, length, &reader->accounts);
}

static void
read_saved(struct session *session, const struct balance_query *query)
{
	const char *path = session->options->from;
	struct accounts *accounts = &session->cluster.accounts;
	struct saved_reader reader = { .accounts = {
					   .accounts = accounts, .kept_tres = query->tres } };

	accounts->user = query->user;
	accounts->stored = true;
	const char *error = file_read_lines(path, take_saved_line, &reader);
	const char *unreadable = assoc_mgr_finish(&reader.accounts);

	if (!reader.accounts.recognised && reader.other_output != NULL)
		unreadable = reader.other_output;
	if (error != NULL)
		fail(STATUS_BAD_INPUT, "%s", error);
	if (unreadable != NULL)
		fail(STATUS_BAD_INPUT, "%s: %s", file_display_name(path), unreadable);
}

static bool
some_qos_has_funds(const struct accounts *accounts)
{
	FOR_EACH (const struct qos, qos, &accounts->qos)
		if (qos_has_funds(qos))
			return true;
	return false;
}

/* Which QOS an account uses is asked only for the user's own, unless another is named. */
static bool
names_foreign_account(const struct accounts *accounts, const struct strings *names)
{
	for (size_t i = 0; i < names->count; i++) {
		const struct association *own = accounts_find_account(accounts, names->items[i]);
		const struct strings usable = accounts_of_user(accounts);

		if (own != NULL && own->qos.count == 0 && !strings_have(&usable, own->account))
			return true;
	}
	return false;
}

const char *
gather_cluster(struct session *session, const struct balance_query *query)
{
	const struct accounts *accounts = &session->cluster.accounts;
	struct live_query live = { .partitions = true,
		.nodes = query->queued,
		.licenses = query->queued,
		.reservations = query->queued,
		.accounts = true,
		.all_users = query->all || query->by_user,
		.user = query->user,
		.kept_tres = query->tres };

	if (session->options->from != NULL) {
		read_saved(session, query);
		return NULL;
	}
	session_ask_slurm(session, &live);
	if (accounts->database_error == NULL && some_qos_has_funds(accounts) && !live.all_users &&
	    names_foreign_account(accounts, &query->accounts)) {
		live.all_users = true;
		session_ask_slurm(session, &live);
	}
	return accounts->usage_error;
}

static const char *
unknown_name(const char *kind, const char *name, struct strings known)
{
	return text_format("there is no %s '%s'%s", kind, name, text_suggestion(name, &known));
}

static struct strings
resource_names(const struct cluster *cluster)
{
	const struct accounts *accounts = &cluster->accounts;
	struct strings names = cluster->tracked_tres;

	strings_add(&names, WALL_POOL);
	for (size_t i = 0; !cluster_is_complete(cluster) && i < accounts->associations.count; i++)
		FOR_EACH (const struct fund, fund, &accounts->associations.items[i]->funds)
			strings_add_unique(&names, fund->tres);
	FOR_EACH (const struct qos, qos, &accounts->qos)
		FOR_EACH (const struct fund, fund, &qos->funds)
			strings_add_unique(&names, fund->tres);
	return names;
}

const char *
gather_view(
    const struct session *session, const struct balance_query *query, struct balance_view *view)
{
	const struct cluster *cluster = &session->cluster;

	*view = balance_view_of(cluster);
	if (query->qos != NULL &&
	    (view->qos = accounts_find_qos(&cluster->accounts, query->qos)) == NULL)
		return unknown_name("QOS", query->qos, accounts_qos_names(&cluster->accounts));
	if (query->partition != NULL &&
	    (view->partition = cluster_find_partition(cluster, query->partition)) == NULL)
		return unknown_name(
		    "partition", query->partition, cluster_partition_names(cluster));
	if (query->tres != NULL) {
		const struct strings known = resource_names(cluster);

		view->tres = text_lower(query->tres);
		if (strings_have(&known, text_format("gres/%s", view->tres)))
			view->tres = text_format("gres/%s", view->tres);
		if (!strings_have(&known, view->tres))
			return unknown_name("tracked resource", query->tres, known);
	}
	if (query->queued)
		view->backlog = backlog_read(session);
	return NULL;
}
