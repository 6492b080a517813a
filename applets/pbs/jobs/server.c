#include <stdlib.h>
#include <sys/utsname.h>

#include "pbs/jobs/server.h"
#include "slurm/client/cache.h"
#include "slurm/cluster/live.h"

const char *const pbs_routing_variables[] = { "SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS",
	"SLURM_JWT", NULL };

/* All that decides which cluster Slurm's commands reach. Several may share a home directory. */
static const char *
route_to_cluster(void)
{
	struct utsname host = { 0 };
	struct strbuf route = { 0 };

	uname(&host);
	strbuf_format(&route, "cluster name on %s", host.nodename);
	for (const char *const *name = pbs_routing_variables; *name != NULL; name++) {
		const char *value = getenv(*name);

		strbuf_format(&route, "\n%s", value != NULL ? value : "");
	}
	return strbuf_finish(&route);
}

const char *
pbs_server_kept(void)
{
	return cache_load(route_to_cluster(), "");
}

const char *
pbs_server_name(const struct slurm *slurm)
{
	const char *kept = pbs_server_kept();
	struct cluster cluster;
	bool no_slurm;

	if (kept != NULL)
		return kept;
	if (live_read(slurm, &(struct live_query){ 0 }, &cluster, &no_slurm) != NULL)
		return NULL;
	cache_store(route_to_cluster(), "", cluster.name);
	return cluster.name;
}
