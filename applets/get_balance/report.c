#include <math.h>
#include <string.h>

#include "get_balance/figures.h"
#include "get_balance/report.h"
#include "util/number.h"
#include "util/prose.h"

#define MINUTES_PER_DAY 1440.0
#define LOW_FRACTION 0.9
#define MOST_LOCKS_TOLD 5

enum {
	ACCOUNT,
	USER,
	QOS,
	PARTITION,
	TRES,
	LIMIT,
	USED,
	RESERVED,
	AVAILABLE,
	QUEUED,
	AFTER_QUEUED,
	UNIT,
	BOUND_BY,
	BAR,
	PERCENT,
	BOUND_TYPE,
	BOUND_LIMIT,
	BOUND_USED,
	LIMITED,
	EXACT,
	LOCKED_BY,
	HALF_LIFE,
	QUEUED_JOBS,
	QUEUED_EXACT,
	CLUSTER,
	COLUMNS
};

static struct column columns[COLUMNS] = {
	[ACCOUNT] = { "account", "ACCOUNT", .type = COLUMN_TEXT },
	[USER] = { "user", "USER", COLUMN_TEXT, .need = NEED_ALWAYS },
	[QOS] = { "qos", "QOS", COLUMN_TEXT, .need = NEED_ALWAYS },
	[PARTITION] = { "partition", "PARTITION", COLUMN_TEXT, .need = NEED_ALWAYS },
	[TRES] = { "tres", "TRES", COLUMN_TEXT, .optional = true },
	[LIMIT] = { "limit", "LIMIT", COLUMN_NUMBER, .need = NEED_HIGH },
	[USED] = { "used", "USED", COLUMN_NUMBER, .need = NEED_HIGH },
	[RESERVED] = { "reserved", "RESERVED", .type = COLUMN_NUMBER },
	[AVAILABLE] = { "available", "AVAILABLE", COLUMN_NUMBER, .need = NEED_ALWAYS },
	[QUEUED] = { "queued", "QUEUED", COLUMN_NUMBER, .need = NEED_ALWAYS },
	[AFTER_QUEUED] = { "after_queued", "AFTER_QUEUED", COLUMN_NUMBER, .need = NEED_ALWAYS },
	[UNIT] = { "unit", "UNIT", COLUMN_TEXT, .need = NEED_ALWAYS },
	[BOUND_BY] = { "bound_by", "BOUND_BY", .type = COLUMN_TEXT },
	[BAR] = { "bar", "SPENT", .type = COLUMN_BAR },
	[PERCENT] = { "spent_percent", "SPENT%", COLUMN_NUMBER, .optional = true, .decimals = 1 },
	[BOUND_TYPE] = { "bound_type", "BOUND_TYPE", COLUMN_TEXT, .optional = true },
	[BOUND_LIMIT] = { "bound_limit", "BOUND_LIMIT", COLUMN_NUMBER, .optional = true },
	[BOUND_USED] = { "bound_used", "BOUND_USED", COLUMN_NUMBER, .optional = true },
	[LIMITED] = { "limited", "LIMITED", COLUMN_BOOLEAN, .optional = true },
	[EXACT] = { "exact", "EXACT", COLUMN_BOOLEAN, .optional = true },
	[LOCKED_BY] = { "locked_by", "LOCKED_BY", COLUMN_TEXT, .optional = true },
	[HALF_LIFE] = { "half_life_days", "HALF_LIFE_DAYS", COLUMN_NUMBER, .optional = true,
	    .decimals = 1 },
	[QUEUED_JOBS] = { "queued_jobs", "QUEUED_JOBS", COLUMN_NUMBER, .optional = true },
	[QUEUED_EXACT] = { "queued_exact", "QUEUED_EXACT", COLUMN_BOOLEAN, .optional = true },
	[CLUSTER] = { "cluster", "CLUSTER", COLUMN_TEXT, .optional = true },
};

/* Aligned text does without the columns that this cluster leaves empty. */
void
report_open(struct balance_report *out, const struct session *session,
    const struct balance_view *view, bool by_user)
{
	const struct accounts *accounts = &session->cluster.accounts;
	const struct table_style *style = &session->options->table;
	bool has_qos = view->qos != NULL;
	bool has_partition = view->partition != NULL || view->partition_funds.count > 0;

	FOR_EACH (const struct qos, qos, &accounts->qos)
		has_qos |= !by_user && qos_has_funds(qos);
	for (size_t i = 0; i < accounts->associations.count; i++)
		has_partition |= accounts->associations.items[i]->partition != NULL;
	columns[USER].optional = !by_user;
	columns[QUEUED].optional = columns[AFTER_QUEUED].optional = view->backlog == NULL;
	columns[QOS].optional = !has_qos && style->format != OUTPUT_PIPE;
	columns[PARTITION].optional = !has_partition && style->format != OUTPUT_PIPE;
	*out = (struct balance_report){ .session = session,
		.by_unit =
		    terminal_has_bars(stdout) && is_for_people(session) && style->columns == NULL };
	if (!out->by_unit)
		session_open_table(session, &out->table, columns, COLUMNS);
}

/* `sign` goes before an amount that is only a bound, and `infinite` stands for one without end. */
static struct cell
bounded_cell(double amount, const struct unit *unit, const char *sign, const char *infinite)
{
	struct cell cell = amount_cell(amount, unit);

	if (isinf(amount))
		cell.text = infinite;
	else if (cell.text != NULL && *sign != '\0')
		cell.text = text_format("%s%s", sign, cell.text);
	return cell;
}

bool
usage_decays(const struct balance *row)
{
	return !qos_has_flag(row->bound.qos, "NoDecay");
}

static void
notice_lock(struct balance_report *out, const struct balance *row)
{
	const struct limit *lock = &row->lock;
	const char *text =
	    text_format("nothing is available%s%s: %s (%s)%s", row->account != NULL ? " to " : "",
		row->account != NULL ? row->account : "", limit_describe(lock), limit_name(lock),
		lock->qos != NULL && row->qos == NULL ? "; --qos shows another QOS" : "");

	if (strings_have(&out->locks, text))
		return;
	if (out->locks.count == MOST_LOCKS_TOLD) {
		out->has_more_locks = true;
		return;
	}
	struct arena *outer = arena_enter(&out->arena);

	strings_add(&out->locks, text_copy(text));
	arena_enter(outer);
}

void
report_notice(struct balance_report *out, const struct balance *row)
{
	if (row->lock.rule != NULL)
		notice_lock(out, row);
	out->any_hidden |= !row->exact || isnan(row->used);
	out->any_limit_hidden |= isnan(row->available);
	out->any_limited |= row->bound.fund != NULL;
	out->any_decays |= usage_decays(row);
	out->any_unpriced |= !isnan(row->queued) && !row->queued_exact;
}

static void
describe_bound(struct cell *cells, const struct balance *row, const struct unit *unit)
{
	const struct fund *fund = row->bound.fund;
	struct budget holder = row->bound;

	cells[LIMITED].number = row->exact ? 0 : NAN;
	cells[BOUND_LIMIT] = amount_cell(fund != NULL ? fund->limit : NAN, unit);
	cells[BOUND_USED] = amount_cell(fund != NULL ? fund->used : NAN, unit);
	if (row->lock.rule != NULL) {
		holder =
		    (struct budget){ .association = row->lock.association, .qos = row->lock.qos };
		cells[LOCKED_BY].text = limit_name(&row->lock);
		cells[BOUND_LIMIT] = cells[BOUND_USED] = amount_cell(NAN, unit);
	} else if (fund == NULL) {
		return;
	}
	cells[LIMITED].number = 1;
	cells[BOUND_BY].text = budget_holder(&holder);
	cells[BOUND_TYPE].text = budget_holder_type(&holder);
}

/* What stands for the limit of an account that has none of its own. */
static const char *
no_limit_text(const struct balance *row)
{
	if (row->bound.fund != NULL)
		return "shared";
	if (row->lock.rule != NULL)
		return "locked";
	if (!row->exact)
		return "-";
	/* What is hidden from the controller's answer is only on record as having no limit. */
	return isnan(row->used) ? "none" : "unlimited";
}

static enum colour
colour_of(double left, double spent_fraction, enum colour usual)
{
	if (left <= 0)
		return COLOUR_RED;
	return spent_fraction >= LOW_FRACTION ? COLOUR_YELLOW : usual;
}

static void
describe_queue(struct cell *cells, const struct balance *row, const struct unit *unit)
{
	const char *endless = row->after_queued < 0 ? "nothing" : cells[AVAILABLE].text;

	cells[QUEUED] = bounded_cell(row->queued, unit, row->queued_exact ? "" : ">=", "unlimited");
	cells[AFTER_QUEUED] = bounded_cell(
	    row->after_queued, unit, row->exact && row->queued_exact ? "" : "<=", endless);
	cells[AFTER_QUEUED].colour = row->after_queued < 0 ? COLOUR_RED : COLOUR_NONE;
	cells[QUEUED_JOBS].number = row->queued_jobs;
	cells[QUEUED_EXACT].number = isnan(row->queued) ? NAN : (double)row->queued_exact;
}

static void
add_row(struct table *table, const struct session *session, const struct balance *row)
{
	const struct unit unit = unit_for_pool(&session->config.units, row->tres);
	const double spent = balance_spent_fraction(row);
	const int64_t half_life = session->cluster.accounts.half_life_minutes;
	struct cell cells[COLUMNS] = {
		[ACCOUNT].text = row->account,
		[USER].text = row->user,
		[QOS].text = row->qos,
		[PARTITION].text = row->partition,
		[TRES].text = row->tres,
		[LIMIT] = bounded_cell(row->limit, &unit, "", no_limit_text(row)),
		[USED] = amount_cell(row->used, &unit),
		[RESERVED] = amount_cell(row->reserved, &unit),
		[AVAILABLE] = bounded_cell(row->available, &unit,
		    row->exact ? "" : "<=", isnan(row->used) ? "-" : "unlimited"),
		[UNIT].text = unit.name,
		[BAR] = { .number = spent,
		    .colour = colour_of(row->available, spent, COLOUR_GREEN) },
		[PERCENT].number = 100 * spent,
		[EXACT].number = row->exact,
		[HALF_LIFE].number =
		    half_life > 0 && usage_decays(row) ? (double)half_life / MINUTES_PER_DAY : NAN,
		[CLUSTER].text = session->cluster.name,
	};

	cells[AVAILABLE].colour = colour_of(row->available, spent, COLOUR_NONE);
	describe_bound(cells, row, &unit);
	describe_queue(cells, row, &unit);
	table_add(table, cells);
}

void
report_add(struct balance_report *out, const struct balance *row)
{
	report_notice(out, row);
	if (!out->by_unit) {
		add_row(&out->table, out->session, row);
		return;
	}
	struct arena *outer = arena_enter(&out->arena);
	struct balance *copy = PUSH(&out->kept);

	*copy = *row;
	copy->partition = row->partition != NULL ? text_copy(row->partition) : NULL;
	if (row->bound.fund != NULL)
		copy->bound.fund =
		    memcpy(allocate(1, sizeof(struct fund)), row->bound.fund, sizeof(struct fund));
	arena_enter(outer);
}

static void
print_table_of(const struct balance_report *out, const char *tres)
{
	struct table table;

	columns[UNIT].optional = columns[QOS].optional = columns[PARTITION].optional = true;
	FOR_EACH (const struct balance, row, &out->kept) {
		if (text_equal_nocase(row->tres, tres)) {
			columns[QOS].optional &= row->qos == NULL;
			columns[PARTITION].optional &= row->partition == NULL;
		}
	}
	session_open_table(out->session, &table, columns, COLUMNS);
	FOR_EACH (const struct balance, row, &out->kept)
		if (text_equal_nocase(row->tres, tres))
			add_row(&table, out->session, row);
	table_finish(&table);
}

static void
print_by_unit(struct balance_report *out)
{
	struct strings resources = { 0 };

	FOR_EACH (const struct balance, row, &out->kept)
		strings_add_unique(&resources, row->tres);
	for (size_t i = 0; i < resources.count; i++) {
		const char *tres = resources.items[i];

		if (i > 0)
			putchar('\n');
		prose_print("In %s:", unit_for_pool(&out->session->config.units, tres).name);
		print_table_of(out, tres);
	}
}

static void
warn_of_gaps(const struct balance_report *out)
{
	const struct cluster *cluster = &out->session->cluster;
	const char *database_error = cluster->accounts.database_error;

	if (database_error != NULL)
		report(LEVEL_WARNING,
		    "it is not known which QOS an account uses, and a QOS's limit would replace "
		    "the account's (%s)",
		    database_error);
	if (out->any_hidden && cluster_is_from_slurm(cluster))
		report(LEVEL_WARNING,
		    "PrivateData hides what others have used%s, so what is available is known only "
		    "as a bound: the limit less your own usage%s",
		    out->any_limit_hidden ? " and some limits" : "",
		    cluster->accounts.cached ? " (--refresh reads the limits anew)" : "");
	else if (out->any_hidden)
		report(LEVEL_WARNING,
		    "the input lacks some accounts' own records, as under PrivateData: a limit "
		    "there may leave less available");
	if (out->any_unpriced && cluster_hides(cluster, "jobs"))
		report(LEVEL_WARNING,
		    "PrivateData hides other people's jobs from all but coordinators and "
		    "operators, so more may be queued");
	else if (out->any_unpriced)
		report(LEVEL_WARNING,
		    "some waiting jobs could not be priced, and are left out; "
		    "`job_estimate --queued JOB` says why");
}

void
report_caveats(struct balance_report *out, enum level least)
{
	const struct cluster *cluster = &out->session->cluster;
	const struct accounts *accounts = &cluster->accounts;

	fflush(stdout);
	warn_of_gaps(out);
	for (size_t i = 0; i < out->locks.count; i++)
		report(LEVEL_WARNING, "%s", out->locks.items[i]);
	if (out->has_more_locks)
		report(LEVEL_WARNING, "more are locked; --columns +locked_by shows which");
	arena_release(&out->arena);
	if (least > LEVEL_NOTE || !cluster_is_from_slurm(cluster))
		return;
	if (out->any_decays && accounts->half_life_minutes > 0) {
		const double days = (double)accounts->half_life_minutes / MINUTES_PER_DAY;

		report(LEVEL_NOTE, "usage decays here: half of it is forgotten every %s day%s",
		    real_format(days), text_plural(days));
	}
	if (out->any_limited && !accounts->enforce_limits)
		report(LEVEL_NOTE, "this cluster does not enforce limits");
	else if (out->any_limited && !accounts->enforce_safe)
		report(LEVEL_NOTE,
		    "this cluster starts any job while less than the limit is used, and kills it "
		    "when the limit is reached");
}

void
report_finish(struct balance_report *out)
{
	if (out->by_unit)
		print_by_unit(out);
	else
		table_finish(&out->table);
	report_caveats(out, LEVEL_NOTE);
}
