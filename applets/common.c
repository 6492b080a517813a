#include "common.h"
#include "util/number.h"

#define LONGEST_TIMEOUT 86400

static int
patience_of(const struct session *session)
{
	const char *given = session->options->timeout;
	int64_t seconds = session->config.settings.timeout;

	if (given != NULL && (!number_parse(given, LONGEST_TIMEOUT, &seconds) || seconds == 0))
		fail(STATUS_BAD_INPUT,
		    "--timeout takes a whole number of seconds from 1 to %d, not '%s'",
		    LONGEST_TIMEOUT, given);
	return (int)seconds;
}

void
session_open(struct session *session, const struct common_options *options)
{
	*session = (struct session){ .options = options };
	if (options->color != NULL && !terminal_set_colour(options->color))
		fail(STATUS_BAD_INPUT, "--color takes auto, always or never, not '%s'",
		    options->color);
	const char *error = config_load(&session->config, options->site, options->config);
	struct units *units = &session->config.units;

	if (error != NULL)
		fail(STATUS_BAD_INPUT, "%s", error);
	if (options->units != NULL && units_find(units, options->units) == NULL) {
		const struct strings names = units_names(units);

		fail(STATUS_BAD_INPUT, "there is no unit '%s'%s; the units are %s", options->units,
		    text_suggestion(options->units, &names), strings_join(&names, ", "));
	}
	units->chosen = options->units;
	session->slurm = (struct slurm){ .cluster = options->cluster,
		.patience = patience_of(session),
		.hurried = options->timeout != NULL,
		.refresh = options->refresh };
	cluster_init(&session->cluster);
}

void
session_apply_config(struct session *session)
{
	struct findings findings = { 0 };

	config_apply(&session->config, &session->cluster, &findings);
	/* The config speaks of the local cluster, so another need not have all that it names. */
	if (session->slurm.cluster == NULL)
		FOR_EACH (const struct finding, finding, &findings)
			finding_print(finding, false);
}

static const char *
try_slurm(struct session *session, const struct live_query *query, bool *no_slurm)
{
	const char *error = live_read(&session->slurm, query, &session->cluster, no_slurm);

	if (error != NULL)
		cluster_init(&session->cluster);
	session_apply_config(session);
	return error;
}

const char *
session_try_slurm(struct session *session, const struct live_query *query)
{
	bool no_slurm;

	return try_slurm(session, query, &no_slurm);
}

void
session_ask_slurm(struct session *session, const struct live_query *query)
{
	bool no_slurm;
	const char *error = try_slurm(session, query, &no_slurm);

	if (no_slurm)
		fail(STATUS_NO_SLURM, "there is no Slurm here (%s); --from reads its saved output",
		    error);
	if (error != NULL)
		fail(STATUS_NO_SLURM, "%s", error);
}

void
session_read_cluster(struct session *session, const struct live_query *query)
{
	const bool has_site = config_describes_site(&session->config);
	bool no_slurm;

	if (session->options->site != NULL) {
		if (!has_site)
			fail(STATUS_BAD_INPUT,
			    "%s: no [partition] in it has nodes, so it describes no site; "
			    "--config lays it over the live cluster",
			    session->config.files.items[0]);
		session_apply_config(session);
		return;
	}
	const char *error = try_slurm(session, query, &no_slurm);

	if (error == NULL || (no_slurm && has_site))
		return;
	const struct strings sites = config_site_names();

	fail(STATUS_NO_SLURM, "%s (%s); to price without it, give --site with a file%s%s",
	    no_slurm ? "there is no Slurm here" : "Slurm did not answer", error,
	    sites.count > 0 ? " or one of " : "", strings_join(&sites, ", "));
}

void
session_open_table(
    const struct session *session, struct table *table, const struct column *columns, size_t count)
{
	struct table_style style = session->options->table;

	style.takes_columns = true;
	const char *error = table_init(table, columns, count, &style);

	if (error != NULL)
		fail(STATUS_BAD_INPUT, "%s", error);
}

double
option_amount(const char *option, const char *value)
{
	double amount;

	if (!real_parse(value, &amount))
		fail(STATUS_BAD_INPUT, "%s takes a number of 0 or more, not '%s'", option, value);
	return amount;
}
