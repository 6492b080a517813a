#include <string.h>

#include "slurm/cluster/cluster_names.h"

bool
names_several_clusters(const char *value)
{
	return value != NULL && (strchr(value, ',') != NULL || text_equal_nocase(value, "all"));
}

const char *
cluster_names_read(const struct slurm *slurm, struct strings *names)
{
	const struct strings given = text_split(slurm->cluster, ",");

	*names = (struct strings){ 0 };
	if (!strings_have(&given, "all")) {
		for (size_t i = 0; i < given.count; i++)
			strings_add_unique(names, given.items[i]);
		return names->count > 0 ? NULL : "-M names no cluster";
	}
	struct process *call = slurm_call(
	    slurm, "sacctmgr", "-n", "-P", "show", "clusters", "format=cluster,controlport", NULL);
	const char *error = slurm_run(slurm, call);

	if (error != NULL)
		return error;
	const struct strings lines = text_split(call->output, "\n");

	/* As Slurm's own commands do, it passes over one whose controller is not registered. */
	for (size_t i = 0; i < lines.count; i++) {
		const struct strings fields = text_split(lines.items[i], "|");

		if (fields.count == 2 && !text_equal(fields.items[1], "0"))
			strings_add(names, fields.items[0]);
	}
	return names->count > 0 ? NULL : "sacctmgr: it knows of no cluster that is running";
}
