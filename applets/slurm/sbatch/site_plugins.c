/* Whether the site has a job_submit or cli_filter plug-in that may change or refuse a job. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "slurm/sbatch/test_only.h"

#define CONFIG_SIZE_LIMIT ((size_t)16 << 20)

/* Slurm's own plug-ins that change no job. `throttle` would even count the question as one. */
static bool
may_change_jobs(const char *plugins)
{
	const struct strings names = text_split(plugins, ", \t\r\"");

	for (size_t i = 0; i < names.count; i++) {
		const char *slash = strrchr(names.items[i], '/');

		if (!text_list_has(
			"none,logging,syslog,throttle", slash != NULL ? slash + 1 : names.items[i]))
			return true;
	}
	return false;
}

/* Within slurmbox's own submit hook, the job has been through the cli_filter already. */
static bool
minds_cli_filters(void)
{
	return getenv(HOOK_VARIABLE) == NULL;
}

/* This host's slurm.conf, without the files that it includes; "" if there is none to read. */
static const char *
local_config(void)
{
	static const char *text;
	const char *const paths[] = { getenv("SLURM_CONF"), "/etc/slurm/slurm.conf",
		"/run/slurm/conf/slurm.conf" };
	struct contents file;

	for (size_t i = 0; text == NULL && i < COUNT_OF(paths); i++)
		if (paths[i] != NULL && access(paths[i], R_OK) == 0)
			text =
			    file_read(paths[i], CONFIG_SIZE_LIMIT, &file) == NULL ? file.bytes : "";
	if (text == NULL)
		text = "";
	return text;
}

static bool
is_set_locally(const char *key)
{
	const char *config = local_config();

	for (const char *at = config; (at = strcasestr(at, key)) != NULL; at++) {
		const char *value = at + strlen(key);

		if ((at == config || at[-1] == '\n') &&
		    may_change_jobs(text_copy_bytes(value, strcspn(value, "#\n"))))
			return true;
	}
	return false;
}

/* A cli_filter runs within sbatch, so a login node may have one that the controller has not. */
bool
cluster_has_plugins(const struct cluster *cluster)
{
	return cluster_is_from_slurm(cluster) &&
	    (may_change_jobs(cluster->submit_plugins) ||
		(minds_cli_filters() &&
		    (may_change_jobs(cluster->cli_filters) ||
			is_set_locally("CliFilterPlugins="))));
}

/*
 * The controller tells of its plug-ins only with its other answers. slurm.conf tells sooner, so
 * that the question can go out beside them. If it is wrong, only time is lost.
 */
bool
plugins_are_expected(void)
{
	return is_set_locally("JobSubmitPlugins=") ||
	    (minds_cli_filters() && is_set_locally("CliFilterPlugins="));
}
