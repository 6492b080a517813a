#include <math.h>

#include "get_balance/report.h"
#include "util/escape.h"
#include "util/number.h"

#define MINUTES_PER_DAY 1440.0
#define LOW_FRACTION 0.9
#define SCREEN_WIDTH 80
#define COLUMN_GAP 2
#define NARROWEST_BAR 5
#define WIDEST_BAR 12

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
	UNIT,
	BOUND_BY,
	BAR,
	PERCENT,
	BOUND_TYPE,
	BOUND_LIMIT,
	BOUND_USED,
	LIMITED,
	EXACT,
	HALF_LIFE,
	COLUMNS
};

static struct column columns[COLUMNS] = {
	[ACCOUNT] = { .key = "account", .heading = "ACCOUNT" },
	[USER] = { .key = "user", .heading = "USER" },
	[QOS] = { .key = "qos", .heading = "QOS" },
	[PARTITION] = { .key = "partition", .heading = "PARTITION" },
	[TRES] = { .key = "tres", .heading = "TRES", .optional = true },
	[LIMIT] = { .key = "limit", .heading = "LIMIT", .type = COLUMN_NUMBER },
	[USED] = { .key = "used", .heading = "USED", .type = COLUMN_NUMBER },
	[RESERVED] = { .key = "reserved", .heading = "RESERVED", .type = COLUMN_NUMBER },
	[AVAILABLE] = { .key = "available", .heading = "AVAILABLE", .type = COLUMN_NUMBER },
	[UNIT] = { .key = "unit", .heading = "UNIT" },
	[BOUND_BY] = { .key = "bound_by", .heading = "BOUND_BY" },
	[BAR] = { .key = "bar", .heading = "SPENT", .type = COLUMN_BAR },
	[PERCENT] = { "spent_percent", "SPENT%", COLUMN_NUMBER, .optional = true, .decimals = 1 },
	[BOUND_TYPE] = { "bound_type", "BOUND_TYPE", COLUMN_TEXT, .optional = true },
	[BOUND_LIMIT] = { "bound_limit", "BOUND_LIMIT", COLUMN_NUMBER, .optional = true },
	[BOUND_USED] = { "bound_used", "BOUND_USED", COLUMN_NUMBER, .optional = true },
	[LIMITED] = { "limited", "LIMITED", COLUMN_BOOLEAN, .optional = true },
	[EXACT] = { "exact", "EXACT", COLUMN_BOOLEAN, .optional = true },
	[HALF_LIFE] = { "half_life_days", "HALF_LIFE_DAYS", COLUMN_NUMBER, .optional = true,
	    .decimals = 1 },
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
	columns[QOS].optional = !has_qos && style->format != OUTPUT_PIPE;
	columns[PARTITION].optional = !has_partition && style->format != OUTPUT_PIPE;
	*out = (struct balance_report){ .session = session,
		.by_unit = terminal_has_bars(stdout) && style->format == OUTPUT_TEXT &&
		    !style->no_header && style->columns == NULL };
	if (!out->by_unit)
		session_open_table(session, &out->table, columns, COLUMNS);
}

const char *
format_amount(double amount, const struct unit *unit)
{
	struct strbuf text = { 0 };

	strbuf_add_fixed(&text, amount / unit->size, unit->size <= 1 ? 0 : 2);
	return strbuf_finish(&text);
}

static struct cell
amount_cell(double amount, const struct unit *unit, const char *infinite)
{
	return (struct cell){ .number = amount / unit->size,
		.text = isnan(amount) ? NULL
		    : isinf(amount)   ? infinite
				      : format_amount(amount, unit) };
}

bool
usage_is_forgotten(const struct balance *row)
{
	return !qos_has_flag(row->bound.qos, "NoDecay");
}

void
report_notice(struct balance_report *out, const struct balance *row)
{
	out->any_hidden |= !row->exact || isnan(row->used);
	out->any_limit_hidden |= isnan(row->available);
	out->any_limited |= row->bound.fund != NULL;
	out->any_decays |= usage_is_forgotten(row);
}

static void
describe_bound(struct cell *cells, const struct balance *row, const struct unit *unit)
{
	const struct fund *fund = row->bound.fund;

	cells[LIMITED].number = fund != NULL ? 1 : row->exact ? 0 : NAN;
	cells[BOUND_LIMIT] = amount_cell(fund != NULL ? fund->limit : NAN, unit, NULL);
	cells[BOUND_USED] = amount_cell(fund != NULL ? fund->used : NAN, unit, NULL);
	if (fund == NULL)
		return;
	cells[BOUND_BY].text = budget_holder(&row->bound);
	cells[BOUND_TYPE].text = budget_holder_type(&row->bound);
}

static void
add_row(
    struct table *table, const struct session *session, const struct balance *row, int bar_width)
{
	const struct unit unit = unit_for_pool(&session->config.units, row->tres);
	const double spent = balance_spent_fraction(row);
	const int64_t half_life = session->cluster.accounts.half_life_minutes;
	/* What is hidden from the controller's answer is only on record as having no limit. */
	const char *no_limit = isnan(row->used) ? "none" : "unlimited";
	const enum colour colour = row->available <= 0 ? COLOUR_RED
	    : spent >= LOW_FRACTION                    ? COLOUR_YELLOW
						       : COLOUR_NONE;
	struct cell cells[COLUMNS] = {
		[ACCOUNT].text = row->account,
		[USER].text = row->user,
		[QOS].text = row->qos,
		[PARTITION].text = row->partition,
		[TRES].text = row->tres,
		[LIMIT] = amount_cell(row->limit, &unit,
		    row->bound.fund != NULL ? "shared"
			: row->exact        ? no_limit
					    : "-"),
		[USED] = amount_cell(row->used, &unit, NULL),
		[RESERVED] = amount_cell(row->reserved, &unit, NULL),
		[AVAILABLE] = amount_cell(row->available, &unit, isnan(row->used) ? "-" : no_limit),
		[UNIT].text = unit.name,
		[BAR] = { .number = spent,
		    .colour = colour != COLOUR_NONE ? colour : COLOUR_GREEN },
		[PERCENT].number = 100 * spent,
		[EXACT].number = row->exact,
		[HALF_LIFE].number = half_life > 0 && usage_is_forgotten(row)
		    ? (double)half_life / MINUTES_PER_DAY
		    : NAN,
	};

	if (!row->exact && isfinite(row->available))
		cells[AVAILABLE].text = text_format("<=%s", cells[AVAILABLE].text);
	if (bar_width < WIDEST_BAR && !isnan(spent))
		cells[BAR].text = terminal_bar(spent, bar_width);
	cells[AVAILABLE].colour = colour;
	describe_bound(cells, row, &unit);
	table_add(table, cells);
}

void
report_add(struct balance_report *out, const struct balance *row)
{
	report_notice(out, row);
	if (!out->by_unit) {
		add_row(&out->table, out->session, row, WIDEST_BAR);
		return;
	}
	struct arena *outer = arena_enter(&out->arena);
	struct balance *copy = PUSH(&out->kept);

	*copy = *row;
	copy->partition = row->partition != NULL ? text_copy(row->partition) : NULL;
	arena_enter(outer);
}

static struct table
table_of(const struct balance_report *out, const char *tres, int bar_width)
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
			add_row(&table, out->session, row, bar_width);
	return table;
}

/* The bar is the last column, and takes what the others leave of a line. */
static int
room_for_bar(const struct balance_report *out, const char *tres)
{
	struct table trial = table_of(out, tres, WIDEST_BAR);
	int64_t room = SCREEN_WIDTH;

	for (size_t i = 0; i + 1 < trial.shown.count; i++)
		room -= (int64_t)trial.widths[i] + COLUMN_GAP;
	strbuf_release(&trial.kept);
	return (int)most_of(NARROWEST_BAR, least_of(WIDEST_BAR, room));
}

static void
print_by_unit(struct balance_report *out)
{
	struct strings resources = { 0 };

	FOR_EACH (const struct balance, row, &out->kept)
		strings_add_unique(&resources, row->tres);
	for (size_t i = 0; i < resources.count; i++) {
		const char *tres = resources.items[i];
		struct table table = table_of(out, tres, room_for_bar(out, tres));

		printf("%sIn %s:\n", i > 0 ? "\n" : "",
		    escape_terminal(unit_for_pool(&out->session->config.units, tres).name));
		table_finish(&table);
	}
	arena_release(&out->arena);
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
}

void
report_caveats(const struct balance_report *out, enum level least)
{
	const struct cluster *cluster = &out->session->cluster;
	const struct accounts *accounts = &cluster->accounts;

	fflush(stdout);
	warn_of_gaps(out);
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
