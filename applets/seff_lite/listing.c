#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "seff_lite/columns.h"
#include "seff_lite/format.h"
#include "seff_lite/listing.h"
#include "util/prose.h"

#define MOST_DECIMALS 8

static const struct {
	const char *key, *heading;
} groupings[] = { [GROUP_USER] = { "user", "USER" },
	[GROUP_ACCOUNT] = { "account", "ACCOUNT" },
	[GROUP_NAME] = { "name", "NAME" },
	[GROUP_PARTITION] = { "partition", "PARTITION" } };

static enum grouping
grouping_named(const char *word)
{
	if (word == NULL)
		return GROUP_NONE;
	for (enum grouping grouping = GROUP_USER; grouping <= GROUP_PARTITION; grouping++)
		if (text_equal_nocase(word, groupings[grouping].key))
			return grouping;
	fail(STATUS_BAD_INPUT, "--group-by takes user, account, name or partition, not '%s'", word);
}

static bool
is_aligned(const struct listing *listing)
{
	const struct table_style *style = &listing->session->options->table;

	return style->format == OUTPUT_TEXT;
}

static bool
has_unit_column(const struct listing *listing)
{
	FOR_EACH (const struct unit, unit, &listing->session->config.units)
		if (unit->pool != NULL)
			return true;
	return !is_aligned(listing);
}

/* Amounts that stand in a column need the same decimals: more of them, the larger the unit. */
static void
align_amounts(struct column *columns, size_t count, const struct units *units)
{
	const double size = unit_for_pool(units, DEFAULT_POOL).size;

	for (struct column *column = columns; column < columns + count; column++) {
		if (column->show == strbuf_add_amount) {
			column->show = NULL;
			column->decimals =
			    (int)fmin(MOST_DECIMALS, fmax(2, floor(log10(size)) - 2));
		}
	}
}

static struct column *
columns_of(const struct listing *listing, size_t *count)
{
	const bool names_unit = has_unit_column(listing);
	struct column *columns = listing->grouping == GROUP_NONE
	    ? run_columns(names_unit, count)
	    : group_columns(groupings[listing->grouping].key, groupings[listing->grouping].heading,
		  names_unit, is_aligned(listing), count);

	if (!names_unit)
		align_amounts(columns, *count, &listing->session->config.units);
	return columns;
}

/* A header is printed at once with --pipe, so the table is not opened before Slurm has answered. */
static void
open_table(struct listing *listing)
{
	if (listing->open)
		return;
	struct arena *outer = arena_enter(&listing->kept);
	size_t count;
	const struct column *columns = columns_of(listing, &count);

	session_open_table(listing->session, &listing->table, columns, count);
	listing->open = true;
	arena_enter(outer);
}

void
listing_init(struct listing *listing, const struct session *session, const struct pricing *pricing,
    const char *group_by, const char *order)
{
	*listing = (struct listing){
		.session = session, .pricing = pricing, .grouping = grouping_named(group_by)
	};
	const struct table_style trial = { session->options->table.columns, .no_header = true };
	size_t count;
	const struct column *columns = columns_of(listing, &count);
	const char *error = table_init(&listing->table, columns, count, &trial);

	if (error != NULL)
		fail(STATUS_BAD_INPUT, "%s", error);
	if ((error = sorter_init(&listing->sorter, columns, count, order)) != NULL)
		fail(STATUS_BAD_INPUT, "--sort: %s", error);
	listing->column_count = count;
}

/* The name is "" where it is not known. */
static struct group *
group_for(struct listing *listing, struct groups *groups, const char *name, const char *pool)
{
	struct group *first = map_get(&groups->by_name, name), *group = first;

	while (group != NULL && !text_equal_nocase(group->pool, pool))
		group = group->other_pool;
	if (group != NULL)
		return group;
	struct arena *outer = arena_enter(&listing->kept);

	group = allocate(1, sizeof(*group));
	*group = (struct group){ .name = text_copy(name),
		.pool = pool,
		.unit = unit_for_pool(&listing->session->config.units, pool),
		.other_pool = first };
	map_put(&groups->by_name, group->name, group);
	*PUSH(groups) = group;
	arena_enter(outer);
	return group;
}

void
listing_add(struct listing *listing, const struct run *run, const struct efficiency *efficiency)
{
	const struct run_cost cost = cost_of(listing->pricing, run, efficiency);
	struct group *total = group_for(listing, &listing->totals, "Total", cost.pool);
	const char *const names[] = { [GROUP_USER] = run->user,
		[GROUP_ACCOUNT] = run->account,
		[GROUP_NAME] = run->name,
		[GROUP_PARTITION] = run->partition };
	const char *name = names[listing->grouping];

	totals_add(&total->totals, run, efficiency, &cost);
	if (listing->grouping != GROUP_NONE) {
		totals_add(
		    &group_for(listing, &listing->groups, name != NULL ? name : "", cost.pool)
			 ->totals,
		    run, efficiency, &cost);
		return;
	}
	open_table(listing);
	sorter_add(&listing->sorter, &listing->table,
	    run_row(listing->pricing, run, efficiency, &cost, &total->unit));
}

static int
compare_waste(const void *left, const void *right)
{
	const struct group *one = *(const struct group *const *)left;
	const struct group *other = *(const struct group *const *)right;
	const int by_pool = strcmp(one->pool, other->pool);

	if (by_pool != 0)
		return by_pool;
	if (one->totals.wasted != other->totals.wasted)
		return one->totals.wasted > other->totals.wasted ? -1 : 1;
	return strcmp(one->name, other->name);
}

static void
add_groups(struct listing *listing)
{
	struct groups *groups = &listing->groups;
	struct arena scratch = { 0 }, *outer = arena_enter(&scratch);

	SORT(groups, compare_waste);
	for (size_t i = 0; i < groups->count; i++) {
		const struct group *group = groups->items[i];

		sorter_add(&listing->sorter, &listing->table,
		    group_row(
			*group->name != '\0' ? group->name : NULL, &group->totals, &group->unit));
		arena_release(&scratch);
	}
	arena_enter(outer);
}

static const char *
some_runs(int64_t runs)
{
	return text_format(
	    "%s run%s", terminal_number(text_format("%" PRId64, runs)), text_plural((double)runs));
}

static void
print_footnote(const struct listing *listing, const struct group *total)
{
	const struct totals *totals = &total->totals;
	const int64_t unmeasured =
	    totals->without_waste - totals->without_cost - totals->overlooking_gpus;

	/* On a terminal the table itself names the unit that all its rows have. */
	if (!has_unit_column(listing) || listing->table.screen == 0 || listing->totals.count > 1)
		prose_print("Costs are in %s.", total->unit.name);
	if (totals->failed_cost > 0)
		prose_print(
		    "The %s that failed cost %s (%.0f%%). Only what %s left idle counts as wasted.",
		    totals->failed == 1 ? "run" : some_runs(totals->failed),
		    terminal_number(show_amount(totals->failed_cost / total->unit.size)),
		    100 * totals->failed_cost / totals->cost, totals->failed == 1 ? "it" : "they");
	if (totals->without_cost > 0)
		prose_print("The total leaves out %s whose cost is not known.",
		    some_runs(totals->without_cost));
	if (unmeasured > 0)
		prose_print(
		    "The waste leaves out %s with no record of use.", some_runs(unmeasured));
	if (totals->overlooking_gpus > 0)
		prose_print("The waste leaves out %s whose GPU use was not recorded.",
		    some_runs(totals->overlooking_gpus));
	if (totals->held[RESOURCE_GPU] > 0)
		prose_print("GPU%% is the peak use, and the mean may be far lower, so GPU jobs may "
			    "have wasted more.");
}

void
listing_finish(struct listing *listing)
{
	const bool has_totals = is_aligned(listing) && !listing->session->options->table.no_header;

	open_table(listing);
	add_groups(listing);
	sorter_finish(&listing->sorter, &listing->table, listing->column_count);
	for (size_t i = 0; has_totals && i < listing->totals.count; i++) {
		const struct group *total = listing->totals.items[i];

		table_add(&listing->table,
		    listing->grouping == GROUP_NONE
			? run_total_row(&total->totals, &total->unit)
			: group_row(total->name, &total->totals, &total->unit));
	}
	table_finish(&listing->table);
	for (size_t i = 0; has_totals && i < listing->totals.count; i++)
		print_footnote(listing, listing->totals.items[i]);
}

void
listing_release(struct listing *listing)
{
	sorter_release(&listing->sorter);
	table_release(&listing->table);
	arena_release(&listing->kept);
}
