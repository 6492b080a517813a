/* What scontrol's assoc_mgr and sacctmgr show of associations and QOS. */
#include "core/billing/balance.h"
#include "fuzz.h"
#include "slurm/cluster/assoc_mgr.h"
#include "slurm/cluster/sacctmgr.h"

static void
draw_on(const struct balance_view *view, const struct association *association)
{
	const struct accounts *accounts = &view->cluster->accounts;
	struct balances balances = { 0 };
	struct claim claim = { .charged_to = { association, accounts->qos.items, NULL },
		.minutes = 60 };

	balances_add(&balances, view, association);
	tres_parse("cpu=4,billing=400", &claim.counted);
	claim.requested = claim.counted;
	budget_check(accounts, &(struct claims){ .items = &claim, .count = 1 });
}

void
fuzz_input(const struct contents *input)
{
	struct cluster cluster;
	struct accounts *accounts = &cluster.accounts;
	struct assoc_mgr_reader reader = { .accounts = accounts };

	cluster_init(&cluster);
	accounts->user = "nobody";
	accounts->stored = accounts->enforce_limits = true;
	accounts->enforce_safe = input->length % 2 == 0;
	lines_of_text(input->bytes, input->length, assoc_mgr_line, &reader);
	if (assoc_mgr_finish(&reader) != NULL)
		accounts_forget(accounts);
	sacctmgr_read_qos(input->bytes, accounts);
	sacctmgr_read_associations(input->bytes, accounts);
	const struct balance_view view = balance_view_of(&cluster);

	for (size_t i = 0; i < accounts->associations.count; i++)
		draw_on(&view, accounts->associations.items[i]);
}
