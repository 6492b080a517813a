#include "get_balance/ledger.h"
#include "slurm/client/timestamp.h"
#include "slurm/sacct/sacct.h"
#include "util/number.h"

/* With more, sacct is asked about all: the kernel limits the length of an argument. */
#define MOST_ACCOUNTS_NAMED 1000

struct reading {
	const struct accounts *accounts;
	const struct ledger_query *query;
	struct map wanted; /* by account */
	struct arena scratch;
};

static void
take_run(const struct run *run, void *context)
{
	struct reading *reading = context;
	const struct stretch period = reading->query->period;
	const int64_t seconds = run_billed_s(run);

	if (run->started <= 0 || seconds == UNSET || run->allocated.count == 0 ||
	    run->account == NULL || map_get(&reading->wanted, run->account) == NULL)
		return;
	const struct stretch whole = { run->started, saturating_add(run->started, seconds) };
	const struct ledger_entry entry = { run, accounts_find_qos(reading->accounts, run->qos),
		stretch_overlap(whole, period) };

	/* A job that took no time belongs to the period in which it began. */
	if (whole.start >= period.end || (whole.start < period.start && whole.end <= period.start))
		return;
	struct arena *outer = arena_enter(&reading->scratch);

	reading->query->on_entry(&entry, reading->query->context);
	arena_enter(outer);
	arena_release(&reading->scratch);
}

static void
want(struct reading *reading, struct strings *names, const char *account)
{
	if (map_get(&reading->wanted, account) == NULL)
		strings_add(names, account);
	map_put(&reading->wanted, account, reading);
}

/* sacct takes no account to include those below it. */
static struct strings
with_those_below(struct reading *reading)
{
	const struct accounts *accounts = reading->accounts;
	struct strings names = { 0 };

	for (size_t i = 0; i < reading->query->accounts.count; i++)
		want(reading, &names, reading->query->accounts.items[i]);
	for (size_t i = 0; i < accounts->associations.count; i++) {
		const struct association *own = accounts->associations.items[i];

		FOR_EACH_ABOVE (at, accounts, own->user == NULL ? own : NULL)
			if (map_get(&reading->wanted, at.association->account) != NULL)
				want(reading, &names, own->account);
	}
	return names;
}

void
ledger_read(const struct session *session, const struct ledger_query *query)
{
	struct reading reading = { .accounts = &session->cluster.accounts, .query = query };
	const struct strings names = with_those_below(&reading);
	struct sacct_reader reader = { .on_run = take_run, .context = &reading };
	const struct sacct_query asked = { .fields = SACCT_BILLED_TIME | SACCT(RAW_ID) |
		    SACCT(USER) | SACCT(ACCOUNT) | SACCT(QOS) | SACCT(PARTITION) |
		    SACCT(ALLOCATED) | (query->names ? SACCT(NAME) : 0),
		.accounts = names.count <= MOST_ACCOUNTS_NAMED ? strings_join(&names, ",") : NULL,
		.users = query->user,
		.partitions = query->partition,
		.since = timestamp_format(query->period.start),
		.until = timestamp_format(query->period.end),
		.all_users = query->user == NULL,
		.allocations_only = true,
		.every_run = true,
		.epoch_times = true };

	const char *error = sacct_read(&session->slurm, &asked, &reader);

	if (error != NULL)
		fail((int)sacct_error_status(error), "%s", error);
}

bool
ledger_draws_on(
    const struct cluster *cluster, const struct ledger_entry *entry, const struct qos *qos)
{
	const struct partition *partition = cluster_find_partition(cluster, entry->run->partition);

	return entry->qos == qos ||
	    (partition != NULL && text_equal_nocase(partition->qos, qos->name));
}

void
ledger_warn_if_partial(const struct session *session)
{
	if (sacct_hides_jobs(&session->slurm))
		report(LEVEL_WARNING,
		    "PrivateData hides other people's jobs from all but coordinators and "
		    "operators, so this may be only your own spending");
}
