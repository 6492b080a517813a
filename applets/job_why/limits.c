/* --limits: each limit that some job of the user's could meet, once, with its use. */
#include "core/billing/budget.h"
#include "core/cluster/access.h"
#include "core/values/duration.h"
#include "job_why/print.h"
#include "slurm/jobs/priority.h"
#include "util/number.h"
#include "util/prose.h"

enum { SET_BY, OWNER_TYPE, OWNER, LIMIT, RESOURCE, VALUE, USED, LEFT, UNIT, EXACT, COLUMN_COUNT };

static const struct column columns[COLUMN_COUNT] = {
	[SET_BY] = { .key = "set_by", "SET BY", .role = ROLE_NAME },
	[OWNER_TYPE] = { .key = "owner_type", "TYPE", .optional = true },
	[OWNER] = { .key = "owner", "OWNER", .optional = true },
	[LIMIT] = { .key = "limit", "LIMIT", .need = NEED_ALWAYS, .role = ROLE_ID },
	[RESOURCE] = { .key = "resource", "OF", .need = NEED_ALWAYS },
	[VALUE] = { .key = "value",
	    "VALUE",
	    COLUMN_NUMBER,
	    .show = strbuf_add_rounded,
	    .need = NEED_ALWAYS },
	[USED] = { .key = "used", "USED", COLUMN_NUMBER, .show = strbuf_add_rounded },
	[LEFT] = { .key = "left",
	    "LEFT",
	    COLUMN_NUMBER,
	    .show = strbuf_add_rounded,
	    .need = NEED_HIGH },
	[UNIT] = { .key = "unit", "UNIT", .optional = true, .role = ROLE_NAME },
	[EXACT] = { .key = "exact", "EXACT", COLUMN_BOOLEAN, .optional = true },
};

struct row {
	const char *type, *owner, *set_by, *limit, *resource, *unit;
	double value, used; /* the second is NAN for a limit on each job */
	bool is_hidden;
};

struct listing {
	const struct session *session;
	struct {
		VECTOR(struct row);
	} rows;
	struct map seen;
	bool any_hidden;
};

static void
add_row(struct listing *listing, struct row row)
{
	if (row.set_by == NULL)
		row.set_by =
		    text_format("%s %s", text_equal(row.type, "qos") ? "QOS" : row.type, row.owner);
	const char *key = text_format("%s %s %s", row.set_by, row.limit, row.resource);

	if (isinf(row.value) || map_get(&listing->seen, key) != NULL)
		return;
	map_put(&listing->seen, key, listing);
	listing->any_hidden |= row.is_hidden;
	*PUSH(&listing->rows) = row;
}

static const char *
place_of(const char *account, const char *partition)
{
	return partition != NULL ? text_format("in %s/%s", account, partition)
				 : text_format("in %s", account);
}

static struct row
owned_by(const struct qos *qos, const struct association *association)
{
	if (qos != NULL)
		return (struct row){ .type = "qos", .owner = qos->name };
	if (association->user == NULL)
		return (struct row){ .type = "account", .owner = association->account };
	return (struct row){ .type = "user",
		.owner = association->account,
		.set_by =
		    text_format("you %s", place_of(association->account, association->partition)) };
}

static void
add_limit(struct listing *listing, const struct limit *limit)
{
	const struct limit_rule *rule = limit->rule;
	struct row row = owned_by(limit->qos, limit->association);

	if (limit->qos != NULL && rule->scope == SCOPE_ACCOUNT)
		row.set_by = text_format("QOS %s in %s", limit->qos->name, limit->account);
	row.limit = limit_name(limit);
	row.value = limit->value;
	row.used = rule->scope == SCOPE_JOB ? NAN : limit->used;
	row.is_hidden = limit->is_use_hidden;
	row.resource = limit->tres != NULL ? limit->tres : "jobs";
	if (rule->measure == MEASURE_TIME)
		row.resource = "time";
	if (rule->measure == MEASURE_TIME || rule->measure == MEASURE_TRES_MINUTES)
		row.unit = "minutes";
	else if (limit->tres != NULL && tres_is_size(limit->tres))
		row.unit = "MiB";
	add_row(listing, row);
}

static void
add_budget(struct listing *listing, const struct budget *budget)
{
	const struct unit unit = unit_for_pool(&listing->session->config.units, budget->fund->tres);
	struct row row = owned_by(budget->qos, budget->association);

	row.limit = "GrpTRESMins";
	row.resource = budget->fund->tres;
	row.unit = unit.name;
	row.value = budget->fund->limit / unit.size;
	row.used = (budget->used + budget->held) / unit.size;
	row.is_hidden = budget_is_hidden(budget);
	add_row(listing, row);
}

static void
add_limits_on(struct listing *listing, const struct job_account *charged_to)
{
	const struct cluster *cluster = &listing->session->cluster;
	const struct limit_list limits = limits_in_force(cluster, charged_to);
	const struct budgets budgets = budgets_of(&cluster->accounts, charged_to);

	FOR_EACH (const struct limit, limit, &limits)
		add_limit(listing, limit);
	for (size_t i = 0; cluster_enforces_limits(cluster) && i < budgets.count; i++)
		add_budget(listing, &budgets.items[i]);
}

static void
add_partition(struct listing *listing, const struct partition *partition)
{
	const struct cluster *cluster = &listing->session->cluster;
	const struct accounts *accounts = &cluster->accounts;
	const struct strings names = accounts_of_user(accounts);

	add_row(listing,
	    (struct row){ "partition", partition->name, NULL, "MaxTime", "time", "minutes",
		partition->max_minutes == UNLIMITED ? INFINITY : (double)partition->max_minutes,
		NAN, false });
	add_row(listing,
	    (struct row){ "partition", partition->name, NULL, "MaxNodes", "node", NULL,
		partition->max_nodes == UNLIMITED ? INFINITY : (double)partition->max_nodes, NAN,
		false });
	for (size_t i = 0; i < names.count; i++) {
		const struct association *own =
		    accounts_find_association(accounts, names.items[i], partition->name);
		const struct strings qos = qos_open_in(cluster, partition, names.items[i]);

		if (own == NULL ||
		    partition_refusal(cluster, partition, own->account, NULL) != NULL)
			continue;
		for (size_t j = 0; j < qos.count; j++)
			add_limits_on(listing,
			    &(struct job_account){ own, accounts_find_qos(accounts, qos.items[j]),
				accounts_find_qos(accounts, partition->qos) });
	}
}

static struct cell
amount(const struct table *table, const struct row *row, double value)
{
	struct cell cell = { .number = value };

	if (isnan(value) || table->style.format != OUTPUT_TEXT)
		return cell;
	if (text_equal(row->resource, "time"))
		cell.text = duration_format_minutes(llround(value));
	else if (text_equal(row->unit, "MiB"))
		cell.text = tres_format_count(row->resource, value);
	return cell;
}

static void
print_row(struct table *table, const struct row *row)
{
	const double left = isnan(row->used) ? NAN : fmax(0, row->value - row->used);
	struct cell cells[COLUMN_COUNT] = { [SET_BY] = { .text = row->set_by },
		[OWNER_TYPE] = { .text = row->type },
		[OWNER] = { .text = row->owner },
		[LIMIT] = { .text = row->limit },
		[RESOURCE] = { .text = row->resource },
		[VALUE] = amount(table, row, row->value),
		[USED] = amount(table, row, row->is_hidden ? NAN : row->used),
		[LEFT] = amount(table, row, left),
		[UNIT] = { .text = row->unit },
		[EXACT] = { .number = !row->is_hidden } };

	cells[LEFT].colour = left == 0 ? COLOUR_RED : COLOUR_NONE;
	table_add(table, cells);
}

/* Those on the user's own use come first, and those of partitions last. */
static int
compare_rows(const void *one, const void *other)
{
	const struct row *first = one, *second = other;
	const int by_type =
	    text_equal(first->type, "partition") - text_equal(second->type, "partition");

	return by_type != 0 ? by_type : strcasecmp(first->set_by, second->set_by);
}

static void
print_footnotes(const struct listing *listing, const struct strings *shares)
{
	struct strings units = { 0 };

	FOR_EACH (const struct row, row, &listing->rows)
		if (text_equal(row->limit, "GrpTRESMins"))
			strings_add_unique(&units, row->unit);
	if (units.count > 0)
		prose_print(
		    "Budgets (GrpTRESMins) are in %s. What running jobs reserve counts as used.",
		    strings_join(&units, ", "));
	if (shares->count > 0)
		prose_print("Your fair share, from 0 (last in line) to 1 (first): %s.",
		    strings_join(shares, ", "));
}

static void
report_gaps(const struct listing *listing, const struct process *sshare)
{
	const struct accounts *accounts = &listing->session->cluster.accounts;

	fflush(stdout);
	if (listing->any_hidden)
		report(LEVEL_NOTE,
		    "PrivateData hides what others use, so where no use is shown, less may be "
		    "left");
	if (accounts->database_error != NULL)
		report(LEVEL_WARNING,
		    "your QOS are not known, so all are listed, and some limits may be missing "
		    "(%s)",
		    accounts->database_error);
	if (!cluster_enforces_limits(&listing->session->cluster))
		report(LEVEL_NOTE, "this cluster enforces no limits of accounts or QOS");
	else if (accounts_of_user(accounts).count == 0)
		report(LEVEL_WARNING, "%s has no account on this cluster", accounts->user);
	else if (slurm_error(sshare) != NULL)
		report(LEVEL_NOTE, "your fair share is not known (%s)", slurm_error(sshare));
}

enum status
print_limits(struct session *session, const char *user)
{
	struct live_query query = {
		.partitions = true, .accounts = true, .user = user != NULL ? user : slurm_user()
	};
	struct process *sshare =
	    fair_share_call(&session->slurm, query.user != NULL ? query.user : "");
	struct listing listing = { .session = session };
	struct strings shares = { 0 };
	struct table table;

	*PUSH(&query.also) = sshare;
	session_ask_slurm(session, &query);
	if (session->cluster.accounts.usage_error != NULL)
		fail(STATUS_NO_SLURM, "%s", session->cluster.accounts.usage_error);
	FOR_EACH (const struct partition, partition, &session->cluster.partitions)
		if (!partition->hidden &&
		    partition_access(&session->cluster, partition).refusal == NULL)
			add_partition(&listing, partition);
	SORT(&listing.rows, compare_rows);
	session_open_table(session, &table, columns, COLUMN_COUNT);
	const struct fair_shares found = fair_shares_of(sshare);
	const bool is_text = table.style.format == OUTPUT_TEXT;

	FOR_EACH (const struct fair_share, share, &found) {
		struct row row = owned_by(NULL,
		    &(struct association){ .account = share->account,
			.user = query.user,
			.partition = share->partition });

		row.limit = "FairShare";
		row.resource = "priority";
		row.value = share->factor;
		row.used = NAN;
		if (!isnan(share->factor) && is_text)
			strings_add(&shares,
			    text_format("%.2f %s", share->factor,
				place_of(share->account, share->partition)));
		else if (!isnan(share->factor))
			add_row(&listing, row);
	}
	FOR_EACH (const struct row, row, &listing.rows)
		print_row(&table, row);
	table_finish(&table);
	if (is_text && !table.style.no_header)
		print_footnotes(&listing, &shares);
	report_gaps(&listing, sshare);
	return STATUS_YES;
}
