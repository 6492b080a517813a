#include <inttypes.h>
#include <math.h>

#include "core/gpu/gpu_quote.h"
#include "core/values/duration.h"
#include "core/values/size.h"
#include "gpu_avail/views.h"
#include "util/escape.h"
#include "util/number.h"

/* clang-format off */
#define COUNT_COLUMNS \
	{ .key = "type", .heading = "TYPE" }, \
	{ .key = "total", .heading = "TOTAL", .type = COLUMN_NUMBER, .need = NEED_LOW }, \
	{ .key = "used", .heading = "USED", .type = COLUMN_NUMBER }, \
	{ .key = "unavailable", .heading = "UNAVAIL", .type = COLUMN_NUMBER, .need = NEED_LOW }, \
	{ .key = "stranded", .heading = "STRANDED", .type = COLUMN_NUMBER, .need = NEED_LOW }, \
	{ .key = "free", .heading = "FREE", .type = COLUMN_NUMBER, .need = NEED_ALWAYS }, \
	{ .key = "bar", .heading = "", .type = COLUMN_BAR }
#define COUNT_CELLS(name, counts) \
	{ .text = (name) }, number((counts).total), number((counts).used), \
	number((counts).unavailable), number((counts).stranded), \
	{ .number = (double)(counts).free, .colour = colour_of(&(counts)) }, \
	{ .number = (double)(counts).free / (double)(counts).total, .colour = colour_of(&(counts)) }
/* clang-format on */

static struct cell
number(int64_t value)
{
	return (struct cell){ .number = real_or_nan(value) };
}

static enum colour
colour_of(const struct gpu_counts *counts)
{
	return counts->free > 0 ? COLOUR_GREEN : COLOUR_RED;
}

void
view_lines(const struct session *session, const struct gpu_facts *facts)
{
	(void)session;
	for (size_t i = 0; i < facts->census.count; i++) {
		const struct gpu_type *type = facts->census.items[i];

		printf("%s: %s GPUs free\n", escape_terminal(type->name),
		    terminal_paint(stdout, colour_of(&type->counts),
			text_format("%" PRId64, type->counts.free)));
	}
}

void
view_counts(const struct session *session, const struct gpu_facts *facts)
{
	static const struct column columns[] = { COUNT_COLUMNS,
		{ .key = "most_on_node", .heading = "MAX/NODE", .type = COLUMN_NUMBER } };
	struct table table;

	session_open_table(session, &table, columns, COUNT_OF(columns));
	for (size_t i = 0; i < facts->census.count; i++) {
		const struct gpu_type *type = facts->census.items[i];

		table_add(&table,
		    (struct cell[]){ COUNT_CELLS(type->name, type->counts),
			number(type->stocks.items[type->best].counts.free) });
	}
	table_finish(&table);
}

static void
add_long_row(struct table *table, const struct session *session, const struct gpu_facts *facts,
    const struct gpu_type *type)
{
	static const struct type_queue unknown = { UNSET, UNSET, UNLIMITED };
	const struct type_queue *backlog =
	    facts->queue_whole ? map_get(&facts->backlog.types, type->name) : &unknown;
	const struct gpu_stock *best = &type->stocks.items[type->best];
	const struct gpu_quote quote = gpu_quote(&session->cluster, &session->config.units, type);
	const struct unit unit = quote.pool != NULL
	    ? unit_for_pool(&session->config.units, quote.pool)
	    : (struct unit){ .size = 1 };
	struct cell waiting = number(backlog->waiting);

	if (backlog->waiting_any > 0 && table->style.format == OUTPUT_TEXT)
		waiting.text =
		    text_format("%" PRId64 "+%" PRId64, backlog->waiting, backlog->waiting_any);
	if (quote.refusal != NULL)
		report(LEVEL_NOTE, "no job of yours could have %s: %s", type->name, quote.refusal);
	table_add(table,
	    (struct cell[]){ COUNT_CELLS(type->name, type->counts), number(best->counts.free),
		{ .text = best->counts.free > 0 ? best->room->node->name : NULL },
		{ .number = quote.hourly / unit.size }, { .text = unit.name }, waiting,
		number(backlog->waiting_any),
		number(backlog->next_free == UNLIMITED
			? UNSET
			: most_of(0, backlog->next_free - facts->now)),
		{ .text = quote.flags } });
}

void
view_long(const struct session *session, const struct gpu_facts *facts)
{
	static const struct column columns[] = { COUNT_COLUMNS,
		{ .key = "most_on_node", .heading = "MAX/NODE", .type = COLUMN_NUMBER },
		{ .key = "best_node", .heading = "NODE", .optional = true },
		{ .key = "price_per_hour",
		    .heading = "PRICE/H",
		    .type = COLUMN_NUMBER,
		    .show = strbuf_add_rounded },
		{ .key = "unit", .heading = "UNIT" },
		{ .key = "waiting",
		    .heading = "WAITING",
		    .type = COLUMN_NUMBER,
		    .need = NEED_HIGH },
		{ .key = "waiting_any", .heading = "ANY", .type = COLUMN_NUMBER, .optional = true },
		{ .key = "next_free_s",
		    .heading = "NEXT",
		    .type = COLUMN_NUMBER,
		    .show = strbuf_add_duration },
		{ .key = "flags", .heading = "FLAGS" } };
	struct table table;

	session_open_table(session, &table, columns, COUNT_OF(columns));
	for (size_t i = 0; i < facts->census.count; i++)
		add_long_row(&table, session, facts, facts->census.items[i]);
	table_finish(&table);
}

static void
add_memory(struct strbuf *text, double mb)
{
	strbuf_add(text,
	    mb < 10 * KIB ? size_format_mb(llround(mb)) : text_format("%.0fG", floor(mb / KIB)));
}

static const char *
partitions_of(const struct gpu_room *room)
{
	struct strings names = { 0 };

	for (size_t i = 0; i < room->covered.count; i++)
		strings_add_unique(&names, room->covered.items[i]->partition->name);
	return strings_join(&names, ",");
}

void
view_nodes(const struct session *session, const struct gpu_facts *facts)
{
	static const struct column columns[] = {
		{ .key = "node", .heading = "NODE", .role = ROLE_ID }, COUNT_COLUMNS,
		{ .key = "cpus_free", .heading = "CPUS", .type = COLUMN_NUMBER },
		{ .key = "mem_free_mb",
		    .heading = "MEM",
		    .type = COLUMN_NUMBER,
		    .show = add_memory },
		{ .key = "state", .heading = "STATE", .optional = true },
		{ .key = "partitions", .heading = "PARTITIONS" },
		{ .key = "reason", .heading = "REASON" }
	};
	struct table table;

	session_open_table(session, &table, columns, COUNT_OF(columns));
	for (size_t i = 0; i < facts->census.count; i++) {
		const struct gpu_type *type = facts->census.items[i];

		FOR_EACH (const struct gpu_stock, stock, &type->stocks) {
			const struct gpu_room *room = stock->room;

			table_add(&table,
			    (struct cell[]){ { .text = room->node->name },
				COUNT_CELLS(type->name, stock->counts), number(room->open_cpus),
				number(room->memory_mb), { .text = room->node->state->text },
				{ .text = partitions_of(room) }, { .text = stock->hindrance } });
		}
	}
	table_finish(&table);
}

void
view_users(const struct session *session, const struct gpu_facts *facts)
{
	static const struct column columns[] = {
		{ .key = "user", .heading = "USER" }, { .key = "type", .heading = "TYPE" },
		{ .key = "used", .heading = "USED", .type = COLUMN_NUMBER },
		{ .key = "jobs", .heading = "JOBS", .type = COLUMN_NUMBER },
		{ .key = "waiting", .heading = "WAITING", .type = COLUMN_NUMBER, .need = NEED_HIGH }
	};
	struct table table;

	session_open_table(session, &table, columns, COUNT_OF(columns));
	for (size_t i = 0; i < facts->backlog.holders.count; i++) {
		const struct gpu_holder *holder = facts->backlog.holders.items[i];
		const bool is_seen = holder->user != NULL;

		table_add(&table,
		    (struct cell[]){ { .text = holder->user }, { .text = holder->type },
			number(holder->used), number(is_seen ? holder->jobs : UNSET),
			number(is_seen ? holder->waiting : UNSET) });
	}
	table_finish(&table);
}
