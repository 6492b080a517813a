#include "table/layout.h"
#include "util/prose.h"

#define NARROWEST_BAR 5
#define NARROWEST_NAME 14
#define NARROWEST_PROSE 30

static size_t
smaller(size_t one, size_t other)
{
	return one < other ? one : other;
}

static size_t
larger(size_t one, size_t other)
{
	return one > other ? one : other;
}

void
table_field_measure(struct table_field *field, const char *text)
{
	const size_t width = terminal_columns(text, strlen(text));

	field->widest = larger(field->widest, width);
	field->has_unknown |= text_equal(text, "-");
	if (*text == '\0' || text_equal(text, "-"))
		return;
	if (field->filled++ == 0)
		field->common = text_copy(text);
	else if (!text_equal(field->common, text))
		field->common = NULL;
	field->has_blanks |= width > NARROWEST_PROSE && strpbrk(text, " =") != NULL;
	if (width > field->widest_piece)
		field->widest_piece = larger(field->widest_piece, prose_least_width(text));
}

static enum column_role
role_of(const struct table_field *field)
{
	const struct column *column = field->column;

	if (column->role != ROLE_USUAL)
		return column->role;
	if (column->type == COLUMN_NUMBER &&
	    text_list_has("cost,price_per_hour,spent,wasted_cost", column->key))
		return ROLE_AMOUNT;
	if ((column->type != COLUMN_TEXT && column->type != COLUMN_LIST) ||
	    text_ends_with(column->key, "_id"))
		return ROLE_ID;
	if (text_equal(column->key, "unit"))
		return ROLE_UNIT;
	if (text_equal(column->key, "flags"))
		return ROLE_PASTED;
	return field->has_blanks && !text_equal(column->key, "name") ? ROLE_PROSE : ROLE_NAME;
}

static bool
may_go_below(const struct table_field *field)
{
	return field->role == ROLE_PROSE || field->role == ROLE_PASTED;
}

static int
need_of(const struct table_layout *layout, const struct table_field *field)
{
	const struct column *column = field->column;

	if (field == layout->items || field->is_named || column->need == NEED_ALWAYS)
		return NEED_ALWAYS;
	if (field->filled == 0)
		return NEED_LEAST - 1;
	/* An amount without its unit would mislead. */
	if (field->role == ROLE_PASTED || field->role == ROLE_UNIT)
		return NEED_ALWAYS;
	if (column->need != NEED_USUAL)
		return column->need;
	if (field->role == ROLE_AMOUNT || text_list_has("available,free", column->key))
		return NEED_HIGH;
	/* One row may be a total, which leaves the names empty. */
	const bool repeats = field->role == ROLE_NAME && field->common != NULL &&
	    !field->has_unknown && field->filled > 1 && field->filled + 1 >= layout->rows;

	return repeats || column->type == COLUMN_BAR ? NEED_LOW : NEED_USUAL;
}

static size_t
full_width(const struct table_field *field)
{
	return larger(field->widest, field->heading_width);
}

static size_t
least_width(const struct table_field *field)
{
	size_t least = field->widest;

	if (field->column->type == COLUMN_BAR)
		least = NARROWEST_BAR;
	else if (field->role == ROLE_NAME)
		least = NARROWEST_NAME;
	else if (field->role == ROLE_PROSE)
		least = larger(NARROWEST_PROSE, field->widest_piece);
	return larger(smaller(least, field->widest), field->heading_width);
}

static size_t
row_width(const struct table_layout *layout)
{
	size_t width = 0;

	FOR_EACH (const struct table_field, field, layout)
		if (field->place == PLACE_IN_ROW)
			width += field->width + (width > 0 ? COLUMN_GAP : 0);
	return width;
}

static bool
fits(const struct table_layout *layout)
{
	return row_width(layout) <= layout->screen;
}

static void
drop_up_to(struct table_layout *layout, int most)
{
	for (int need = NEED_LEAST - 1; need <= most; need++) {
		for (size_t i = layout->count; i-- > 0 && !fits(layout);) {
			struct table_field *field = &layout->items[i];

			if (field->place == PLACE_IN_ROW && need_of(layout, field) == need)
				field->place = PLACE_DROPPED;
		}
	}
}

static void
move_below(struct table_layout *layout, bool any)
{
	for (size_t i = layout->count; i-- > 1 && !fits(layout);) {
		struct table_field *field = &layout->items[i];

		if (field->place == PLACE_IN_ROW && (any || may_go_below(field)))
			field->place = PLACE_BELOW;
	}
}

/* Making way for a wide column can leave room for narrow ones that went before it. */
static void
take_back(struct table_layout *layout)
{
	for (int need = NEED_HIGH; need >= NEED_LEAST; need--) {
		FOR_EACH (struct table_field, field, layout) {
			if (field->place != PLACE_DROPPED || need_of(layout, field) != need)
				continue;
			field->place = PLACE_IN_ROW;
			if (!fits(layout))
				field->place = PLACE_DROPPED;
		}
	}
}

/* Names are made whole first. The rest share what is left, a character at a time. */
static void
widen(struct table_layout *layout, bool only_names)
{
	size_t spare = layout->screen - smaller(layout->screen, row_width(layout));

	for (size_t before = 0; spare != before;) {
		before = spare;
		FOR_EACH (struct table_field, field, layout) {
			if (spare > 0 && field->place == PLACE_IN_ROW &&
			    field->width < full_width(field) &&
			    (!only_names || field->role == ROLE_NAME)) {
				field->width++;
				spare--;
			}
		}
	}
}

void
table_layout_fit(struct table_layout *layout)
{
	FOR_EACH (struct table_field, field, layout) {
		field->role = role_of(field);
		field->width = least_width(field);
		if (field->role == ROLE_UNIT && field->common != NULL && !field->is_named &&
		    layout->has_header && field != layout->items)
			field->place = PLACE_FOOTNOTE;
	}
	drop_up_to(layout, NEED_LOW);
	move_below(layout, false);
	drop_up_to(layout, NEED_HIGH);
	move_below(layout, true);
	take_back(layout);
	widen(layout, true);
	widen(layout, false);
}
