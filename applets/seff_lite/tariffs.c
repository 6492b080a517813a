#include <inttypes.h>
#include <stdio.h>

#include "config/check.h"
#include "seff_lite/tariffs.h"
#include "slurm/cluster/database.h"
#include "util/number.h"

/* Seconds. scontrol would try a dead controller for nine, and a report can do without it. */
#define CONTROLLER_PATIENCE 4

static bool
config_prices_by_node(const struct config *config)
{
	for (size_t i = 0; i < config->sections.count; i++) {
		const struct config_section *section = config->sections.items[i];

		if (config_find_entry(section, "node_share") != NULL ||
		    (section->type->kind == SECTION_NODES &&
			config_find_entry(section, "pool") != NULL))
			return true;
	}
	return false;
}

/* The recorded billing and the QOS factors, which the database has, are Slurm's whole bill. */
static void
do_without_controller(struct session *session, const char *error)
{
	cluster_init(&session->cluster);
	session->cluster.name = "";
	session->cluster.accounts.usage_error = error;
	database_read(&session->slurm, DATABASE_QOS, &session->cluster);
	session->cluster.name = NULL;
	session_apply_config(session);
}

const char *
tariffs_read(struct session *session, const struct live_query *more, struct pricing *pricing)
{
	const struct accounts *accounts = &session->cluster.accounts;
	struct live_query query = *more;
	const char *error = NULL;

	query.partitions = query.qos_factors = true;
	query.nodes |= config_prices_by_node(&session->config);
	query.patience = (int)least_of(CONTROLLER_PATIENCE, session->slurm.patience);
	if (session->options->site != NULL && config_describes_site(&session->config))
		session_apply_config(session);
	else if ((error = session_try_slurm(session, &query)) != NULL)
		do_without_controller(session, error);
	*pricing = pricing_of(&session->cluster, accounts->database_error != NULL);
	if (accounts->database_error != NULL)
		return text_format(
		    "costs are not known without the QOS factors (%s)", accounts->database_error);
	if (error != NULL)
		return text_format("the controller did not answer (%s), so costs are as Slurm "
				   "recorded them, and waste may be understated",
		    error);
	return NULL;
}

static void
read_qos_names(struct qos_names *names, const struct slurm *slurm)
{
	struct process *call = slurm_call(
	    slurm, "sacctmgr", "-nP", "show", "qos", "withdeleted", "format=ID,Name", NULL);
	const struct strings words =
	    text_split(slurm_run(slurm, call) == NULL ? call->output : NULL, "|\n");

	names->asked_database = true;
	for (size_t i = 0; i + 1 < words.count; i += 2)
		map_put(&names->by_number, words.items[i], text_copy(words.items[i + 1]));
}

const char *
qos_name(struct qos_names *names, const struct session *session, int64_t number)
{
	char key[sizeof("-9223372036854775808")];

	if (number <= 0)
		return NULL;
	FOR_EACH (const struct qos, qos, &session->cluster.accounts.qos)
		if (qos->id == number)
			return qos->name;
	snprintf(key, sizeof(key), "%" PRId64, number);
	if (!names->asked_database)
		read_qos_names(names, &session->slurm);
	if (map_get(&names->by_number, key) == NULL)
		map_put(&names->by_number, text_copy(key), text_format("number %s", key));
	return map_get(&names->by_number, key);
}
