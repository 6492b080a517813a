/* What scontrol's assoc_mgr and sacctmgr show of associations and QOS. */
#include "fuzz.h"
#include "slurm/assoc_mgr.h"
#include "slurm/sacctmgr.h"

void
fuzz_input(const struct contents *input)
{
	struct cluster cluster;
	struct accounts *accounts = &cluster.accounts;
	struct assoc_mgr_reader reader = { .accounts = accounts };

	cluster_init(&cluster);
	accounts->user = "nobody";
	lines_of_text(input->bytes, input->length, assoc_mgr_line, &reader);
	if (assoc_mgr_finish(&reader) != NULL)
		accounts_forget(accounts);
	sacctmgr_read_qos(input->bytes, accounts);
	sacctmgr_read_associations(input->bytes, accounts);
	const struct strings names = accounts_of_user(accounts);

	for (size_t i = 0; i < names.count; i++)
		association_default_qos(
		    accounts, accounts_find_association(accounts, names.items[i], "gpu"));
}
